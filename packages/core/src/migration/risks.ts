import type { Channel } from '../contracts/channel.js'
import type { OrderRiskCause } from '../runtime/events.js'
import { ignore } from '../support/async.js'
import type { MigrationContext } from './context.js'
import { entriesOf, HEARTBEAT_MS, type EntryOf } from './journal-entries.js'

export interface Risk {
  readonly channel: Channel
  readonly group?: string | undefined
  readonly cause: OrderRiskCause
  readonly detail: string
  readonly lateSend?: EntryOf<'risk'>['lateSend']
}

/** Reports the mistakes of a migration in the log, as an event, and in the journal. Each is repeated once a minute at most. */
export class RiskReporter {
  private readonly reportedAt = new Map<string, number>()
  private wasScheduled: Promise<boolean> | undefined

  constructor(private readonly context: MigrationContext) {}

  report({ channel, group, cause, detail, lateSend }: Risk): void {
    const { from, to, cut, runtime } = this.context
    const { clock, logger, events } = runtime
    const subject = JSON.stringify([channel.name, group, cause, lateSend?.service])
    for (const [each, at] of this.reportedAt) if (clock.monotonic() - at > HEARTBEAT_MS) this.reportedAt.delete(each)
    if (this.reportedAt.has(subject)) return
    this.reportedAt.set(subject, clock.monotonic())

    const risk = { contract: channel.contract, group, cause, detail }
    if (channel.ordered) {
      logger.error(risk, 'A migration may have handled messages of a key out of order')
      events.emit('order-risk', risk)
    } else logger.warn(risk, 'A migration is not going as planned')
    const entry = {
      ...risk,
      kind: 'risk',
      channel: channel.name,
      cutAt: cut.scheduled ? cut.at : undefined,
      lateSend,
    } as const
    to.journal.write(entry).catch(() => from.journal.write(entry).catch(ignore))
  }

  /** For a process that starts after the cut: reports if no process had the cut before it passed. Never rejects. */
  async checkScheduled(channel: Channel): Promise<void> {
    if (await (this.wasScheduled ??= this.findEarlierProcess())) return
    const detail = `no process had the cutAt ${new Date(this.context.cut.at).toISOString()} before it passed, so senders switch as they are deployed`
    this.report({ channel, cause: 'unscheduled-cut', detail })
  }

  /** A journal that cannot be read, or that has the report already, gives no report. */
  private async findEarlierProcess(): Promise<boolean> {
    const { from, to, cut } = this.context
    for (const { journal } of [to, from]) {
      const entries = (await journal.read().catch(ignore))?.filter(
        (entry) => 'cutAt' in entry && entry.cutAt === cut.at,
      )
      if (entries === undefined || entriesOf(entries, 'presence').some(({ since }) => since < cut.at)) return true
      if (entriesOf(entries, 'risk').some(({ cause }) => cause === 'unscheduled-cut')) return true
    }
    return false
  }
}
