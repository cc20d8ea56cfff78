// The NATS adapter with the flaw that the URL's path names. They are for the cases with faults.
import type { BrokerUrl, Connection, Delivery, Message, Probe, Subscription, Transport } from '@waybill/core/internal'
import { ignore } from '@waybill/core/internal'
import { createProbe as natsProbe } from '@waybill/nats/probe'
import { fromUrl as natsFromUrl } from '@waybill/nats/transport'
import { setTimeout as delay } from 'node:timers/promises'

type Deliver = (delivery: Delivery) => void

const done = (): Promise<void> => Promise.resolve()
const textOf = ({ body }: Pick<Message, 'body'>): string => Buffer.from(body).toString()

/** Changes each message on its way to the broker. */
const sending = (change: (message: Message) => Partial<Message>) => (connection: Connection) => {
  const send = connection.send.bind(connection)
  connection.send = (channel, batch) =>
    send(
      channel,
      batch.map((message) => ({ ...message, ...change(message) })),
    )
}

/** Stands between the broker and each consumer. */
const delivering = (through: (deliver: Deliver, subscription: Subscription) => Deliver) => (connection: Connection) => {
  const consume = connection.consume.bind(connection)
  connection.consume = (subscription, intake) => {
    const deliver = through((delivery) => intake.deliver(delivery), subscription)
    return consume(subscription, {
      ...intake,
      deliver(real) {
        const { message, brokerId, redeliveries, lease } = real
        deliver({ message, brokerId, redeliveries, lease, ack: () => real.ack(), release: () => real.release() })
      },
    })
  }
}

function acknowledgedNow(delivery: Delivery): Delivery {
  const acknowledged = delivery.ack()
  acknowledged.catch(ignore)
  return { ...delivery, ack: () => acknowledged, release: ignore }
}

const transmitted = new Set<string>()
const consumed = new Set<string>()
let connections = 0

const FLAWS: Record<string, (connection: Connection) => void> = {
  'acknowledges-on-arrival': delivering((deliver) => (delivery) => deliver(acknowledgedNow(delivery))),
  'counts-no-deliveries': delivering((deliver) => (delivery) => deliver({ ...delivery, redeliveries: 0 })),
  'forgets-due-times': sending(() => ({ dueAt: undefined })),
  'takes-silence-for-yes'(connection) {
    const send = connection.send.bind(connection)
    connection.send = async (channel, batch) => {
      await send(channel, batch).catch(ignore)
      return batch.map(() => ({ status: 'stored' }))
    }
  },
  // Each bus keeps its own order, so only a key that two senders share can show it.
  'confirms-before-storing'(connection) {
    if (++connections % 2 === 0) return
    const send = connection.send.bind(connection)
    const close = connection.close.bind(connection)
    let stored: Promise<unknown> = done()
    let sends = 0
    connection.send = (channel, batch) => {
      // Later sends are sound. Otherwise a busy machine would still have a backlog here at the close, and lose it.
      if (++sends > 60) return stored.then(() => send(channel, batch))
      stored = Promise.all([stored, delay(1000)]).then(() => send(channel, batch).catch(ignore))
      return Promise.resolve(batch.map(() => ({ status: 'stored' })))
    }
    connection.close = () => stored.then(close)
  },
  'skips-events-in-one-group': delivering((deliver, { group }) => {
    let count = 0
    return (delivery) => (group === 'audit' && ++count === 20 ? void acknowledgedNow(delivery) : deliver(delivery))
  }),
  'swaps-events-in-one-group': delivering((deliver, { group }) => {
    let count = 0
    let held: Delivery | undefined
    return (delivery) => {
      if (group === 'audit' && ++count === 20) return void (held = acknowledgedNow(delivery))
      deliver(delivery)
      if (held === undefined || held.message.key !== delivery.message.key) return
      deliver(held)
      held = undefined
    }
  }),
  'repeats-an-old-message': delivering((deliver, { group }) => {
    let count = 0
    let first: Delivery | undefined
    return (delivery) => {
      first ??= delivery
      deliver(delivery)
      if (group !== 'audit' || delivery.message.key !== first.message.key || ++count !== 3) return
      deliver({ ...delivery, message: first.message, ack: done, release: ignore })
    }
  }),
  'changes-payloads': sending((message) => ({ body: Buffer.from(textOf(message).replace('ü', '?')) })),
  'strips-defaults': sending((message) => ({ body: Buffer.from(textOf(message).replace(/"generated":/, '"other":')) })),
  'gives-follow-ups-one-id': sending(({ id, causationId }) => ({ id: causationId ?? id })),
  'gives-resends-new-ids': sending(({ id }) => {
    if (transmitted.has(id)) return { id: crypto.randomUUID() }
    transmitted.add(id)
    return {}
  }),
  // As a reader does that keeps its position in a log which has become shorter.
  'skips-after-reconnecting'(connection) {
    let count = 0
    const skipping = delivering((deliver, { name }) => {
      const again = consumed.has(name)
      consumed.add(name)
      return (delivery) => (again && ++count <= 10 ? void acknowledgedNow(delivery) : deliver(delivery))
    })
    skipping(connection)
  },
  'skips-what-was-kept': delivering((deliver, { channel }) => {
    let count = 0
    return (delivery) =>
      channel.contract.endsWith('.waiting') && ++count === 1 ? void acknowledgedNow(delivery) : deliver(delivery)
  }),
  // Its loss looks like that of a broker which does not sync.
  'confirms-a-batch-unsent'(connection) {
    const send = connection.send.bind(connection)
    connection.send = (channel, batch) =>
      batch.some((message) => textOf(message).includes('"n":1000,'))
        ? Promise.resolve(batch.map(() => ({ status: 'stored' })))
        : send(channel, batch)
  },
  'drops-what-is-dated-long-ago': delivering((deliver) => (delivery) => {
    if ((delivery.message.sentAt ?? Infinity) < Date.now() - 3_600_000) acknowledgedNow(delivery)
    else deliver(delivery)
  }),
  'forgets-dead-letters'(connection) {
    const deadLetters = connection.deadLetters.bind(connection)
    connection.deadLetters = (subscription) => Object.assign(deadLetters(subscription), { write: done })
  },
}

export async function fromUrl(url: BrokerUrl): Promise<Transport> {
  const flaw = FLAWS[url.path]
  if (flaw === undefined) throw new Error(`There is no flaw "${url.path}"`)
  const transport = await natsFromUrl({ ...url, path: '' })
  return {
    ...transport,
    async connect(context) {
      const connection = await transport.connect(context)
      flaw(connection)
      return connection
    },
  }
}

export function createProbe(url: BrokerUrl): Probe {
  return natsProbe({ ...url, path: '' })
}
