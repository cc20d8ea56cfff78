import { visible } from '@waybill/conformance/report'
import { createInterface } from 'node:readline'
import type { Cli } from './cli.js'

/** Anything but a yes is a no: the end of the input and Ctrl-C too. */
export async function confirm({ err, host }: Cli, question: string, signal: AbortSignal): Promise<boolean> {
  await err.raw(`${visible(question)} [y/N] `)
  for await (const answer of createInterface({ input: host.stdin, signal })) return /^y(es)?$/i.test(answer.trim())
  return false
}
