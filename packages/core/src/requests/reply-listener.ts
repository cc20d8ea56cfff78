import { LINGER_LEASES } from '../contracts/channel.js'
import { replySubscriptionOf, type Asker } from '../contracts/replies.js'
import { PauseController } from '../receiving/subscription/pause-controller.js'
import { ResourceWatcher } from '../receiving/subscription/resource-watcher.js'
import { Subscriber, type DeliverySink } from '../receiving/subscription/subscriber.js'
import type { Link } from '../routing/link.js'
import { refuseAny, replyRefusals } from '../routing/refusals.js'
import type { Runtime } from '../runtime/runtime.js'
import { ignore, lifetime, promiseTry } from '../support/async.js'
import { hasCode, WaybillError } from '../support/errors.js'
import { retry } from '../support/retry.js'
import { detached } from '../telemetry/scope.js'
import type { ReceivedMessage } from '../transport/spi/message.js'

const PREFETCH = { messages: 1024, bytes: 32 * 1024 * 1024 }
const NOTHING_HELD = Promise.resolve()

/** Reads one process's replies on one broker. */
export class ReplyListener {
  /** Whether a reply that is sent now would reach this process. */
  listening = false
  private readonly subscriber: Subscriber
  private readonly stopping = lifetime()
  private started: Promise<void> | undefined

  constructor(
    asker: Asker,
    private readonly link: Link,
    onReply: (reply: ReceivedMessage) => void,
    private readonly runtime: Runtime,
  ) {
    const subscription = replySubscriptionOf(runtime.namespace, asker, LINGER_LEASES * link.transport.timing.leaseMs)
    const sink: DeliverySink = {
      prefetch: PREFETCH,
      size: 0,
      receive(delivery) {
        if (delivery.message.onlyGroup === subscription.name) onReply(delivery.message)
        promiseTry(() => delivery.ack()).catch(ignore)
      },
      recall: () => NOTHING_HELD,
      drain: () => NOTHING_HELD,
      reopen: ignore,
      abort: ignore,
    }
    const registration = { subscription, delivery: 'at-least-once', pauseController: new PauseController() } as const
    this.subscriber = new Subscriber(registration, sink, link, new ResourceWatcher(link, runtime), {}, runtime)
  }

  /** Resolves when it is listening, and waits out an outage. After a rejection it may be called again. */
  start(): Promise<void> {
    return (this.started ??= detached(() => this.attach()).catch((error: unknown) => {
      this.started = undefined
      throw error
    }))
  }

  async stop(closeDeadline: AbortSignal): Promise<void> {
    this.stopping.abort(new WaybillError('STOPPED', 'The bus has stopped.'))
    await this.subscriber.stop(closeDeadline, closeDeadline)
  }

  private async attach(): Promise<void> {
    const { link, subscriber } = this
    const { signal } = this.stopping
    refuseAny(replyRefusals(link.transport))
    const isOutage = (error: unknown): boolean => !link.connected || hasCode(error, 'BROKER_UNREACHABLE')
    const policy = { clock: this.runtime.clock, signal, when: isOutage }
    await retry(async () => subscriber.start(await link.next(signal)), policy)
    this.listening = true
  }
}
