import { sleep, type ConnectionContext } from '@waybill/core/transport'
import { titleOf } from './kafkajs-broker.js'
import type { Address } from '../../options.js'

/** A quota is reported once it has held requests back for this long, beyond `TOLERATED_SHARE` of the time. */
const NOTICEABLE_MS = 1000
const TOLERATED_SHARE = 0.1
/** A client at its quota is throttled again and again, which is one problem and not many. */
const CLEAR_AFTER_MS = 5000

const QUOTAS: Partial<Record<string, { work: string; setting: string }>> = {
  Produce: { work: 'sends', setting: 'producer_byte_rate or request_percentage' },
  Fetch: { work: 'fetches', setting: 'consumer_byte_rate or request_percentage' },
}
const OTHER_QUOTA = { work: 'requests', setting: 'request_percentage or controller_mutation_rate' }

interface Episode {
  heldMs: number
  notedAt: number
  until: number
}

/** Shows in `health()` which brokers hold back which work. */
export class Throttles {
  private readonly episodes = new Map<string, Episode>()

  constructor(
    private readonly clientId: string,
    private readonly context: Pick<ConnectionContext, 'clock' | 'signal' | 'report'>,
  ) {}

  /** A broker has answered a request of this API with a throttle time. */
  note(address: Address, apiName: string, ms: number): void {
    const { work, setting } = QUOTAS[apiName] ?? OTHER_QUOTA
    const component = `Kafka's quota on ${work} at ${titleOf(address)}`
    const now = this.context.clock.monotonic()
    const known = this.episodes.get(component)
    const episode = known ?? { heldMs: 0, notedAt: now, until: now }
    // Throttles on several sockets overlap, and the time that they share counts once.
    const addedMs = Math.max(0, now + ms - Math.max(now, episode.until))
    episode.heldMs = Math.max(0, episode.heldMs - (now - episode.notedAt) * TOLERATED_SHARE) + addedMs
    episode.notedAt = now
    episode.until = Math.max(episode.until, now + ms)
    if (known === undefined) void this.track(component, episode)
    if (episode.heldMs < NOTICEABLE_MS) return
    const problem = `The client "${this.clientId}" is over its quota, so the broker holds back its ${work} for ${ms} ms.`
    this.context.report(component, new Error(`${problem} Raise its ${setting}, or lower the load.`))
  }

  private async track(component: string, episode: Episode): Promise<void> {
    const { clock, signal } = this.context
    const leftMs = (): number => episode.until + CLEAR_AFTER_MS - clock.monotonic()
    this.episodes.set(component, episode)
    while (leftMs() > 0 && !signal.aborted) await sleep(clock, Math.ceil(leftMs()), signal)
    this.episodes.delete(component)
    this.context.report(component, undefined)
  }
}
