import { setImmediate } from 'node:timers'
import { Deadlines, deferred, type Deferred } from '@waybill/core/transport'
import type { Client } from '../client/client.js'
import { EMPTY } from '../client/message.js'
import type { Durable } from '../topology/names.js'

const LINGER_MS = 10
const MAX_BATCH = 128

/** An acknowledgement that a change of leader or a restart swallowed would stop its partition for `ack_wait`. */
const RESEND_MS = 1000

interface Batch extends Deferred<void> {
  readonly subjects: string[]
  confirmed?: true
}

/** What waits for an acknowledgement: nothing, the next message of its partition, or its own handler. */
export type Waiter = 'none' | 'partition' | 'handler'

/** Sends acknowledgements together. A durable works through them in order, so as a rule only its last needs an answer. */
export class Acks {
  private readonly batches = new Map<Durable, Batch>()
  private cancel: (() => void) | undefined

  private readonly unconfirmed: Deadlines<() => void>

  /**
   * `safeUntil` gives the time up to which the leases hold. The server would take a later acknowledgement, and free a
   * partition that is in use.
   */
  constructor(
    private readonly client: Client,
    private readonly waiter: Waiter,
    private readonly safeUntil: () => number,
  ) {
    this.unconfirmed = new Deadlines(client.context.clock, RESEND_MS, (resend) => resend())
  }

  /** Resolves when the server has it. */
  add(durable: Durable, subject: string): Promise<void> {
    if (this.batches.size === 0) this.schedule()
    let batch = this.batches.get(durable)
    if (batch === undefined) this.batches.set(durable, (batch = { ...deferred(), subjects: [] }))
    if (batch.subjects.push(subject) === MAX_BATCH) this.flush()
    return batch.promise
  }

  flush(): void {
    this.cancel?.()
    const safeUntil = this.safeUntil()
    const inTime = this.isBefore(safeUntil)
    for (const batch of this.batches.values()) {
      if (inTime) this.send(batch, safeUntil)
      else batch.reject(new Error('the lease was lost'))
    }
    this.batches.clear()
  }

  /** Sends what has gathered, and nothing again. */
  close(): void {
    this.flush()
    this.unconfirmed.clear()
  }

  /** An empty message is an acknowledgement. */
  private send(batch: Batch, safeUntil: number): void {
    const { subjects, resolve, reject } = batch
    // A change of leader can drop some and answer a later one. That costs a duplicate, which at-most-once cannot afford.
    if (this.waiter === 'handler') {
      Promise.all(subjects.map((subject) => this.client.connection.request(subject, EMPTY))).then(
        () => resolve(),
        reject,
      )
      return
    }
    const seat = this.unconfirmed.add(() => {
      if (!batch.confirmed && this.isBefore(safeUntil)) this.send(batch, safeUntil)
    })
    const confirm = (): void => {
      seat.remove()
      batch.confirmed = true
      resolve()
    }
    subjects.forEach((subject, index) => {
      if (index < subjects.length - 1) this.client.connection.tryPublish(subject, EMPTY)
      else this.client.connection.request(subject, EMPTY).then(confirm, reject)
    })
  }

  private isBefore(time: number): boolean {
    return this.client.context.clock.monotonic() < time
  }

  private schedule(): void {
    if (this.waiter === 'none') this.cancel = this.client.context.clock.after(LINGER_MS, () => this.flush())
    else setImmediate(() => this.flush())
  }
}
