import { keepsCopies, type Channel, type Subscription } from '../contracts/channel.js'
import { deferred, ignore, lifetime, within } from '../support/async.js'
import { sleep } from '../support/clock.js'
import { repeat } from '../support/retry.js'
import type { MigrationContext, Side } from './context.js'
import { HEARTBEAT_MS } from './journal-entries.js'

const HEARTBEATS_PER_COMPACTION = 10

/** How long a stop waits for its entry, so that a broker which is away does not hold it up. */
const LAST_ENTRY_MS = 2000

/** How long the first entry waits for the other broker's, so that a slow broker does not keep this one's workers idle. */
const OTHER_ENTRY_MS = 10_000

/** Announces this process in one broker's journal, with the channels that it uses and the subscriptions that it has set up. */
export class Presence {
  /** When this process's subscriptions were all set up on the broker. `Infinity` until then. */
  since = Infinity
  private readonly firstTry = deferred()
  private readonly channels = new Map<string, Channel>()
  private readonly subscriptions: readonly Subscription[]
  private readonly life: AbortController
  private idle: AbortController | undefined

  constructor(
    private readonly side: Side,
    private readonly process: { id: string; hasStore: boolean; subscriptions: readonly Subscription[] },
    private readonly context: MigrationContext,
  ) {
    this.subscriptions = process.subscriptions.filter(keepsCopies)
    this.life = lifetime(context.signal)
  }

  use(channel: Channel): void {
    if (this.channels.has(channel.name)) return
    this.channels.set(channel.name, channel)
    this.idle?.abort()
  }

  /**
   * Call when the broker is set up. Resolves after the first try, so that a bus which has started shows as ready.
   * That try follows the first one of `after`.
   */
  async start(after: Presence | undefined): Promise<void> {
    if (this.since !== Infinity) return
    const { clock, health } = this.context.runtime
    const { signal } = this.life
    this.since = clock.now()
    if (after !== undefined) await within(after.firstTry.promise, OTHER_ENTRY_MS, { clock, signal }).catch(ignore)
    let first: Promise<void> | undefined
    let beats = 0
    const beat = async (): Promise<void> => {
      const idle = (this.idle = lifetime(signal))
      try {
        const written = this.announce()
        first ??= written
        await written
        report(undefined)
        if (++beats % HEARTBEATS_PER_COMPACTION === 0) await this.side.journal.compact()
        await sleep(clock, HEARTBEAT_MS, idle.signal, 'routine')
      } finally {
        idle.abort()
      }
    }
    const report = (error: unknown): void => health.report(this.side.link.component('Announcing a migration'), error)
    void repeat(beat, { clock, signal, report })
    await first?.catch(ignore)
    this.firstTry.resolve()
  }

  /** A process whose last entry does not get through counts as running until it has been silent for long enough. */
  async stop(deadline: AbortSignal): Promise<void> {
    this.life.abort()
    const { clock } = this.context.runtime
    if (this.since !== Infinity)
      await within(this.write(true), LAST_ENTRY_MS, { clock, signal: deadline }).catch(ignore)
  }

  /** A channel that was not declared is set up here, so that a conflict on the new broker shows before the cut. */
  private async announce(): Promise<void> {
    const { provisioner } = this.side.link.current()
    if (this.side === this.context.to) for (const channel of this.channels.values()) await provisioner.channel(channel)
    await this.write(false)
  }

  private write(stopped: boolean): Promise<void> {
    const { from, to, cut, runtime } = this.context
    const isOld = this.side === from
    return this.side.journal.write({
      kind: 'presence',
      process: this.process.id,
      service: runtime.service,
      side: isOld ? 'from' : 'to',
      other: (isOld ? to : from).link.transport.name,
      cutAt: cut.scheduled ? cut.at : undefined,
      hasStore: this.process.hasStore,
      since: this.since,
      stopped,
      channels: [...this.channels.values()],
      subscriptions: [...this.subscriptions],
    })
  }
}
