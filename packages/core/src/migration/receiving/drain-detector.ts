import type { Subscription } from '../../contracts/channel.js'
import { ignore, lifetime } from '../../support/async.js'
import { sleep } from '../../support/clock.js'
import { unfinishedOn } from '../brokers.js'
import type { MigrationContext } from '../context.js'
import { hasRecord } from '../journal-entries.js'
import { partitionKeys } from './control-messages.js'
import type { Prober } from './prober.js'

/**
 * Probes are messages too, so under load a count would never reach zero. Where only a count can show that the old
 * broker is empty, all workers send none for the first part of each period of the wall clock, and count near its end.
 */
const COUNT = { periodMs: 2000, quietMs: 300, readAtMs: 250 }

/** An idle broker is found empty within this time, so the first keys wait for that and need no probes of their own. */
const HEAD_START_MS = 250

/** Finds out when the old broker has nothing left of one ordered subscription, which ends the probes. */
export class DrainDetector {
  /** Set if one probe in each partition can show it. */
  private readonly partitions: number | undefined
  private startedAt = -Infinity

  constructor(
    private readonly subscription: Subscription,
    private readonly prober: Prober,
    private readonly context: MigrationContext,
  ) {
    const { capabilities, facts } = context.from.link.transport
    this.partitions = capabilities.exclusivePartitions ? facts?.partitions(subscription.channel) : undefined
  }

  /** How long a key's probe should wait now. */
  get quietForMs(): number {
    const untilCountMs = this.partitions === undefined ? COUNT.quietMs - this.phaseMs() : 0
    return Math.max(0, untilCountMs, this.startedAt + HEAD_START_MS - this.context.runtime.clock.monotonic())
  }

  /** Call only when every sender has passed the cut. False if `signal` aborts first. Never rejects. */
  async untilEmpty(signal: AbortSignal): Promise<boolean> {
    const { partitions, prober } = this
    const race = lifetime(signal)
    this.startedAt = this.context.runtime.clock.monotonic()
    const proofs: Promise<unknown>[] = [this.untilCountIsZero(race.signal)]
    if (partitions !== undefined) {
      proofs.push(Promise.all(partitionKeys(partitions).map((key) => prober.untilClear(key, race.signal, partitions))))
    }
    await Promise.race(proofs)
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
      const count = await unfinishedOn(from.link, this.subscription, clock).catch(() => 'away' as const)
      if (count === 'away' && (await this.wasEmptied())) return
      if (count === 0 && clock.monotonic() - (firstZeroAt ??= clock.monotonic()) >= countsLagMs) return
      const sinceReadMs = (this.phaseMs() + COUNT.periodMs - COUNT.readAtMs) % COUNT.periodMs
      await sleep(clock, COUNT.periodMs - sinceReadMs, signal, 'routine')
    }
  }

  /** Whether `finish` has found the old broker empty. It may then be turned off before this process is deployed anew. */
  private async wasEmptied(): Promise<boolean> {
    const { to, cut } = this.context
    return hasRecord((await to.journal.read().catch(ignore)) ?? [], 'emptied', this.subscription.name, cut.at)
  }

  private phaseMs(): number {
    return this.context.runtime.clock.now() % COUNT.periodMs
  }
}
