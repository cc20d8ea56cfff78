import type {
  Capabilities,
  Channel,
  Connection,
  DeadLetterQueue,
  Delivery,
  Intake,
  Message,
  Probe,
  SendResult,
  Subscription,
  Transport,
} from '@waybill/core/internal'

/** What a wrapper changes in a transport. Each part gets the real one, and returns what replaces some of it. */
export interface Changes {
  readonly capabilities?: Partial<Capabilities>
  readonly connection?: (real: Connection) => Partial<Connection>
  readonly deadLetters?: (real: DeadLetterQueue, subscription: Subscription, on: Connection) => Partial<DeadLetterQueue>
  readonly probe?: (real: Probe, transport: Transport) => Partial<Probe>
  /** Called once for each consumer. */
  readonly intake?: (real: Intake, subscription: Subscription) => Partial<Intake>
}

/** Relies on the memory transport's parts being plain objects. */
export function wrap(transport: Transport, changes: Changes): Transport {
  return {
    ...transport,
    capabilities: { ...transport.capabilities, ...changes.capabilities },
    async connect(context) {
      const real = await transport.connect(context)
      const wrapped: Connection = {
        ...real,
        consume: (subscription, intake) =>
          real.consume(subscription, { ...intake, ...changes.intake?.(intake, subscription) }),
        deadLetters(subscription) {
          const queue = real.deadLetters(subscription)
          return { ...queue, ...changes.deadLetters?.(queue, subscription, real) }
        },
      }
      return { ...wrapped, ...changes.connection?.(wrapped) }
    },
  }
}

/** Changes each delivery. */
export function deliveries(change: (real: Delivery) => Partial<Delivery>): Changes {
  return { intake: (real) => ({ deliver: (delivery) => real.deliver({ ...delivery, ...change(delivery) }) }) }
}

/** Decides on each message that is sent: what to store, or what to answer without storing it. */
export function sends(decide: (message: Message, channel: Channel) => Message | SendResult): Changes {
  return {
    connection: (real) => ({
      async send(channel, batch) {
        const decisions = batch.map((message) => decide(message, channel))
        const kept = decisions.filter((each) => 'body' in each)
        await real.send(channel, kept)
        return decisions.map((each) => ('body' in each ? { status: 'stored' } : each))
      },
    }),
  }
}

/** Changes each subscription before the broker sees it. */
export function subscriptions(change: (real: Subscription) => Partial<Subscription>): Changes {
  const changed = (real: Subscription): Subscription => ({ ...real, ...change(real) })
  return {
    connection: (real) => ({
      topology: { ...real.topology, planSubscription: (each) => real.topology.planSubscription(changed(each)) },
      consume: (subscription, intake) => real.consume(changed(subscription), intake),
    }),
  }
}

/** Acknowledges the chosen deliveries, and hands over only the others. */
export function swallowing(chosen: (delivery: Delivery, subscription: Subscription) => boolean): Changes {
  return {
    intake: (real, subscription) => ({
      deliver: (delivery) => (chosen(delivery, subscription) ? void delivery.ack() : real.deliver(delivery)),
    }),
  }
}

/** Gives the messages of each key to the consumers in turn. Those must be of one subscription. */
export function roundRobin(): Changes {
  const consumers: Intake[] = []
  const turns = new Map<string | undefined, number>()
  return {
    intake(real) {
      consumers.push(real)
      return {
        deliver(delivery) {
          const turn = turns.get(delivery.message.key) ?? 0
          turns.set(delivery.message.key, turn + 1)
          consumers[turn % consumers.length]?.deliver(delivery)
        },
      }
    },
  }
}
