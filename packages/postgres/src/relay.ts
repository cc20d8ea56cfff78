import { backOff, type StoreContext } from '@waybill/core/storage'
import { ignore, lifetime, repeat, sleep } from '@waybill/core/internal'
import { forwardRows } from './forward.js'
import type { Settings } from './options.js'
import type { Origins } from './origins.js'
import type { OutboxMonitor } from './outbox-monitor.js'
import { LEASE_MS, type Outbox, type WaitingRow } from './outbox.js'
import { PollSchedule } from './poll-schedule.js'

/**
 * Moves committed rows to the broker. Order does not rest on the leases: every relay begins at a key's oldest row and
 * deletes a row only after the broker has confirmed it, so two relays at once can repeat a message but never overtake one.
 *
 * A bus has a relay for each broker. Once it has cut a channel over, the new broker's relay sends the rows for both.
 */
export class Relay {
  private readonly channelLoops = new Map<string, Promise<void>>()
  private readonly running: AbortController
  private readonly schedule: PollSchedule
  private idle: AbortController | undefined
  private polling: Promise<void> | undefined

  constructor(
    private readonly outbox: Outbox,
    private readonly origins: Origins,
    /** Those of the bus's other brokers. */
    private readonly others: readonly Origins[],
    private readonly monitor: OutboxMonitor,
    private readonly settings: Pick<Settings, 'pollMs' | 'idlePollMs'>,
    private readonly context: StoreContext,
  ) {
    this.running = lifetime(context.signal)
    // The test kit takes each turn of the relay for a poll. A timer can fire early, and a poll must not miss its turn by that.
    const idlePollMs = context.track === undefined ? settings.idlePollMs - settings.pollMs / 2 : 0
    this.schedule = new PollSchedule(idlePollMs, () => outbox.watchWriters(), context.clock)
  }

  start(): void {
    const { clock } = this.context
    const { signal } = this.running
    const step = async (): Promise<void> => {
      const idle = (this.idle = lifetime(signal))
      try {
        if (this.channelLoops.size > 0) this.schedule.busy()
        if (await this.schedule.isDue()) await this.poll()
        await sleep(clock, this.settings.pollMs, idle.signal, 'routine')
      } catch (error) {
        // A turn without a poll would tell `health()` that the trouble is over.
        this.schedule.busy()
        throw error
      } finally {
        // The default reason would cost a stack trace in each turn.
        idle.abort('over')
      }
    }
    this.polling = repeat(step, { clock, signal, report: (error) => this.report('Reading the outbox', error) })
  }

  /** Polls at once, since this process has just committed rows. */
  wake(): void {
    this.schedule.busy()
    this.idle?.abort('woken')
  }

  /** Polls in every turn until the transaction in which this process has just written a row has ended. */
  expectCommit(): void {
    this.schedule.written()
  }

  /** Finishes the batches under way, and then sends one more for each channel: what the last handlers committed. */
  async stop(): Promise<void> {
    this.running.abort()
    if (this.polling === undefined) return
    await this.polling
    await Promise.all(this.channelLoops.values())
    await this.poll().catch(ignore)
    await Promise.all(this.channelLoops.values())
  }

  private report(component: string, error: unknown): void {
    this.context.report(this.others.length === 0 ? component : `${component} for ${this.origins.title}`, error)
  }

  /** Each broker has leases of its own, so that none waits for another. With one, the first release's relays share them. */
  private leaseSuffix(origins: Origins): string {
    return this.monitor.isShared(origins) ? ` ${origins.brokerName}` : ''
  }

  /** The broker that the channel was cut over from, if any. It is this relay's own if the channel has left it. */
  private cutFrom(channel: string): Origins | undefined {
    if (this.others.length === 0) return undefined
    const cut = this.origins.broker.cutOver(channel)
    return cut && [this.origins, ...this.others].find(({ broker }) => broker.transport === cut.from)
  }

  private async poll(): Promise<void> {
    // A relay without a broker leaves the rows to one that has one.
    if (!(await this.origins.identify())) return
    const waiting = await this.outbox.channelsWithoutRelay(this.leaseSuffix(this.origins), this.others)
    for (const { name: channel, isOwn } of waiting) {
      const from = this.cutFrom(channel)
      if (this.channelLoops.has(channel) || (from === undefined ? !isOwn : from === this.origins)) continue
      this.schedule.busy()
      this.channelLoops.set(
        channel,
        this.relayChannel(channel).finally(() => this.channelLoops.delete(channel)),
      )
    }
  }

  /**
   * Relays one channel until it is empty. Each channel has its own loop, so that a failing one holds up no other. Never
   * rejects.
   */
  private async relayChannel(channel: string): Promise<void> {
    const report = (error: unknown): void => this.report(`Relaying to ${channel}`, error)
    let failures = 0
    // Any progress resets the backoff, since a channel at its cap takes only some rows of each batch.
    const progressed = (): void => void (failures = 0)
    for (;;) {
      try {
        const from = this.cutFrom(channel)
        if (from === this.origins) break
        // With the old broker's lease, a batch that its relay holds through the cut is not sent twice. This broker's
        // keeps out the relays that no longer have the old one.
        const leases = [from ?? this.origins, this.origins].map((origins) => channel + this.leaseSuffix(origins))
        await this.underLeases([...new Set(leases)], async (held) => {
          while ((await this.sendBatch(channel, from, held, progressed)) && held() && !this.running.signal.aborted)
            report(undefined)
        })
        break
      } catch (error) {
        report(error)
        await backOff(this.context.clock, ++failures, this.running.signal)
        if (this.running.signal.aborted || this.origins.broker.markers() === undefined) break
      }
    }
    report(undefined)
  }

  private underLeases([name, ...rest]: readonly string[], work: (held: () => boolean) => Promise<void>): Promise<void> {
    if (name === undefined) return work(() => true)
    return this.underLease(name, (held) => this.underLeases(rest, (restHeld) => work(() => held() && restHeld())))
  }

  private async underLease(name: string, work: (held: () => boolean) => Promise<void>): Promise<void> {
    const { clock } = this.context
    if (!(await this.outbox.lease(name))) return
    const lease = lifetime(this.context.signal)
    const held = (): boolean => !lease.signal.aborted
    const renewing = (async () => {
      while (held()) {
        await sleep(clock, LEASE_MS / 3, lease.signal)
        if (held() && !(await this.outbox.lease(name).catch(() => false))) lease.abort()
      }
    })()
    try {
      await work(held)
    } finally {
      lease.abort()
      await renewing
      await this.outbox.endLease(name).catch(ignore)
    }
  }

  /** False if there was nothing to send, or the channel is no longer as `from` says. */
  private async sendBatch(
    channel: string,
    from: Origins | undefined,
    held: () => boolean,
    progressed: () => void,
  ): Promise<boolean> {
    if (!(await this.origins.identify())) return false
    const rows = await this.outbox.oldest(channel, from)
    // The cut may have come before the read, and one broker's rows are then only a part of the sequence.
    if (this.cutFrom(channel) !== from) return false
    const originsOf = ({ isInherited }: WaitingRow): Origins => (isInherited ? from : undefined) ?? this.origins
    if (await this.prepareRows(rows, originsOf)) return true
    const { sent, invalid, errors } = await forwardRows(rows, (row) => originsOf(row).broker, held)
    if (sent.length > 0) await this.outbox.remove(sent).then(progressed)
    for (const { row, id, error } of invalid) {
      await this.outbox.setAside(row, error)
      this.context.setAside({ contract: row.contract, id, error })
    }
    if (errors.length > 0) throw errors[0]
    return rows.length > 0
  }

  /** Adopts the first release's rows, and blocks rows behind a set-aside one. True if the batch must be read again. */
  private async prepareRows(rows: readonly WaitingRow[], originsOf: (row: WaitingRow) => Origins): Promise<boolean> {
    const unplaced = rows.find((row) => row.origin !== originsOf(row).id && originsOf(row).isNew(row.marker))
    if (unplaced !== undefined) {
      await originsOf(unplaced).refresh()
      return true
    }
    const withoutOrigin = rows.filter(({ origin }) => origin === '')
    const blocked = rows.filter(({ isBlocked }) => isBlocked)
    if (withoutOrigin.length > 0) await this.outbox.adopt(withoutOrigin)
    if (blocked.length > 0) {
      await this.outbox.block(blocked)
      // An operator may have retried the row ahead since the batch was read.
      await this.outbox.unblock()
    }
    return withoutOrigin.length + blocked.length > 0
  }
}
