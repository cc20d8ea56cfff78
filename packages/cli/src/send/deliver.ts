import type { Receipt, SendError } from '@waybill/core'
import type { Cli } from '../cli.js'
import { problemOf } from '../errors.js'
import { counted } from '../figures.js'
import { progressOn } from '../progress.js'
import { Ledger, type Failure } from './ledger.js'
import type { Entry } from './spool.js'

/** Absent if the message was never tried. */
type Result = Receipt | Failure | undefined

/** Sends until the first failure or Ctrl-C, lets what is on its way settle, and accounts for every line. */
export async function deliver(
  cli: Cli,
  batches: AsyncIterable<Entry[]> | Iterable<Entry[]>,
  send: (payload: unknown) => Promise<Receipt>,
): Promise<Ledger> {
  const signal = cli.host.interruption('Waiting for the messages on their way. Another Ctrl-C quits with no account.')
  const progress = progressOn(cli)
  const ledger = new Ledger()
  let failed = false

  async function attempt({ line, text }: Entry): Promise<Result> {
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
      if (result === undefined) ledger.skipped(line)
      else if ('outcome' in result) ledger.failed(result)
      else ledger.accepted(line, result)
    }
    progress(() => `Sent ${counted(ledger.sent, 'message')}.`)
  }
  return ledger
}

/** The bus keeps a key's order too, but after a failure it lets a later send of that key go. */
function inKeyOrder(batch: readonly Entry[], attempt: (entry: Entry) => Promise<Result>): [Entry, Promise<Result>][] {
  const tails = new Map<string | undefined, Promise<Result>>()
  return batch.map((entry) => {
    const result = tails.get(entry.key)?.then(() => attempt(entry)) ?? attempt(entry)
    if (entry.key !== undefined) tails.set(entry.key, result)
    return [entry, result]
  })
}
