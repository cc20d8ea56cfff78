import { ignore, sleep, WaybillError, type Connection, type ConnectionContext } from '@waybill/core/transport'
import type { NatsConnection } from 'nats'
import { Client } from './client.js'
import { consume } from './consumer.js'
import { NatsDeadLetters } from './dead-letters.js'
import { dial } from './dial.js'
import { Code, Denied, hasCode, lockedOut, NotDelivered } from './errors.js'
import { Adoptions } from './existing.js'
import type { Settings } from './options.js'
import { replayWindowOf } from './replay.js'
import { rewind } from './rewind.js'
import { sendAgain, sendBatch } from './sender.js'
import { Statistician } from './stats.js'
import { natsTopology } from './topology.js'
import { consumeTransient } from './transient.js'
import { isOlder } from './versions.js'

const KEEP_ALIVE_MS = 2000

export async function connect(settings: Settings, context: ConnectionContext): Promise<Connection> {
  const connection = await dial(settings, context)
  const client = new Client(connection, context, settings.requestTimeoutMs, settings.clientOptions?.inboxPrefix)
  checkServer(connection, settings)
  await checkJetStream(client)

  const lost = (error: unknown): void => {
    if (!context.signal.aborted) context.lost(error)
  }
  void connection.closed().then((error) => lost(error ?? new Error('the server closed the connection')))
  keepAlive(client).catch(lost)

  const adoptions = new Adoptions()
  const statistician = new Statistician(client)
  return {
    topology: natsTopology(client, settings),
    send: (channel, batch) => sendBatch(client, channel, batch),
    async consume(subscription, intake) {
      adoptions.claim(subscription)
      return (subscription.channel.transient ? consumeTransient : consume)(client, subscription, intake)
    },
    rewind: (subscription, to) => rewind(client, subscription, to, settings.leaseMs),
    replayWindowMs: ({ channel }) => replayWindowOf(client, channel),
    defer: (subscription, message, delayMs) =>
      sendAgain(client, subscription, { ...message, dueAt: message.dueAt ?? context.clock.now() + delayMs }),
    deadLetters: (subscription) => new NatsDeadLetters(client, subscription),
    stats: (subscription) => statistician.read(subscription),
    // In a cluster this fails while JetStream has no leader, though the server itself answers.
    ping: () => client.api('INFO').then(ignore),
    // NATS has no goodbye. The server only has to have read the last acknowledgements.
    close: () => client.roundTrip(),
  }
}

function checkServer({ info }: NatsConnection, { maxMessageBytes }: Settings): void {
  if (info === undefined) throw new Error('the server closed the connection')
  if (isOlder(info.version, '2.9.0')) {
    throw new WaybillError('UNSUPPORTED', `The NATS server is version ${info.version}. Waybill needs 2.9 or newer.`)
  }
  if (info.max_payload < maxMessageBytes) {
    throw new WaybillError(
      'UNSUPPORTED',
      `The NATS server's max_payload is ${info.max_payload} bytes, less than maxMessageBytes (${maxMessageBytes}). ` +
        'Raise max_payload, or lower maxMessageBytes to match.',
    )
  }
}

async function checkJetStream(client: Client): Promise<void> {
  try {
    await client.api('INFO')
  } catch (cause) {
    if (cause instanceof Denied) throw lockedOut(cause)
    if (!(cause instanceof NotDelivered) && !hasCode(cause, Code.notEnabled, Code.notEnabledForAccount)) throw cause
    const fix = 'Start the server with --jetstream, and enable it for the account.'
    throw new WaybillError('UNSUPPORTED', `JetStream is not enabled on this NATS server. ${fix}`, { cause })
  }
}

/** Rejects when the server falls silent. The client's own check waits for its writes, for ever in a black hole. */
async function keepAlive(client: Client): Promise<void> {
  const { clock, signal } = client.context
  while (!signal.aborted) {
    await client.roundTrip()
    await sleep(clock, KEEP_ALIVE_MS, signal)
  }
}
