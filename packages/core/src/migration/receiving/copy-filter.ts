import { titleOf, type Subscription } from '../../contracts/channel.js'
import type { Disposition, Job } from '../../receiving/deliveries/job.js'
import type { Registration } from '../../receiving/subscription/registration.js'
import { ignore, unlessAborted } from '../../support/async.js'
import type { Awaitable } from '../../support/sequencer.js'
import { backOff } from '../../support/backoff.js'
import { retry } from '../../support/retry.js'
import type { MigrationContext, Side } from '../context.js'
import type { Cut } from '../cut.js'
import { joinedAt } from '../journal-entries.js'
import type { Presence } from '../presence.js'
import type { RiskReporter } from '../risks.js'

const JOURNAL_SCANS = 4

/** Whether a group that joined a broker at this time has got the event there. The two times are from different clocks. */
export function hasEvent(groupJoinedAt: number, copiedAt: number, { errorMs }: Pick<Cut, 'errorMs'>): boolean {
  return groupJoinedAt + 2 * errorMs <= copiedAt
}

/** Tells the copies of events that a group needs from those whose event it gets on the other broker. In doubt it needs them. */
export class CopyFilter {
  private readonly subscription: Subscription
  private readonly neverRepeats: boolean
  /** When the group joined the other broker, by the cut of the copies that asked. */
  private readonly joinedAtByCut = new Map<number, Promise<number>>()

  /** `other` is the broker that has the events themselves. */
  constructor(
    { subscription, delivery }: Registration,
    private readonly other: Side & { readonly presence: Presence },
    private readonly risks: RiskReporter,
    private readonly context: MigrationContext,
  ) {
    this.subscription = subscription
    this.neverRepeats = delivery === 'at-most-once' || subscription.broadcast !== undefined
  }

  admit(job: Job, copiedAt: number): Awaitable<Disposition | 'run'> {
    const { since } = this.other.presence
    if (hasEvent(since, copiedAt, this.context.cut) || (this.neverRepeats && since !== Infinity)) return 'ack'
    return this.askJournal(job, copiedAt)
  }

  private async askJournal(job: Job, copiedAt: number): Promise<Disposition | 'run'> {
    const { cutAt = this.context.cut.at } = job.message
    const joined = this.joinedAtByCut.get(cutAt) ?? this.readJournal(cutAt)
    this.joinedAtByCut.set(cutAt, joined)
    const at = await unlessAborted(joined, job.cancelSignal).catch(ignore)
    if (at === undefined) return 'release'
    if (hasEvent(at, copiedAt, this.context.cut)) return 'ack'
    const { channel, group } = this.subscription
    const detail =
      'the group had no worker with this cutAt before the cut, so it gets copies from the old broker, and some events twice'
    this.risks.report({ channel, group, cause: 'late-group', detail })
    return 'run'
  }

  /** It waits for a broker that is away. A scan can miss entries, so one that finds no early member is repeated. */
  private async readJournal(cutAt: number): Promise<number> {
    const { cut, runtime, signal } = this.context
    const { clock, health } = runtime
    const { link, journal } = this.other
    const report = (error: unknown): void =>
      health.report(link.component(`Finding when ${titleOf(this.subscription)} joined`), error)
    let earliest = Infinity
    for (let scans = 0; scans < JOURNAL_SCANS && !hasEvent(earliest, cutAt, cut); scans++) {
      if (scans > 0) await backOff(clock, scans + 2, signal)
      const entries = await retry(() => journal.read(), { clock, signal, report })
      earliest = Math.min(earliest, joinedAt(entries, this.subscription.name, cutAt))
    }
    return earliest
  }
}
