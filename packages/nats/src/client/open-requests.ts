import type { Msg, NatsConnection } from 'nats'
import { deferred, type Clock } from 'waybill/transport'
import { NotDelivered } from '../errors.js'
import { fromClientMessage, type Incoming } from './message.js'

/** A request's reply, or why it has none. */
export type Answer = Incoming | Error

interface Batch {
  readonly subjects: readonly string[]
  readonly answers: (Answer | undefined)[]
  unanswered: number
  readonly end: () => void
}

interface Scope {
  /** A subject that only this connection subscribes under. */
  readonly inbox: string
  readonly clock: Clock
  readonly timeoutMs: number
  readonly timedOut: (subject: string) => Error
  /** The user may not subscribe to the inbox. Returns the error for the requests. */
  readonly inboxDenied: (error: Error) => Error
}

/**
 * The requests of one connection that wait for their replies, which all come on one subscription. A batch shares a timer
 * and a promise. The client's own `request` builds a stack trace for each call, and parses a reply's headers while it
 * reads the socket, which it stops for good at a header that it refuses.
 */
export class OpenRequests {
  private readonly batches = new Map<number, Batch>()
  private batchCount = 0
  private subscribed = false

  constructor(
    private readonly nats: NatsConnection,
    private readonly scope: Scope,
  ) {}

  /** Calls `publish` for each subject in order, before it returns. What that throws is the request's answer. Never rejects. */
  send(subjects: readonly string[], publish: (index: number, reply: string) => void): Promise<Answer[]> {
    const { inbox, clock, timeoutMs, timedOut } = this.scope
    const { promise, resolve } = deferred<Answer[]>()
    const id = ++this.batchCount
    const cancelTimer = clock.after(timeoutMs, () => this.failRest(batch, timedOut), 'limit')
    const end = (): void => {
      cancelTimer()
      this.batches.delete(id)
      resolve(batch.answers as Answer[])
    }
    const batch: Batch = { subjects, answers: subjects.map(() => undefined), unanswered: subjects.length, end }
    this.batches.set(id, batch)
    if (subjects.length === 0) end()
    const prefix = `${inbox}.${id}-`
    for (let index = 0; index < subjects.length; index++) {
      try {
        this.subscribe()
        publish(index, prefix + String(index))
      } catch (error) {
        this.answer(batch, index, error as Error)
      }
    }
    return promise
  }

  /** The server denies each message by itself and names only its subject, so this fails the oldest request on that. */
  deny(subject: string, denial: Error): void {
    for (const batch of this.batches.values()) {
      const index = batch.subjects.findIndex((each, at) => each === subject && batch.answers[at] === undefined)
      if (index < 0) continue
      this.answer(batch, index, denial)
      return
    }
  }

  failAll(error: Error): void {
    for (const batch of this.batches.values()) this.failRest(batch, () => error)
  }

  private subscribe(): void {
    if (this.subscribed || this.nats.isClosed()) return
    const { inbox, inboxDenied } = this.scope
    this.nats.subscribe(`${inbox}.*`, {
      callback: (error, reply) => (error ? this.failAll(inboxDenied(error)) : this.receive(reply)),
    })
    this.subscribed = true
  }

  private receive(message: Msg): void {
    const reply = fromClientMessage(message)
    const token = reply.subject.slice(this.scope.inbox.length + 1)
    const batch = this.batches.get(parseInt(token))
    const index = Number(token.slice(token.indexOf('-') + 1))
    const subject = batch?.subjects[index]
    if (batch === undefined || subject === undefined) return
    const isUnheard = reply.body.length === 0 && reply.status.startsWith('503')
    this.answer(batch, index, isUnheard ? noResponders(subject) : reply)
  }

  private failRest(batch: Batch, errorFor: (subject: string) => Error): void {
    batch.subjects.forEach((subject, index) => {
      if (batch.answers[index] === undefined) this.answer(batch, index, errorFor(subject))
    })
  }

  /** Only a request's first answer counts. */
  private answer(batch: Batch, index: number, answer: Answer): void {
    if (batch.answers[index] !== undefined) return
    batch.answers[index] = answer
    if (--batch.unanswered === 0) batch.end()
  }
}

export function noResponders(subject: string): NotDelivered {
  return new NotDelivered(`nothing listens on ${subject}`)
}
