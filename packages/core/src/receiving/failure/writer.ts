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
