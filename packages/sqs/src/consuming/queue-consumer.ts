import {
  deferred,
  ignore,
  lifetime,
  repeat,
  sleep,
  Window,
  type Consumer,
  type Deferred,
  type Intake,
  LinkedList,
  type ListNode,
} from '@waybill/core/transport'
import { Deleter } from './deleter.js'
import { isFault, isThrottled } from '../errors.js'
import { IDLE_AFTER_MS, idlePoll, type PollResult } from './polls.js'
import { Lease, type LeasedMessage } from './lease.js'
import { MAX_BATCH_ENTRIES, MAX_POLL_WAIT_MS } from '../limits.js'
import type { QueueClient } from '../client/queue-client.js'
import { throttledPauseMs } from '../client/throttling.js'
import { TransientDeleter } from './transient-deleter.js'
import { redeliveriesOf } from '../wire.js'

const MAX_EXTRA_POLLS = 32
/** How long a delete waits for others to share its request: briefly if a handler or a key waits for it. */
const GATHER_MS = { awaited: 1, otherwise: 25 }

/** One long poll is always open. While polls come back at least half full, more of them run beside it. */
export class QueueConsumer implements Consumer {
  private readonly window: Window
  private readonly deleter: Deleter
  private readonly leases = new LinkedList<Lease>()
  private readonly extraPolls = new LinkedList<Promise<void>>()
  private readonly transientDeleter = new TransientDeleter()
  private readonly polling: AbortController
  private readonly mainPoll: Promise<void>
  private wantedExtraPolls = 0
  private throttledPolls = 0
  private failing = false
  /** Since when polls have brought neither a message nor an error. */
  private emptySince: number
  private roomMade: Deferred<void> | undefined

  constructor(
    private readonly queue: QueueClient,
    private readonly intake: Intake,
    private readonly kind: { readonly transient: boolean; readonly foreign: boolean },
  ) {
    const { clock, signal } = queue.aws
    this.emptySince = clock.monotonic()
    this.window = new Window(intake.window)
    this.deleter = new Deleter(queue, queue.ordered || intake.acksFirst ? GATHER_MS.awaited : GATHER_MS.otherwise)
    this.polling = lifetime(signal)
    this.polling.signal.addEventListener('abort', () => this.roomMade?.resolve())
    signal.addEventListener('abort', this.loseAll)
    this.mainPoll = repeat(
      async () => {
        if (this.throttledPolls > 0) {
          const pauseMs = throttledPauseMs(this.throttledPolls, 1000, 2 * MAX_POLL_WAIT_MS)
          await sleep(clock, pauseMs, this.polling.signal)
        }
        while (!this.hasRoom && !this.polling.signal.aborted) await (this.roomMade = deferred()).promise
        await this.poll()
      },
      { clock, signal: this.polling.signal, report: (error) => this.report(error) },
    )
  }

  pause(): void {
    this.polling.abort()
  }

  async close(): Promise<void> {
    this.pause()
    this.transientDeleter.reportUnstarted(this.intake)
    const closeLeases = (): Promise<unknown> => Promise.all(this.leases.items().map((lease) => lease.close()))
    await Promise.all([closeLeases(), this.mainPoll, ...this.extraPolls.items()])
    await closeLeases()
    this.queue.aws.signal.removeEventListener('abort', this.loseAll)
  }

  private readonly loseAll = (): void => {
    for (const lease of this.leases.items()) lease.lose(this.queue.aws.signal.reason)
    this.deleter.flush()
  }

  /** To ask for each message as its place comes free would cost a request for each. */
  private get hasRoom(): boolean {
    return this.window.room >= Math.min(MAX_BATCH_ENTRIES, this.intake.window.messages / 2)
  }

  /**
   * An idle poll outlives a stop, so it would take what this consumer gives back, and it adds a receive to what it takes.
   * A foreign queue's redrive policy may allow only a few.
   */
  private get isIdle(): boolean {
    const { clock, settings } = this.queue.aws
    if (this.kind.foreign || settings.idlePollWaitMs <= settings.pollWaitMs) return false
    return this.leases.size + this.extraPolls.size === 0 && clock.monotonic() - this.emptySince >= IDLE_AFTER_MS
  }

  private report(error: unknown): void {
    this.failing = error !== undefined
    this.throttledPolls = isThrottled(error) ? this.throttledPolls + 1 : 0
    if (isFault(error, 'missing')) {
      this.pause()
      this.intake.fail(error)
    } else this.intake.report(error)
  }

  private async poll(): Promise<void> {
    const count = Math.min(MAX_BATCH_ENTRIES, this.window.room)
    if (count === 0 || this.polling.signal.aborted) return
    const { clock } = this.queue.aws
    let polled: PollResult
    for (let slot = 0; slot < count; slot++) this.window.enter(0)
    try {
      polled = await (this.isIdle ? idlePoll(this.queue, count, this.polling.signal) : this.receive(count))
    } catch (error) {
      this.wantedExtraPolls = 0
      this.emptySince = clock.monotonic()
      throw error
    } finally {
      for (let slot = 0; slot < count; slot++) this.window.leave(0)
    }
    // Under a backlog the extra polls can take all the room, so the steady one may not get to show its recovery.
    if (this.failing) this.report(undefined)
    if (!polled.empty) this.emptySince = clock.monotonic()
    const { messages } = polled
    const bytes = messages.length === 0 ? 0 : this.deliver(polled)
    // The size of what a poll brings is unknown until it does, so large messages mean few polls.
    const most = Math.min(MAX_EXTRA_POLLS, Math.floor(this.intake.window.bytes / Math.max(1, bytes)) - 1)
    const busy = messages.length >= MAX_BATCH_ENTRIES / 2
    this.wantedExtraPolls = Math.min(most, busy ? this.wantedExtraPolls + 1 : this.wantedExtraPolls >> 1)
    this.addPolls()
  }

  private async receive(count: number): Promise<PollResult> {
    const { clock, settings } = this.queue.aws
    // Nothing tells when in the wait a message was hidden, so the timeout covers the whole wait as well.
    const hideSeconds = Math.ceil((settings.leaseMs + settings.pollWaitMs) / 1000)
    const askedAt = clock.monotonic()
    const messages = await this.queue.receive(count, settings.pollWaitMs, hideSeconds)
    return { messages, empty: messages.length === 0, askedAt, hiddenMs: hideSeconds * 1000 }
  }

  /** An extra poll keeps quiet about its failure: the steady one meets the same, and backs off. */
  private addPolls(): void {
    if (this.roomMade !== undefined && this.hasRoom) {
      this.roomMade.resolve()
      this.roomMade = undefined
    }
    const wanted = (): boolean => this.extraPolls.size < this.wantedExtraPolls && this.window.room >= MAX_BATCH_ENTRIES
    while (wanted() && !this.polling.signal.aborted) {
      const poll = this.poll()
        .catch(ignore)
        .finally(() => {
          seat.remove()
          this.addPolls()
        })
      const seat: ListNode = this.extraPolls.add(poll)
    }
  }

  /** Returns the bytes that it took in. */
  private deliver({ messages, askedAt, hiddenMs }: PollResult): number {
    const { ordered, aws } = this.queue
    const holds = messages.map((raw) => {
      const { message, brokerId } = this.queue.read(raw)
      const group = ordered ? raw.Attributes?.MessageGroupId : undefined
      this.window.enter(message.body.length)
      return {
        handle: raw.ReceiptHandle,
        redeliveries: redeliveriesOf(raw),
        group,
        bytes: message.body.length,
        brokerId,
        message,
      }
    })
    const onDrop = ({ bytes }: LeasedMessage): void => {
      this.window.leave(bytes)
      this.addPolls()
    }
    const lease = new Lease(this.queue, this.deleter, holds, { askedAt, hiddenMs, onDrop })
    const seat = this.leases.add(lease)
    void lease.ended.then(() => seat.remove())
    if (aws.signal.aborted) this.loseAll()
    const settler = this.kind.transient ? this.transientDeleter.settlerFor(lease, holds) : lease
    for (const hold of holds) {
      if (!lease.isValid()) break
      if (this.polling.signal.aborted) settler.release(hold)
      else {
        const { message, brokerId, redeliveries } = hold
        const [ack, release] = [() => settler.ack(hold), () => settler.release(hold)]
        this.intake.deliver({ message, brokerId, redeliveries, lease: lease.signal, ack, release })
      }
    }
    return holds.reduce((sum, { bytes }) => sum + bytes, 0)
  }
}
