import {
  lifetime,
  Window,
  type Consumer,
  type Delivery,
  type Intake,
  type ReceivedMessage,
  type Subscription,
} from '@waybill/core/transport'
import { Backlog } from './backlog.js'
import type { Client } from './client.js'
import type { Interest } from './line.js'
import { adoptedReader, channelSubject } from './names.js'
import type { Incoming } from './reader.js'
import { decode } from './wire.js'

/** What waits in the process for a slow handler. The server has no flow control, and cuts off a slow reader. */
const BACKLOG = { messages: 65_536, bytes: 32 * 1024 * 1024 }
const REPORT_EVERY_MS = 1000
const DONE = Promise.resolve()

/** Reads a transient channel through Core NATS. */
export async function consumeTransient(client: Client, subscription: Subscription, intake: Intake): Promise<Consumer> {
  const consumer = new TransientConsumer(client, subscription, intake)
  try {
    await client.roundTrip()
    consumer.life.signal.throwIfAborted()
  } catch (error) {
    await consumer.close()
    throw error
  }
  return consumer
}

class TransientConsumer implements Consumer {
  readonly life: AbortController
  private readonly window: Window
  private readonly backlog = new Backlog<Incoming>(BACKLOG)
  private readonly interest: Interest
  private unsubscribed: Promise<unknown> | undefined
  private dropped = 0
  private cancelReport: (() => void) | undefined

  constructor(
    private readonly client: Client,
    subscription: Subscription,
    private readonly intake: Intake,
  ) {
    const { channel, name, broadcast } = subscription
    this.life = lifetime(client.context.signal)
    this.life.signal.addEventListener('abort', () => this.cancelReport?.())
    this.window = new Window(intake.window)
    const queue = broadcast ? undefined : (adoptedReader(subscription) ?? name)
    const subject = channelSubject(channel, '*')
    client.onDenial('subscription', subject, this.life.signal, (denial) => {
      this.life.abort(denial)
      intake.fail(denial)
    })
    this.interest = client.listen(subject, (message) => this.receive(message), queue)
  }

  pause(): void {
    this.unsubscribed ??= this.client.drain(this.interest)
  }

  async close(): Promise<void> {
    this.pause()
    this.life.abort(new Error('the consumer closed'))
    await this.unsubscribed
    this.dropped += this.backlog.length
    this.report('its consumer closed')
  }

  /** A message that was not handled is lost, since Core NATS takes none back. */
  settle(bytes: number, handled: boolean): void {
    if (!handled) this.dropped++
    this.window.leave(bytes)
    this.deliver()
  }

  private receive(frame: Incoming): void {
    const dropped = this.backlog.push(frame)
    this.deliver()
    if (dropped === 0) return
    this.dropped += dropped
    if (this.cancelReport === undefined) this.reportOverflow()
  }

  private deliver(): void {
    while (this.unsubscribed === undefined && this.window.room > 0) {
      const frame = this.backlog.shift()
      if (frame === undefined) return
      this.window.enter(frame.size)
      this.intake.deliver(new TransientDelivery(decode(frame, this.client.maxPayload), frame.size, this))
    }
  }

  private reportOverflow(): void {
    this.cancelReport = undefined
    if (this.dropped === 0 || this.life.signal.aborted) return
    this.cancelReport = this.client.context.clock.after(REPORT_EVERY_MS, () => this.reportOverflow())
    this.report('the handler is slower than the senders')
  }

  private report(reason: string): void {
    if (this.dropped > 0) this.intake.gap(`${this.dropped} transient messages were dropped, because ${reason}`)
    this.dropped = 0
  }
}

class TransientDelivery implements Delivery {
  readonly brokerId = undefined

  constructor(
    readonly message: ReceivedMessage,
    private readonly bytes: number,
    private readonly consumer: TransientConsumer,
  ) {}

  get lease(): AbortSignal {
    return this.consumer.life.signal
  }

  ack(): Promise<void> {
    this.consumer.settle(this.bytes, true)
    return DONE
  }

  release(): void {
    this.consumer.settle(this.bytes, false)
  }
}
