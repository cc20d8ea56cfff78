import { titleOf, type Subscription } from '../../contracts/channel.js'
import type { Link, Session } from '../../routing/link.js'
import type { Runtime } from '../../runtime/runtime.js'
import { hasCode } from '../../support/errors.js'
import type { DeadLetterReason } from '../../transport/spi/message.js'
import type { Connection } from '../../transport/spi/transport.js'
import type { Disposition, Job } from '../deliveries/job.js'
import type { HandlerIdempotencyStore } from '../execution/idempotency.js'
import { DependencyBackoff } from '../flow-control/dependency-backoff.js'
import { letterOf, reportDeadLetter, withoutRetryMetadata, type RetryAndDeadLetterWriter } from './writer.js'
import type { MigrationHooks } from '../migration-hooks.js'
import { sleep } from '../../support/clock.js'

/** An `at-most-once` message is already acknowledged, so prefetch does not bound how many wait here. This limit does. */
const TRIES_AFTER_ACK = 5

/** Stores retries and dead letters in the subscription's queues on the broker. */
export class BrokerWriter implements RetryAndDeadLetterWriter {
  private readonly backoff: DependencyBackoff

  constructor(
    private readonly subscription: Subscription,
    private readonly idempotency: HandlerIdempotencyStore | undefined,
    private readonly link: Link,
    private readonly migration: Pick<MigrationHooks, 'retryTarget'>,
    private readonly runtime: Runtime,
  ) {
    this.backoff = new DependencyBackoff(
      link.component(`Storing a retry or dead letter of ${titleOf(subscription)}`),
      runtime,
    )
  }

  async defer(job: Job, failedRuns: number, dueAt: number): Promise<Disposition | 'run'> {
    const { clock } = this.runtime
    const copy = { ...withoutRetryMetadata(job.message), failedRuns, dueAt }
    const target = this.migration.retryTarget ? this.migration.retryTarget(copy) : { link: this.link, copy }
    if (target === undefined) {
      while (job.active && clock.now() < dueAt) await sleep(clock, dueAt - clock.now(), job.cancelSignal)
      return 'run'
    }
    let outcome: 'ack' | 'run' = 'ack'
    const done = await this.store(job, target.link, async (connection) => {
      try {
        await connection.defer(this.subscription, target.copy, Math.max(0, dueAt - clock.now()))
      } catch (error) {
        // Only handlers make room in a full queue. If every prefetched message waited for room, none would run.
        if (!hasCode(error, 'CHANNEL_FULL') || clock.now() < dueAt) throw error
        outcome = 'run'
      }
    })
    return done ? outcome : 'release'
  }

  async deadLetter(job: Job, reason: DeadLetterReason, error: unknown, attempts: number): Promise<Disposition> {
    const { clock, logger } = this.runtime
    const letter = letterOf(job, reason, error, attempts, clock.now())
    const stored = await this.store(job, this.link, async (connection) => {
      await this.idempotency?.keepForRedrive?.(this.subscription.name, job.typedId)
      await connection.deadLetters(this.subscription).write(letter)
    })
    if (stored) reportDeadLetter(job, reason, error, this.runtime)
    else if (job.acknowledged) {
      const fields = { ...job.info, reason, err: error }
      logger.error(fields, 'An at-most-once message failed, and no dead letter could be stored')
    }
    return stored ? 'ack' : 'release'
  }

  private async store(job: Job, link: Link, write: (connection: Connection) => Promise<void>): Promise<boolean> {
    for (;;) {
      let session: Session | undefined
      try {
        session = link.current()
        await session.provisioner.subscription(this.subscription)
        const { lost } = job
        if (!lost) await write(session.connection)
        this.backoff.clear(job)
        return !lost
      } catch (error) {
        session?.provisioner.forget(this.subscription.channel, this.subscription)
        const tries = await this.backoff.wait(job, error)
        if (job.active && !(job.acknowledged && tries === TRIES_AFTER_ACK)) continue
        this.backoff.clear(job)
        return false
      }
    }
  }
}
