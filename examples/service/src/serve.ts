// The life of a process: start the bus, answer HTTP, and leave cleanly on a signal.
import { once } from 'node:events'
import { createServer, type IncomingMessage } from 'node:http'
import type { Bus, Health } from 'waybill'
import { config } from './config.js'
import { pool } from './database.js'
import { HttpError, replyTo, type Reply, type Routes } from './http.js'
import { prometheus } from './metrics.js'

/** With the bus's own 10 seconds, this fits in the 30 that Kubernetes allows by default. */
const REQUEST_GRACE_MS = 5000

interface Role {
  readonly defaultPort: number
  readonly isReady: (health: Health) => boolean | Promise<boolean>
  readonly routes?: Routes
}

export async function serve(bus: Bus, role: Role): Promise<void> {
  const signalled = Promise.race([once(process, 'SIGTERM'), once(process, 'SIGINT')])
  await bus.start()

  const server = createServer((request, response) => {
    if (request.url === '/metrics') {
      prometheus.getMetricsRequestHandler(request, response)
      return
    }
    void answer(request, bus, role)
      .catch(replyTo)
      .then(({ status, body }) => {
        // Keep-alive would let a busy client hold up the exit, or make the server read on through a refused body.
        if (!server.listening || !request.complete) response.setHeader('connection', 'close')
        response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body))
      })
  })
  const port = config.PORT ?? role.defaultPort
  await once(server.listen(port, config.HOST), 'listening')
  console.log(`Listening on ${config.HOST}, port ${port}`)

  await signalled
  // Requests need the bus, and the bus needs the pool, so they end in that order.
  setTimeout(() => server.closeAllConnections(), REQUEST_GRACE_MS).unref()
  await once(server.close(), 'close')
  await bus.stop()
  await pool.end()
}

async function answer(request: IncomingMessage, bus: Bus, { isReady, routes }: Role): Promise<Reply> {
  // Liveness ignores the broker and the database: the bus reconnects by itself, and a restart would mend nothing.
  if (request.url === '/livez') return { status: 200, body: {} }
  if (request.url === '/readyz') {
    const health = bus.health()
    return { status: (await isReady(health)) ? 200 : 503, body: health }
  }
  const reply = await routes?.(request)
  if (reply === undefined) throw new HttpError(404, 'There is nothing here')
  return reply
}
