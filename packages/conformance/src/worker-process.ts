// A worker or sender of a fault case, in a process that the case may kill, freeze or cut off.
import { createBus, type Logger } from '@waybill/core'
import { ignore, messageOf } from '@waybill/core/internal'
import { PLANNED_FAILURE, QUERY, type Instruction, type ProcessConfig, type Notification } from './faults/config.js'
import { Database } from './faults/database.js'
import { RecordingHandlers } from './faults/handlers.js'
import { HistoryFile } from './faults/history.js'
import { ask, listen } from './faults/listener.js'
import { LoadGenerator } from './faults/load.js'
import { recording } from './faults/recording.js'
import { redirectSockets } from './faults/redirect.js'
import { repairLetters } from './faults/repair.js'
import { skewClock } from './faults/skew.js'
import { observed } from './observed.js'
import { transportOf } from './target.js'

const config = JSON.parse(process.env.WAYBILL_PROCESS_CONFIG ?? '') as ProcessConfig
const notify = (message: Notification): void => void process.send?.(message, undefined, undefined, ignore)

if (config.clockSkewMs) skewClock(config.clockSkewMs)
if (config.proxyPort !== undefined) {
  // Network faults hit only the broker's connections, so Postgres is reached directly.
  const postgresPort = config.postgresUrl === undefined ? undefined : Number(new URL(config.postgresUrl).port || 5432)
  redirectSockets(
    config.proxyPort,
    (clientPort, destination) => notify({ type: 'connection', clientPort, destination }),
    postgresPort,
  )
}

const logAt = (level: keyof Logger) => (fields: { err?: unknown }, message: string) => {
  const err = messageOf(fields.err ?? '')
  if (err !== PLANNED_FAILURE)
    notify({ type: 'log', line: { level, message: `${config.name}: ${message}`, fields: { err } } })
}
const { record } = new HistoryFile(config.historyPath, config.name)
const database = config.postgresUrl === undefined ? undefined : new Database(config.postgresUrl, config.namespace)
const bus = createBus({
  service: (config.handlers ?? config.listener) ? 'worker' : 'sender',
  namespace: config.namespace,
  sends: config.listener === 'asker' ? [QUERY] : [],
  transport: observed(recording(await transportOf(config.address, config.timing), record), {
    consuming: (subscription) => subscription.broadcast && notify({ type: 'broadcast', subscription }),
  }),
  store: database?.store({ relay: config.handlers !== undefined }),
  logger: { debug: ignore, info: logAt('info'), warn: logAt('warn'), error: logAt('error') },
})
const handlers = config.handlers && new RecordingHandlers(bus, config, config.handlers, record, database)
const load = new LoadGenerator([{ bus, record }], config, database)
if (config.listener) listen(bus, config.listener, record)

async function execute(instruction: Instruction): Promise<void> {
  switch (instruction.type) {
    case 'set-failpoint':
      if (handlers) handlers.failpoint = instruction.failpoint
      return
    case 'resume':
      return handlers?.resumed.open()
    case 'load':
      load.start(instruction.load, instruction.flavours)
      return
    case 'send':
      return load.sendAs(instruction.id, instruction.flavour, instruction.times)
    case 'ask':
      return ask(bus, instruction.numbers, record)
    case 'repair':
      await repairLetters(bus, config, record, instruction.killAt)
      return
    case 'measure-heap':
      globalThis.gc?.()
      notify({ type: 'heap', bytes: process.memoryUsage().heapUsed })
      return
    case 'stop':
      await load.stop()
      await bus.stop({ timeoutMs: instruction.timeoutMs })
      return database?.close()
  }
}

bus.on('health', (health) => notify({ type: 'health', health }))
bus.on('gap', () => notify({ type: 'gap' }))
process.on('message', (instruction: Instruction) => void execute(instruction))
// After a stop, the process must exit by itself. A disconnect before a stop means that the case has died, so exit.
process.on('disconnect', () => bus.health().status === 'stopped' || process.exit(1))
await bus.start()
