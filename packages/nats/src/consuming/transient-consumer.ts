import { lifetime, TransientBuffer, type Consumer, type Intake, type Subscription } from 'waybill/transport'
import type { Client } from '../client/client.js'
import type { Incoming } from '../client/message.js'
import { existingConsumer, channelSubject } from '../topology/names.js'
import { decode } from '../wire.js'

/** What waits in the process for a slow handler. The server has no flow control, and cuts off a slow reader. */
const BACKLOG = { messages: 65_536, bytes: 32 * 1024 * 1024 }

/** The subscriptions that have had a consumer, on this connection or an earlier one. */
const consumed = new WeakSet<Subscription>()

/** Reads a transient channel through Core NATS. */
export async function consumeTransient(client: Client, subscription: Subscription, intake: Intake): Promise<Consumer> {
  const { channel, name, broadcast } = subscription
  const life = lifetime(client.context.signal)
  const buffer = new TransientBuffer<Incoming>(intake, {
    limit: BACKLOG,
    decode: (message) => decode(message, client.server.maxPayload),
    clock: client.context.clock,
    signal: life.signal,
  })
  const subject = channelSubject(channel, '*')
  const onDenial = (denial: Error): void => {
    life.abort(denial)
    intake.fail(denial)
  }
  client.denials.on('subscription', subject, onDenial, life.signal)
  const queue = broadcast ? undefined : (existingConsumer(subscription) ?? name)
  const messages = client.subscribe(subject, {
    onMessage: (message) => buffer.add(message),
    queue,
    onGap: () => intake.gap('Core NATS kept no transient message while this subscription moved to another connection'),
  })

  let unsubscribed: Promise<void> | undefined
  const unsubscribe = (): Promise<void> => (unsubscribed ??= messages.drain())
  const consumer: Consumer = {
    pause() {
      buffer.pause()
      void unsubscribe()
    },
    close: () => buffer.close(unsubscribe()).finally(() => life.abort()),
  }
  try {
    await client.ping()
    life.signal.throwIfAborted()
  } catch (error) {
    await consumer.close()
    throw error
  }
  // Report the gap only once subscribed, so that a listener which reloads its state misses no later change.
  if (consumed.has(subscription)) intake.gap('Core NATS kept no transient message while this subscription was away')
  consumed.add(subscription)
  return consumer
}
