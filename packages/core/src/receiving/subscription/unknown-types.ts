import { hasQueue, keepsCopies } from '../../contracts/channel.js'
import type { Runtime } from '../../runtime/runtime.js'
import { sleep } from '../../support/clock.js'
import { truncate } from '../../support/text.js'
import type { Disposition, Job } from '../deliveries/job.js'
import type { RetryAndDeadLetterWriter } from '../failure/writer.js'
import type { Registration } from './registration.js'

/** A foreign producer may name any number of types. Those beyond this many are not held. */
const MAX_TYPES = 100
const MAX_TYPE_BYTES = 512

/** How long an unordered message waits in the retry queue before another worker gets its chance. */
const DEFER_MS = 5000

/**
 * Keeps the messages of a type that only a newer release knows, until a rolling deploy has replaced this worker. The
 * time counts from the type's first message, since otherwise each of its messages would hold its key for that long.
 */
export class UnknownTypes {
  /** On the monotonic clock. */
  private readonly heldUntil = new Map<string, number>()

  constructor(
    private readonly registration: Registration,
    private readonly runtime: Runtime,
  ) {}

  /** The unknown types that this process has met. */
  get seen(): string[] {
    return [...this.heldUntil.keys()]
  }

  /** `run`: the time is up, and the job has the defect that makes it a dead letter. */
  async hold(job: Job, writer: RetryAndDeadLetterWriter): Promise<Disposition | 'run'> {
    const { subscription, route } = this.registration
    const { clock } = this.runtime
    const type = truncate(job.type ?? '', MAX_TYPE_BYTES)
    const isNamed = type !== subscription.channel.contract
    const holdEnds = isNamed ? this.endOfHold(type, job) : 0
    const leftMs = (): number => Math.ceil(holdEnds - clock.monotonic())
    if (leftMs() > 0 && hasQueue(subscription, 'retry')) {
      // The wait is long enough to be spent on the broker, where another worker can get the message.
      const waitMs = Math.max(DEFER_MS, 2 * route.transport.capabilities.shortestDeferMs)
      const next = job.active ? await writer.defer(job, job.attempt - 1, clock.now() + waitMs) : 'release'
      if (next !== 'run') return next
    }
    while (job.active && leftMs() > 0) await sleep(clock, leftMs(), job.cancelSignal)
    const error = isNamed ? `the channel has no type ${JSON.stringify(type)}` : 'the message names no type'
    job.defect = { reason: 'unknown-type', error }
    return 'run'
  }

  private endOfHold(type: string, job: Job): number {
    const { subscription, unknownTypeHoldMs } = this.registration
    const known = this.heldUntil.get(type)
    if (known !== undefined || this.heldUntil.size === MAX_TYPES) return known ?? 0
    // No other worker would get a broadcast or transient message.
    const holdMs = keepsCopies(subscription) ? unknownTypeHoldMs : 0
    const end = this.runtime.clock.monotonic() + holdMs
    this.heldUntil.set(type, end)
    const text = 'A message has a type that its channel lacks in this process. It is held for a worker that knows it'
    if (holdMs > 0) this.runtime.logger.warn({ ...job.info, type, holdMs }, text)
    return end
  }
}
