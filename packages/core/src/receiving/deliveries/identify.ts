import type { Contract } from '../../contracts/contract.js'
import { decodeJson } from '../../contracts/json.js'
import { checkIdentifier } from '../../contracts/metadata.js'
import { within } from '../../support/async.js'
import type { Clock } from '../../support/clock.js'
import type { Awaitable } from '../../support/sequencer.js'
import { messageOf } from '../../support/text.js'
import type { ReceivedMessage } from '../../transport/spi/message.js'
import { decode, type Decoded } from '../execution/decode.js'
import type { Registration } from '../subscription/registration.js'
import { PLACEHOLDER_ID } from './foreign.js'
import type { Job } from './job.js'

/**
 * Gives a foreign message the id and key that a Waybill sender would have, which takes a run of the schema. All later
 * messages wait for the result, so an asynchronous schema gets `timeoutMs`. Never rejects.
 */
export function identify(
  job: Job,
  { timeoutMs, onDeadLetter }: Pick<Registration, 'timeoutMs' | 'onDeadLetter'>,
  clock: Clock,
): Awaitable<void> {
  if (!lacksIdOrKey(job)) return undefined
  const { contract, message } = job
  const finish = (result: Decoded): void => {
    apply(job, result)
    // An invalid message must park its key too.
    if (onDeadLetter === 'park-key' && job.message.key === undefined) {
      job.message = { ...job.message, key: guess(contract, 'orderBy', message.body) }
    }
  }
  const decoded = decode(contract, message.body)
  if (!(decoded instanceof Promise)) {
    finish(decoded)
    return undefined
  }
  return within(decoded, timeoutMs, { clock, signal: job.cancelSignal }).then(finish, () =>
    finish({ reason: 'invalid-payload', error: `the schema gave no answer within ${timeoutMs} ms` }),
  )
}

function lacksIdOrKey({ contract, delivery: { message } }: Job): boolean {
  return (
    (contract.id !== undefined && realIdOf(message) === undefined) ||
    (contract.orderBy !== undefined && message.key === undefined)
  )
}

function apply(job: Job, decoded: Decoded): void {
  const { contract, delivery } = job
  try {
    if ('reason' in decoded) job.defect = decoded
    else derive(job, decoded.payload)
  } catch (error) {
    job.defect = { reason: 'invalid-payload', error: messageOf(error) }
  }
  if (job.defect === undefined || contract.id === undefined || delivery.message.id !== undefined) return
  if (job.message.id === delivery.brokerId) job.message = { ...job.message, id: PLACEHOLDER_ID + job.message.id }
}

function derive(job: Job, payload: unknown): void {
  const { contract, delivery, message } = job
  job.message = {
    ...message,
    id: realIdOf(delivery.message) ?? (contract.id ? checkIdentifier(contract.id(payload), 'id') : message.id),
    key: message.key ?? (contract.orderBy && checkIdentifier(contract.orderBy(payload), 'key from orderBy')),
  }
  job.hasStableId ||= contract.id !== undefined
}

/** The id or key of a body that no schema has accepted, if the contract's function can find one in it. */
export function guess(contract: Contract, what: 'id' | 'orderBy', body: Uint8Array): string | undefined {
  try {
    return checkIdentifier(contract[what]?.(decodeJson(body).json), what)
  } catch {
    return undefined
  }
}

function realIdOf({ id }: ReceivedMessage): string | undefined {
  return id?.startsWith(PLACEHOLDER_ID) ? undefined : id
}
