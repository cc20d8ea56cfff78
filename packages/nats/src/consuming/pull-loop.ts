import { ignore, repeat, within } from 'waybill/transport'
import type { Client } from '../client/client.js'
import type { Incoming } from '../client/message.js'
import type { ServerConnection, SubjectSubscription } from '../client/server-connection.js'
import { findDurable } from '../topology/durables.js'
import type { Durable } from '../topology/names.js'
import { PullSizer, type PullRequest } from './pull-size.js'
import type { PullWindow } from './pull-window.js'
import { Pull, PULL_EXPIRY_MS } from './pull.js'

/** How long a pull whose messages should come at once may keep its part of the byte budget. */
const IMMEDIATE_WAIT_MS = 1000

/** A server with leaf nodes or gateways delivers to a pull for its first 2 seconds, even if nobody listens. */
export const ORPHANED_PULL_MS = 2100

/** What the pull loops of one consumer share. */
export interface PullContext {
  readonly window: PullWindow
  /** Whether the durables have one message out at a time, whatever is asked for. */
  readonly oneAtATime: boolean
  /** Aborts when no more is wanted. */
  readonly signal: AbortSignal
}

/** A subscription to `prefix.*`, on which the messages of pulls arrive. */
interface Inbox {
  readonly prefix: string
  readonly connection: ServerConnection
  readonly subscription: SubjectSubscription
}

interface PullListener {
  /** The message's `reply` is the subject for its acknowledgement. */
  receive(message: Incoming): void
  report(error: unknown): void
  fail(error: Error): void
}

/** Keeps one pull at a time open on one durable, while the window has room. */
export class PullLoop {
  private readonly pullSubject: string
  private readonly sizer: PullSizer
  private inbox: Inbox
  /** Resolves when the inboxes on replaced connections have brought their last message. */
  private earlierInboxes: Promise<unknown> = Promise.resolve()
  private current: Pull | undefined
  private pulls = 0
  private maxBatch = Infinity
  /** The last pull ended at its byte limit with no message. Only used on servers that are too old for `PullSizer`. */
  private oversized = false

  constructor(
    private readonly client: Client,
    private readonly durable: Durable,
    private readonly shared: PullContext,
    private readonly listener: PullListener,
  ) {
    const { budget } = client
    const { maxPayload } = client.server
    this.sizer = new PullSizer({ budget, maxPayload, owner: shared, oneAtATime: shared.oneAtATime })
    this.pullSubject = `${client.apiPrefix}.CONSUMER.MSG.NEXT.${durable.stream}.${durable.name}`
    client.denials.on('publish', this.pullSubject, (error) => this.current?.ended.reject(error), shared.signal)
    this.inbox = this.openInbox()
    void repeat(() => this.step(), {
      clock: client.context.clock,
      signal: shared.signal,
      report: (error) => listener.report(error),
    })
  }

  /**
   * Call it once the shared signal has aborted. Resolves when the pull is gone and all that it brought has arrived. A
   * pull cannot be cancelled, but an info request makes the server drop pulls that have no subscriber.
   */
  async stop(): Promise<void> {
    const { client, current: pull, inbox } = this
    const { clock, signal } = client.context
    if (pull !== undefined && client.server.hasLeafNodes) {
      const leftMs = pull.sentAt + ORPHANED_PULL_MS - clock.monotonic()
      if (leftMs > 0) await within(pull.ended.promise, leftMs, { clock, signal }).catch(ignore)
    }
    const drained = Promise.all([inbox.subscription.drain(), this.earlierInboxes])
    // The info request goes over another connection, and could overtake the unsubscribe.
    if (inbox.connection !== client.connection) await drained
    await Promise.allSettled([drained.then(() => pull?.ended.resolve()), findDurable(client, this.durable)])
  }

  private async step(): Promise<void> {
    const { window, signal } = this.shared
    if (!window.hasRoomForFullPull) await window.wait(signal)
    if (window.messages === 0 || signal.aborted) return
    const choice = this.choose(Math.min(window.messages, this.maxBatch))
    const request = choice instanceof Promise ? await choice : choice
    try {
      // Other loops may have filled the window while this one waited for bytes.
      const batch = Math.min(request.batch, window.messages)
      await this.pull({ ...request, batch }).finally(() => request.grant?.release())
    } catch (error) {
      // A change of leader fails a pull as a deletion does. It costs no lease, so only a deletion ends the consumer.
      if (await findDurable(this.client, this.durable)) throw error
      if (!this.shared.signal.aborted) this.listener.fail(new Error(`the consumer ${this.durable.name} was deleted`))
    }
  }

  private choose(batch: number): PullRequest | Promise<PullRequest> {
    const { window, oneAtATime } = this.shared
    if (this.client.server.takesSmallPulls) return this.sizer.next(batch, window.bytes)
    const alone = this.oversized || batch === 1
    return { batch: alone ? 1 : batch, bytes: alone || oneAtATime ? Infinity : window.bytes, immediate: false }
  }

  private async pull(request: PullRequest): Promise<void> {
    const { client, shared } = this
    if (request.batch === 0 || shared.signal.aborted) return
    if (this.inbox.connection !== client.connection) {
      this.earlierInboxes = Promise.all([this.inbox.subscription.drain(), this.earlierInboxes])
      this.inbox = this.openInbox()
    }
    const pull = new Pull(`${this.inbox.prefix}.${++this.pulls}`, request, client.context.clock.monotonic())
    client.connection.publish(this.pullSubject, pull.message, pull.replySubject)
    this.current = pull
    const expire = (): void => pull.ended.reject(new Error(`a pull from ${this.durable.name} got no answer`))
    const cancelTimer = client.context.clock.after(PULL_EXPIRY_MS + client.settings.requestTimeoutMs, expire, 'limit')
    if (request.immediate) this.endSoon(pull)
    await pull.ended.promise.finally(cancelTimer)
    this.maxBatch = pull.maxBatch ?? this.maxBatch
    this.oversized = pull.limit === 'bytes' && pull.largest === 0
    this.sizer.learn(request, pull)
  }

  /**
   * Ends a pull that outstays `IMMEDIATE_WAIT_MS`. After the ping, none of its bytes are still queued on the server.
   */
  private endSoon({ ended }: Pull): void {
    const end = (): void => ended.resolve()
    const cancel = this.client.context.clock.after(IMMEDIATE_WAIT_MS, () => void this.client.ping().then(end, end))
    ended.promise.then(cancel, cancel)
  }

  private openInbox(): Inbox {
    const { connection } = this.client
    const prefix = connection.newInbox()
    const subscription = connection.subscribe(`${prefix}.*`, {
      onMessage: (message) => this.receive(message),
      onEnd: () => this.inbox.prefix === prefix && this.current?.ended.resolve(),
    })
    return { prefix, connection, subscription }
  }

  private receive(message: Incoming): void {
    const pull = this.current
    if (pull === undefined) return
    if (message.reply !== '') {
      this.listener.receive(message)
      pull.count(message)
    } else if (message.subject === pull.replySubject && !pull.conclude(message, this.durable.name)) this.endSoon(pull)
  }
}
