import { expect, it, onTestFinished } from 'vitest'
import { ignore } from '@waybill/core/internal'
import { ORDERS_TABLE, OrderShipped, ShipOrder } from '../../examples/orm/contracts.js'
import * as drizzle from '../../examples/orm/drizzle.js'
import * as kysely from '../../examples/orm/kysely.js'
import { reports, Fixture, stoppedAfterTest } from '../support/fixture.js'
import { need } from '../support/servers.js'
import { untilCount } from '../support/wait.js'
import { poolOn } from './bank.js'

const urls = await need('postgres')

if (urls) {
  it.each([
    ['Kysely', kysely.shop],
    ['Drizzle', drizzle.shop],
  ])('%s commits and rolls back together with the outbox and the inbox', async (_, shop) => {
    const fixture = new Fixture()
    const admin = poolOn(urls.postgres)
    await admin.query(`create database ${fixture.namespace}`)
    onTestFinished(() => admin.query(`drop database ${fixture.namespace}`).then(ignore), 120_000)
    const pool = poolOn(new URL(fixture.namespace, urls.postgres).href)
    await pool.query(ORDERS_TABLE)

    const { bus, place } = shop(pool, fixture.options)
    stoppedAfterTest(bus)
    const [received, duplicates] = [reports('received', bus), reports('duplicate', bus)]
    const shipped: string[] = []
    bus.subscribe(OrderShipped, { delivery: 'at-least-once' }, ({ orderId }) => shipped.push(orderId))
    let failures = 1
    bus.use({
      async handle({ contract }, next) {
        await next()
        if (contract === ShipOrder && failures-- > 0) throw new Error('after the update')
      },
    })
    await bus.start()

    await pool.query(`insert into orders values ('taken', 0)`)
    await expect(place('taken')).rejects.toThrow()
    await place("o'1 $1")
    await untilCount('events', shipped, 1)
    await bus.send(ShipOrder, { orderId: "o'1 $1" })
    await untilCount('duplicates', duplicates, 1)

    expect(shipped).toEqual(["o'1 $1"])
    expect(received.map(({ id }) => id)).not.toContain('taken')
    expect((await pool.query('select shipments from orders order by id')).rows).toEqual([
      { shipments: 1 },
      { shipments: 0 },
    ])
  })
}
