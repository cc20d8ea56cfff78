import { messageOf, WaybillError } from '@waybill/core/internal'
import { withoutSecrets } from '@waybill/operator'
import { CommanderError } from 'commander'

/** The command's own codes, beside the library's. */
export type CliErrorCode =
  | 'USAGE'
  | 'APP_NOT_FOUND'
  | 'APP_FAILED'
  | 'APP_INVALID'
  | 'APP_STARTED'
  | 'UNKNOWN_CONTRACT'
  | 'NOT_MIGRATING'
  | 'CONFIRMATION_REQUIRED'
  | 'INVALID_INPUT'
  | 'SNAPSHOT_NOT_FOUND'
  | 'SNAPSHOT_INVALID'

/** Why a command cannot run. */
export class CliError extends Error {
  readonly code: CliErrorCode
  /** The lines of the input that are at fault. */
  readonly lines: readonly number[] | undefined

  constructor(code: CliErrorCode, message: string, lines?: readonly number[]) {
    super(message)
    this.code = code
    this.lines = lines
  }
}

/** An error as it is printed. */
export interface Problem {
  readonly code: string
  readonly message: string
  readonly lines?: readonly number[]
}

/** The code of an error of Waybill's, or of the command's. */
function codeOf(error: unknown): string | undefined {
  return error instanceof CliError || error instanceof WaybillError ? error.code : undefined
}

/** What `start()` rejects with in the application's file. */
export function isForbiddenStart(error: unknown): boolean {
  return codeOf(error) === 'UNSUPPORTED' && messageOf(error).includes('calls start()')
}

export function problemOf(error: unknown, env: NodeJS.ProcessEnv): Problem {
  if (error instanceof CommanderError) return { code: 'USAGE', message: error.message.replace(/^error: /, '') }
  if (isForbiddenStart(error)) return { code: 'APP_STARTED', message: messageOf(error) }
  if (error instanceof CliError && error.lines) return { code: error.code, message: error.message, lines: error.lines }
  const code = codeOf(error) ?? 'FAILED'
  const quotesTheApp = ['FAILED', 'APP_FAILED', 'MIDDLEWARE_FAILED'].includes(code)
  return { code, message: quotesTheApp ? withoutSecrets(messageOf(error), env) : messageOf(error) }
}
