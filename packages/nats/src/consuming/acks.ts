import { Batcher, deferred, ignore } from 'waybill/transport'
import type { Client } from '../client/client.js'
import { EMPTY } from '../client/message.js'
import type { Durable } from '../topology/names.js'

const LINGER_MS = 10
const MAX_BATCH = 128

/** An acknowledgement that a change of leader or a restart swallowed would stop its partition for `ack_wait`. */
const RESEND_MS = 1000

/** One delivery that the server counts as this worker's. */
export class Lease {
  constructor(
    readonly durable: Durable,
    /** Where its acknowledgement goes. An empty message is one. */
    readonly subject: string,
  ) {}
}

/** What waits for an acknowledgement: nothing, the next message of its partition, or its own handler. */
export type AckWaiter = 'none' | 'partition' | 'handler'

/** Sends acknowledgements in batches. A durable applies them in order, so as a rule only its last needs an answer. */
export class Acks {
  /** Each durable has its own batches, so that one without a leader holds up no other. */
  private readonly batchers = new Map<Durable, Batcher<string>>()
  private readonly resendTimers = new Set<() => void>()

  /**
   * No acknowledgement leaves after `leasedUntil`. The server would accept a late one, and so free a partition whose
   * message another worker is handling.
   */
  constructor(
    private readonly client: Client,
    private readonly waiter: AckWaiter,
    private readonly leasedUntil: () => number,
  ) {}

  /** Resolves when the server has the acknowledgement. */
  add({ durable, subject }: Lease): Promise<void> {
    return (this.batchers.get(durable) ?? this.open(durable)).add(subject)
  }

  flush(): void {
    for (const batcher of this.batchers.values()) void batcher.flush()
  }

  /** Sends the last batch, and ends all resending. */
  close(): void {
    this.flush()
    for (const cancel of this.resendTimers) cancel()
  }

  private open(durable: Durable): Batcher<string> {
    const { waiter, client } = this
    const batcher = new Batcher<string>((subjects) => this.send(subjects), {
      // A change of leader can drop some and answer a later one. That costs a duplicate, which at-most-once cannot afford.
      messages: waiter === 'handler' ? 1 : MAX_BATCH,
      linger: { clock: client.context.clock, ms: waiter === 'none' ? LINGER_MS : 0 },
    })
    this.batchers.set(durable, batcher)
    return batcher
  }

  private async send(subjects: string[]): Promise<void> {
    const { connection, context } = this.client
    const until = this.leasedUntil()
    if (context.clock.monotonic() >= until) throw new Error('the lease was lost')
    await (this.waiter === 'handler'
      ? connection.request(subjects[0] ?? '', EMPTY)
      : this.sendUntilConfirmed(subjects, until))
  }

  /** Settles with the first answer or failure, but goes on resending after a failure. */
  private sendUntilConfirmed(subjects: string[], until: number): Promise<void> {
    const { clock } = this.client.context
    const { promise, resolve, reject } = deferred()
    let cancelTimer = ignore
    const stop = (): void => {
      cancelTimer()
      this.resendTimers.delete(stop)
    }
    const send = (): void => {
      const { connection } = this.client
      cancelTimer = clock.after(RESEND_MS, () => (clock.monotonic() < until ? send() : stop()), 'limit')
      subjects.forEach((subject, index) => {
        if (index < subjects.length - 1) connection.tryPublish(subject, EMPTY)
        else connection.request(subject, EMPTY).then(stop).then(resolve, reject)
      })
    }
    this.resendTimers.add(stop)
    send()
    return promise
  }
}
