import { Deadlines, deferred, repeat, type Deferred } from '@waybill/core/transport'
import type { Client } from './client.js'
import { findDurable } from './durables.js'
import { statusOf, textFrame } from './frame.js'
import { NANOS_PER_MS } from './limits.js'
import type { Interest } from './line.js'
import type { Durable } from './names.js'
import type { Incoming } from './reader.js'
import type { Room } from './room.js'

/** The server answers an idle pull after this long, which serves as its heartbeat. */
const PULL_EXPIRY_MS = 5000

/** What the feeds of one consumer share. */
export interface Demand {
  readonly room: Room
  /** Whether the durables have one message out at a time, whatever is asked for. */
  readonly oneByOne: boolean
  /** Holds each pull until it has ended, and calls it if that takes too long. */
  readonly overdue: Deadlines<() => void>
  /** Aborts when no more is wanted. */
  readonly signal: AbortSignal
}

interface FeedListener {
  /** Its `reply` takes the acknowledgement. */
  receive(message: Incoming): void
  report(error: unknown): void
  fail(error: Error): void
}

interface Pull {
  readonly replySubject: string
  readonly ended: Deferred<void>
  readonly batch: number
  messages: number
  bytes: number
}

/** One timer for all the pulls of a consumer. */
export function pullDeadlines({ context, timeoutMs }: Client): Demand['overdue'] {
  return new Deadlines(context.clock, PULL_EXPIRY_MS + timeoutMs, (giveUp) => giveUp())
}

/** Keeps one pull at a time open on one durable, while the window has room. */
export class Feed {
  private readonly inbox: string
  private readonly pullSubject: string
  private readonly interest: Interest
  private current: Pull | undefined
  private pulls = 0
  /** The next message is larger than a pull's byte limit, so the next pull takes it alone, with no limit. */
  private oversized = false

  constructor(
    private readonly client: Client,
    private readonly durable: Durable,
    private readonly demand: Demand,
    private readonly listener: FeedListener,
  ) {
    this.inbox = client.newInbox()
    this.pullSubject = `$JS.API.CONSUMER.MSG.NEXT.${durable.stream}.${durable.name}`
    client.onDenial('publish', this.pullSubject, demand.signal, (error) => this.current?.ended.reject(error))
    this.interest = client.listen(`${this.inbox}.*`, (message) => this.receive(message))
    void repeat(() => this.step(), {
      clock: client.context.clock,
      signal: demand.signal,
      report: (error) => listener.report(error),
    })
  }

  /**
   * Call it once the demand's signal has aborted. Resolves when the pull is gone and all that it brought has arrived.
   * A pull cannot be cancelled, but the server drops one that has no subscriber when it is asked about the durable.
   */
  async stop(): Promise<void> {
    this.current?.ended.resolve()
    await Promise.allSettled([this.client.drain(this.interest), findDurable(this.client, this.durable)])
  }

  private async step(): Promise<void> {
    const { room, overdue, signal } = this.demand
    if (!room.isAmple) await room.wait(signal)
    const { messages } = room
    if (messages === 0 || signal.aborted) return
    const { promise, reject } = this.pull(this.oversized ? 1 : messages)
    const giveUp = (): void => reject(new Error(`a pull from ${this.durable.name} got no answer`))
    const deadline = overdue.add(giveUp)
    try {
      await promise
    } catch (error) {
      // A change of leader looks much like a deletion, and costs no lease.
      if (await findDurable(this.client, this.durable)) throw error
      if (!this.demand.signal.aborted) this.listener.fail(new Error(`the consumer ${this.durable.name} was deleted`))
    } finally {
      deadline.leave()
    }
  }

  private pull(batch: number): Deferred<void> {
    const { room, oneByOne } = this.demand
    const bytes = batch === 1 || oneByOne ? undefined : room.bytes
    const replySubject = `${this.inbox}.${++this.pulls}`
    this.oversized = false
    this.current = { replySubject, ended: deferred(), batch, messages: batch, bytes: bytes ?? Infinity }
    const request = textFrame(JSON.stringify({ batch, max_bytes: bytes, expires: PULL_EXPIRY_MS * NANOS_PER_MS }))
    this.client.tell(this.pullSubject, request, replySubject)
    return this.current.ended
  }

  private receive(message: Incoming): void {
    const pull = this.current
    const { subject, reply, size } = message
    if (pull === undefined) return
    if (reply === '') {
      if (subject === pull.replySubject) this.conclude(pull, statusOf(message))
      return
    }
    this.listener.receive(message)
    // The server ends a pull without a word when it has used up either limit exactly.
    pull.bytes -= Buffer.byteLength(subject) + Buffer.byteLength(reply) + size
    if (--pull.messages <= 0 || pull.bytes <= 0) pull.ended.resolve()
  }

  private conclude(pull: Pull, status: string): void {
    if (status.includes('Exceeds MaxBytes')) this.oversized = pull.messages === pull.batch
    else if (!status.startsWith('408') && !status.includes('Batch Completed')) {
      pull.ended.reject(new Error(`a pull from ${this.durable.name} was answered with "${status}"`))
    }
    pull.ended.resolve()
  }
}
