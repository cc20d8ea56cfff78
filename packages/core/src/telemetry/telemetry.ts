import { createNoopMeter, metrics, ProxyTracer, trace, type Meter } from '@opentelemetry/api'
import type { Channel, Subscription } from '../contracts/channel.js'
import { within } from '../support/async.js'
import type { Clock } from '../support/clock.js'
import type { Transport } from '../transport/spi/transport.js'
import { busAttributes, type Identity } from './attributes.js'
import { ChannelTelemetry } from './channel-telemetry.js'
import { observe } from './gauges.js'
import { createInstruments } from './instruments.js'
import { readingsOf, type Figures, type Reading } from './readings.js'
import { detached } from './scope.js'
import { SubscriptionTelemetry } from './subscription-telemetry.js'
import type { TelemetryContext } from './telemetry-context.js'

const SCOPE = 'waybill'

/** Half of Prometheus's default scrape timeout, so that a silent broker does not fail the scrape of the whole process. */
const STATS_TIMEOUT_MS = 5000

const UNANSWERED: Figures = { subscriptions: [], problems: ['no answer'] }

/** The spans and metrics of a bus, from one `start()` to its stop. */
export class Telemetry {
  private readonly subscriptions = new Map<Transport, Map<Subscription, SubscriptionTelemetry>>()

  private constructor(
    private readonly identity: Identity,
    private readonly shared: Omit<TelemetryContext, 'bus'>,
    private readonly meter: Meter | undefined,
  ) {}

  /** Absent unless an SDK is registered by now, so that without one a message costs only a test for `undefined`. */
  static detect(identity: Identity, clock: Clock): Telemetry | undefined {
    const anyTracer = trace.getTracer(SCOPE)
    const anyMeter = metrics.getMeter(SCOPE)
    // The API has no other sign that no SDK is behind it.
    const tracer = anyTracer instanceof ProxyTracer ? undefined : anyTracer
    const meter = anyMeter === createNoopMeter() ? undefined : anyMeter
    if (tracer === undefined && meter === undefined) return undefined
    const instruments = meter && createInstruments(meter)
    return new Telemetry(identity, { tracer, instruments, clock }, meter)
  }

  channel(channel: Channel, transport: Transport): ChannelTelemetry {
    return new ChannelTelemetry(channel, this.contextOn(transport))
  }

  subscription(subscription: Subscription, transport: Transport): SubscriptionTelemetry {
    const onBroker = this.subscriptions.get(transport) ?? new Map<Subscription, SubscriptionTelemetry>()
    const own = onBroker.get(subscription) ?? new SubscriptionTelemetry(subscription, this.contextOn(transport))
    this.subscriptions.set(transport, onBroker.set(subscription, own))
    return own
  }

  /**
   * Starts the counters of every route at 0, and reports `stats` as gauges until `signal` aborts. The gauges of the
   * store belong to no route, and get the attributes of `defaultTransport`.
   */
  watch(
    routes: readonly { channel: Channel; transport: Transport; subscription?: Subscription | undefined }[],
    defaultTransport: Transport,
    stats: () => Promise<Figures>,
    signal: AbortSignal,
  ): void {
    if (this.meter === undefined) return
    const { bus, clock } = this.contextOn(defaultTransport)
    const locals: SubscriptionTelemetry[] = []
    for (const { channel, transport, subscription } of routes) {
      if (subscription === undefined) this.channel(channel, transport)
      else locals.push(this.subscription(subscription, transport))
    }
    let underWay: Promise<Figures> | undefined
    const read = async (): Promise<Reading[]> => {
      // Collections that overlap share one call, so that requests to a slow broker do not pile up.
      underWay ??= detached(stats).finally(() => (underWay = undefined))
      const figures = await within(underWay, STATS_TIMEOUT_MS, { clock, signal }).catch(() => UNANSWERED)
      return readingsOf(figures, bus, locals)
    }
    observe(this.meter, read, signal)
  }

  private contextOn(transport: Transport): TelemetryContext {
    return { ...this.shared, bus: busAttributes(this.identity, transport) }
  }
}
