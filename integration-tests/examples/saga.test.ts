// The example shop's three services, on the test kit.
import { readFile } from 'node:fs/promises'
import { afterAll, describe, expect, it, onTestFinished } from 'vitest'
import { createBus } from 'waybill'
import { postgresStore } from 'waybill/postgres'
import { createTestKit, type TestKitOptions } from 'waybill/testing'
import {
  CheckStock,
  ExpireOrder,
  Orders,
  PaymentReceived,
  PostEntry,
  RecordPayment,
  RefundPayment,
} from '../../examples/service/src/contracts.js'
import { placeOrder, settleOrders } from '../../examples/service/src/saga.js'
import { orders } from '../../examples/service/src/services/orders.js'
import { payments } from '../../examples/service/src/services/payments.js'
import { warehouse } from '../../examples/service/src/services/warehouse.js'
import { poolOn } from '../stores/bank.js'
import { silentLogger } from '../support/connection.js'
import { range, stoppedAfterTest, uniqueName } from '../support/fixture.js'
import { emptyPGlite } from '../support/pglite.js'
import { need } from '../support/servers.js'

const TIMEOUT_MS = 60_000
/** Long enough for the history's batches to leave, which wait on the kit's clock. */
const MOMENT_MS = 2000
const PRICE = 450
const STOCK = 1000

const SHIPPED = { status: 'paid', shipment: 'shipped', history: ['placed', 'paid'] }
const RELEASED = { status: 'cancelled', shipment: 'released', history: ['placed', 'cancelled'] }

const SCHEMA = await readFile(new URL('../../examples/service/schema.sql', import.meta.url), 'utf8')
const db = await emptyPGlite()
afterAll(() => db.close())

async function column<T>(select: string, ...values: unknown[]): Promise<T[]> {
  return (await db.query<[T]>(select, values, { rowMode: 'array' })).rows.map(([value]) => value)
}

async function orderOf(id: string) {
  const [status] = await column('select status from orders where id = $1', id)
  const [shipment] = await column('select status from shipments where order_id = $1', id)
  return { status, shipment, history: await column('select event from history where order_id = $1 order by line', id) }
}

const balancesOf = (customer: string) =>
  column('select balance from ledger where customer = $1 order by line', customer)
const refunded = () => column('select id from payments where refunded order by id')

async function openShop(options: TestKitOptions) {
  await db.exec(`drop schema public cascade; create schema public; ${SCHEMA}`)
  const kit = createTestKit({ patienceMs: 60_000, ...options })
  const shared = { namespace: uniqueName(), transport: kit.transport, logger: silentLogger }
  const busOf = (service: string) => stoppedAfterTest(createBus({ ...shared, service, store: postgresStore(db) }))
  const buses = { orders: busOf('orders'), payments: busOf('payments'), warehouse: busOf('warehouse') }
  orders(buses.orders)
  payments(buses.payments)
  warehouse(buses.warehouse, db)
  for (const bus of Object.values(buses)) await bus.start()
  return {
    kit,
    buses,
    place: (orderId: string) =>
      db.transaction((tx) => placeOrder(buses.orders, tx, { orderId, sku: 'tea', quantity: 1 }, TIMEOUT_MS)),
    pay: (
      paymentId: string,
      orderId: string,
      { delayMs = 0, ...changes }: Record<string, unknown> & { delayMs?: number } = {},
    ) =>
      buses.orders.send(
        RecordPayment,
        { paymentId, orderId, customer: 'ada', method: 'card', cents: PRICE, ...changes },
        { delayMs },
      ),
    stock: async () => {
      const [reply] = await Promise.all([buses.orders.request(CheckStock, { sku: 'tea' }), kit.advance(MOMENT_MS)])
      return reply?.available
    },
  }
}

describe.for([
  { mode: 'a well-behaved broker', options: {} },
  ...[1, 2, 3].map((seed) => ({ mode: `hostile seed ${seed}`, options: { hostile: { seed } } })),
])('the shop, with $mode,', ({ options }) => {
  it('ships a paid order, cancels an unpaid one at its timeout, and refunds its late payment', async () => {
    const { kit, place, pay, stock } = await openShop(options)
    expect([await place('paid'), await place('unpaid'), await place('paid')]).toEqual([true, true, false])
    await pay('in-time', 'paid')
    await kit.advance(TIMEOUT_MS - 1)
    expect(await orderOf('paid')).toEqual(SHIPPED)
    expect(await orderOf('unpaid')).toEqual({ status: 'placed', shipment: 'reserved', history: ['placed'] })
    expect(await column("select available from stock where sku = 'tea'")).toEqual([STOCK - 2])

    await kit.advance(MOMENT_MS)
    expect(await orderOf('unpaid')).toEqual(RELEASED)
    await pay('late', 'unpaid')
    await kit.drain()
    expect([await orderOf('paid'), await orderOf('unpaid')]).toEqual([SHIPPED, RELEASED])
    expect(await refunded()).toEqual(['late'])
    expect(await balancesOf('ada')).toEqual([PRICE, 2 * PRICE, PRICE])
    expect(await stock()).toBe(STOCK - 1)
  })

  it('either ships or refunds, and never both, when a payment and the timeout come together', async () => {
    const { kit, place, pay, stock } = await openShop(options)
    const ids = range(6).map((n) => `o${n}`)
    for (const [n, id] of ids.entries()) {
      await place(id)
      await pay(id, id, { delayMs: TIMEOUT_MS - (n % 2) })
    }
    await kit.drain()
    const cancelled = await refunded()
    for (const id of ids) expect(await orderOf(id)).toEqual(cancelled.includes(id) ? RELEASED : SHIPPED)
    const shipped = ids.length - cancelled.length
    expect((await balancesOf('ada')).at(-1)).toBe(shipped * PRICE)
    expect(await stock()).toBe(STOCK - shipped)
  })

  it('records a repeated report once, and refunds a wrong amount, a second payment and one for no order', async () => {
    const { kit, place, pay } = await openShop(options)
    await place('o')
    await pay('short', 'o', { cents: 1 })
    await pay('stray', 'nothing')
    await pay('first', 'o')
    await pay('first', 'o')
    await kit.advance(MOMENT_MS)
    await pay('second', 'o')
    await kit.drain()
    expect(await orderOf('o')).toEqual(SHIPPED)
    expect(await refunded()).toEqual(['second', 'short', 'stray'])
    expect(kit.sent(RefundPayment)).toHaveLength(3)
    expect((await balancesOf('ada')).at(-1)).toBe(PRICE)
  })

  it("stops one customer's ledger at a bad entry, and books the rest in order once it is repaired", async () => {
    const { kit, buses, pay } = await openShop(options)
    await pay('bad', 'nothing', { method: 'visa' })
    await pay('other', 'nothing', { customer: 'bob' })
    await kit.drain()
    expect([await balancesOf('ada'), await balancesOf('bob')]).toEqual([[], [PRICE, 0]])

    const repair = () => ({ customer: 'ada', account: 'card', cents: PRICE })
    expect(await buses.payments.deadLetters(PostEntry).redrive({ keys: ['ada'], repair })).toBe(1)
    await kit.advance(MOMENT_MS)
    expect(await balancesOf('ada')).toEqual([PRICE, 0])
  })
})

const urls = await need('postgres')

// PGlite runs one transaction at a time, so only a server has both handlers at the row at once.
if (urls) {
  it('gives an order one outcome when its payment and its timeout wait for the same row', async () => {
    const schema = uniqueName()
    const pool = poolOn(urls.postgres, { options: `-c search_path=${schema}`, application_name: schema })
    await pool.query(`create schema ${schema}; ${SCHEMA}`)
    onTestFinished(() => pool.query(`drop schema ${schema} cascade`).then(() => undefined))
    const kit = createTestKit({ patienceMs: 60_000 })
    const store = postgresStore(pool, { schema })
    const bus = stoppedAfterTest(createBus({ service: 'orders', transport: kit.transport, store }))
    settleOrders(bus)
    await bus.start()
    const tx = await pool.connect()
    onTestFinished(() => tx.release(true))
    await tx.query('begin')
    await placeOrder(bus, tx, { orderId: 'o', sku: 'tea', quantity: 1 }, TIMEOUT_MS)
    await tx.query('commit')
    const payment = { paymentId: 'p', orderId: 'o', customer: 'ada', method: 'card', cents: PRICE }

    await tx.query('begin; select from orders for update')
    await bus.publish(PaymentReceived, payment)
    await bus.send(ExpireOrder, { orderId: 'o' })
    const drained = kit.drain()
    const waiting = "select from pg_stat_activity where application_name = $1 and wait_event_type = 'Lock'"
    await expect.poll(async () => (await pool.query(waiting, [schema])).rowCount).toBe(2)
    await tx.query('commit')
    await drained
    const [paid, cancelled] = [kit.sent(Orders.events.paid), kit.sent(Orders.events.cancelled)]
    expect(paid.length + cancelled.length).toBe(1)
    expect(kit.sent(RefundPayment)).toHaveLength(cancelled.length)
  })
}
