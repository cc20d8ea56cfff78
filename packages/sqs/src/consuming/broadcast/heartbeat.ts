import { lifetime, messageOf, sleep, type Consumer, type Intake } from 'waybill/transport'
import type { QueueClient } from '../../client/queue-client.js'
import { unlessMissing } from '../../errors.js'
import { heartbeatMs, ttlTag } from './ttl-tag.js'

/**
 * SQS lets no queue expire. So until it is closed, this renews the TTL tag of one process's broadcast queue, and deletes
 * the orphans: the queues of the same event whose tag has run out.
 */
export class BroadcastHeartbeat implements Consumer {
  private readonly life: AbortController
  private taggedAt: number

  constructor(
    private readonly queue: QueueClient,
    private readonly lingerMs: number,
    private readonly intake: Pick<Intake, 'fail'>,
    deleteOrphans: () => Promise<void>,
  ) {
    this.life = lifetime(queue.aws.signal)
    this.taggedAt = queue.aws.clock.monotonic()
    void this.onEachHeartbeat(
      () => this.renewTag(),
      'A broadcast queue could not be tagged as in use, and may be deleted',
    )
    void this.onEachHeartbeat(deleteOrphans, 'The broadcast queues of dead processes could not be deleted')
  }

  /** The heartbeat goes on until `close`, since handlers may still be running. */
  pause(): void {}

  close(): Promise<void> {
    this.life.abort()
    return Promise.resolve()
  }

  private async onEachHeartbeat(work: () => Promise<void>, warning: string): Promise<void> {
    const { clock, logger } = this.queue.aws.context
    const { signal } = this.life
    const warn = (error: unknown): void => {
      if (!signal.aborted) logger.warn({ queue: this.queue.name, problem: messageOf(error) }, warning)
    }
    while (!signal.aborted) {
      await work().catch(unlessMissing).catch(warn)
      await sleep(clock, heartbeatMs(this.lingerMs), signal)
    }
  }

  private async renewTag(): Promise<void> {
    const { aws } = this.queue
    const askedAt = aws.clock.monotonic()
    await this.queue.tag(ttlTag(aws.serverTime(), this.lingerMs))
    // If the tag ran out, another process may have unsubscribed the queue, and died before it deleted the queue too.
    const ranOut = aws.clock.monotonic() - this.taggedAt > this.lingerMs
    if (ranOut) this.intake.fail(new Error('its queue may have been taken for an orphan'))
    this.taggedAt = askedAt
  }
}
