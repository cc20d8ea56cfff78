import { randomUUID } from 'node:crypto'
import { MAX_ERROR_BYTES } from '../../contracts/metadata.js'
import type { Runtime } from '../../runtime/runtime.js'
import type { Letter } from '../../storage/parking.js'
import { messageOf, truncate } from '../../support/text.js'
import type { DeadLetterReason, Message } from '../../transport/spi/message.js'
import type { Disposition, Job } from '../deliveries/job.js'

/**
 * Stores the copy of a message that must exist before the original is acknowledged. Each method keeps trying while the
 * job is active, and answers `release` if it stored nothing.
 */
export interface RetryAndDeadLetterWriter {
  /** `run`: the retry queue was full until the copy was due, so the job should run where it is. */
  defer(job: Job, failedRuns: number, dueAt: number): Promise<Disposition | 'run'>
  deadLetter(job: Job, reason: DeadLetterReason, error: unknown, attempts: number): Promise<Disposition>
  /** Called when the bus stops. */
  close?(): void
}

/** A message as its sender made it, without its delay and the metadata of retries, dead letters and migrations. */
export function withoutRetryMetadata(message: Message): Message {
  return {
    ...message,
    failedRuns: undefined,
    dueAt: undefined,
    onlyGroup: undefined,
    cutAt: undefined,
    copiedAt: undefined,
    failure: undefined,
  }
}

export function letterOf(
  job: Job,
  reason: DeadLetterReason,
  error: unknown,
  attempts: number,
  failedAt: number,
): Letter {
  const failure = { ref: randomUUID(), reason, error: truncate(messageOf(error), MAX_ERROR_BYTES), attempts, failedAt }
  return { ...withoutRetryMetadata(job.message), failure }
}

export function reportDeadLetter(
  job: Job,
  reason: DeadLetterReason,
  error: unknown,
  { logger, events }: Runtime,
): void {
  logger.error({ ...job.info, reason, err: error }, 'A message became a dead letter')
  events.emit('dead-lettered', { ...job.info, reason, error })
}
