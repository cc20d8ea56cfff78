import { RequestError, SendError, type Bus } from 'waybill'
import { z } from 'zod'
import { config } from './config.js'
import { CheckStock, orderSchema, paymentSchema, RecordPayment, type Order } from './contracts.js'
import { pool, transaction } from './database.js'
import { HttpError, readJson, type Reply, type Routes } from './http.js'
import { placeOrder } from './saga.js'

const STOCK_TIMEOUT_MS = 2000

type Row = Order & { cents: number; status: 'placed' | 'paid' | 'cancelled'; history: string[] }

export function shopRoutes(bus: Bus): Routes {
  return async (request) => {
    const route = `${request.method ?? ''} ${request.url ?? ''}`
    if (route === 'POST /orders') return acceptOrder(bus, await readJson(request))
    if (route === 'POST /payments') return acceptPayment(bus, await readJson(request))
    const [, kind, id] = /^GET \/(orders|stock)\/([\w-]+)$/.exec(route) ?? []
    if (id === undefined) return undefined
    const body = kind === 'orders' ? await findOrder(id) : await findStock(bus, id)
    return body && { status: 200, body }
  }
}

/** The client chooses the id, so that it can repeat a request whose answer it never got. */
async function acceptOrder(bus: Bus, body: unknown): Promise<Reply> {
  const order = parse(orderSchema, body)
  const isNew = await transaction((tx) => placeOrder(bus, tx, order, config.PAYMENT_TIMEOUT_MS))
  const stored = await findOrder(order.orderId)
  if (stored === undefined) throw new HttpError(422, 'There is no such product')
  if (stored.sku !== order.sku || stored.quantity !== order.quantity) {
    throw new HttpError(409, 'Another order has this id')
  }
  return { status: isNew ? 202 : 200, body: stored }
}

/** A payment provider reports here. Through the outbox, the report is safe even while the broker is down. */
async function acceptPayment(bus: Bus, body: unknown): Promise<Reply> {
  const payment = parse(paymentSchema, body)
  await transaction((tx) => bus.send(RecordPayment, payment, { tx }))
  return { status: 202, body: payment }
}

async function findOrder(id: string): Promise<Row | undefined> {
  const { rows } = await pool.query<Row>(
    `select id as "orderId", sku, quantity, cents, status,
       array(select event from history where order_id = id order by line) as history
     from orders where id = $1`,
    [id],
  )
  return rows[0]
}

/** Unlike the other routes, this one needs the broker and another service to be up. */
async function findStock(bus: Bus, sku: string): Promise<object | undefined> {
  try {
    return (await bus.request(CheckStock, { sku }, { timeoutMs: STOCK_TIMEOUT_MS })) ?? undefined
  } catch (error) {
    const unanswered = error instanceof RequestError || error instanceof SendError
    throw unanswered ? new HttpError(503, 'The warehouse does not answer') : error
  }
}

function parse<T>(schema: z.ZodType<T>, body: unknown): T {
  const parsed = schema.safeParse(body)
  if (!parsed.success) throw new HttpError(400, z.prettifyError(parsed.error))
  return parsed.data
}
