// The tests of examples/service. They run from package.test.ts, whose tarball they share.
import { startServer } from '@waybill/lab'
import { cp, readFile, writeFile } from 'node:fs/promises'
import { basename, dirname, join } from 'node:path'
import { beforeAll, it } from 'vitest'
import { ROOT, run, runWith } from '../support/commands.js'
import { need } from '../support/servers.js'
import { eventually } from '../support/wait.js'
import { expectBooks, saleOf, stockAfter, type Sales } from './service-books.js'
import { createDatabase } from './service-database.js'
import { startProgram, type Program, type ServiceProcess } from './service-program.js'

async function ask({ url }: ServiceProcess, path: string, init?: RequestInit): Promise<[status: number, body: string]> {
  const response = await fetch(`${url}${path}`, init)
  return [response.status, await response.text()]
}

const statusOf = async (program: ServiceProcess, path: string): Promise<number> => (await ask(program, path))[0]

async function post(
  api: ServiceProcess,
  path: string,
  body: object | string,
  type = 'application/json',
): Promise<number> {
  const text = typeof body === 'string' ? body : JSON.stringify(body)
  return (await ask(api, path, { method: 'POST', headers: { 'content-type': type }, body: text }))[0]
}

/** `tarball` is called when the tests begin. */
export async function defineServiceTests(tarball: () => string): Promise<void> {
  const urls = await need('postgres', 'nats', 'rabbitmq')
  if (!urls) return
  const project = (): string => join(dirname(tarball()), 'service')

  beforeAll(async () => {
    const filter = (path: string): boolean => !/^(node_modules|package-lock\.json)$/.test(basename(path))
    await cp(join(ROOT, 'examples/service'), project(), { recursive: true, filter })
    await cp(tarball(), join(project(), basename(tarball())))
    await run(project(), 'npm', 'install', '--omit=dev', '--prefer-offline', '--no-audit', '--no-fund')
  })

  it.concurrent.for(['nats', 'rabbitmq'] as const)(
    'keeps exact books on %s through bad requests, outages, a late payment, a repair and SIGTERM in mid-traffic',
    { timeout: 360_000 },
    async (kind, context) => {
      const { expect, onTestFinished } = context
      const broker = await startServer(kind)
      onTestFinished(() => broker.stop())
      const { database, url, setReachable } = await createDatabase(context, urls.postgres)
      await database.query(await readFile(join(project(), 'schema.sql'), 'utf8'))
      const life = new AbortController()
      onTestFinished(() => life.abort())
      const variables = { DATABASE_URL: url, BROKER_URL: broker.url }
      const start = (program: Program, more: Record<string, string> = {}): Promise<ServiceProcess> =>
        startProgram(project(), program, { ...variables, ...more }, life.signal)
      const [api, orders, payments, warehouse] = await Promise.all([
        start('api'),
        start('orders'),
        start('payments'),
        start('warehouse'),
      ])
      const bin = join(project(), 'node_modules/.bin/waybill')
      const waybill = async (...args: string[]): Promise<unknown> => {
        const ofPayments = { ...variables, SERVICE: 'payments' }
        return JSON.parse(await runWith(ofPayments, project(), bin, ...args, '--app', 'src/app.ts', '--json'))
      }

      const sales: Sales = { shipped: [], unpaid: [], refunded: [] }
      let next = 0
      const booksAreExact = (): Promise<void> => eventually(() => expectBooks(context, database, sales))
      const twice = async (path: string, body: object): Promise<number[]> =>
        (await Promise.all([post(api, path, body), post(api, path, body)])).sort()
      const sell = async (): Promise<void> => {
        const sale = saleOf(next++)
        expect(await twice('/orders', sale.order)).toEqual([200, 202])
        expect(await twice('/payments', sale.payment)).toEqual([202, 202])
        sales.shipped.push(sale)
      }

      // Requests, good, repeated and bad.
      await Promise.all(Array.from({ length: 12 }, sell))
      const first = saleOf(0)
      const bad = { ...first.order, orderId: 'bad' }
      expect(await post(api, '/orders', { ...first.order, quantity: 99 })).toBe(409)
      expect(await post(api, '/orders', { ...bad, quantity: -5 })).toBe(400)
      expect(await post(api, '/orders', { ...bad, sku: 'nothing' })).toBe(422)
      expect(await post(api, '/payments', { ...first.payment, cents: 0 })).toBe(400)
      expect(await post(api, '/orders', '{"orderId":')).toBe(400)
      expect(await post(api, '/orders', ' '.repeat(2000))).toBe(413)
      expect(await post(api, '/orders', bad, 'text/plain')).toBe(415)
      expect(await statusOf(api, '/orders/bad')).toBe(404)
      await booksAreExact()
      expect((await ask(api, '/orders/o0'))[1]).toContain('"status":"paid","history":["placed","paid"]')

      // A busy machine can let a request time out.
      const stockIsKnown = (): Promise<void> =>
        eventually(async () =>
          expect(await ask(api, '/stock/tea')).toEqual([200, `{"available":${stockAfter(sales, 'tea')}}`]),
        )
      await stockIsKnown()
      await eventually(async () => expect(await statusOf(api, '/stock/nothing')).toBe(404))

      const [, scrape] = await ask(payments, '/metrics')
      expect(scrape).toMatch(/^messaging_process_duration_count\{.*shop\.post-entry.*\} [1-9]/m)
      expect(scrape).toMatch(/^waybill_subscription_backlog\{.*shop\.post-entry.*\} \d/m)

      // The broker's outage takes the workers out of service, and not the API.
      expect(await statusOf(orders, '/readyz')).toBe(200)
      await broker.kill()
      await eventually(async () => expect(await statusOf(orders, '/readyz')).toBe(503))
      await eventually(async () =>
        expect(await ask(api, '/readyz')).toEqual([200, expect.stringContaining('"unhealthy"')]),
      )
      expect(await statusOf(orders, '/livez')).toBe(200)
      await Promise.all(Array.from({ length: 6 }, sell))
      const [impatientApi] = await Promise.all([
        start('api', { PAYMENT_TIMEOUT_MS: '500' }),
        expect(start('orders')).rejects.toThrow('BROKER_UNREACHABLE'),
        expect(statusOf(api, '/stock/tea')).resolves.toBe(503),
      ])
      expect(await statusOf(impatientApi, '/readyz')).toBe(200)
      const late = saleOf(next++, 'zoe')
      expect(await post(impatientApi, '/orders', late.order)).toBe(202)
      expect(await impatientApi.terminate()).toBe(0)
      await broker.restart()
      await eventually(async () => expect(await ask(orders, '/readyz')).toEqual([200, expect.any(String)]))

      // That order times out. Its payment comes late, and names no account, so its refund is parked behind it.
      await eventually(async () => expect((await ask(api, `/orders/${late.order.orderId}`))[1]).toContain('cancelled'))
      expect(await post(api, '/payments', { ...late.payment, method: 'visa' })).toBe(202)
      sales.refunded.push(late)
      await eventually(async () =>
        expect((await ask(payments, '/metrics'))[1]).toMatch(/^waybill_\w*parked_messages\{.*\} 1$/m),
      )
      const repaired = join(project(), `${kind}-entry.json`)
      await writeFile(repaired, JSON.stringify({ customer: 'zoe', account: 'card', cents: late.payment.cents }))
      expect(await waybill('dlq', 'redrive', 'shop.post-entry', '--key', 'zoe', '--repair', repaired)).toMatchObject({
        count: 1,
      })
      await booksAreExact()
      await stockIsKnown()

      // Without Postgres nothing can work.
      const readiness = (status: number): Promise<void> =>
        eventually(async () =>
          expect([await statusOf(api, '/readyz'), await statusOf(orders, '/readyz')]).toEqual([status, status]),
        )
      await setReachable(false)
      await readiness(503)
      expect(await post(api, '/orders', saleOf(next).order)).toBe(500)
      await setReachable(true)
      await readiness(200)

      // Each client goes on until the API refuses it, and the signals come in their midst.
      const until = sales.shipped.length + 20
      const exits: Promise<number | string>[] = []
      const isTaken = async (path: string, body: object): Promise<boolean> => {
        const status = await post(api, path, body).catch(() => undefined)
        expect([202, undefined]).toContain(status)
        return status !== undefined
      }
      const client = async (): Promise<void> => {
        while (next < 2000) {
          const sale = saleOf(next++)
          if (!(await isTaken('/orders', sale.order))) return
          if (!(await isTaken('/payments', sale.payment))) return void sales.unpaid.push(sale)
          if (sales.shipped.push(sale) === until) exits.push(api.terminate(), orders.terminate())
        }
        throw new Error('The API went on taking requests')
      }
      await Promise.all(Array.from({ length: 4 }, client))
      expect(await Promise.all(exits)).toEqual([0, 0])
      const successor = await start('orders')
      await booksAreExact()

      // A killed broker forgets its last acknowledgements, and may take a whole lease to deliver those messages again.
      await eventually(async () =>
        expect(await waybill('stats')).toMatchObject({
          subscriptions: [
            { contract: 'shop.record-payment', backlog: 0, deadLetters: 0 },
            { contract: 'shop.refund-payment', backlog: 0, deadLetters: 0 },
            { contract: 'shop.post-entry', backlog: 0, deadLetters: 0, parkedKeys: 0 },
          ],
          store: { outboxBacklog: 0 },
          problems: [],
        }),
      )
      expect(await Promise.all([successor, payments, warehouse].map((each) => each.terminate()))).toEqual([0, 0, 0])
      await expectBooks(context, database, sales)
    },
  )
}
