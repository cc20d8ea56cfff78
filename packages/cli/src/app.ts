import type { Contract, Logger } from '@waybill/core'
import {
  applicationOf,
  isContract,
  type Application,
  type Operator,
  type OperatorOptions,
} from '@waybill/core/operating'
import { ignore, messageOf, wholeOf } from '@waybill/core/internal'
import { Option } from 'commander'
import type { Cli } from './cli.js'
import { CliError, problemOf } from './errors.js'
import { typesOf } from './message-types.js'

/** The user's bus. */
export interface App {
  readonly application: Application
  /**
   * What it handles, subscribes to, lists in `sends` or `routes`, or exports from its file. A channel is there whole and
   * with each of its types. Several can share a name.
   */
  readonly known: readonly Contract[]
}

export function appOption(): Option {
  return new Option(
    '--app <file>',
    'JavaScript or TypeScript whose default export is the unstarted bus',
  ).makeOptionMandatory()
}

export async function loadApp(cli: Cli, file: string): Promise<App> {
  const exported = await cli.host.importApp(file)
  // To Node, all that a CommonJS file exports is its default export, `exports.default` included.
  const exports = { ...exported, ...(isObject(exported.default) ? commonExports(exported.default) : {}) }
  const application = applicationOf(exports.default)
  if (application === undefined) throw new CliError('APP_INVALID', explain(file, exports))
  if (application.started) {
    throw new CliError(
      'APP_STARTED',
      `${file} calls start(). Export the unstarted bus from one file, and start it in another.`,
    )
  }
  const contracts = [
    ...application.routed,
    ...Object.values(exports).filter(isContract),
    ...[...application.sends, ...application.handlers].map(({ contract }) => contract),
  ]
  return { application, known: contracts.map(wholeOf).flatMap((whole) => [...new Set([whole, ...typesOf(whole)])]) }
}

/** Connects to the application's brokers, or to those of `options`, for as long as `work` takes. */
export async function withOperator<Result>(
  cli: Cli,
  { application }: Pick<App, 'application'>,
  work: (operator: Operator) => Promise<Result>,
  { onWarning = ignore, ...options }: Omit<OperatorOptions, 'logger'> & { onWarning?: (warning: string) => void } = {},
): Promise<Result> {
  const logger = loggerOf(cli, onWarning)
  const operator = await application.connect({ ...options, logger })
  try {
    return await work(operator)
  } finally {
    // A failure to disconnect is only logged, so that it does not hide the result or the error of `work`.
    await operator.close().catch((error: unknown) => logger.warn({}, `Cannot disconnect: ${messageOf(error)}`))
  }
}

/** The application's own logger may write to stdout, or to where nobody at this terminal looks. */
function loggerOf({ err, host }: Cli, onWarning: (warning: string) => void): Logger {
  const warn = (fields: { err?: unknown }, message: string): void => {
    const cause = fields.err === undefined ? '' : ` (${problemOf(fields.err, host.env).message})`
    err.line({ text: 'warning: ', style: 'yellow' }, message, cause).catch(ignore)
    onWarning(message + cause)
  }
  return { debug: ignore, info: ignore, warn, error: warn }
}

function isObject(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null
}

/** `module.exports` is the bus itself, perhaps with contracts on it, or else holds it as `default`. */
function commonExports(value: Record<string, unknown>): Record<string, unknown> {
  return applicationOf(value) === undefined ? value : { ...value, default: value }
}

function explain(file: string, exports: Record<string, unknown>): string {
  const named = Object.keys(exports).find((name) => applicationOf(exports[name]) !== undefined)
  const problem =
    exports.default === undefined ? `${file} has no default export.` : `The default export of ${file} is not a bus.`
  if (named !== undefined) return `${problem} Add: export default ${named}`
  if (exports.default instanceof Promise) return `${problem} It is a promise: export what it resolves to.`
  const release = exports.default === undefined ? '' : ' Run the command of the same release of Waybill.'
  return `${problem} Export what createBus() returns.${release}`
}
