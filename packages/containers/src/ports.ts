import { randomInt } from 'node:crypto'
import { createSocket } from 'node:dgram'
import { createServer } from 'node:net'
import { loopback as host } from './settings.js'

/**
 * Finds a free TCP port, and reserves it against all callers until this process ends, even while nothing listens on it.
 * The port is below the kernel's ephemeral range, so that no outgoing connection takes it while its server is down.
 */
export async function freePort(): Promise<number> {
  for (let attempt = 0; attempt < 200; attempt++) {
    const port = randomInt(20_000, 32_768)
    if ((await reserve(port)) && (await canListen(port))) return port
  }
  throw new Error(`Found no free port on ${host} between 20000 and 32767.`)
}

/** Holds the UDP port of the same number, as a lock that the kernel frees however this process ends. */
function reserve(port: number): Promise<boolean> {
  return new Promise((resolve) => {
    const socket = createSocket('udp4').unref()
    socket.once('error', () => socket.close(() => resolve(false)))
    socket.bind(port, host, () => resolve(true))
  })
}

function canListen(port: number): Promise<boolean> {
  return new Promise((resolve) => {
    const server = createServer()
    server.once('error', () => resolve(false))
    server.listen(port, host, () => server.close(() => resolve(true)))
  })
}
