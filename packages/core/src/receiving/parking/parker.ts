import { createHash } from 'node:crypto'
import { titleOf } from '../../contracts/channel.js'
import type { Runtime } from '../../runtime/runtime.js'
import type { KeyState, Parkable, ParkedKeys } from '../../storage/parking.js'
import { Batcher } from '../../support/batcher.js'
import type { SubscriptionTelemetry } from '../../telemetry/subscription-telemetry.js'
import type { ReceivedMessage } from '../../transport/spi/message.js'
import type { Disposition, Job } from '../deliveries/job.js'
import { letterOf, reportDeadLetter, withoutRetryMetadata, type RetryAndDeadLetterWriter } from '../failure/writer.js'
import { DependencyBackoff } from '../flow-control/dependency-backoff.js'
import type { Registration } from '../subscription/registration.js'

/** For how long a count of the parked messages serves. */
const COUNT_MS = 1000

/** At 1,000 deliveries some brokers move a message to their dead-letter queue, and its key would go on without it. */
const MAX_REDELIVERIES = 900

/** Stores a subscription's dead letters in the store, and behind each one the later messages of its key. */
export class Parker {
  /** The store is asked about every message, since any worker may have parked its key since the last one. */
  private readonly lookups: Batcher<string, KeyState>
  private readonly backoff: DependencyBackoff
  private readonly telemetry: SubscriptionTelemetry | undefined
  private counted: { readonly at: number; readonly messages: Promise<number>; added: number } | undefined

  constructor(
    private readonly registration: Registration,
    private readonly store: ParkedKeys,
    component: (work: string) => string,
    private readonly runtime: Runtime,
  ) {
    const { subscription, route } = registration
    this.lookups = new Batcher((keys) => store.lookUp(keys), { messages: 1000, inFlight: 2 })
    this.backoff = new DependencyBackoff(component(`Parking messages of ${titleOf(subscription)}`), runtime)
    this.telemetry = runtime.telemetry?.subscription(subscription, route.transport)
  }

  /** Call in the job's turn. `ack`: the store has the message, or it has been purged from there. Never rejects. */
  async admit(job: Job): Promise<Disposition | 'run'> {
    const { key } = job.message
    if (key === undefined || !job.active) return 'run'
    const fate = await this.backoff.until(job, () => this.place(job, key))
    if (fate === undefined) return 'release'
    if (fate !== 'free') this.runtime.events.emit(fate, job.info)
    else if ((job.delivery.redeliveries ?? 0) >= MAX_REDELIVERIES) {
      job.defect ??= {
        reason: 'attempts-exhausted',
        error: `it was delivered ${MAX_REDELIVERIES} times, and never settled`,
      }
    }
    return fate === 'free' ? 'run' : 'ack'
  }

  /** A foreign message with no key has nothing to park, so its dead letter goes to `broker`. */
  writer(broker: RetryAndDeadLetterWriter): RetryAndDeadLetterWriter {
    const { clock, harness } = this.runtime
    return {
      defer: (...copy) => broker.defer(...copy),
      deadLetter: async (job, reason, error, attempts) => {
        const { key } = job.message
        if (key === undefined) return broker.deadLetter(job, reason, error, attempts)
        const letter = letterOf(job, reason, error, attempts, clock.now())
        // The limit does not apply, since a message that waited here would lose its lease and run again.
        const stored = await this.backoff.until(job, () => this.store.park(parkable(job, letter, key)).then(() => true))
        if (stored === undefined) return 'release'
        harness?.parked?.(this.registration.subscription, letter)
        reportDeadLetter(job, reason, error, this.runtime)
        return 'ack'
      },
    }
  }

  /** A letter's delivery comes again if its worker died before the acknowledgement, and must not undo a purge. */
  private async place(job: Job, key: string): Promise<'free' | 'parked' | 'duplicate'> {
    const { parked, purgedUntil = -Infinity } = await this.lookups.request(key)
    job.purgedUntil = purgedUntil
    if (job.message.sentAt <= purgedUntil && (await this.store.wasPurged(parkable(job, job.message, key))))
      return 'duplicate'
    return parked && (await this.append(job, key)) ? 'parked' : 'free'
  }

  private async append(job: Job, key: string): Promise<boolean> {
    await this.checkRoom()
    // An id that the core made up must not pass for the message's own when it is resumed.
    const message = { ...withoutRetryMetadata(job.message), id: job.hasStableId ? job.message.id : undefined }
    const operation = this.telemetry?.parking(job.message)
    try {
      const stored = await this.store.append(parkable(job, message, key))
      operation?.succeed()
      return stored
    } catch (error) {
      operation?.fail(error)
      throw error
    }
  }

  private async checkRoom(): Promise<void> {
    const { maxParked } = this.registration
    const now = this.runtime.clock.monotonic()
    if (this.counted === undefined || now - this.counted.at >= COUNT_MS) {
      this.counted = { at: now, messages: this.store.stats().then(({ parkedMessages }) => parkedMessages), added: 0 }
    }
    const { counted } = this
    if ((await counted.messages) + counted.added++ < maxParked) return
    const fix = 'Redrive or purge their dead letters, or raise maxParked'
    throw new Error(`${maxParked} messages are parked, so further ones wait on the broker. ${fix}`)
  }
}

/** The fingerprint takes in the time and the body, so that a message which is sent anew outlasts the purge of its letter. */
function parkable<M extends ReceivedMessage>(job: Job, message: M, key: string): Parkable<M> {
  const fingerprint = createHash('sha256')
    .update(JSON.stringify([job.identity, job.delivery.message.sentAt]))
    .update(job.message.body)
    .digest()
  // The scope is stated, since it may be resumed after its contract has moved to another broker.
  const idScope = job.idSource === undefined ? 'contract' : 'source'
  return { message: { ...message, key, idScope }, fingerprint }
}
