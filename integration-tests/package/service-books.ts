import type pg from 'pg'
import type { TestContext } from 'vitest'

const PRICES = { tea: 450, mug: 1200 }
const OPENING_STOCK = 1000
const CUSTOMERS = ['ada', 'bob', 'eve'] as const

/** The body of a request for an order, and that of its payment. */
export interface Sale {
  readonly order: { readonly orderId: string; readonly sku: keyof typeof PRICES; readonly quantity: number }
  readonly payment: {
    readonly paymentId: string
    readonly orderId: string
    readonly customer: string
    readonly method: string
    readonly cents: number
  }
}

export function saleOf(n: number, customer: string = CUSTOMERS[n % 3] ?? ''): Sale {
  const order = { orderId: `o${n}`, sku: n % 2 === 0 ? 'tea' : 'mug', quantity: 1 + (n % 5) } as const
  const cents = PRICES[order.sku] * order.quantity
  return { order, payment: { paymentId: `p${n}`, orderId: order.orderId, customer, method: 'card', cents } }
}

/** Every sale so far, by how it should have ended. */
export interface Sales {
  readonly shipped: Sale[]
  readonly unpaid: Sale[]
  /** Cancelled, and then paid. */
  readonly refunded: Sale[]
}

export function stockAfter({ shipped, unpaid }: Sales, sku: string): number {
  const taken = [...shipped, ...unpaid].filter(({ order }) => order.sku === sku)
  return taken.reduce((left, { order }) => left - order.quantity, OPENING_STOCK)
}

/** The books are exact if each of the three services has seen just these sales, each once and its steps in order. */
export async function expectBooks({ expect }: TestContext, database: pg.Client, sales: Sales): Promise<void> {
  const mapOf = async (select: string): Promise<Map<string, unknown>> =>
    new Map((await database.query<[string, unknown]>({ text: select, rowMode: 'array' })).rows)
  const ending = (some: Sale[], state: string): [string, string][] => some.map(({ order }) => [order.orderId, state])

  const orders = await mapOf(`
    select id, concat_ws(' ', orders.status, shipments.status,
      array(select event from history where order_id = id order by line))
    from orders left join shipments on order_id = id`)
  expect(orders).toEqual(
    new Map([
      ...ending(sales.shipped, 'paid shipped {placed,paid}'),
      ...ending(sales.unpaid, 'placed reserved {placed}'),
      ...ending(sales.refunded, 'cancelled released {placed,cancelled}'),
    ]),
  )
  expect(await mapOf('select sku, available from stock')).toEqual(
    new Map(Object.keys(PRICES).map((sku) => [sku, stockAfter(sales, sku)])),
  )

  const ledgers = new Map<string, [lines: number, balance: number]>()
  const book = ({ customer }: Sale['payment'], lines: number, cents: number): void => {
    const [before, balance] = ledgers.get(customer) ?? [0, 0]
    ledgers.set(customer, [before + lines, balance + cents])
  }
  for (const { payment } of sales.shipped) book(payment, 1, payment.cents)
  for (const { payment } of sales.refunded) book(payment, 2, 0)
  const lastBalance = '(array_agg(balance order by line desc))[1]'
  expect(await mapOf(`select customer, array[count(*), ${lastBalance}]::int[] from ledger group by customer`)).toEqual(
    ledgers,
  )
}
