import { titleOf } from '../../contracts/channel.js'
import type { OutboxAdmin } from '../../storage/outbox.js'
import { sleep } from '../../support/clock.js'
import type { FinishOptions, MigrationAdmin, MigrationStatus } from '../admin-types.js'
import type { MigrationContext } from '../context.js'
import { copiesNeededUntil, hasRecord, hasUnsortedLetters, joinedAt } from '../journal-entries.js'
import { moveDeadLetters, restoreKeyOrder } from './move-dead-letters.js'
import { moveMessages } from './move-messages.js'
import { statusOf } from './status.js'
import type { Survey, SurveyedSubscription, Surveyor } from './survey.js'

const ROUND_MS = 1000

/** Running workers get this many rounds to make progress, since another consumer makes a log's group rebalance. */
const ROUNDS_FOR_WORKERS = 3

/** One run of `finish`. All its progress is on the brokers, so it can end at any point. */
export class Finisher {
  private readonly moved = { deadLetters: 0, messages: 0, outboxRows: 0 }
  /** By subscription and kind of count: the least that has been left so far, and for how many rounds. */
  private readonly lowest = new Map<string, { count: number; rounds: number }>()
  /** By subscription: since when a broker whose counts lag has shown zeros. */
  private readonly zeroSince = new Map<string, number>()
  /** The ordered subscriptions whose dead letters on the new broker are known to be in key order. */
  private readonly sorted = new Set<string>()
  private progressedAt: number
  private status: MigrationStatus | undefined

  constructor(
    private readonly surveyor: Surveyor,
    private readonly outbox: OutboxAdmin | undefined,
    private readonly context: MigrationContext,
    private readonly options: FinishOptions,
  ) {
    this.progressedAt = context.runtime.clock.monotonic()
  }

  async run(): ReturnType<MigrationAdmin['finish']> {
    const { clock } = this.context.runtime
    const { signal, idleTimeoutMs, groupsChecked, onProgress } = this.options
    for (let hasBegun = false; ;) {
      const survey = await this.surveyor.survey()
      const status = (this.status = statusOf(survey))
      const result = { moved: this.moved, status }
      onProgress(this.moved, status.subscriptions)
      const isAllowed =
        status.phase === 'cut' && status.blockers.length === 0 && (groupsChecked || status.uncheckedEvents.length === 0)
      // A process that starts during the work is a blocker until it has set up the new broker, so the work waits for that.
      hasBegun ||= isAllowed
      if (status.next.step === 'remove') await this.conclude(survey)
      if (!hasBegun || status.next.step === 'remove' || signal.aborted) return result
      const idleMs = clock.monotonic() - this.progressedAt
      if (!(isAllowed && (await this.round(survey, status))) && idleMs > idleTimeoutMs) return result
      await sleep(clock, ROUND_MS, signal)
    }
  }

  /** The records let a process that still has `migrating` start and work after the old broker has been turned off. */
  private async conclude({ channels, subscriptions, onNew }: Survey): Promise<void> {
    const { to, cut } = this.context
    const record = async (kind: 'emptied' | 'groups-checked', name: string): Promise<void> => {
      if (!hasRecord(onNew, kind, name, cut.at)) await to.journal.write({ kind, name, cutAt: cut.at })
    }
    for (const { kind, name } of channels) if (kind === 'event') await record('groups-checked', name)
    for (const each of subscriptions.filter(({ subscription }) => subscription.channel.ordered)) {
      // An earlier run may have been killed before it had put the dead letters in order.
      await this.sort(each)
      await record('emptied', each.subscription.name)
    }
  }

  /** Resolves to whether anything has moved or drained. */
  private async round(survey: Survey, status: MigrationStatus): Promise<boolean> {
    const { to, cut } = this.context
    const before = this.progressedAt
    for (const { name } of status.uncheckedEvents) {
      const groups = survey.subscriptions.filter(({ subscription }) => subscription.channel.name === name)
      const times = groups.map(({ subscription }) => copiesNeededUntil(survey.onNew, subscription.name, cut))
      // A group that has not joined has no worker that handles copies. If its event is moving, it is a blocker.
      await cut.until(Math.max(...times.filter(Number.isFinite)), this.options.signal)
      if (!this.options.signal.aborted) await to.journal.write({ kind: 'groups-checked', name, cutAt: cut.at })
    }
    if (this.outbox !== undefined && survey.outboxRows?.length)
      this.count('outboxRows', await this.outbox.handOver(survey.outboxRows))
    const hasWork = ({ onOld, subscription }: SurveyedSubscription): boolean =>
      onOld || hasUnsortedLetters(survey.onNew, subscription.name, cut.at)
    for (const each of survey.subscriptions.filter(hasWork)) {
      if (this.options.signal.aborted) break
      const workers = status.subscriptions.find(({ name }) => name === each.subscription.name)?.workers ?? 0
      if (each.isMoving)
        await this.empty(each, workers, survey).catch((cause: unknown) => {
          throw to.link.current().provisioner.explain(cause, `store what is left of ${titleOf(each.subscription)}`)
        })
      await this.watchZeros(each, survey)
    }
    return this.progressedAt > before
  }

  /** An ordered backlog is left to the workers, since on the new broker it would lie behind later messages of its keys. */
  private async empty(surveyed: SurveyedSubscription, workers: number, { onNew }: Survey): Promise<void> {
    const { context, options } = this
    const { subscription, figures } = surveyed
    const { name, channel } = subscription
    let isUnsorted = hasUnsortedLetters(onNew, name, context.cut.at)
    if (isUnsorted) this.sorted.delete(name)
    if (figures.deadLetters !== 0) {
      // Without this record, a run that is killed before its sort would leave a status that says nothing is left to do.
      if (channel.ordered && !isUnsorted) await this.recordLetterOrder(name, false)
      isUnsorted = channel.ordered
      await moveDeadLetters(subscription, context, options.signal, () => {
        this.sorted.delete(name)
        this.count('deadLetters', 1)
      })
    }
    await this.sort(surveyed)
    if (isUnsorted) await this.recordLetterOrder(name, true)

    const count = figures.unfinished ?? figures.backlog ?? 0
    // A backlog leaves out what workers hold, so it cannot be compared with a whole count.
    const measure = `${name} ${figures.unfinished === undefined ? 'backlog' : 'unfinished'}`
    const known = this.lowest.get(measure)
    const lowest =
      known === undefined || count < known.count ? { count, rounds: 0 } : { ...known, rounds: known.rounds + 1 }
    this.lowest.set(measure, lowest)
    if (lowest.rounds === 0) this.progress()
    if (channel.ordered || count === 0 || (workers > 0 && lowest.rounds < ROUNDS_FOR_WORKERS)) return
    this.lowest.set(measure, { count: lowest.count, rounds: 0 })
    const joined = joinedAt(onNew, name, context.cut.at)
    await moveMessages(subscription, joined, context, options.signal, () => this.count('messages', 1))
  }

  private async sort({ subscription, isMoving }: SurveyedSubscription): Promise<void> {
    if (!isMoving || !subscription.channel.ordered || this.sorted.has(subscription.name)) return
    await restoreKeyOrder(subscription, this.context)
    this.sorted.add(subscription.name)
  }

  private recordLetterOrder(name: string, sorted: boolean): Promise<void> {
    const { to, cut } = this.context
    return to.journal.write({ kind: 'letter-order', name, cutAt: cut.at, sorted })
  }

  private async watchZeros(
    { subscription: { name }, figures }: SurveyedSubscription,
    { from, onNew }: Survey,
  ): Promise<void> {
    const { to, cut, runtime } = this.context
    const { countsLagMs } = from.capabilities
    if (!countsLagMs || hasRecord(onNew, 'emptied', name, cut.at)) return
    if (figures.unfinished !== 0 || figures.deadLetters !== 0) {
      this.zeroSince.delete(name)
      return
    }
    const now = runtime.clock.monotonic()
    const since = this.zeroSince.get(name) ?? now
    this.zeroSince.set(name, since)
    if (now > since) this.progress()
    if (now - since >= countsLagMs) await to.journal.write({ kind: 'emptied', name, cutAt: cut.at })
  }

  private count(what: keyof typeof this.moved, count: number): void {
    if (count === 0) return
    this.moved[what] += count
    this.progress()
    this.options.onProgress(this.moved, this.status?.subscriptions)
  }

  private progress(): void {
    this.progressedAt = this.context.runtime.clock.monotonic()
  }
}
