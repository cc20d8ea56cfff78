import type { Receipt, SendError } from '@waybill/core'
import { counted } from '@waybill/operator'
import type { Cli } from '../cli.js'
import { problemOf } from '../errors.js'
import { progressOn } from '../progress.js'
import { SendResults, type LineFailure } from './results.js'
import type { CheckedMessage } from './spool.js'

/** Absent if the message was never tried. */
type Result = Receipt | LineFailure | undefined

/** Sends until the first failure or Ctrl-C, lets what is on its way settle, and accounts for every line. */
export async function deliver(
  cli: Cli,
  batches: AsyncIterable<CheckedMessage[]> | Iterable<CheckedMessage[]>,
  send: (payload: unknown) => Promise<Receipt>,
): Promise<SendResults> {
  const signal = cli.host.interruption('Waiting for the messages on their way. Another Ctrl-C quits with no summary.')
  const progress = progressOn(cli)
  const results = new SendResults()
  let failed = false

  async function attempt({ line, text }: CheckedMessage): Promise<Result> {
    if (failed || signal.aborted) return undefined
    try {
      return await send(JSON.parse(text))
    } catch (error) {
      failed = true
      const { id, outcome = 'unknown' } = error as Partial<SendError>
      return { line, id, outcome, ...problemOf(error, cli.host.env) }
    }
  }

  for await (const batch of batches) {
    for (const [{ line }, pending] of inKeyOrder(batch, attempt)) {
      const result = await pending
      if (result === undefined) results.skipped(line)
      else if ('outcome' in result) results.failed(result)
      else results.accepted(line, result)
    }
    progress(() => `Sent ${counted(results.sent, 'message')}.`)
  }
  return results
}

/** Chains the sends of each key. The bus orders them too, but would send a later message after an earlier one failed. */
function inKeyOrder(
  batch: readonly CheckedMessage[],
  attempt: (entry: CheckedMessage) => Promise<Result>,
): [CheckedMessage, Promise<Result>][] {
  const tails = new Map<string | undefined, Promise<Result>>()
  return batch.map((entry) => {
    const result = tails.get(entry.key)?.then(() => attempt(entry)) ?? attempt(entry)
    if (entry.key !== undefined) tails.set(entry.key, result)
    return [entry, result]
  })
}
