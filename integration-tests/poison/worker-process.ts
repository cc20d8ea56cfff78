// A worker whose handlers do what each message says, and report it to the test.
import { once } from 'node:events'
import { setTimeout as sleep } from 'node:timers/promises'
import pg from 'pg'
import { createBus, transportFromUrl, type Bus, type Context } from 'waybill'
import { postgresStore } from 'waybill/postgres'
import { CONTRACTS, LEASE_MS, type Report, type Task, type WorkerSettings } from './contracts.js'

const { url, namespace, contracts, postgres } = JSON.parse(process.argv[2] ?? '') as WorkerSettings
const report = (what: Report): void => void process.send?.(what)
const released = once(process, 'message')
process.on('disconnect', () => process.exit())

async function handle({ steps }: Task, { id }: Context): Promise<void> {
  report({ type: 'started', id })
  for (const step of steps) {
    if (step === 'throw') throw new Error('a planned failure')
    // RabbitMQ ends a silent connection after up to three heartbeats, which is one and a half leases.
    if (step === 'block') Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 2 * LEASE_MS)
    else await (step === 'hold' ? released : sleep(200))
  }
}

const options = { service: 'worker', namespace, transport: await transportFromUrl(url) }

function withInbox(connectionString: string): Bus {
  const bus = createBus({ ...options, store: postgresStore(new pg.Pool({ connectionString }), { schema: namespace }) })
  for (const name of contracts) bus.handle(CONTRACTS[name], { delivery: 'effectively-once' }, handle)
  return bus
}

function withoutInbox(): Bus {
  const bus = createBus(options)
  for (const name of contracts) bus.handle(CONTRACTS[name], { delivery: 'at-least-once' }, handle)
  return bus
}

const bus = postgres === undefined ? withoutInbox() : withInbox(postgres)
for (const type of ['processed', 'duplicate', 'acknowledged', 'dead-lettered'] as const)
  bus.on(type, ({ id }) => report({ type, id }))
await bus.start()
report({ type: 'ready' })
