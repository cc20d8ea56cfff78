// The demo's stagecraft, which a real service does not need: it stages one fault, watches the brokers and cleans up afterwards.
import type { Connection, Delivery, Intake, Resource, Transport } from 'waybill/transport'

function wrap(transport: Transport, change: (connection: Connection) => void): Transport {
  return {
    ...transport,
    async connect(context) {
      const connection = await transport.connect(context)
      change(connection)
      return connection
    },
  }
}

function intercepting(transport: Transport, change: (delivery: Delivery, intake: Intake) => Delivery): Transport {
  return wrap(transport, (connection) => {
    const consume = connection.consume.bind(connection)
    connection.consume = (subscription, intake) =>
      consume(subscription, { ...intake, deliver: (delivery) => intake.deliver(change(delivery, intake)) })
  })
}

/** Drops the first acknowledgement of one message together with its consumer, as a network failure would. */
export function losingAcknowledgement(transport: Transport, id: string, lost: () => void): Transport {
  let pending = true
  const sabotage = (delivery: Delivery, intake: Intake): Delivery => ({
    message: delivery.message,
    brokerId: delivery.brokerId,
    storedAt: delivery.storedAt,
    lease: delivery.lease,
    release: () => delivery.release(),
    ack() {
      if (!pending || delivery.message.id !== id) return delivery.ack()
      pending = false
      lost()
      const error = new Error('the demo dropped an acknowledgement')
      intake.fail(error)
      return Promise.reject(error)
    },
  })
  return intercepting(transport, sabotage)
}

/** Tells the id of each message that this broker delivers. */
export function watchingDeliveries(transport: Transport, delivered: (id: string) => void): Transport {
  return intercepting(transport, (delivery) => {
    if (delivery.message.id !== undefined) delivered(delivery.message.id)
    return delivery
  })
}

/** Deletes all that was created through it when its last connection closes. */
export function leavingNoTrace(transport: Transport): Transport {
  const created: Resource[] = []
  let open = 0
  return wrap(transport, (connection) => {
    const { topology } = connection
    const apply = topology.apply.bind(topology)
    const close = connection.close.bind(connection)
    open++
    topology.apply = (resource) => {
      created.push(resource)
      return apply(resource)
    }
    connection.close = async () => {
      if (--open === 0) for (const resource of created.reverse()) await topology.destroy(resource)
      await close()
    }
  })
}
