import { randomInt } from 'node:crypto'
import { createServer } from 'node:net'
import { host } from './catalog.js'

/**
 * Finds a free port that is not in `taken`, and adds it. It lies below the kernel's ephemeral range, where an
 * outgoing connection could take it while its server is down.
 */
export async function freePort(taken: Set<number>): Promise<number> {
  for (let attempt = 0; attempt < 200; attempt++) {
    const port = randomInt(20_000, 32_768)
    if (!taken.has(port) && (await canListen(port))) {
      taken.add(port)
      return port
    }
  }
  throw new Error(`Found no free port on ${host} between 20000 and 32767.`)
}

function canListen(port: number): Promise<boolean> {
  return new Promise((resolve) => {
    const server = createServer()
    server.once('error', () => resolve(false))
    server.listen(port, host, () => server.close(() => resolve(true)))
  })
}
