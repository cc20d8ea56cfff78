import { connect } from 'node:net'
import { account, host, type ServerKind } from './catalog.js'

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
  sqs: { request: `GET /health HTTP/1.1\r\nHost: ${host}\r\n\r\n`, accepts: startsWith('HTTP/1.1 200') },
  postgres: { request: postgresStartup(), accepts: startsWith('R') },
  pgbouncer: { request: postgresStartup(), accepts: startsWith('R') },
  redis: ping,
  'redis-server': ping,
}

/** Whether the server on `port` answers the opening of its own protocol. */
export function isReady(kind: ServerKind, port: number): Promise<boolean> {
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
