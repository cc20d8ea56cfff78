import type { Channel } from '../../contracts/channel.js'
import { WITHDRAWN, type BatchSender } from '../../sending/batch-sender.js'
import { ignore } from '../../support/async.js'
import { sleep } from '../../support/clock.js'
import { hasCode } from '../../support/errors.js'
import { redactError } from '../../support/logger.js'
import type { Message } from '../../transport/spi/message.js'
import { groupsOn, resourcesOn } from '../brokers.js'
import { silentSender, type MigrationContext } from '../context.js'
import { copiesNeededUntil, hasRecord, membersOf, takesPart } from '../journal-entries.js'

const CHECK_EVERY_MS = 5000

/**
 * Keeps an event flowing to groups that are only on the old broker. After the cut each event goes there too, as a copy,
 * unless every group of the old broker is known to be on the new one.
 */
export class EventCopies {
  needed = true
  private readonly sender: BatchSender
  /** The groups that have been found to need no copies. */
  private moved = new Set<string>()
  /** Whether they were found after the cut. */
  private isFinal = false
  private hasListed = false
  private recorded = false
  private warnedOf = ''

  constructor(
    private readonly channel: Channel,
    private readonly context: MigrationContext,
  ) {
    this.sender = silentSender(channel, context)
    void this.watch()
  }

  /** Call before the event goes to the new broker, so that a group which has joined by `copiedAt` gets it there. */
  async send(message: Message, signal: AbortSignal | undefined): Promise<void> {
    const { cut, runtime } = this.context
    try {
      await this.sender.send({ ...message, cutAt: cut.at, copiedAt: runtime.clock.now() }, signal)
    } catch (error) {
      // No group can read a channel that is not on the old broker.
      if (error !== WITHDRAWN && !hasCode(error, 'TOPOLOGY_MISSING')) throw error
    }
  }

  /** One check falls just before the cut, so that a group which was started shortly before is seen. */
  private async watch(): Promise<void> {
    const { cut, runtime, signal } = this.context
    const { clock, logger } = runtime
    if (!(await cut.until(cut.closesAt - 2 * CHECK_EVERY_MS, signal))) return
    while (!signal.aborted) {
      const next = await this.check().catch((err: unknown) => {
        logger.debug(
          { contract: this.channel.contract, err: redactError(err) },
          'The groups of an event could not be checked',
        )
      })
      // An event must not go on waiting for the old broker to store a copy that no group needs.
      if (!this.needed) this.sender.withdraw()
      if (next === 'stop') return
      await sleep(clock, Math.min(CHECK_EVERY_MS, cut.closed ? Infinity : cut.closesAt - cut.now()), signal, 'routine')
    }
  }

  private async check(): Promise<'stop' | undefined> {
    const { from, to, cut, runtime } = this.context
    const { name } = this.channel
    const listed = await groupsOn(from.link, this.channel, runtime.clock).catch((error: unknown) => {
      // The last list stands while the old broker is away.
      if (this.hasListed) throw error
      return 'failed' as const
    })
    if (listed === undefined || listed === 'failed') {
      this.needed &&= !hasRecord(await to.journal.read(), 'groups-checked', name, cut.at)
      return listed === undefined && !this.needed ? 'stop' : undefined
    }

    this.hasListed = true
    // Until the cut, a group's workers can still go back to a release without `migrating`.
    const moved = this.isFinal ? this.moved : new Set<string>()
    const isFinal = cut.closed
    const missing = (): string[] => listed.filter((group) => !moved.has(group))
    this.needed ||= listed.some((group) => !this.moved.has(group))
    if (missing().length > 0) for (const group of await this.findMoved(missing())) moved.add(group)
    this.moved = moved
    this.isFinal = isFinal
    this.needed = missing().length > 0
    this.warn(missing())
    if (this.needed || this.recorded || !isFinal) return undefined
    // A process that starts while the old broker is away cannot list its groups, and goes by this entry.
    await to.journal.write({ kind: 'groups-checked', name, cutAt: cut.at }).then(() => (this.recorded = true), ignore)
    return undefined
  }

  private async findMoved(names: readonly string[]): Promise<string[]> {
    const { to, cut } = this.context
    const entries = await to.journal.read()
    const hasMoved = async (name: string): Promise<boolean> => {
      if (hasRecord(entries, 'new-group', name, cut.at)) return true
      const member = membersOf(entries, name).find((entry) => takesPart(entry, cut, cut.now()))
      const subscription = member?.subscriptions.find((each) => each.name === name)
      const isPastDoubt = copiesNeededUntil(entries, name, cut) <= Math.max(cut.now(), cut.at)
      return subscription !== undefined && isPastDoubt && (await resourcesOn(to.link.current(), subscription)) === 'all'
    }
    const verdicts = await Promise.all(names.map(hasMoved))
    return names.filter((_, index) => verdicts[index])
  }

  private warn(groups: readonly string[]): void {
    if (groups.join() === this.warnedOf) return
    this.warnedOf = groups.join()
    if (groups.length === 0) return
    const text =
      'Groups of an event have no worker with this cutAt, so the event is copied to the old broker after the cut'
    this.context.runtime.logger.warn({ contract: this.channel.contract, groups }, text)
  }
}
