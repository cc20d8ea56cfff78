import { lifetime, Window, type Consumer, type Intake, type Subscription } from '@waybill/core/transport'
import type { ConsumerInfo } from 'nats'
import type { Client } from './client.js'
import { NatsDelivery, type Holder } from './delivery.js'
import { findDurable } from './durables.js'
import { Feed, pullDeadlines, type Demand } from './feed.js'
import type { Frame } from './frame.js'
import { Gaps } from './gaps.js'
import { Leases, type Lease } from './leases.js'
import { LONGEST_DURATION_MS, NANOS_PER_MS } from './limits.js'
import { liveDurables, waitingRoom, type Durable } from './names.js'
import { decode, originOf } from './wire.js'

export async function consume(client: Client, subscription: Subscription, intake: Intake): Promise<Consumer> {
  const { channel } = subscription
  const live = liveDurables(subscription)
  const waiting = channel.ordered ? undefined : waitingRoom(subscription)
  const infos = await Promise.all([...live, ...(waiting ? [waiting] : [])].map((each) => describe(client, each)))
  const gaps = channel.kind === 'event' ? new Gaps(client, channel.name, intake) : undefined
  await gaps?.checkPositions(infos.slice(0, live.length))
  client.context.signal.throwIfAborted()
  // The durable's own value counts, which another process may have chosen.
  const ackWaitMs = Math.min(...infos.map(({ config }) => config.ack_wait ?? Infinity)) / NANOS_PER_MS
  return new NatsConsumer(client, intake, { live, waiting, ackWaitMs, gaps: channel.ordered ? undefined : gaps })
}

async function describe(client: Client, durable: Durable): Promise<ConsumerInfo> {
  const info = await findDurable(client, durable)
  if (info === undefined) throw new Error(`the consumer ${durable.name} does not exist`)
  return info
}

interface Sources {
  readonly live: readonly Durable[]
  /** Absent on an ordered channel. */
  readonly waiting: Durable | undefined
  readonly ackWaitMs: number
  /** Follows the live deliveries. */
  readonly gaps: Gaps | undefined
}

class NatsConsumer implements Consumer {
  /** Each of these three also ends with the one before it. */
  private readonly life: AbortController
  private readonly handling: AbortController
  private readonly pulling: AbortController
  private readonly holder: Holder
  private readonly leases: Leases
  private readonly troubles = new Map<object, unknown>()
  private pullsEnded: Promise<unknown> = Promise.resolve()

  constructor(
    private readonly client: Client,
    private readonly intake: Intake,
    private readonly sources: Sources,
  ) {
    const { live, waiting, ackWaitMs } = sources
    this.life = lifetime(client.context.signal)
    this.handling = lifetime(this.life.signal)
    this.pulling = lifetime(this.handling.signal)
    const window = new Window(intake.window)
    this.leases = new Leases(client, {
      ackWaitMs,
      signal: this.life.signal,
      report: (error) => this.report(this.leases, error),
      lost: (error) => {
        this.life.abort(error)
        intake.fail(error)
      },
    })
    this.holder = {
      window,
      leases: this.leases,
      signal: this.handling.signal,
      giveBack: (lease) => this.giveBack(lease),
    }
    // Half a window, so that the next pull is under way while the handlers work through the last.
    const half = { messages: Math.ceil(intake.window.messages / 2), bytes: Math.ceil(intake.window.bytes / 2) }
    const demand: Demand = {
      window,
      pull: waiting ? half : { ...half, messages: 1 },
      overdue: pullDeadlines(client),
      signal: this.pulling.signal,
    }
    const feeds = [...live, ...(waiting ? [waiting] : [])].map((durable) => this.open(durable, demand))
    this.pulling.signal.addEventListener('abort', () => {
      demand.overdue.clear()
      this.pullsEnded = Promise.all(feeds.map((feed) => feed.stop()))
    })
  }

  pause(): void {
    this.pulling.abort()
  }

  async close(): Promise<void> {
    this.handling.abort(new Error('the consumer closed'))
    await this.pullsEnded
    await this.leases.releaseAll()
    this.life.abort()
  }

  /**
   * Not before the pulls are gone, or the message could come straight here again. And if its redelivery met an
   * abandoned pull, 2.9 and early 2.10 servers would hold it for `ack_wait` and repeat another message.
   */
  private giveBack(lease: Lease): void {
    void this.pullsEnded.then(() => this.leases.release(lease))
  }

  private open(durable: Durable, demand: Demand): Feed {
    return new Feed(this.client, durable, demand, {
      receive: (frame, ackSubject) => this.receive(durable, frame, ackSubject),
      report: (error) => this.report(durable, error),
      fail: (error) => {
        this.pause()
        this.intake.fail(error)
      },
    })
  }

  private receive(durable: Durable, frame: Frame, ackSubject: string): void {
    const lease = { durable: durable.name, subject: ackSubject }
    if (!this.leases.take(lease)) return
    const message = decode(frame, this.client.maxPayload)
    const isLive = durable !== this.sources.waiting
    const waitMs = isLive ? 0 : (message.dueAt ?? 0) - this.client.context.clock.now()
    if (waitMs > 0) this.leases.release(lease, Math.min(waitMs, LONGEST_DURATION_MS))
    else if (this.pulling.signal.aborted) this.giveBack(lease)
    else {
      if (isLive) this.sources.gaps?.follow(originOf(ackSubject))
      this.intake.deliver(new NatsDelivery(message, lease, frame.head.length + message.body.length, this.holder))
    }
  }

  /** The consumer is healthy again only when each of its parts is. */
  private report(part: object, error: unknown): void {
    if (error === undefined) this.troubles.delete(part)
    else this.troubles.set(part, error)
    this.intake.report(error ?? this.troubles.values().next().value)
  }
}
