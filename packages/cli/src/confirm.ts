import { visible } from '@waybill/conformance/report'
import { createInterface } from 'node:readline'
import type { Cli } from './cli.js'
import { CliError } from './errors.js'

/** Throws, before any work, if a confirmation could not be asked for. The error reads "SUBJECT asks first". */
export function checkCanConfirm({ host }: Cli, subject: string): void {
  if (host.stdin.isTTY && host.stderr.isTTY) return
  throw new CliError('CONFIRMATION_REQUIRED', `${subject} asks first, and there is no terminal to ask on. Add --yes.`)
}

/** Anything but a yes is a no: the end of the input and Ctrl-C too. */
export async function confirm({ err, host }: Cli, question: string, signal: AbortSignal): Promise<boolean> {
  await err.raw(`${visible(question)} [y/N] `)
  for await (const answer of createInterface({ input: host.stdin, signal })) return /^y(es)?$/i.test(answer.trim())
  return false
}
