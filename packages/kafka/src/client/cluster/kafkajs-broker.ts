/** The one place that builds kafkajs's internal objects, and patches them. */
import { connect as connectTcp, isIP, type Socket } from 'node:net'
import { connect as connectTls, TLSSocket } from 'node:tls'
import KafkajsBroker from 'kafkajs/src/broker/index.js'
import KafkajsConnectionPool from 'kafkajs/src/network/connectionPool.js'
import type { Address, ClientConfig, SocketOptions } from '../config.js'
import { ClientError, SocketError, withKnownCode } from '../errors.js'
import type { Broker, Exchange, KafkajsConnection, KafkajsPool } from '../protocol/broker.js'
import { metadata } from '../protocol/metadata-request.js'
import { fetch, ping, produce } from '../protocol/requests.js'
import { TOPIC_ID, topicId } from '../protocol/topic-id-request.js'
import { checkVersion, offersVersion } from '../protocol/versions.js'

const KEEP_ALIVE_MS = 60_000
const REAUTHENTICATION_MARGIN_MS = 10_000

/** Called for each response, before an error in it is thrown. */
type ResponseListener = (apiName: string, throttleMs: number) => void

const ignore = (): void => undefined
const silentLogger = { debug: ignore, info: ignore, warn: ignore, error: ignore, namespace: (): object => silentLogger }

/**
 * A kafkajs broker on one socket, which opens at `connect()`. Aborting `life` closes the socket, and the other way
 * round.
 */
export async function createBroker(
  address: Address,
  config: ClientConfig,
  life: AbortController,
  onResponse: ResponseListener,
): Promise<Broker> {
  const { clientId, socketFactory = createSocket } = config
  // A copy, because kafkajs writes to it.
  const sasl = config.sasl && { ...config.sasl }
  const ssl = await config.loadTls().catch((cause: unknown) => {
    throw new ClientError('tls-options', 'The TLS options cannot be used.', { cause })
  })
  let dialled = false
  const connectionPool = new KafkajsConnectionPool({
    host: address.host,
    port: address.port,
    clientId,
    logger: silentLogger,
    ssl,
    sasl,
    connectionTimeout: config.connectTimeoutMs,
    // kafkajs would look for late requests ten times a second. `BrokerConnection` has its own time limit instead.
    enforceRequestTimeout: false,
    socketFactory(options: SocketOptions): Socket {
      // Refuse kafkajs's own redial: it would read the new socket's bytes as the rest of the old one's response.
      if (dialled || life.signal.aborted) throw new Error('the connection has closed')
      dialled = true
      return openSocket(socketFactory, options, life)
    },
  })
  const connection = patchPool(connectionPool)
  patchReauthentication(connection)
  if (sasl?.mechanism.toUpperCase() === 'OAUTHBEARER' && !('authenticationProvider' in sasl))
    patchOauthRefusal(connection)
  const broker = new KafkajsBroker({ connectionPool, logger: silentLogger, allowAutoTopicCreation: false })
  const send = connectionPool.send.bind(connectionPool)
  connectionPool.send = async (exchange) => {
    if (exchange.request.apiName !== 'ApiVersions') checkVersion(broker.versions, exchange.request)
    return send({ ...exchange, response: responseFor(exchange, onResponse) })
  }
  broker.produce = (request) => connectionPool.send(produce(request)) as ReturnType<Broker['produce']>
  broker.fetch = (request) => connectionPool.send(fetch(request)) as ReturnType<Broker['fetch']>
  broker.metadata = (topics) => connectionPool.send(metadata(topics)) as ReturnType<Broker['metadata']>
  broker.topicId = (topic) =>
    offersVersion(broker.versions, TOPIC_ID)
      ? (connectionPool.send(topicId(topic)) as ReturnType<Broker['topicId']>)
      : Promise.resolve({})
  broker.ping = () => connectionPool.send(ping())
  return broker
}

function createSocket({ host, port, ssl, onConnect }: SocketOptions): Socket {
  const socket = ssl
    ? connectTls({ host, port, servername: isIP(host) ? undefined : host, ...ssl }, onConnect)
    : connectTcp({ host, port }, onConnect)
  return socket.setNoDelay(true).setKeepAlive(true, KEEP_ALIVE_MS)
}

function openSocket(create: typeof createSocket, options: SocketOptions, life: AbortController): Socket {
  const socket = create(options)
  let receivedData = false
  socket.once('data', () => (receivedData = true))
  socket.on('error', (error) => life.abort(new SocketError(options, receivedData, error)))
  socket.on('end', () => life.abort(new SocketError(options, receivedData)))
  // Destroy the socket with an error, because kafkajs clears its timers only after one.
  life.signal.addEventListener('abort', () => socket.destroy(new Error('hung up')))
  if (options.ssl && !(socket instanceof TLSSocket)) {
    life.abort(new ClientError('socket-without-tls', 'The socketFactory made a socket without TLS.'))
  }
  return socket
}

/** Patches this one object, so other users of kafkajs in the process are not affected. */
function patchPool(pool: KafkajsPool): KafkajsConnection {
  // kafkajs keeps a second socket for fetches. Here fetches have connections of their own, so both slots share one.
  const [connection] = pool.pool
  pool.pool = [connection, connection]

  // With nothing pending, kafkajs arms a timer with a negative delay, which arms the next, for ever.
  const queue = connection.requestQueue
  const schedule = queue.scheduleCheckPendingRequests.bind(queue)
  queue.scheduleCheckPendingRequests = () => {
    if (queue.pending.length > 0) schedule()
  }
  return connection
}

/**
 * Renews a short SASL session from half way. With its fixed margin, kafkajs would renew one before every request, and a
 * broker disconnects a client that renews twice within a second.
 */
function patchReauthentication(connection: KafkajsConnection): void {
  Object.defineProperty(connection, 'reauthenticationThreshold', {
    get: () => Math.min(REAUTHENTICATION_MARGIN_MS, Math.floor(connection.sessionLifetime.toNumber() / 2)),
  })
}

/** A broker refuses an OAuth token by sending a challenge (RFC 7628), which kafkajs takes for success. */
function patchOauthRefusal(connection: KafkajsConnection): void {
  const send = connection.send.bind(connection)
  connection.send = async (exchange) => {
    const result = await send(exchange)
    if (exchange.request.apiName !== 'SaslAuthenticate') return result
    // kafkajs puts a length of four bytes in front of the challenge.
    const challenge = (result as { authBytes: Buffer }).authBytes.subarray(4)
    if (challenge.length > 0) throw new Error(challenge.toString())
    return result
  }
}

/**
 * The responses whose error codes the caller checks. kafkajs would throw the first error and drop the rest of the
 * response, such as the member id that a first join is given.
 */
const UNCHECKED = new Set(['GroupCoordinator', 'JoinGroup', 'CreateTopics'])

function responseFor({ request, response }: Exchange, onResponse: ResponseListener): Exchange['response'] {
  return {
    ...response,
    async parse(decoded) {
      onResponse(request.apiName, (decoded as { clientSideThrottleTime?: number }).clientSideThrottleTime ?? 0)
      try {
        return UNCHECKED.has(request.apiName) ? decoded : await response.parse(decoded)
      } catch (error) {
        throw withKnownCode(error)
      }
    },
  }
}
