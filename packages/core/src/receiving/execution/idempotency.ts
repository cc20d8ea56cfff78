import type { ClaimedId, IdempotencyStore } from '../../storage/idempotency.js'
import type { Transaction } from '../../storage/store.js'
import { hasCode } from '../../support/errors.js'
import type { Job } from '../deliveries/job.js'
import type { Registration } from '../subscription/registration.js'
import type { Outcome } from './outcome.js'
import type { Run } from './run.js'

export type HandlerIdempotencyStore = IdempotencyStore<Transaction | undefined>

const NOT_PROCESSED = new Error('The run did not succeed')

/** Runs `handle` unless the inbox or dedupe has seen the message, and records its id only on success. Never rejects. */
export async function runIdempotently(
  store: HandlerIdempotencyStore,
  { subscription, timeoutMs, graceMs }: Registration,
  run: Run,
  handle: () => Promise<Outcome>,
): Promise<Outcome> {
  const { job } = run
  if (job.defect !== undefined) return { kind: 'defective', ...job.defect }
  if (!job.hasStableId) {
    const error = "the message has no id by which to recognise a duplicate. Set the contract's id"
    return { kind: 'defective', reason: 'missing-id', error }
  }
  const claim = {
    subscription: subscription.name,
    ...claimedIdOf(job),
    limitMs: timeoutMs + graceMs,
    cancelSignal: job.cancelSignal,
    interrupted: run.signal,
  }
  let handled: Promise<Outcome> | undefined
  try {
    const result = await store.once(claim, async (tx) => {
      if (!job.active) throw NOT_PROCESSED
      run.tx = tx
      handled = handle()
      if ((await handled).kind !== 'processed') throw NOT_PROCESSED
    })
    return (await handled) ?? { kind: result === 'duplicate' ? 'duplicate' : 'postponed' }
  } catch (error) {
    // The store rejects as soon as the run is interrupted, but the key must stay blocked until the handler has settled.
    const outcome = await handled
    if (hasCode(error, 'STORE_UNAVAILABLE')) return { kind: 'postponed', error }
    if (outcome === undefined) return { kind: 'postponed', error: job.active ? error : undefined }
    return outcome.kind === 'processed' ? { kind: 'failed', error } : outcome
  }
}

export function claimedIdOf({ typedId, message, idSource }: Job): ClaimedId {
  return { id: typedId, source: message.source, idScope: idSource === undefined ? 'contract' : 'source' }
}
