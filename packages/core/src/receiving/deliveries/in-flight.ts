import type { Runtime } from '../../runtime/runtime.js'
import { deferred, ignore, promiseTry, within, type Deferred } from '../../support/async.js'
import { LinkedList } from '../../support/linked-list.js'
import { Sequencer, type Awaitable } from '../../support/sequencer.js'
import type { Delivery } from '../../transport/spi/consumer.js'
import { decode, type Decoded } from '../execution/decode.js'
import { AdaptivePrefetch } from '../flow-control/adaptive-prefetch.js'
import { PerKeyExecutor } from '../flow-control/per-key-executor.js'
import type { Processor } from '../pipeline.js'
import type { Registration } from '../subscription/registration.js'
import { Job } from './job.js'

/**
 * The deliveries that one subscription holds. It outlives consumers, so that after a reconnect a key still waits for
 * its handler from before.
 */
export class InFlightDeliveries {
  readonly prefetch: AdaptivePrefetch
  private readonly jobs = new LinkedList<Job>()
  private readonly lanes = new PerKeyExecutor<string | undefined, Job>((job) => this.work(job))
  private readonly admission = new Sequencer()
  private readonly leases = new WeakSet<AbortSignal>()
  /** Acknowledgements that are on their way. */
  private acking = 0
  private emptied: Deferred<void> | undefined
  private closed = false

  constructor(
    private readonly registration: Registration,
    private readonly processor: Processor,
    private readonly runtime: Runtime,
  ) {
    const { ordered } = registration.subscription.channel
    const { maxLeaseMs } = runtime.transport.capabilities
    this.prefetch = new AdaptivePrefetch({ ...registration, ordered, maxLeaseMs }, runtime.clock)
  }

  /** Whether a delivery that arrives now would be handled. */
  get open(): boolean {
    return !this.closed
  }

  get size(): number {
    return this.jobs.size
  }

  add(delivery: Delivery): void {
    const { contract, subscription } = this.registration
    const job = new Job(delivery, this.registration, this.runtime.clock, this.runtime.transport.name)
    if (this.closed) job.recall()
    job.node = this.jobs.add(job)
    this.watch(delivery.lease)
    void this.admission.run(job.isAnonymous(contract) ? this.peek(job) : undefined, (decoded) => {
      if (decoded !== undefined) job.identify(contract, decoded)
      if (!job.isForAnotherGroup && job.isDue) this.processor.announce(job)
      if (subscription.channel.ordered) this.lanes.enter(job.message.key, job)
      else this.work(job)
    })
  }

  /** Gives back what has not started, and resolves when the rest is settled. */
  async recall(): Promise<void> {
    for (const job of this.jobs.items()) job.recall()
    this.processor.sweep()
    if (!this.empty) await (this.emptied ??= deferred()).promise
  }

  /** As `recall`, and also for all that arrives later. */
  drain(): Promise<void> {
    this.closed = true
    return this.recall()
  }

  /** Undoes `drain`. */
  reopen(): void {
    this.closed = false
  }

  /** Interrupts the running handlers. Nothing is settled from now on. */
  abort(): void {
    this.closed = true
    for (const job of this.jobs.items()) job.abandon()
    this.processor.abort()
  }

  /** Decodes a foreign message for its id and key. All later ones wait for that, so it has a time limit. */
  private peek(job: Job): Awaitable<Decoded> {
    const { contract, timeoutMs } = this.registration
    const decoded = decode(contract, job.message.body)
    if (!(decoded instanceof Promise)) return decoded
    const silence: Decoded = { reason: 'invalid-payload', error: `the schema gave no answer within ${timeoutMs} ms` }
    return within(decoded, timeoutMs, { clock: this.runtime.clock, signal: job.cancelSignal }).catch(() => silence)
  }

  private work(job: Job): void {
    const processed = job.isForAnotherGroup ? Promise.resolve(true) : this.processor.process(job)
    void processed.then((finished) => {
      if (finished) this.prefetch.finished()
      this.settle(job, finished)
      if (this.registration.subscription.channel.ordered) this.lanes.leave(job.message.key)
    })
  }

  private settle(job: Job, finished: boolean): void {
    if (!job.acknowledged && !job.lost) {
      if (finished) this.acknowledge(job)
      // If this fails, the message goes back when its consumer closes.
      else promiseTry(() => job.delivery.release()).catch(ignore)
    }
    this.forget(job)
  }

  private acknowledge(job: Job): void {
    this.acking++
    this.processor.acknowledge(job, this.acked)
  }

  private readonly acked = (): void => {
    this.acking--
    this.tellIfEmpty()
  }

  private watch(lease: AbortSignal): void {
    if (this.leases.has(lease)) return
    this.leases.add(lease)
    lease.addEventListener('abort', () => {
      this.processor.leaseLost(lease)
      for (const job of this.lanes.evict(({ lost }) => lost)) this.forget(job)
      for (const job of this.jobs.items()) job.cancelIfInactive()
      this.processor.sweep()
    })
  }

  private forget(job: Job): void {
    job.node?.remove()
    this.tellIfEmpty()
  }

  private get empty(): boolean {
    return this.jobs.size === 0 && this.acking === 0
  }

  private tellIfEmpty(): void {
    if (!this.empty) return
    this.emptied?.resolve()
    this.emptied = undefined
  }
}
