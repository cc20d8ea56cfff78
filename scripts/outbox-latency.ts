// Measures the time from the call of COMMIT to the broker's confirmation: npx tsx scripts/outbox-latency.ts
import { up } from '@waybill/lab'
import { randomBytes } from 'node:crypto'
import { setTimeout as delay } from 'node:timers/promises'
import pg from 'pg'
import { command, createBus, transportFromUrl, type Bus } from 'waybill'
import { postgresStore } from 'waybill/postgres'
import { channelOf, deferred } from 'waybill/transport'
import { z } from 'zod'
import { withTopology } from '../packages/conformance/src/topology.js'

const BROKERS = ['kafka', 'rabbitmq', 'nats', 'sqs'] as const
const WARM_UP = 20
const SAMPLES = 300
const Ping = command('latency.ping', { schema: z.object({}) })

async function sample(bus: Bus, pool: pg.Pool): Promise<number> {
  const client = await pool.connect()
  const accepted = deferred<number>()
  await client.query('begin')
  const { id } = await bus.send(Ping, {}, { tx: client })
  const stopListening = bus.on('accepted', (message) => {
    if (message.id === id) accepted.resolve(performance.now())
  })
  const began = performance.now()
  await client.query('commit')
  client.release()
  return (await accepted.promise.finally(stopListening)) - began
}

async function measure(url: string, pool: pg.Pool): Promise<number[]> {
  const namespace = `wbtest${randomBytes(5).toString('hex')}`
  const transport = await transportFromUrl(url)
  const store = postgresStore(pool, { schema: namespace })
  const bus = createBus({ service: 'latency', namespace, transport, store, sends: [Ping] })
  await bus.start()
  const times: number[] = []
  while (times.length < WARM_UP + SAMPLES) {
    // Without a random pause, the commits would fall into step with the relay's polls.
    await delay(Math.random() * 30)
    times.push(await sample(bus, pool))
  }
  await bus.stop()
  await pool.query(`drop schema ${namespace} cascade`)
  await withTopology(transport, async (topology) => {
    for (const resource of topology.planChannel(channelOf(Ping, namespace)).reverse()) await topology.destroy(resource)
  })
  return times.slice(WARM_UP).sort((a, b) => a - b)
}

// The lab's SQS emulator takes any credentials.
Object.assign(process.env, {
  AWS_EC2_METADATA_DISABLED: 'true',
  AWS_ACCESS_KEY_ID: 'test',
  AWS_SECRET_ACCESS_KEY: 'test',
})
const { urls, missing } = await up(['postgres', ...BROKERS])
if (urls.postgres === undefined) throw new Error(missing.postgres)
const pool = new pg.Pool({ connectionString: urls.postgres })
for (const broker of BROKERS) {
  const url = urls[broker]
  if (url === undefined) {
    console.error(`NOT RUN: ${broker} is not available. ${missing[broker] ?? ''}`)
    continue
  }
  const times = await measure(url, pool)
  const at = (share: number): string => (times[Math.ceil(share * SAMPLES) - 1] ?? NaN).toFixed(0)
  console.log(`${broker}: p50 ${at(0.5)} ms, p99 ${at(0.99)} ms, longest ${at(1)} ms`)
}
await pool.end()
