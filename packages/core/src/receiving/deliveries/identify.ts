import type { Contract } from '../../contracts/contract.js'
import { checkIdentifier } from '../../contracts/metadata.js'
import type { Awaitable } from '../../support/sequencer.js'
import { messageOf } from '../../support/text.js'
import type { ReceivedMessage } from '../../transport/spi/message.js'
import type { Registration } from '../subscription/registration.js'
import type { EarlyDecoder, EarlyResult } from './early-decoder.js'
import { PLACEHOLDER_ID } from './foreign.js'
import type { Job } from './job.js'

/**
 * Gives a foreign message the id and key that a Waybill sender would have, which takes a run of the codec and the
 * schema. All later messages wait for the result. Never rejects.
 */
export function identify(
  job: Job,
  { onDeadLetter }: Pick<Registration, 'onDeadLetter'>,
  decoder: EarlyDecoder,
): Awaitable<void> {
  return lacksIdOrKey(job) ? identifyByPayload(job, onDeadLetter, decoder) : undefined
}

function identifyByPayload(
  job: Job,
  onDeadLetter: Registration['onDeadLetter'],
  decoder: EarlyDecoder,
): Awaitable<void> {
  const finish = (result: EarlyResult): void => {
    if (result === undefined) return
    apply(job, result)
    // An invalid message must park its key too.
    if (onDeadLetter === 'park-key' && job.message.key === undefined) {
      job.message = {
        ...job.message,
        key: guess(job.contract, 'orderBy', 'reason' in result ? result.input : result.payload),
      }
    }
  }
  const decoded = decoder.decode(job)
  if (decoded instanceof Promise) return decoded.then(finish)
  finish(decoded)
  return undefined
}

function lacksIdOrKey(job: Job): boolean {
  const { contract, delivery } = job
  return (
    (takesIdFromPayload(job) && realIdOf(delivery.message) === undefined) ||
    (contract.orderBy !== undefined && delivery.message.key === undefined)
  )
}

/** All tombstones have the same payload, so an id from it would make each a duplicate of the first. */
function takesIdFromPayload({ contract, message }: Job): boolean {
  return contract.id !== undefined && message.tombstone !== true
}

function apply(job: Job, decoded: NonNullable<EarlyResult>): void {
  const { delivery } = job
  try {
    if ('reason' in decoded) job.defect = { reason: decoded.reason, error: decoded.error }
    else derive(job, decoded.payload)
  } catch (error) {
    job.defect = { reason: 'invalid-payload', error: messageOf(error) }
  }
  if (job.defect === undefined || !takesIdFromPayload(job) || delivery.message.id !== undefined) return
  if (job.message.id === delivery.brokerId) job.message = { ...job.message, id: PLACEHOLDER_ID + job.message.id }
}

function derive(job: Job, payload: unknown): void {
  const { contract, delivery, message } = job
  const hasOwnId = takesIdFromPayload(job)
  job.message = {
    ...message,
    id: realIdOf(delivery.message) ?? (hasOwnId ? checkIdentifier(contract.id?.(payload), 'id') : message.id),
    key: message.key ?? (contract.orderBy && checkIdentifier(contract.orderBy(payload), 'key from orderBy')),
  }
  job.hasStableId ||= hasOwnId
}

/** The id or key of a decoded body that no schema has accepted, if the contract's function can find one in it. */
export function guess(contract: Contract, what: 'id' | 'orderBy', input: unknown): string | undefined {
  try {
    return input === undefined ? undefined : checkIdentifier(contract[what]?.(input), what)
  } catch {
    return undefined
  }
}

function realIdOf({ id }: ReceivedMessage): string | undefined {
  return id?.startsWith(PLACEHOLDER_ID) ? undefined : id
}
