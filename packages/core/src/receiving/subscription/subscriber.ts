import { titleOf } from '../../contracts/channel.js'
import type { Link, Session } from '../../routing/link.js'
import type { RunningGroup } from '../../routing/provisioning/running-groups.js'
import type { Runtime } from '../../runtime/runtime.js'
import { ignore, lifetime, onAbort, promiseTry, unlessAborted, whenAborted, within } from '../../support/async.js'
import { WaybillError } from '../../support/errors.js'
import { redactError } from '../../support/logger.js'
import { repeat } from '../../support/retry.js'
import { messageOf } from '../../support/text.js'
import type { Consumer, Delivery, Intake } from '../../transport/spi/consumer.js'
import type { Registration } from './registration.js'
import type { ResourceWatcher } from './resource-watcher.js'
import type { MigrationHooks } from '../migration-hooks.js'
import type { PauseController } from './pause-controller.js'

/** What a subscriber feeds: a handler's `ReceivePipeline`, or the requests that wait for a reply. */
export interface DeliverySink {
  readonly prefetch: Intake['window']
  readonly size: number
  receive(delivery: Delivery): void
  recall(): Promise<void>
  drain(): Promise<void>
  reopen(): void
  abort(): void
}

/** One consumer on one connection. It has ended when `life` aborts. */
interface Attachment {
  readonly session: Session
  readonly consumer: Consumer
  readonly life: AbortController
  closed?: Promise<void>
}

/** Keeps a consumer open for one subscription while that is not paused, and feeds its deliveries to the pipeline. */
export class Subscriber {
  private readonly stopping = lifetime()
  private readonly group: RunningGroup
  private readonly pauses: readonly PauseController[]
  private unpaused: AbortSignal | undefined
  private attachment: Attachment | undefined
  /** Set when a broadcast's resources were found deleted, until the `gap` event is emitted. */
  private gapToReport = false

  constructor(
    readonly registration: Pick<Registration, 'subscription' | 'delivery' | 'pauseController'>,
    private readonly pipeline: DeliverySink,
    readonly link: Link,
    private readonly watcher: ResourceWatcher,
    private readonly migration: Pick<MigrationHooks, 'pauses' | 'takesWaiting'>,
    private readonly runtime: Runtime,
  ) {
    this.pauses = [registration.pauseController, ...(migration.pauses ? [migration.pauses] : [])]
    const atMostOnce = registration.delivery === 'at-most-once'
    this.group = { atMostOnce, started: false, restarts: 0, gap: (detail) => this.gap(detail) }
    link.groups.add(registration.subscription, this.group)
  }

  get started(): boolean {
    return this.group.started
  }

  get held(): number {
    return this.pipeline.size
  }

  /** Attaches unless it is paused, and from then on attaches again whenever the consumer fails or a pause ends. */
  async start(session: Session): Promise<void> {
    const unpaused = this.beginConsuming()
    // A paused broadcast attaches all the same, since on a log its first consumer sets where it starts.
    const later = unpaused.aborted && this.registration.subscription.broadcast === undefined
    const first = later ? undefined : await this.attachFirst(session, unpaused)
    this.serve(unpaused, first).catch(ignore)
    const { subscription } = this.registration
    const { signal } = this.stopping
    this.group.started = true
    // A group's resources must exist during a pause too. A broadcast's may expire then, which the next attach finds
    // out.
    const consuming = (): boolean => this.unpaused?.aborted === false && this.attachment?.life.signal.aborted === false
    const isActive = (): boolean => !signal.aborted && (subscription.broadcast === undefined || consuming())
    void this.watcher.follow({ subscription, signal, isActive, group: this.group }, session)
  }

  /**
   * Lets running handlers finish until `deadline` aborts, and releases the other deliveries. `closeDeadline` ends the
   * wait for the broker.
   */
  async stop(deadline: AbortSignal, closeDeadline: AbortSignal): Promise<void> {
    this.stopping.abort()
    await unlessAborted(this.pipeline.drain(), deadline).catch(ignore)
    this.pipeline.abort()
    await unlessAborted(this.closeAndDestroy(), closeDeadline).catch(ignore)
    for (const pause of this.pauses) pause.endConsuming(this)
  }

  /** Consumes until a pause, waits for the resume, and so on. Rejects when the bus stops. */
  private async serve(firstUnpaused: AbortSignal, first: Attachment | undefined): Promise<never> {
    for (let unpaused = firstUnpaused; ; unpaused = this.beginConsuming()) {
      const live = async (): Promise<void> => {
        const attachment = first ?? (await this.attachAgain(unpaused))
        first = undefined
        await unlessAborted(this.watch(attachment, unpaused), unpaused)
      }
      await repeat(live, { clock: this.runtime.clock, signal: unpaused, report: (error) => this.report(error) })
      first = undefined
      await unlessAborted(this.pipeline.drain(), this.stopping.signal)
      await this.detach(this.attachment)
      this.report(undefined)
      for (const pause of this.pauses) pause.endConsuming(this)
      while (this.pauses.some(({ paused }) => paused)) {
        await Promise.all(this.pauses.map((pause) => pause.untilResumed(this.stopping.signal)))
      }
      this.stopping.signal.throwIfAborted()
    }
  }

  /** Returns a signal that aborts at the next pause or at the stop. No run starts after that. */
  private beginConsuming(): AbortSignal {
    const unpaused = lifetime(this.stopping.signal)
    const unlisteners = this.pauses.map((pause) => onAbort(pause.beginConsuming(this), () => unpaused.abort()))
    if (!unpaused.signal.aborted) this.pipeline.reopen()
    onAbort(unpaused.signal, () => {
      for (const unlisten of unlisteners) unlisten()
      if (this.attachment?.closed === undefined) promiseTry(() => this.attachment?.consumer.pause()).catch(ignore)
      void this.pipeline.drain()
    })
    return (this.unpaused = unpaused.signal)
  }

  /**
   * A broker may close the connection over a queue that another process is still creating, so this tries the next one.
   */
  private async attachFirst(session: Session, unpaused: AbortSignal): Promise<Attachment> {
    const { clock } = this.runtime
    const { signal } = this.stopping
    const deadline = clock.monotonic() + this.link.transport.timing.requestTimeoutMs
    for (;;) {
      try {
        await session.provisioner.subscription(this.registration.subscription)
        return await this.attach(session, unpaused)
      } catch (error) {
        const leftMs = deadline - clock.monotonic()
        if (!session.signal.aborted || leftMs <= 0) throw error
        const next = await within(this.link.next(signal), leftMs, { clock, signal }).catch(ignore)
        if (next === undefined) throw error
        session = next
      }
    }
  }

  private async attachAgain(unpaused: AbortSignal): Promise<Attachment> {
    const { subscription } = this.registration
    const session = await this.link.next(unpaused)
    const { broadcast } = subscription
    if (broadcast !== undefined && (await session.provisioner.lacks(subscription))) this.gapToReport = true
    await session.provisioner.subscription(subscription)
    unpaused.throwIfAborted()
    const attachment = await this.attach(session, unpaused)
    // Emit the gap only once attached, so that a listener which reloads its state misses no later event.
    if (this.gapToReport) this.gap(`its copy was deleted, as happens after ${String(broadcast?.lingerMs)} ms away`)
    this.gapToReport = false
    return attachment
  }

  private async attach(session: Session, unpaused: AbortSignal): Promise<Attachment> {
    const { subscription } = this.registration
    const life = lifetime(session.signal)
    let lastError: unknown
    try {
      const intake = this.intake(life, (error) => this.report((lastError = error)))
      const consumer = await session.connection.consume(subscription, intake)
      this.attachment = { session, consumer, life }
    } catch (cause) {
      life.abort(cause)
      session.provisioner.forget(subscription.channel, subscription)
      if (cause instanceof WaybillError) throw cause
      const text = `Cannot consume ${titleOf(subscription)} on ${this.link.title}: ${messageOf(cause)}`
      throw new WaybillError('BROKER_ERROR', text, { cause })
    }
    if (unpaused.aborted) await this.detach(this.attachment)
    else this.report(lastError)
    return this.attachment
  }

  /** Rejects when the consumer has ended and is closed. */
  private async watch(attachment: Attachment, unpaused: AbortSignal): Promise<void> {
    await whenAborted(attachment.life.signal)
    if (!unpaused.aborted) this.report(attachment.life.signal.reason)
    await this.detach(attachment)
    throw attachment.life.signal.reason
  }

  private async detach(attachment: Attachment | undefined): Promise<void> {
    if (attachment === undefined) return
    const { subscription } = this.registration
    const { clock, logger } = this.runtime
    const { consumer, session, life } = attachment
    session.provisioner.forget(subscription.channel, subscription)
    attachment.closed ??= within(
      promiseTry(() => consumer.close()),
      this.link.transport.timing.requestTimeoutMs,
      { clock, signal: session.signal },
    )
      .catch((err: unknown) => logger.debug({ err: redactError(err) }, 'A consumer did not close cleanly'))
      .finally(() => life.abort())
    await attachment.closed
  }

  /** If destroying a broadcast's resources fails, they expire as they do after a crash. */
  private async closeAndDestroy(): Promise<void> {
    const { subscription } = this.registration
    await this.detach(this.attachment)
    if (subscription.broadcast !== undefined) await this.link.current().provisioner.destroy(subscription)
  }

  private intake(life: AbortController, report: (error: unknown) => void): Intake {
    const errorsByPart = new Map<unknown, unknown>()
    return {
      window: this.pipeline.prefetch,
      acksFirst: this.registration.delivery === 'at-most-once',
      takesWaiting: this.migration.takesWaiting?.() ?? false,
      deliver: (delivery) => this.pipeline.receive(delivery),
      recall: () => this.pipeline.recall(),
      report: (error, part) => {
        if (error === undefined) errorsByPart.delete(part)
        else errorsByPart.set(part, error)
        if (!life.signal.aborted) report(error ?? errorsByPart.values().next().value)
      },
      fail: (error) => life.abort(error),
      gap: (detail) => this.gap(detail),
    }
  }

  private gap(detail: string): void {
    const { channel, group } = this.registration.subscription
    const gap = { contract: channel.contract, group, detail }
    this.runtime.logger.error(gap, 'A subscription has missed messages, or may have')
    this.runtime.events.emit('gap', gap)
  }

  private report(error: unknown): void {
    this.runtime.health.report(this.link.component(`Consuming ${titleOf(this.registration.subscription)}`), error)
  }
}
