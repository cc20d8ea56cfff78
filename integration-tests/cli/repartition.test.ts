import { waybill } from '@waybill/cli/fixture'
import { describe, expect, it } from 'vitest'
import { command, createBus, event, PermanentError, transportFromUrl, type Bus, type Stats } from 'waybill'
import { postgresStore } from 'waybill/postgres'
import { z } from 'zod'
import { silentLogger } from '../support/connection.js'
import { deadLettersOf, range, stoppedAfterTest } from '../support/fixture.js'
import { need } from '../support/servers.js'
import { until } from '../support/wait.js'
import { poolFor, BrokerNamespace, topology } from './topology-rig.js'

const urls = await need('kafka', 'rabbitmq', 'nats', 'postgres')

const schema = z.object({ account: z.string(), n: z.int() })
type Entry = z.infer<typeof schema>

const ACCOUNTS = range(8).map((index) => `account-${index}`)
const GROUPS = ['mail', 'audit']
const POISON = { account: 'poison', n: 0 }

describe.each(urls ? (['kafka', 'rabbitmq', 'nats'] as const) : [])('on %s', (broker) => {
  // The numbered steps are those of "Changing the partition count" in docs/guides/changing-contracts.md.
  it('the documented change of partition count loses, repeats and reorders nothing', async () => {
    const resources = new BrokerNamespace(await transportFromUrl(urls?.[broker] ?? ''), GROUPS)
    const { namespace, transport } = resources
    const pool = poolFor(urls?.postgres ?? '', namespace)
    await pool.query(`create schema ${namespace}`)
    await pool.query(`create table ${namespace}.effects (position serial, service text, account text, n int)`)
    let mended = false

    /** An API sends commands through its outbox. Billing handles them and publishes an event, which two groups read. */
    function release(partitions: number) {
      const options = { schema, partitions, id: ({ account, n }: Entry) => `${account}/${n}`, orderBy: accountOf }
      const [Book, Booked] = [resources.uses(command('book', options)), resources.uses(event('booked', options))]
      function service(name: string) {
        const store = postgresStore(pool, { schema: namespace })
        const sends = { api: [Book], billing: [Booked] }[name] ?? []
        const bus = createBus({
          service: name,
          namespace,
          transport,
          store,
          sends,
          provision: false,
          logger: silentLogger,
        })
        const handling = { delivery: 'effectively-once', retry: { attempts: 3, delayMs: 20 } } as const
        const record = async (entry: Entry, tx: Pick<typeof pool, 'query'> | undefined, attempt: number) => {
          if (entry.account === POISON.account && name !== 'mail' && !mended) throw new PermanentError('not yet')
          if (entry.n % 4 === 1 && attempt === 1) throw new Error('once more')
          const insert = `insert into ${namespace}.effects (service, account, n) values ($1, $2, $3)`
          await tx?.query(insert, [name, entry.account, entry.n])
        }
        if (name === 'billing') {
          bus.handle(Book, handling, async (entry, ctx) => {
            await record(entry, ctx.tx, ctx.attempt)
            await ctx.publish(Booked, entry)
          })
        } else if (name !== 'api') bus.subscribe(Booked, handling, (entry, ctx) => record(entry, ctx.tx, ctx.attempt))
        return stoppedAfterTest(bus)
      }
      async function start(name: string) {
        const bus = service(name)
        await bus.start()
        return bus
      }
      async function book(api: Bus, numbers: number[]) {
        const tx = await pool.connect()
        await tx.query('begin')
        for (const n of numbers) for (const account of ACCOUNTS) await api.send(Book, { account, n }, { tx })
        await tx.query('commit')
        tx.release()
      }
      return { Book, Booked, service, start, book }
    }

    const HANDLERS = ['billing', ...GROUPS]
    const SERVICES = ['api', ...HANDLERS]
    const [old, next] = [release(2), release(5)]

    async function isDrained({ service }: typeof old) {
      const outbox = await pool.query(`select from ${namespace}.waybill_outbox where contract in ('book', 'booked')`)
      if (outbox.rowCount !== 0) return false
      for (const name of HANDLERS) {
        const { stdout } = await waybill(['stats', '--json'], { app: { default: service(name) } })
        const [{ backlog, inFlight = 0 } = {}] = (JSON.parse(stdout) as Stats).subscriptions
        if (backlog !== 0 || inFlight !== 0) return false
      }
      return true
    }
    async function effects() {
      const text = `select service || ' ' || account as key, array_agg(n order by position) as numbers`
      const { rows } = await pool.query<{ key: string; numbers: number[] }>(
        `${text} from ${namespace}.effects group by 1`,
      )
      return Object.fromEntries(rows.map(({ key, numbers }) => [key, numbers]))
    }
    const untilEffects = (count: number) =>
      until(`${count} effects`, async () => Object.values(await effects()).flat().length >= count, 60_000)

    // Before: one group is down and has a backlog, and there will be a dead letter of each contract.
    for (const name of SERVICES) await topology(old.service(name), 'apply')
    const [api, billing, mail] = await Promise.all([old.start('api'), old.start('billing'), old.start('mail')])
    await api.send(old.Book, POISON)
    await api.publish(old.Booked, { ...POISON, n: 2 })
    await old.book(api, range(6))
    await expect(next.start('api')).rejects.toMatchObject({ code: 'TOPOLOGY_CONFLICT' })

    // 1. Note what there is to delete.
    const plans = await Promise.all(SERVICES.map((name) => topology(old.service(name), 'plan')))
    const doomed = plans.flatMap(({ resources }) => resources).filter(({ deadLetters }) => !deadLetters)

    // 2. Stop the senders.
    await api.stop()

    // 3. Drain. The group that is down holds this step up.
    await untilEffects(2 * 6 * ACCOUNTS.length + 1)
    expect(await isDrained(old)).toBe(false)
    const audit = await old.start('audit')
    await untilEffects(3 * 6 * ACCOUNTS.length + 1)
    await until('the drain', () => isDrained(old), 60_000)

    // 4. Stop the rest, and look again.
    await Promise.all([billing, mail, audit].map((bus) => bus.stop()))
    expect(await isDrained(old)).toBe(true)

    // 5. Delete.
    await resources.delete(({ kind, name }) => doomed.some((each) => each.kind === kind && each.name === name))

    // 6. Apply and check for every service.
    for (const name of SERVICES) expect((await topology(next.service(name), 'apply')).code).toBe(0)
    for (const name of SERVICES) expect((await topology(next.service(name), 'check')).code).toBe(0)
    await expect(old.start('api')).rejects.toMatchObject({ code: 'TOPOLOGY_CONFLICT' })

    // 7. Start the new release, here with the sender first. It repeats the last ids from before the change.
    mended = true
    const newApi = await next.start('api')
    await next.book(newApi, range(12).slice(4))
    await Promise.all(HANDLERS.map(next.start))
    expect(await deadLettersOf(newApi, next.Book)).toMatchObject([{ id: 'poison/0' }])
    expect(await newApi.deadLetters(next.Book).redrive()).toBe(1)
    await untilEffects(3 * (12 * ACCOUNTS.length + 1) + 1)
    expect(await newApi.deadLetters(next.Booked, { group: 'audit' }).redrive()).toBe(1)
    await untilEffects(3 * (12 * ACCOUNTS.length + 1) + 2)
    await until('the drain', () => isDrained(next), 60_000)

    expect(await effects()).toEqual({
      ...Object.fromEntries(HANDLERS.flatMap((name) => ACCOUNTS.map((account) => [`${name} ${account}`, range(12)]))),
      'billing poison': [0],
      'mail poison': [2, 0],
      'audit poison': [0, 2],
    })
  })
})

function accountOf({ account }: Entry) {
  return account
}
