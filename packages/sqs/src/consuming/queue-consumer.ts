import { Batcher, deliveryWith, ignore, lifetime, repeat, sleep, Window } from 'waybill/transport'
import { deferred, type Channel, type Consumer, type Deferred, type Intake } from 'waybill/transport'
import type { Outcomes } from '../client/aws-client.js'
import type { QueueClient } from '../client/queue-client.js'
import { throttledPauseMs } from '../client/throttling.js'
import { isFault, isThrottled } from '../errors.js'
import { MAX_BATCH_ENTRIES, MAX_POLL_WAIT_MS } from '../limits.js'
import { readMessage, redeliveriesOf, storedAtOf } from '../wire.js'
import { Lease, type LeasedMessage } from './lease.js'
import { idlePoll, ordinaryPoll, type PollResult } from './polls.js'
import { TransientDeleter } from './transient-deleter.js'

const MAX_EXTRA_POLLS = 32
/** A queue that has been empty for this long counts as idle. */
const IDLE_AFTER_MS = 5000
/** How long a delete waits for others to share its request. It is short if a handler or a key waits for the delete. */
const DELETE_LINGER_MS = { awaited: 1, otherwise: 25 }

/** Consumes one queue. The main poll is always open. While polls come back at least half full, extra ones run beside it. */
export class QueueConsumer implements Consumer {
  private readonly limit: Intake['window']
  private readonly window: Window
  /** Each item is the handles of one lease. They stay in one request, so that a key's deletes cannot overtake each other. */
  private readonly deletes: Batcher<string[], Outcomes>
  private readonly leases = new Set<Lease>()
  private readonly extraPolls = new Set<Promise<void>>()
  private readonly transientDeleter = new TransientDeleter()
  private readonly polling: AbortController
  private readonly mainPoll: Promise<void>
  private wantedExtraPolls = 0
  private throttledPolls = 0
  private failing = false
  /** Since when polls have brought neither a message nor an error. */
  private emptySince: number
  private roomMade: Deferred<void> | undefined

  /** `share`: how much of the intake's prefetch window this queue may fill. */
  constructor(
    private readonly queue: QueueClient,
    private readonly intake: Intake,
    private readonly source: { readonly channel: Channel; readonly share: number; readonly foreign: boolean },
  ) {
    const { clock, signal } = queue.aws
    this.emptySince = clock.monotonic()
    this.limit = {
      get messages(): number {
        return Math.max(1, Math.floor(intake.window.messages * source.share))
      },
      bytes: intake.window.bytes * source.share,
    }
    this.window = new Window(this.limit)
    const ms = queue.fifo || intake.acksFirst ? DELETE_LINGER_MS.awaited : DELETE_LINGER_MS.otherwise
    this.deletes = new Batcher<string[], Outcomes>(
      async (groups) => {
        const outcomes = await queue.delete(groups.flat())
        return groups.map(({ length }) => outcomes.splice(0, length))
      },
      { messages: MAX_BATCH_ENTRIES, countOf: ({ length }) => length, linger: { clock, ms } },
    )
    this.polling = lifetime(signal)
    this.polling.signal.addEventListener('abort', () => this.roomMade?.resolve())
    signal.addEventListener('abort', this.loseAll)
    this.mainPoll = repeat(
      async () => {
        if (this.throttledPolls > 0) {
          await sleep(clock, throttledPauseMs(this.throttledPolls, 1000, 2 * MAX_POLL_WAIT_MS), this.polling.signal)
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
    const closeLeases = (): Promise<unknown> => Promise.all([...this.leases].map((lease) => lease.close()))
    await Promise.all([closeLeases(), this.mainPoll, ...this.extraPolls])
    await closeLeases()
    this.queue.aws.signal.removeEventListener('abort', this.loseAll)
  }

  private readonly loseAll = (): void => {
    for (const lease of this.leases) lease.lose(this.queue.aws.signal.reason)
    void this.deletes.flush()
  }

  /** Waits for room for a batch, since a poll for each slot that comes free would cost a request per message. */
  private get hasRoom(): boolean {
    return this.window.room >= Math.min(MAX_BATCH_ENTRIES, this.limit.messages / 2)
  }

  /**
   * An idle poll outlives a stop, and would take the messages that the stop releases. So none is made while a message
   * is held. It also raises their receive count, and a foreign queue's redrive policy may allow only a few receives.
   */
  private get isIdle(): boolean {
    const { clock, settings } = this.queue.aws
    if (this.source.foreign || settings.idlePollWaitMs <= settings.pollWaitMs) return false
    return this.leases.size + this.extraPolls.size === 0 && clock.monotonic() - this.emptySince >= IDLE_AFTER_MS
  }

  private report(error: unknown): void {
    this.failing = error !== undefined
    this.throttledPolls = isThrottled(error) ? this.throttledPolls + 1 : 0
    if (isFault(error, 'missing')) {
      this.pause()
      this.intake.fail(error)
    } else this.intake.report(error, this)
  }

  private async poll(): Promise<void> {
    const count = Math.min(MAX_BATCH_ENTRIES, this.window.room)
    if (count === 0 || this.polling.signal.aborted) return
    const { clock } = this.queue.aws
    let result: PollResult
    for (let slot = 0; slot < count; slot++) this.window.enter(0)
    try {
      result = await (this.isIdle ? idlePoll(this.queue, count, this.polling.signal) : ordinaryPoll(this.queue, count))
    } catch (error) {
      this.wantedExtraPolls = 0
      this.emptySince = clock.monotonic()
      throw error
    } finally {
      for (let slot = 0; slot < count; slot++) this.window.leave(0)
    }
    // Any poll's success clears the error. Under a backlog the extra polls can leave the main poll no room to run.
    if (this.failing) this.report(undefined)
    if (!result.empty) this.emptySince = clock.monotonic()
    const bytes = result.messages.length === 0 ? 0 : this.deliver(result)
    // The size of a poll's messages is unknown until they arrive, so large messages mean few polls.
    const most = Math.min(MAX_EXTRA_POLLS, Math.floor(this.limit.bytes / Math.max(1, bytes)) - 1)
    const busy = result.messages.length >= MAX_BATCH_ENTRIES / 2
    this.wantedExtraPolls = Math.min(most, busy ? this.wantedExtraPolls + 1 : this.wantedExtraPolls >> 1)
    this.addPolls()
  }

  private addPolls(): void {
    if (this.roomMade !== undefined && this.hasRoom) {
      this.roomMade.resolve()
      this.roomMade = undefined
    }
    const wanted = (): boolean => this.extraPolls.size < this.wantedExtraPolls && this.window.room >= MAX_BATCH_ENTRIES
    while (wanted() && !this.polling.signal.aborted) {
      // An extra poll's error is not reported: the main poll meets the same fault, and backs off.
      const poll: Promise<void> = this.poll()
        .catch(ignore)
        .finally(() => {
          this.extraPolls.delete(poll)
          this.addPolls()
        })
      this.extraPolls.add(poll)
    }
  }

  /** Hands a poll's messages to the core under one lease, and returns the size of their bodies. */
  private deliver({ messages, askedAt, hiddenMs }: PollResult): number {
    const { channel } = this.source
    const leased = messages.map((raw) => {
      const { message, brokerId } = readMessage(raw, channel)
      const group = this.queue.fifo ? raw.Attributes?.MessageGroupId : undefined
      const bytes = message.body.length
      this.window.enter(bytes)
      const [redeliveries, storedAt] = [redeliveriesOf(raw), storedAtOf(raw)]
      return { handle: raw.ReceiptHandle, group, bytes, message, brokerId, redeliveries, storedAt }
    })
    const onDrop = ({ bytes }: LeasedMessage): void => {
      this.window.leave(bytes)
      this.addPolls()
    }
    const lease = new Lease(this.queue, this.deletes, leased, { askedAt, hiddenMs, onDrop })
    this.leases.add(lease)
    void lease.ended.then(() => this.leases.delete(lease))
    if (this.queue.aws.signal.aborted) this.loseAll()
    const settler = channel.transient === true ? this.transientDeleter.settlerFor(lease, leased) : lease
    // SQS hands out no more of a FIFO group while any of its messages is hidden.
    const blocksKey = this.queue.fifo
    for (const each of leased) {
      if (!lease.isValid()) break
      const { message, brokerId, redeliveries, storedAt } = each
      const [ack, release] = [() => settler.ack(each), () => settler.release(each)]
      const delivery = { message, brokerId, redeliveries, storedAt, blocksKey, lease: lease.signal, ack, release }
      if (this.polling.signal.aborted) release()
      else this.intake.deliver(deliveryWith(delivery))
    }
    return leased.reduce((sum, { bytes }) => sum + bytes, 0)
  }
}
