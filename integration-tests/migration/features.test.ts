import { describe, expect, it } from 'vitest'
import { channel, migrating, PermanentError, query, transportFromUrl } from 'waybill'
import { z } from 'zod'
import { Bank, poolOn } from '../stores/bank.js'
import { clearedAfterTest } from '../support/connection.js'
import { range, reports } from '../support/fixture.js'
import { need, withLongTimeouts } from '../support/servers.js'
import { eventually } from '../support/wait.js'

const urls = await need('kafka', 'rabbitmq', 'nats', 'sqs', 'postgres')

const entry = { schema: z.object({ key: z.int(), n: z.int(), valid: z.boolean() }) }
const withOneId = { ...entry, id: ({ key, n }: { key: number; n: number }) => `${key}/${n >> 1}` }
const Entries = channel('entries', {
  orderBy: ({ key }) => String(key),
  partitions: 2,
  events: { even: withOneId, odd: withOneId },
})
const Double = query('double', { schema: z.int(), reply: z.int() })
const Routed = query('routed', { schema: z.int(), reply: z.int() })
const KEYS = range(3)
const CLOCK_ERROR_MS = 100

describe.runIf(urls).each([
  ['kafka', 'rabbitmq'],
  ['rabbitmq', 'nats'],
  ['nats', 'sqs'],
  ['sqs', 'kafka'],
] as const)('from %s to %s', (...names) => {
  it("a channel's batches through the outbox, a parked key and requests all outlast the cut", async () => {
    const all = urls ?? expect.unreachable()
    const open = async (name: (typeof names)[number]) =>
      clearedAfterTest(await transportFromUrl(name === 'rabbitmq' ? withLongTimeouts(all[name]) : all[name]))
    const [from, to, routed] = [await open(names[0]), await open(names[1]), await open('nats')]
    const bank = await Bank.on(poolOn(all.postgres))
    await bank.rows(`create table ${bank.schema}.entries (place serial, key integer, n integer)`)

    async function deploy(cutAt?: Date) {
      const transport = migrating({ from, to, cutAt, maxClockErrorMs: CLOCK_ERROR_MS })
      const bus = bank.busWithStore({}, { transport, routes: [{ contracts: [Routed], transport: routed }] })
      const options = { delivery: 'effectively-once', onDeadLetter: 'park-key', maxWaitMs: 20 } as const
      bus.subscribeBatch(Entries, options, async (items, { tx }) => {
        for (const { payload, fail } of items) {
          if (!payload.valid) fail(new PermanentError('invalid'))
          await tx.query(`insert into ${bank.schema}.entries (key, n) values ($1, $2)`, [payload.key, payload.n])
        }
      })
      for (const each of [Double, Routed]) bus.respond(each, { delivery: 'effectively-once' }, (n) => 2 * n)
      await bus.start()
      return bus
    }

    let count = 0
    async function round(bus: Awaited<ReturnType<typeof deploy>>) {
      const n = count++
      const type = n % 2 === 0 ? Entries.events.even : Entries.events.odd
      await bank.transaction(async (tx) => {
        for (const key of KEYS) await bus.publish(type, { key, n, valid: key > 0 || n !== 1 }, { tx })
      })
      const replies = [Double, Routed].map((each) => bus.request(each, n, { timeoutMs: 120_000 }))
      expect(await Promise.all(replies)).toEqual([2 * n, 2 * n])
    }

    const prepared = await deploy()
    const dead = reports('dead-lettered', prepared)
    while (dead.length === 0) await round(prepared)
    await prepared.stop({ timeoutMs: 60_000 })
    const cutAt = new Date(Date.now() + 2000)
    const bus = await deploy(cutAt)
    while (Date.now() < cutAt.getTime() + 5 * CLOCK_ERROR_MS) await round(bus)
    await round(bus)

    const booked = async (key: number) =>
      (await bank.rows<{ n: number }>(`select n from ${bank.schema}.entries where key = $1 order by place`, [key])).map(
        ({ n }) => n,
      )
    await eventually(async () => {
      expect([await booked(1), await booked(2)]).toEqual([range(count), range(count)])
      expect((await bus.stats()).subscriptions[0]).toMatchObject({ parkedKeys: 1, parkedMessages: count - 2 })
    })
    expect(await booked(0)).toEqual([0])
    await bus.deadLetters(Entries).redrive({ repair: () => ({ key: 0, n: 1, valid: true }) })
    await eventually(async () => expect(await booked(0)).toEqual(range(count)))
  })
})
