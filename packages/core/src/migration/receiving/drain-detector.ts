import type { Subscription } from '../../contracts/channel.js'
import { ignore, lifetime } from '../../support/async.js'
import { sleep } from '../../support/clock.js'
import { statsOn, unfinishedOn } from '../brokers.js'
import type { MigrationContext } from '../context.js'
import { partitionKeys } from './control-messages.js'
import type { Prober } from './prober.js'

/**
 * Probes are messages too, so under load a count would never reach zero. Where only a count can show that the old
 * broker is empty, all workers send none for the first part of each period of the wall clock, and count near its end.
 */
const COUNT = { periodMs: 2000, quietMs: 300, readAtMs: 250 }

/** Finds out when the old broker has nothing left of one ordered subscription, which ends the probes. */
export class DrainDetector {
  /** Set if one probe in each partition can show it. */
  private readonly partitions: number | undefined

  constructor(
    private readonly subscription: Subscription,
    private readonly prober: Prober,
    private readonly context: MigrationContext,
  ) {
    const { capabilities, facts } = context.from.link.transport
    this.partitions = capabilities.exclusivePartitions ? facts?.partitions(subscription.channel) : undefined
  }

  /** How long a probe must wait now, so that it does not show in the next count. */
  get quietForMs(): number {
    return this.partitions === undefined ? Math.max(0, COUNT.quietMs - this.phaseMs()) : 0
  }

  /** Call only when every sender has passed the cut. False if `signal` aborts first. Never rejects. */
  async untilEmpty(signal: AbortSignal): Promise<boolean> {
    const race = lifetime(signal)
    const byPartitions = this.partitions === undefined ? [] : [this.untilPartitionsClear(this.partitions, race.signal)]
    await Promise.race([this.untilCountIsZero(race.signal), ...byPartitions])
    race.abort()
    return !signal.aborted
  }

  /** Only probes arrive after the cut, so a count above zero between two zeros does not start the wait again. */
  private async untilCountIsZero(signal: AbortSignal): Promise<void> {
    const { from, runtime } = this.context
    const { clock } = runtime
    const { countsLagMs = 0 } = from.link.transport.capabilities
    let firstZeroAt: number | undefined
    while (!signal.aborted) {
      if ((await unfinishedOn(from.link, this.subscription, clock).catch(ignore)) === 0) {
        firstZeroAt ??= clock.monotonic()
        if (clock.monotonic() - firstZeroAt >= countsLagMs) return
      }
      await sleep(
        clock,
        COUNT.periodMs - ((this.phaseMs() + COUNT.periodMs - COUNT.readAtMs) % COUNT.periodMs),
        signal,
        'routine',
      )
    }
  }

  /**
   * A log's consumer may skip the records of a stuck key and go back for them, so that a probe passes them. They still
   * count as backlog, which must therefore be younger than the probes.
   */
  private async untilPartitionsClear(partitions: number, signal: AbortSignal): Promise<void> {
    const { from, cut, runtime } = this.context
    const { clock } = runtime
    const probedAt = clock.monotonic()
    await Promise.all(partitionKeys(partitions).map((key) => this.prober.untilClear(key, signal, partitions)))
    while (!signal.aborted) {
      const sinceProbesMs = clock.monotonic() - probedAt
      const stats = await statsOn(from.link, this.subscription, clock).catch(ignore)
      if (stats && (!stats.oldestAgeMs || stats.oldestAgeMs + 2 * cut.errorMs < sinceProbesMs)) return
      await sleep(clock, COUNT.quietMs, signal, 'routine')
    }
  }

  private phaseMs(): number {
    return this.context.runtime.clock.now() % COUNT.periodMs
  }
}
