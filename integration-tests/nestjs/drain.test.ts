// The stage of a bus between Nest's first shutdown hook and its last, in which users close their pools.
import { createHostedBus } from '@waybill/core/hosting'
import pg from 'pg'
import { expect, it, vi, type TestContext } from 'vitest'
import { command } from 'waybill'
import { postgresStore } from 'waybill/postgres'
import { createTestKit } from 'waybill/testing'
import { z } from 'zod'
import { createDatabase } from '../package/service-database.js'
import { need } from '../support/servers.js'

const urls = await need('postgres')
const Charge = command('charge', { schema: z.int() })

if (urls) {
  const drained = async (context: TestContext) => {
    const { database, url } = await createDatabase(context, urls.postgres)
    const pool = new pg.Pool({ connectionString: url }).on('error', () => undefined)
    const kit = createTestKit({ patienceMs: 60_000 })
    const complain = vi.fn()
    const logger = { debug() {}, info() {}, warn: complain, error: complain }
    const hosted = createHostedBus({ service: 'shop', transport: kit.transport, store: postgresStore(pool), logger })
    await hosted.start(() => Promise.resolve())
    await hosted.drain()
    await database.query('begin')
    await hosted.bus.send(Charge, 1, { tx: database })
    await database.query('commit')
    return { bus: hosted.bus, database, pool, kit, complain }
  }

  it('a drained bus relays at its stop what was committed meanwhile, if the pool is still open', async (context) => {
    const { bus, pool, kit } = await drained(context)
    await bus.stop()
    await pool.end()
    expect(kit.sent(Charge)).toHaveLength(1)
  })

  it('a drained bus does not miss its pool, and leaves the rows in the outbox', async (context) => {
    const { bus, database, pool, kit, complain } = await drained(context)
    await pool.end()
    await kit.advance(60_000)
    await bus.send(Charge, 2)
    await bus.stop()
    expect(complain).not.toHaveBeenCalled()
    expect(kit.sent(Charge).map(({ payload }) => payload)).toEqual([2])
    expect((await database.query('select from waybill.waybill_outbox')).rowCount).toBe(1)
  })
}
