import type { Channel, Delivery, Intake, Message, Resource, Subscription, Transport } from '@waybill/core/internal'

/** Told of what a bus asks of its transport, before it happens. */
interface Observer {
  /** The resource is created only when what this returns has resolved. */
  readonly applying?: (resource: Resource) => unknown
  readonly deferring?: (subscription: Subscription) => void
  readonly consuming?: (subscription: Subscription) => void
  readonly sending?: (channel: Channel, message: Message) => void
  readonly delivering?: (delivery: Delivery, subscription: Subscription) => void
}

/** Wraps a transport without changing it, since an adapter may share its objects among connections and cases. */
export function observed(transport: Transport, observer: Observer): Transport {
  const { applying, sending, deferring, consuming, delivering } = observer
  const watched = (intake: Intake, subscription: Subscription): Intake => ({
    ...intake,
    deliver(delivery) {
      delivering?.(delivery, subscription)
      intake.deliver(delivery)
    },
  })
  return {
    ...transport,
    async connect(context) {
      const connection = await transport.connect(context)
      const { topology } = connection
      return {
        topology: {
          planChannel: (channel) => topology.planChannel(channel),
          planSubscription: (subscription) => topology.planSubscription(subscription),
          inspect: (resource) => topology.inspect(resource),
          flush: topology.flush?.bind(topology),
          mend: topology.mend?.bind(topology),
          watch: topology.watch,
          destroy: (resource) => topology.destroy(resource),
          async apply(resource) {
            await applying?.(resource)
            return topology.apply(resource)
          },
        },
        send(channel, batch) {
          for (const message of batch) sending?.(channel, message)
          return connection.send(channel, batch)
        },
        consume(subscription, intake) {
          consuming?.(subscription)
          return connection.consume(subscription, delivering ? watched(intake, subscription) : intake)
        },
        defer(subscription, message, delayMs) {
          deferring?.(subscription)
          return connection.defer(subscription, message, delayMs)
        },
        rewind: connection.rewind?.bind(connection),
        replayWindowMs: connection.replayWindowMs?.bind(connection),
        deadLetters: (subscription) => connection.deadLetters(subscription),
        stats: (subscription) => connection.stats(subscription),
        ping: () => connection.ping(),
        close: () => connection.close(),
      }
    },
  }
}
