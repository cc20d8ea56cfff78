import { TagQueueCommand } from '@aws-sdk/client-sqs'
import { lifetime, messageOf, sleep, type Broadcast, type Consumer, type Logger } from '@waybill/core/transport'
import type { AwsClient } from '../../client/aws-client.js'
import type { Resolver } from '../../client/resolver.js'
import { unlessMissing } from '../../errors.js'
import { heartbeatMs, ttlTag } from './ttl-tag.js'
import type { SqsTopology } from '../../topology/topology.js'

export interface KeeperParts {
  readonly aws: AwsClient
  readonly resolver: Resolver
  readonly topology: SqsTopology
  readonly logger: Logger
}

/**
 * SQS lets no queue expire. So until it is closed, this marks one process's broadcast queue as in use, and deletes those
 * of the same event that nobody marks any more.
 */
export class BroadcastHeartbeat implements Consumer {
  private readonly life: AbortController
  private markedAt: number

  /** `onLapse`: the mark may have run out. A sweep that died halfway leaves the queue there, with nothing to feed it. */
  constructor(
    private readonly parts: KeeperParts,
    private readonly queue: string,
    topic: string,
    private readonly broadcast: Broadcast,
    private readonly onLapse: (error: Error) => void,
  ) {
    this.life = lifetime(parts.aws.signal)
    this.markedAt = parts.aws.clock.monotonic()
    void this.everyBeat(() => this.mark(), 'A broadcast queue could not be marked as in use, and may be swept')
    const sweep = (): Promise<void> => parts.topology.sweep(topic, { queue, prefix: broadcast.prefix }, 'next')
    void this.everyBeat(sweep, 'The broadcast queues of dead processes could not be swept')
  }

  /** Handlers may still be running, and the queue is theirs until the close. */
  pause(): void {}

  close(): Promise<void> {
    this.life.abort()
    return Promise.resolve()
  }

  private async everyBeat(work: () => Promise<void>, warning: string): Promise<void> {
    const { aws, logger } = this.parts
    const { signal } = this.life
    const warn = (error: unknown): void => {
      if (!signal.aborted) logger.warn({ queue: this.queue, problem: messageOf(error) }, warning)
    }
    while (!signal.aborted) {
      await work().catch(unlessMissing).catch(warn)
      await sleep(aws.clock, heartbeatMs(this.broadcast.lingerMs), signal)
    }
  }

  private async mark(): Promise<void> {
    const { aws, resolver } = this.parts
    const { lingerMs } = this.broadcast
    const askedAt = aws.clock.monotonic()
    const QueueUrl = await resolver.queueUrl(this.queue)
    const command = new TagQueueCommand({ QueueUrl, Tags: ttlTag(aws.serverTime(), lingerMs) })
    await aws.persistentRequest((options) => aws.sqs.send(command, options))
    if (aws.clock.monotonic() - this.markedAt > lingerMs) this.onLapse(new Error('its queue may have been swept'))
    this.markedAt = askedAt
  }
}
