// The tests of examples/service. They run from package.test.ts, whose tarball they share.
import { startServer } from '@waybill/lab'
import { cp, readFile } from 'node:fs/promises'
import { basename, dirname, join } from 'node:path'
import type pg from 'pg'
import { beforeAll, it, type TestContext } from 'vitest'
import type { Stats } from 'waybill'
import { ROOT, run, runWith } from '../support/commands.js'
import { need } from '../support/servers.js'
import { eventually } from '../support/wait.js'
import { createDatabase } from './service-database.js'
import { startProgram, type ServiceProcess } from './service-program.js'

const ACCOUNTS = ['ada', 'bob', 'eve'] as const
const OPENING_CENTS = 100_000

interface Transfer {
  readonly id: string
  readonly payer?: string
  readonly payee?: string
  readonly cents: number
}

function transfer(n: number): Transfer {
  return { id: `t${n}`, payer: ACCOUNTS[n % 3], payee: ACCOUNTS[(n + 1 + (n % 2)) % 3], cents: 1 + (n % 97) }
}

async function ask({ url }: ServiceProcess, path: string, init?: RequestInit): Promise<[status: number, body: string]> {
  const response = await fetch(`${url}${path}`, init)
  return [response.status, await response.text()]
}

const statusOf = async (program: ServiceProcess, path: string): Promise<number> => (await ask(program, path))[0]

async function post(api: ServiceProcess, body: Transfer | string, type = 'application/json'): Promise<number> {
  const text = typeof body === 'string' ? body : JSON.stringify(body)
  return (await ask(api, '/transfers', { method: 'POST', headers: { 'content-type': type }, body: text }))[0]
}

/** The balances are exact if just these transfers were made, each once, and each has its two statement lines. */
async function expectBalances({ expect }: TestContext, database: pg.Client, made: readonly Transfer[]): Promise<void> {
  const change = (id: string): number =>
    made.reduce((sum, { payer, payee, cents }) => sum + (payee === id ? cents : payer === id ? -cents : 0), 0)
  const { rows } = await database.query(`
    select id, accounts.cents, count(account)::int as lines, sum(statement_lines.cents)::int as stated
    from accounts left join statement_lines on account = id group by id order by id`)
  expect(rows).toEqual(
    ACCOUNTS.map((id) => ({
      id,
      cents: OPENING_CENTS + change(id),
      lines: made.filter(({ payer, payee }) => payer === id || payee === id).length,
      stated: change(id),
    })),
  )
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
    'keeps exact balances on %s through bad requests, outages and SIGTERM in mid-traffic',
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
      const start = (program: 'api' | 'worker'): Promise<ServiceProcess> =>
        startProgram(project(), program, variables, life.signal)
      const [api, worker] = await Promise.all([start('api'), start('worker')])
      const waybill = join(project(), 'node_modules/.bin/waybill')
      const stats = async (): Promise<Stats> =>
        JSON.parse(await runWith(variables, project(), waybill, 'stats', '--app', 'src/app.ts', '--json')) as Stats
      const made: Transfer[] = []
      const balancesAreExact = (): Promise<void> => eventually(() => expectBalances(context, database, made))
      const makeTransfers = async (count: number): Promise<void> => {
        const batch = Array.from({ length: count }, (_, n) => transfer(made.length + n))
        const twice = await Promise.all(batch.map((each) => Promise.all([post(api, each), post(api, each)])))
        expect(twice.map((statuses) => statuses.sort())).toEqual(batch.map(() => [200, 202]))
        made.push(...batch)
      }

      // Requests, good, repeated and bad.
      await makeTransfers(20)
      const bad = { ...transfer(0), id: 'bad' }
      expect(await post(api, { ...transfer(0), cents: 999 })).toBe(409)
      expect(await post(api, { ...bad, cents: -5 })).toBe(400)
      expect(await post(api, { ...bad, payee: bad.payer })).toBe(400)
      expect(await post(api, { ...bad, payee: 'nobody' })).toBe(422)
      expect(await post(api, '{"id":')).toBe(400)
      expect(await post(api, ' '.repeat(2000))).toBe(413)
      expect(await post(api, bad, 'text/plain')).toBe(415)
      expect(await statusOf(api, '/transfers/bad')).toBe(404)
      expect(await post(api, { ...bad, id: 'big', cents: 1_000_000 })).toBe(202)
      await eventually(async () => expect((await ask(api, '/transfers/big'))[1]).toContain('"status":"declined"'))
      await balancesAreExact()
      expect((await ask(api, '/transfers/t0'))[1]).toContain('"status":"made"')

      const [, scrape] = await ask(worker, '/metrics')
      expect(scrape).toMatch(/^messaging_process_duration_count\{.*bank\.make-transfer.*\} [1-9]/m)
      expect(scrape).toMatch(/^waybill_subscription_backlog\{.*bank\.make-transfer.*\} \d/m)

      // The broker's outage takes the worker out of service, and not the API.
      expect(await statusOf(worker, '/readyz')).toBe(200)
      await broker.kill()
      await eventually(async () => expect(await statusOf(worker, '/readyz')).toBe(503))
      await eventually(async () =>
        expect(await ask(api, '/readyz')).toEqual([200, expect.stringContaining('"unhealthy"')]),
      )
      expect(await statusOf(worker, '/livez')).toBe(200)
      await makeTransfers(10)
      const [lateApi] = await Promise.all([start('api'), expect(start('worker')).rejects.toThrow('BROKER_UNREACHABLE')])
      expect(await statusOf(lateApi, '/readyz')).toBe(200)
      expect(await lateApi.terminate()).toBe(0)
      await broker.restart()
      await eventually(async () => expect(await ask(worker, '/readyz')).toEqual([200, expect.any(String)]))
      await balancesAreExact()
      // A killed broker forgets its last acknowledgements, and may take a whole lease to deliver those messages again.
      await eventually(async () =>
        expect((await stats()).subscriptions.map(({ backlog, inFlight = 0 }) => [backlog, inFlight])).toEqual([
          [0, 0],
          [0, 0],
        ]),
      )

      // Without Postgres neither can work.
      const readiness = (status: number): Promise<void> =>
        eventually(async () =>
          expect([await statusOf(api, '/readyz'), await statusOf(worker, '/readyz')]).toEqual([status, status]),
        )
      await setReachable(false)
      await readiness(503)
      expect(await post(api, transfer(made.length))).toBe(500)
      await setReachable(true)
      await readiness(200)

      // Each client goes on until the API refuses it, and the signals come in their midst.
      let next = made.length
      const until = next + 40
      const exits: Promise<number | string>[] = []
      const client = async (): Promise<void> => {
        while (next < 2000) {
          const each = transfer(next++)
          const status = await post(api, each).catch(() => undefined)
          if (status === undefined) return
          expect(status).toBe(202)
          if (made.push(each) === until) exits.push(api.terminate(), worker.terminate())
        }
        throw new Error('The API went on taking requests')
      }
      await Promise.all(Array.from({ length: 4 }, client))
      expect(await Promise.all(exits)).toEqual([0, 0])
      const successor = await start('worker')
      await balancesAreExact()
      expect(await successor.terminate()).toBe(0)

      expect(await stats()).toMatchObject({
        subscriptions: [
          { contract: 'bank.make-transfer', backlog: 0, deadLetters: 0 },
          { contract: 'bank.transfer-made', group: 'statements', backlog: 0, deadLetters: 0 },
        ],
        store: { inbox: 2 * made.length + 1, outboxBacklog: 0 },
        problems: [],
      })
    },
  )
}
