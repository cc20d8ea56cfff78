import { formatAddress, type Address, type ClientRuntime } from '../config.js'

/** A quota is reported once its throttles add up to this much more than `TOLERATED_SHARE` of the time. */
const NOTICEABLE_MS = 1000
const TOLERATED_SHARE = 0.1
/**
 * A client at its quota is throttled again and again. The report stays this long after a throttle, so that it does not
 * flap.
 */
const CLEAR_AFTER_MS = 5000

const QUOTAS: Partial<Record<string, { work: string; setting: string }>> = {
  Produce: { work: 'sends', setting: 'producer_byte_rate or request_percentage' },
  Fetch: { work: 'fetches', setting: 'consumer_byte_rate or request_percentage' },
}
const OTHER_QUOTA = { work: 'requests', setting: 'request_percentage or controller_mutation_rate' }

interface ThrottledPeriod {
  heldMs: number
  updatedAt: number
  until: number
}

/** Reports which brokers throttle which kind of request, if they do so for long enough to matter. */
export class ThrottleReporter {
  private readonly periods = new Map<string, ThrottledPeriod>()

  constructor(
    private readonly clientId: string,
    private readonly runtime: ClientRuntime,
  ) {}

  /** Records the throttle time in one response. */
  record(address: Address, apiName: string, ms: number): void {
    const { work, setting } = QUOTAS[apiName] ?? OTHER_QUOTA
    const component = `Kafka's quota on ${work} at ${formatAddress(address)}`
    const now = this.runtime.clock.monotonic()
    const known = this.periods.get(component)
    const period = known ?? { heldMs: 0, updatedAt: now, until: now }
    // Throttles on several sockets overlap, and the time that they share counts once.
    const addedMs = Math.max(0, now + ms - Math.max(now, period.until))
    period.heldMs = Math.max(0, period.heldMs - (now - period.updatedAt) * TOLERATED_SHARE) + addedMs
    period.updatedAt = now
    period.until = Math.max(period.until, now + ms)
    if (known === undefined) void this.track(component, period)
    if (period.heldMs < NOTICEABLE_MS) return
    const problem = `The client "${this.clientId}" is over its quota, so the broker holds back its ${work} for ${ms} ms.`
    this.runtime.report(component, new Error(`${problem} Raise its ${setting}, or lower the load.`))
  }

  private async track(component: string, period: ThrottledPeriod): Promise<void> {
    const { clock, signal, sleep } = this.runtime
    const leftMs = (): number => period.until + CLEAR_AFTER_MS - clock.monotonic()
    this.periods.set(component, period)
    while (leftMs() > 0 && !signal.aborted) await sleep(Math.ceil(leftMs()), signal)
    this.periods.delete(component)
    this.runtime.report(component, undefined)
  }
}
