import { connect } from 'node:net'
import { setTimeout as sleep } from 'node:timers/promises'
import { account, type ServerKind } from './settings.js'

const START_TIMEOUT_MS = 120_000

interface Handshake {
  request: Buffer | string
  accepts: (reply: Buffer) => boolean
}

const startsWith =
  (text: string): Handshake['accepts'] =>
  (reply) =>
    reply.toString('latin1').startsWith(text)

function postgresStartup(): Buffer {
  const message = Buffer.from(`\0\0\0\0\0\x03\0\0user\0${account.user}\0database\0postgres\0\0`)
  message.writeInt32BE(message.length)
  return message
}

const ping: Handshake = { request: 'PING\r\n', accepts: startsWith('+PONG') }

// An open port proves little: servers accept connections while they recover, and so does Docker's port forwarder.
const handshakes: Record<ServerKind, Handshake> = {
  kafka: {
    // A Metadata v4 request for no topics. The reply counts the live brokers at byte 12.
    request: Buffer.from('0000000f' + '00030004' + '00000001' + 'ffff' + '00000000' + '00', 'hex'),
    accepts: (reply) => reply.length >= 16 && reply.readInt32BE(12) > 0,
  },
  rabbitmq: { request: 'AMQP\0\0\x09\x01', accepts: startsWith('\x01') },
  nats: { request: '', accepts: startsWith('INFO ') },
  // Emulators have their health checks at different paths, so any answer in HTTP counts.
  sqs: { request: 'GET /health HTTP/1.1\r\nHost: localhost\r\n\r\n', accepts: startsWith('HTTP/1.') },
  postgres: { request: postgresStartup(), accepts: startsWith('R') },
  pgbouncer: { request: postgresStartup(), accepts: startsWith('R') },
  redis: ping,
  'redis-server': ping,
}

/** A server that has been started, as a container or as processes. */
interface Starting {
  isRunning(): Promise<boolean>
  logs(): Promise<string>
}

interface Address {
  readonly host: string
  readonly port: number
}

/** Resolves when the server answers. Rejects, with the end of its log, if it exits or takes two minutes. */
export async function untilServing(
  kind: ServerKind,
  address: Address,
  server: Starting,
  signal?: AbortSignal,
): Promise<void> {
  const failure = async (what: string): Promise<Error> =>
    new Error(`${kind} ${what}. Its log ends:\n${tail(await server.logs())}`)
  const deadline = Date.now() + START_TIMEOUT_MS
  while (await server.isRunning()) {
    if (await answers(kind, address)) return
    if (Date.now() > deadline) throw await failure(`did not answer within ${START_TIMEOUT_MS / 1000} s`)
    await sleep(150, undefined, { signal })
  }
  throw await failure('exited')
}

/** The last lines of a log, for an error message. */
export function tail(text: string): string {
  return text.trimEnd().split('\n').slice(-15).join('\n')
}

/** Whether the server answers the opening of its own protocol. */
function answers(kind: ServerKind, { host, port }: Address): Promise<boolean> {
  const { request, accepts } = handshakes[kind]
  return new Promise((resolve) => {
    const socket = connect({ host, port, timeout: 3_000 }, () => socket.write(request))
    socket.once('data', (reply) => {
      resolve(accepts(reply))
      socket.destroy()
    })
    socket.once('timeout', () => socket.destroy())
    socket.on('error', () => resolve(false))
    socket.once('close', () => resolve(false))
  })
}
