import { ignore, messageOf, sleep, WaybillError, type Connection, type ConnectionContext } from 'waybill/transport'
import { Client } from './client/client.js'
import { dial } from './client/dial.js'
import { manage } from './client/jetstream.js'
import { followLameDucks } from './client/lame-duck.js'
import { reviseMaxPending } from './client/max-pending.js'
import { warnOfRisks } from './client/server.js'
import { consume } from './consuming/consumer.js'
import { replayWindowOf } from './consuming/replay/replay.js'
import { rewind } from './consuming/replay/rewind.js'
import { consumeTransient } from './consuming/transient-consumer.js'
import { countUnfinished } from './consuming/unfinished.js'
import { NatsDeadLetters } from './dead-letters/dead-letters.js'
import { Code, Denied, hasCode, JetStreamError, missingPermission, explainFullStream, NotDelivered } from './errors.js'
import type { Settings } from './options.js'
import { storeCopy, sendBatch } from './sending/sender.js'
import { StatsReader } from './stats.js'
import { EventGroups } from './topology/event-groups.js'
import { delayStreamNames } from './topology/names.js'
import { natsTopology } from './topology/topology.js'

const KEEP_ALIVE_MS = 2000

export async function connect(settings: Settings, context: ConnectionContext): Promise<Connection> {
  const client = new Client(await dial(settings, context), context, settings)
  await checkJetStream(client)
  warnOfRisks(client.server, settings, context)

  const lost = (error: unknown): void => {
    if (!context.signal.aborted) context.lost(error)
  }
  // The traffic up to each of the last two pings, which tells whether the connection was busy when it closed. Requested
  // bytes count too, since the server can cut a slow reader off before one large message has arrived whole.
  const traffic = (): number => client.connection.bytesRead + client.budget.requestedBytes
  const atPing = { earlier: 0, later: 0 }
  keepAlive(client, () => Object.assign(atPing, { earlier: atPing.later, later: traffic() })).catch(lost)
  followLameDucks(client).catch((error: unknown) => {
    if (!context.signal.aborted) reviseMaxPending(settings, traffic() - atPing.earlier, context)
    lost(error)
  })

  const statsReader = new StatsReader(client)
  const eventGroups = new EventGroups(client)
  return {
    topology: natsTopology(client, settings),
    send: (channel, batch) => sendBatch(client, channel, batch),
    consume: (subscription, intake) =>
      (subscription.channel.transient ? consumeTransient : consume)(client, subscription, intake),
    rewind: (subscription, to) => rewind(client, subscription, to, settings.leaseMs),
    replayWindowMs: ({ channel }) => replayWindowOf(client, channel),
    defer: (subscription, message, delayMs) =>
      explainFullStream(
        delayStreamNames(subscription).stream,
        storeCopy(client, subscription, { ...message, dueAt: message.dueAt ?? context.clock.now() + delayMs }),
        'Raise its max_bytes',
      ),
    deadLetters: (subscription) => new NatsDeadLetters(client, subscription),
    stats: (subscription) => statsReader.read(subscription),
    unfinished: (subscription) => countUnfinished(client, subscription),
    groups: (channel) => eventGroups.of(channel),
    // In a cluster this fails while JetStream has no leader, though the server itself answers.
    ping: () => manage(client, (manager) => manager.getAccountInfo()).then(ignore),
    // NATS has no closing handshake. The ping makes sure that the server has read the last acknowledgements.
    close: () => client.ping(),
  }
}

async function checkJetStream(client: Client): Promise<void> {
  try {
    await manage(client, (manager) => manager.getAccountInfo())
  } catch (cause) {
    if (cause instanceof Denied) throw missingPermission(cause)
    if (cause instanceof NotDelivered || hasCode(cause, Code.notEnabled, Code.notEnabledForAccount)) {
      throw new WaybillError('UNSUPPORTED', `${noJetStreamAdvice(client.settings)}.`, { cause })
    }
    if (cause instanceof JetStreamError || cause instanceof WaybillError) throw cause
    // Without JetStream, an account with leaf nodes gives no answer at all. Nor does a cluster that is electing a
    // leader. The ping tells both from a dead connection.
    await client.ping()
    throw new Error(`${messageOf(cause)}. ${noJetStreamAdvice(client.settings)}`, { cause })
  }
}

function noJetStreamAdvice({ domain, apiPrefix }: Settings): string {
  if (domain !== undefined) {
    return `No JetStream answers in the domain "${domain}". Check the option domain, and that the leaf node is connected`
  }
  if (apiPrefix !== undefined) {
    return `No JetStream answers on ${apiPrefix}. Check the option apiPrefix, and the account's imports`
  }
  return (
    'JetStream is not enabled on this NATS server, or not ready. Start the server with --jetstream, and enable it for the account. ' +
    'If JetStream is behind a leaf node, set the option domain. If it is imported from another account, set apiPrefix'
  )
}

/**
 * Rejects when the server falls silent. The client's own check waits for its writes, which in a black hole never end.
 */
async function keepAlive(client: Client, onPong: () => void): Promise<void> {
  const { clock, signal } = client.context
  while (!signal.aborted) {
    await client.ping().then(onPong, (error: unknown) => {
      // A connection that has closed is replaced or reported by `followLameDucks`.
      if (!client.connection.isClosed) throw error
    })
    await sleep(clock, KEEP_ALIVE_MS, signal)
  }
}
