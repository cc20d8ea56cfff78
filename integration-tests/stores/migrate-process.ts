// Says that it is ready, starts a bus when told to, and stops it. A failure ends it with a code other than 0.
import { once } from 'node:events'
import pg from 'pg'
import { createBus } from 'waybill'
import { memory } from 'waybill/memory'
import { postgresStore } from 'waybill/postgres'

const [connectionString, ...schemas] = process.argv.slice(2)
const pools = ['read\\ committed', 'repeatable\\ read', 'serializable'].map(
  (level) => new pg.Pool({ connectionString, options: `-c default_transaction_isolation=${level}` }),
)
await Promise.all(pools.map((pool) => pool.query('select')))
process.send?.('ready')
await once(process, 'message')
for (const schema of schemas) {
  const buses = pools.map((pool) =>
    createBus({ service: 'bank', transport: memory(), store: postgresStore(pool, { schema }) }),
  )
  await Promise.all(buses.map((bus) => bus.start()))
  await Promise.all(buses.map((bus) => bus.stop()))
}
await Promise.all(pools.map((pool) => pool.end()))
process.disconnect()
