import { titleOf } from '../contracts/channel.js'
import type { Link, Session } from '../runtime/link.js'
import type { Runtime } from '../runtime/runtime.js'
import { calling, ignore, lifetime, unlessAborted, whenAborted, within } from '../support/async.js'
import { supervise } from '../support/backoff.js'
import { WaybillError } from '../support/errors.js'
import { bare } from '../support/logger.js'
import { messageOf } from '../support/text.js'
import type { Consumer, Intake } from '../transport/consumer.js'
import type { Holding } from './holding.js'
import type { Registration } from './registration.js'

const WINDOW_BYTES = 32 * 1024 * 1024

/**
 * How much a subscription takes ahead of its handlers. Unordered: little, to leave work for other processes.
 * Ordered: much, to find other keys behind one that is stuck.
 */
function windowFor({ concurrency, subscription }: Registration): Intake['window'] {
  return { messages: Math.max(4 * concurrency, subscription.channel.ordered ? 1024 : 16), bytes: WINDOW_BYTES }
}

/** One consumer, until `life` aborts. */
interface Attachment {
  readonly session: Session
  readonly consumer: Consumer
  readonly life: AbortController
  closed?: Promise<void>
}

/** Keeps one subscription attached to the broker. */
export class Subscriber {
  private readonly stopping = lifetime()
  private attachment: Attachment | undefined

  constructor(
    readonly registration: Registration,
    private readonly holding: Holding,
    private readonly link: Link,
    private readonly runtime: Runtime,
  ) {}

  /** Attaches, and from then on attaches again whenever the consumer fails. */
  async start(session: Session): Promise<void> {
    let first: Attachment | undefined = await this.attach(session)
    const { signal } = this.stopping
    const live = async (): Promise<void> => {
      const attachment = first ?? (await this.attach(await this.link.next(signal)))
      first = undefined
      await this.watch(attachment)
    }
    void supervise(live, { clock: this.runtime.clock, signal, report: (error) => this.report(error) })
  }

  /**
   * Lets running handlers finish until `deadline` aborts, and gives back the rest.
   * `patience` ends the wait for the broker.
   */
  async stop(deadline: AbortSignal, patience: AbortSignal): Promise<void> {
    this.stopping.abort()
    if (this.attachment?.closed === undefined) calling(() => this.attachment?.consumer.pause()).catch(ignore)
    await unlessAborted(this.holding.drain(), deadline).catch(ignore)
    this.holding.abort()
    if (this.attachment !== undefined) await unlessAborted(this.detach(this.attachment), patience).catch(ignore)
  }

  private async attach(session: Session): Promise<Attachment> {
    const { subscription } = this.registration
    await session.provisioner.subscription(subscription)
    this.stopping.signal.throwIfAborted()
    const life = lifetime(session.signal)
    let trouble: unknown
    try {
      const intake = this.intake(life, (error) => this.report((trouble = error)))
      const consumer = await session.connection.consume(subscription, intake)
      this.attachment = { session, consumer, life }
    } catch (cause) {
      life.abort(cause)
      session.provisioner.forget(subscription.channel, subscription)
      if (cause instanceof WaybillError) throw cause
      const text = `Cannot consume ${titleOf(subscription)} on ${this.link.title}: ${messageOf(cause)}`
      throw new WaybillError('BROKER_ERROR', text, { cause })
    }
    if (this.stopping.signal.aborted) await this.detach(this.attachment)
    else this.report(trouble)
    return this.attachment
  }

  private async watch(attachment: Attachment): Promise<void> {
    const { subscription } = this.registration
    await whenAborted(attachment.life.signal)
    if (!this.stopping.signal.aborted) this.report(attachment.life.signal.reason)
    attachment.session.provisioner.forget(subscription.channel, subscription)
    await this.detach(attachment)
  }

  private detach(attachment: Attachment): Promise<void> {
    const { clock, transport, logger } = this.runtime
    const { consumer, session, life } = attachment
    attachment.closed ??= within(
      calling(() => consumer.close()),
      transport.timing.requestTimeoutMs,
      { clock, signal: session.signal },
    )
      .catch((err: unknown) => logger.debug({ err: bare(err) }, 'A consumer did not close cleanly'))
      .finally(() => life.abort())
    return attachment.closed
  }

  private intake(life: AbortController, report: Intake['report']): Intake {
    const { channel, group } = this.registration.subscription
    return {
      window: windowFor(this.registration),
      deliver: (delivery) => this.holding.add(delivery),
      recall: () => this.holding.recall(),
      report: (error) => {
        if (!life.signal.aborted) report(error)
      },
      fail: (error) => life.abort(error),
      gap: (detail) => {
        const gap = { contract: channel.contract, group, detail }
        this.runtime.logger.error(gap, 'Retention removed messages before they were handled')
        this.runtime.events.emit('gap', gap)
      },
    }
  }

  private report(error: unknown): void {
    this.runtime.health.report(`Consuming ${titleOf(this.registration.subscription)}`, error)
  }
}
