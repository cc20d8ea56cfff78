import { sleep, type Clock } from '../../support/clock.js'
import type { Capabilities } from '../../transport/spi/transport.js'
import type { Disposition, Job } from '../deliveries/job.js'
import type { RetryAndDeadLetterWriter } from '../failure/writer.js'

/**
 * Holds a delayed message or a retry back until `dueAt`, without taking a slot. A long wait goes back to the retry queue,
 * which may return the message early again: that is how a few fixed delays on the broker serve a wait of any length.
 */
export async function waitUntilDue(
  job: Job,
  dueAt: number,
  writer: RetryAndDeadLetterWriter,
  { shortestDeferMs }: Capabilities,
  clock: Clock,
): Promise<Disposition | 'run'> {
  if (dueAt - clock.now() > shortestDeferMs) {
    const next = job.active ? await writer.defer(job, job.attempt - 1, dueAt) : 'release'
    if (next !== 'run') return next
  }
  // `dueAt` is a date that came with the message, so this wait follows the wall clock.
  while (job.active && clock.now() < dueAt) await sleep(clock, dueAt - clock.now(), job.cancelSignal)
  return 'run'
}
