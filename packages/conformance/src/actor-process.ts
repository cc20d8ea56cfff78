// A worker or sender of a fault case, in a process that the case may kill, freeze or cut off.
import { createBus, type Logger } from '@waybill/core'
import { ignore, messageOf } from '@waybill/core/transport'
import { Database } from './faults/database.js'
import { HistoryFile } from './faults/history.js'
import { listen } from './faults/listening.js'
import { PLANNED_FAILURE, type Order, type Part, type Report } from './faults/part.js'
import { recording } from './faults/recording.js'
import { redirectSockets } from './faults/redirect.js'
import { Sending } from './faults/sending.js'
import { Working } from './faults/working.js'
import { observed } from './observed.js'
import { transportOf } from './target.js'

const part = JSON.parse(process.env.WAYBILL_PART ?? '') as Part
const report = (message: Report): void => void process.send?.(message, undefined, undefined, ignore)

if (part.proxyPort !== undefined) {
  // Network faults are for the broker's connections.
  const postgresPort = part.postgresUrl === undefined ? undefined : Number(new URL(part.postgresUrl).port || 5432)
  redirectSockets(
    part.proxyPort,
    (clientPort, destination) => report({ type: 'route', clientPort, destination }),
    postgresPort,
  )
}

const logAt = (level: keyof Logger) => (fields: { err?: unknown }, message: string) => {
  const err = messageOf(fields.err ?? '')
  if (err !== PLANNED_FAILURE)
    report({ type: 'log', line: { level, message: `${part.name}: ${message}`, fields: { err } } })
}
const { record } = new HistoryFile(part.historyPath, part.name)
const database = part.postgresUrl === undefined ? undefined : new Database(part.postgresUrl, part.namespace)
const bus = createBus({
  service: (part.handling ?? part.listening) ? 'worker' : 'sender',
  namespace: part.namespace,
  transport: observed(recording(await transportOf(part.address, part.timing), record), {
    consuming: (subscription) => subscription.broadcast && report({ type: 'broadcast', subscription }),
  }),
  store: database?.store({ relay: part.handling !== undefined }),
  logger: { debug: ignore, info: logAt('info'), warn: logAt('warn'), error: logAt('error') },
})
const working = part.handling && new Working(bus, part, part.handling, record, database)
const sending = new Sending([{ bus, record }], part, database)
if (part.listening) listen(bus, part.listening, record)

async function obey(order: Order): Promise<void> {
  switch (order.type) {
    case 'arm':
      if (working) working.trap = order.trap
      return
    case 'go on':
      return working?.permission.open()
    case 'load':
      sending.start(order.load)
      return
    case 'weigh':
      globalThis.gc?.()
      report({ type: 'heap', bytes: process.memoryUsage().heapUsed })
      return
    case 'stop':
      await sending.stop()
      await bus.stop({ timeoutMs: order.timeoutMs })
      return database?.close()
  }
}

bus.on('health', (health) => report({ type: 'health', health }))
bus.on('gap', () => report({ type: 'gap' }))
process.on('message', (order: Order) => void obey(order))
// After a stop the process must end by itself. Otherwise the case is gone, and nobody would end it.
process.on('disconnect', () => bus.health().status === 'stopped' || process.exit(1))
await bus.start()
