import type pg from 'pg'
import { describe, expect, it } from 'vitest'
import { channel, command, migrating, PermanentError, type BusOptions, type Handler } from 'waybill'
import { memory } from 'waybill/memory'
import type { Database } from 'waybill/postgres'
import type { Delivery, Transport } from 'waybill/transport'
import { z } from 'zod'
import { deadLettersOf, problemsOf, range, reports } from '../support/fixture.js'
import { need } from '../support/servers.js'
import { changed, withDeadLetters } from '../support/transports.js'
import { eventually, gate, untilCount } from '../support/wait.js'
import { Bank, bothDatabases, Charge, Entry, poolOn } from './bank.js'

const urls = await need('postgres')

const PARK = { delivery: 'at-least-once', onDeadLetter: 'park-key', retry: { attempts: 1 } } as const

type Posted = { account: string; n: number }

/** Workers that refuse the entries in `bad`, and share what they have seen. */
class Ledger {
  readonly seen: string[] = []
  readonly bad = new Set<string>()

  constructor(readonly bank: Bank) {}

  readonly post: Handler<Posted> = ({ account, n }) => {
    if (this.bad.has(`${account}${n}`)) throw new PermanentError('refused')
    this.seen.push(`${account}${n}`)
  }

  async worker(options: object = {}, bus: Partial<BusOptions> & { database?: Database } = {}, post = this.post) {
    const worker = this.bank.busWithStore({}, bus)
    const control = worker.handle(Entry, { ...PARK, ...options }, post)
    const parked = reports('parked', worker)
    await worker.start()
    const send = async (account: string, ...numbers: number[]) => {
      for (const n of numbers) await worker.send(Entry, { account, n })
    }
    const figures = async () => (await worker.stats()).subscriptions[0]
    const untilNoneParked = () => eventually(async () => expect(await figures()).toMatchObject({ parkedKeys: 0 }))
    return { bus: worker, control, parked, send, figures, untilNoneParked, letters: worker.deadLetters(Entry) }
  }

  of(account: string): number[] {
    return this.seen.filter((each) => each.startsWith(account)).map((each) => Number(each.slice(account.length)))
  }
}

function withDeliveries(base: Transport, change: (delivery: Delivery) => Partial<Delivery>): Transport {
  return changed(base, (real) => ({
    consume: (subscription, intake) =>
      real.consume(subscription, { ...intake, deliver: (each) => intake.deliver({ ...each, ...change(each) }) }),
  }))
}

function nextMillisecond(): Promise<void> {
  const now = Date.now()
  return eventually(() => expect(Date.now()).toBeGreaterThan(now))
}

/** `pool`, which asks `guard` for each connection. */
function guarded(pool: pg.Pool, guard: (connect: () => Promise<pg.PoolClient>) => Promise<pg.PoolClient>): Database {
  const connect = () => guard(() => pool.connect())
  return { options: pool.options, query: pool.query.bind(pool), on: pool.on.bind(pool), connect }
}

describe.each(bothDatabases(urls?.postgres))('parked keys on %s', (_, open) => {
  it('run nothing past the dead letter, through a restart, and resume in order after a redrive', async () => {
    const ledger = new Ledger(await open())
    ledger.bad.add('a1')
    const first = await ledger.worker()
    await first.send('a', 0, 1, 2, 3)
    await untilCount('parked messages', first.parked, 2)
    await first.bus.stop()

    const second = await ledger.worker()
    await second.send('a', ...range(250).map((n) => n + 4))
    await second.send('b', 0)
    await untilCount('parked messages', second.parked, 250)
    await eventually(() => expect(ledger.seen).toEqual(['a0', 'b0']))
    expect(await second.figures()).toMatchObject({ parkedKeys: 1, parkedMessages: 252, deadLetters: 1, backlog: 0 })
    expect(await deadLettersOf(second.bus, Entry)).toMatchObject([{ key: 'a', reason: 'permanent-error', parked: 252 }])

    ledger.bad.clear()
    expect(await second.letters.redrive()).toBe(1)
    await second.send('a', ...range(50).map((n) => n + 254))
    await second.untilNoneParked()
    await second.send('a', 304)
    await eventually(() => expect(ledger.of('a')).toEqual(range(305)))
  })

  it('skip the letter after a purge, and park again at the next failure, which that purge leaves alone', async () => {
    const ledger = new Ledger(await open())
    for (const each of ['a0', 'a2']) ledger.bad.add(each)
    const { bus, send, parked, letters, untilNoneParked } = await ledger.worker()
    const dead = reports('dead-lettered', bus)
    await send('a', 0, 1, 2, 3)
    await untilCount('parked messages', parked, 3)
    expect(await letters.purge()).toBe(1)
    await untilCount('dead letters', dead, 2)
    expect(ledger.seen).toEqual(['a1'])
    expect(await deadLettersOf(bus, Entry)).toMatchObject([{ parked: 1 }])
    expect(await letters.purge({ keys: ['a'] })).toBe(1)
    await untilNoneParked()
    expect(ledger.seen).toEqual(['a1', 'a3'])
  })

  it('keep a message that is sent anew before its letter is purged', async () => {
    const ledger = new Ledger(await open())
    ledger.bad.add('a0')
    const { bus, parked, letters, untilNoneParked } = await ledger.worker()
    for (const n of [0, 1, 0, 2]) {
      await bus.send(Entry, { account: 'a', n }, { id: `entry-${n}` })
      await nextMillisecond()
    }
    await untilCount('parked messages', parked, 3)
    ledger.bad.clear()
    await letters.purge()
    await untilNoneParked()
    expect(ledger.seen).toEqual(['a1', 'a0', 'a2'])
  })

  it.each([false, true])(
    'skip a purged letter that the broker delivers again, and not a new send of it (batches: %s)',
    async (batched) => {
      const ledger = new Ledger(await open())
      ledger.bad.add('a1')
      const transport = withDeliveries(ledger.bank.transport, () => ({ ack: () => Promise.resolve() }))
      const dying = await ledger.worker({}, { transport })
      const dead = reports('dead-lettered', dying.bus)
      for (const n of [0, 1]) await dying.bus.send(Entry, { account: 'a', n }, { id: `entry-${n}` })
      await untilCount('dead letters', dead, 1)
      await dying.letters.purge()
      await dying.untilNoneParked()
      await dying.bus.stop()

      ledger.bad.clear()
      const bus = ledger.bank.busWithStore()
      if (!batched) bus.handle(Entry, PARK, ledger.post)
      else bus.handleBatch(Entry, PARK, (items) => items.map(({ payload, ctx }) => ledger.post(payload, ctx)))
      await bus.start()
      for (const n of [2, 1]) await bus.send(Entry, { account: 'a', n }, { id: `entry-${n}` })
      await eventually(() => expect(ledger.of('a').slice(-2)).toEqual([2, 1]))
      expect(ledger.of('a')).toEqual([0, 0, 2, 1])
    },
  )

  it('park at an expired message, and with ignoreExpiry run all that was parked by then', async () => {
    const ledger = new Ledger(await open())
    const finish = gate()
    const worker = await ledger.worker({}, {}, (entry, ctx) => finish.opened.then(() => ledger.post(entry, ctx)))
    const sendExpired = async (...numbers: number[]) => {
      worker.control.pause()
      await worker.control.drained()
      for (const n of numbers) await worker.bus.send(Entry, { account: 'a', n }, { expiresInMs: 1 })
      await nextMillisecond()
    }
    await sendExpired(0, 1, 2)
    worker.control.resume()
    await untilCount('parked messages', worker.parked, 2)
    await sendExpired(3)
    await worker.letters.redrive({ ignoreExpiry: true })
    worker.control.resume()
    await untilCount('parked messages', worker.parked, 3)
    finish.open()
    await eventually(async () => expect(await deadLettersOf(worker.bus, Entry)).toMatchObject([{ reason: 'expired' }]))
    expect(ledger.seen).toEqual(['a0', 'a1', 'a2'])
  })

  it('park at a failed schema, and a repair takes its place with its id', async () => {
    const bank = await open()
    const Loose = command(Entry.name, { schema: z.unknown(), orderBy: () => 'a' })
    const bus = bank.busWithStore()
    const [parked, ids] = [reports('parked', bus), [] as string[]]
    bus.handle(Entry, { ...PARK, delivery: 'effectively-once' }, async ({ n }, { id, tx }) => {
      await bank.book(tx, n)
      ids.push(id)
    })
    await bus.start()
    await bus.send(Loose, { account: 'a', n: '1\0' }, { id: 'first\0' })
    for (const id of ['second', 'first\0']) await bus.send(Loose, { account: 'a', n: 2 }, { id })
    await untilCount('parked messages', parked, 2)
    const duplicates = reports('duplicate', bus)
    await bus.deadLetters(Entry).redrive({ repair: () => ({ account: 'a', n: 1 }) })
    await untilCount('duplicates', duplicates, 1)
    expect([ids, await bank.bookings()]).toEqual([
      ['first\0', 'second'],
      [1, 2],
    ])
  })

  it('store a message once however often it is delivered, and only then acknowledge it', async () => {
    const ledger = new Ledger(await open())
    ledger.bad.add('a0')
    const stored: number[] = []
    const transport = withDeliveries(ledger.bank.transport, () => ({
      async ack() {
        stored.push((await ledger.bank.rows(`select 1 from ${ledger.bank.schema}.waybill_parked_messages`)).length)
        throw new Error('lost')
      },
    }))
    const first = await ledger.worker({}, { transport })
    await first.send('a', 0)
    await untilCount('acknowledgements', stored, 1)
    await first.bus.stop()
    expect(stored[0]).toBe(1)

    const second = await ledger.worker()
    await second.send('a', 1)
    await untilCount('parked messages', second.parked, 2)
    expect(await second.figures()).toMatchObject({ parkedMessages: 1, deadLetters: 1 })
  })

  it('leave further messages on the broker at maxParked, say so, and lose none', async () => {
    const ledger = new Ledger(await open())
    ledger.bad.add('a0')
    const { bus, send, letters, figures } = await ledger.worker({ maxParked: 3 })
    await send('a', ...range(10))
    await eventually(() => expect(problemsOf(bus)).toMatch(/3 messages are parked, so further ones wait on the broker/))
    await send('b', 0)
    await eventually(() => expect(ledger.seen).toEqual(['b0']))
    expect(await figures()).toMatchObject({ parkedMessages: 3 })
    ledger.bad.clear()
    await letters.redrive()
    await eventually(() => expect(ledger.of('a')).toEqual(range(10)))
    expect(problemsOf(bus)).toBe('')
  })

  it('do not resume while the handler is paused', async () => {
    const ledger = new Ledger(await open())
    ledger.bad.add('a0')
    const paused = await ledger.worker({}, {}, (entry, ctx) =>
      entry.n === 0 ? ledger.post(entry, ctx) : expect.unreachable(),
    )
    await paused.send('a', 0, 1)
    await untilCount('parked messages', paused.parked, 1)
    paused.control.pause()
    await paused.control.drained()
    await paused.letters.purge()
    await (await ledger.worker()).untilNoneParked()
    expect(ledger.seen).toEqual(['a1'])
  })

  it('refuse a start without park-key until the last has resumed, and show to a bus that handles nothing', async () => {
    const ledger = new Ledger(await open())
    ledger.bad.add('a0')
    const worker = await ledger.worker()
    await worker.send('a', 0, 1)
    await untilCount('parked messages', worker.parked, 1)
    await expect(ledger.worker({ onDeadLetter: 'continue' })).rejects.toMatchObject({ code: 'KEYS_PARKED' })

    const admin = ledger.bank.busWithStore()
    await admin.start()
    expect(await admin.deadLetters(Entry).purge()).toBe(1)
    await worker.untilNoneParked()
    await ledger.worker({ onDeadLetter: 'continue' })
  })

  it("are each group's own, and hold a channel's unknown type until a newer worker is there", async () => {
    const bank = await open()
    const type = { schema: z.int() }
    const Old = channel('orders', { orderBy: () => 'o', events: { placed: type } })
    const New = channel('orders', { orderBy: () => 'o', events: { placed: type, paid: type } })
    const [old, newer] = [bank.busWithStore(), bank.busWithStore()]
    const [own, other, parked] = [[] as number[], [] as number[], reports('parked', old)]
    const into = (seen: number[]) => ({ placed: (n: number) => seen.push(n), paid: (n: number) => seen.push(n) })
    old.subscribe(Old, { ...PARK, unknownTypeHoldMs: 0 }, { placed: into(own).placed })
    old.subscribe(New, { ...PARK, group: 'other' }, into(other))
    newer.subscribe(New, PARK, into(own))
    await old.start()
    await bank.transaction(async (tx) => {
      await old.publish(New.events.paid, 1, { tx })
      await old.publish(New.events.placed, 2, { tx })
    })
    await untilCount('parked messages', parked, 1)
    await eventually(() => expect([own, other]).toEqual([[], [1, 2]]))
    await old.stop()
    await newer.start()
    await newer.deadLetters(New).redrive()
    await eventually(() => expect(own).toEqual([1, 2]))
  })

  it('resume in batches, and park again at the item that fails', async () => {
    const bank = await open()
    const bus = bank.busWithStore()
    const bad = new Set([0, 150])
    const [parked, dead] = [reports('parked', bus), reports('dead-lettered', bus)]
    const sizes: number[] = []
    bus.handleBatch(Entry, { ...PARK, delivery: 'effectively-once', maxWaitMs: 1 }, async (items, { tx }) => {
      sizes.push(items.length)
      for (const { payload, fail } of items) if (bad.has(payload.n)) fail(new Error('refused'))
      await tx.query(`insert into ${bank.schema}.bookings select unnest($1::int[])`, [
        items.map(({ payload }) => payload.n),
      ])
    })
    await bus.start()
    await Promise.all(range(200).map((n) => bus.send(Entry, { account: 'a', n })))
    await untilCount('parked messages', parked, 199)
    bad.delete(0)
    sizes.length = 0
    await bus.deadLetters(Entry).redrive()
    await untilCount('dead letters', dead, 2)
    expect([sizes[0], await bank.bookings()]).toEqual([100, range(150)])
    await eventually(async () => expect(await deadLettersOf(bus, Entry)).toMatchObject([{ parked: 49, attempts: 1 }]))
  })

  it('park a message before its broker would move it away for its many deliveries', async () => {
    const ledger = new Ledger(await open())
    let count = 0
    const transport = withDeliveries(ledger.bank.transport, () => ({ redeliveries: count++ === 0 ? 900 : 0 }))
    const { bus, send, parked } = await ledger.worker({}, { transport })
    await send('a', 0, 1)
    await untilCount('parked messages', parked, 1)
    expect(await deadLettersOf(bus, Entry)).toMatchObject([{ error: expect.stringMatching(/900 times/) as unknown }])
  })

  it('park the key that orderBy finds in an invalid foreign message', async () => {
    const ledger = new Ledger(await open())
    const transport = withDeliveries(ledger.bank.transport, ({ message: { body } }) => ({
      message: { body, headers: {} },
    }))
    const { bus, parked } = await ledger.worker({}, { transport })
    const Loose = command(Entry.name, { schema: z.unknown(), orderBy: () => 'a' })
    for (const n of ['one', 2]) await bus.send(Loose, { account: 'a', n })
    await untilCount('parked messages', parked, 1)
    expect(await deadLettersOf(bus, Entry)).toMatchObject([{ key: 'a', reason: 'invalid-payload' }])
  })

  it('stay parked across a cut to another broker, and resume in order there', async () => {
    const ledger = new Ledger(await open())
    ledger.bad.add('a1')
    const [from, to] = [ledger.bank.transport, memory()]
    const before = await ledger.worker({}, { transport: migrating({ from, to }) })
    await before.send('a', 0, 1, 2)
    await untilCount('parked messages', before.parked, 1)
    before.control.pause()
    await before.control.drained()
    await before.send('a', 3)
    await before.bus.stop()

    const cutAt = new Date(Date.now() + 50)
    const after = await ledger.worker({}, { transport: migrating({ from, to, cutAt, maxClockErrorMs: 10 }) })
    await eventually(() => expect(Date.now()).toBeGreaterThan(cutAt.getTime() + 50))
    await after.send('a', 4)
    await untilCount('parked messages', after.parked, 2)
    await after.bus.stop()

    ledger.bad.clear()
    await (await ledger.worker({}, { transport: to })).letters.redrive()
    await eventually(() => expect(ledger.of('a')).toEqual(range(5)))
  })
})

if (urls) {
  it('keeps the order of many keys that fail and resume on three workers while messages keep coming', async () => {
    const ledger = new Ledger(await Bank.on(poolOn(urls.postgres, { max: 20 })))
    const failed = new Set<string>()
    const failsOnce: Handler<Posted> = (entry, ctx) => {
      const isFirst = failed.size < failed.add(ctx.id).size
      if (isFirst && entry.n % 7 === 3) throw new Error('not yet')
      return ledger.post(entry, ctx)
    }
    const [first] = await Promise.all([
      ledger.worker({}, {}, failsOnce),
      ledger.worker({}, {}, failsOnce),
      ledger.worker({}, {}, failsOnce),
    ])
    const accounts = range(12).map((n) => `k${n}-`)
    const sent = Promise.all(accounts.map((account) => first.send(account, ...range(25))))
    await eventually(async () => {
      await Promise.all([first.letters.redrive(), first.letters.redrive()])
      expect(ledger.seen.length).toBeGreaterThanOrEqual(300)
    })
    await sent
    expect(accounts.map((account) => ledger.of(account))).toEqual(accounts.map(() => range(25)))
    await first.untilNoneParked()
  })

  it('lets another worker resume a key whose worker has lost the store, and interrupts that one', async () => {
    const bank = await Bank.on(poolOn(urls.postgres))
    const ledger = new Ledger(bank)
    ledger.bad.add('a0')
    const transport = memory({ name: bank.namespace, leaseMs: 1000 })
    const pool = poolOn(urls.postgres)
    const cutOff = gate()
    let isCutOff = false
    const database = guarded(pool, (connect) => (isCutOff ? Promise.reject(new Error('no route')) : connect()))
    const lost = await ledger.worker({}, { transport, database }, async (entry, ctx) => {
      if (entry.n === 0) return ledger.post(entry, ctx)
      isCutOff = true
      cutOff.open()
      return new Promise((resolve) => ctx.signal.addEventListener('abort', resolve))
    })
    const leasesLost = reports('lease-lost', lost.bus)
    await lost.send('a', 0, 1, 2)
    await untilCount('parked messages', lost.parked, 2)
    await lost.letters.purge()
    await cutOff.opened
    await (await ledger.worker({}, { transport })).untilNoneParked()
    expect([ledger.seen, leasesLost.length]).toEqual([['a1', 'a2'], 1])
  })

  it('finds a parked message that kills each worker which resumes it, and parks its key again there', async () => {
    const bank = await Bank.on(poolOn(urls.postgres))
    const ledger = new Ledger(bank)
    ledger.bad.add('a0')
    const first = await ledger.worker()
    await first.send('a', 0, 1, 2, 3)
    await untilCount('parked messages', first.parked, 3)
    await first.bus.stop()
    const admin = bank.busWithStore()
    await admin.start()
    await admin.deadLetters(Entry).purge()

    const pool = poolOn(urls.postgres)
    const isConvicted = async () => (await deadLettersOf(admin, Entry)).length > 0
    for (let deaths = 0; deaths < 12 && !(await isConvicted()); deaths++) {
      const life = { dead: false }
      const unlessDead = <T>(work: () => Promise<T>) => (life.dead ? Promise.reject(new Error('dead')) : work())
      const transport = withDeadLetters(bank.transport, (real) => ({
        write: (letter) => unlessDead(() => real.write(letter)),
      }))
      const { bus } = await ledger.worker({}, { transport, database: guarded(pool, unlessDead) }, (entry, ctx) => {
        life.dead ||= entry.n === 2
        return life.dead ? new Promise(() => undefined) : ledger.post(entry, ctx)
      })
      await eventually(async () => expect(life.dead || (await isConvicted())).toBe(true))
      await bus.stop({ timeoutMs: 0 })
      await bank.rows(`update ${bank.schema}.waybill_parked_keys set held_until = now()`)
    }
    expect(await deadLettersOf(admin, Entry)).toMatchObject([{ reason: 'worker-crashed', parked: 1 }])
    expect(new Set(ledger.seen)).toEqual(new Set(['a1']))
  })

  it('repeats no resumed message alone behind newer ones when its delete fails', async () => {
    const bank = await Bank.on(poolOn(urls.postgres))
    const ledger = new Ledger(bank)
    ledger.bad.add('a0')
    const worker = await ledger.worker({}, {}, async (entry, ctx) => {
      await new Promise(setImmediate)
      return ledger.post(entry, ctx)
    })
    await worker.send('a', ...range(5))
    await untilCount('parked messages', worker.parked, 4)
    // A sequence keeps its value through the rollback, so only the first delete fails.
    await bank.rows(`create sequence ${bank.schema}.deletes;
      create function ${bank.schema}.fail_once() returns trigger language plpgsql as $$ begin
        if nextval('${bank.schema}.deletes') = 1 then raise exception 'failed'; end if;
        return null;
      end $$;
      create trigger fail_once before delete on ${bank.schema}.waybill_parked_messages execute function ${bank.schema}.fail_once()`)
    ledger.bad.clear()
    await worker.letters.redrive()
    await worker.untilNoneParked()
    expect(ledger.of('a').slice(-5)).toEqual(range(5))
  })

  it('resumes a key while a hundred others wait for their retries', async () => {
    const ledger = new Ledger(await Bank.on(poolOn(urls.postgres)))
    const failed = new Set<string>()
    const worker = await ledger.worker({ retry: { delayMs: 600_000 } }, {}, (entry, ctx) => {
      if (failed.size < failed.add(ctx.id).size) throw new PermanentError('refused')
      return entry.account === 'good' ? ledger.post(entry, ctx) : Promise.reject(new Error('still down'))
    })
    const [dead, retrying] = [reports('dead-lettered', worker.bus), reports('retrying', worker.bus)]
    for (const account of [...range(100).map(String), 'good']) await worker.send(account, 0)
    await untilCount('dead letters', dead, 101)
    await worker.letters.redrive({ where: ({ key }) => key !== 'good' })
    await untilCount('retries', retrying, 100)
    await worker.letters.redrive()
    await eventually(() => expect(ledger.seen).toEqual(['good0']))
  })

  it('keeps an id in the inbox for as long as a copy of its message may be parked', async () => {
    const bank = await Bank.on(poolOn(urls.postgres))
    const ledger = new Ledger(bank)
    ledger.bad.add('a1')
    const worker = await ledger.worker({ delivery: 'effectively-once' })
    await worker.send('a', 0, 1, 2)
    await untilCount('parked messages', worker.parked, 1)
    await worker.bus.stop()
    await bank.rows(`update ${bank.schema}.waybill_parked_keys set parked_at = now() - interval '100 days'`)
    await bank.rows(
      `update ${bank.schema}.waybill_inbox set seen_at = now() - interval '101 days', expires_at = now() - interval '1 day'`,
    )
    await bank.rows(
      `insert into ${bank.schema}.waybill_inbox (namespace, subscription, message_id, seen_at, expires_at)
       select namespace, subscription, 'older', now() - interval '200 days', expires_at from ${bank.schema}.waybill_inbox`,
    )
    await ledger.worker({ delivery: 'effectively-once' })
    const expired = () => bank.rows(`select 1 from ${bank.schema}.waybill_inbox where expires_at < now()`)
    await eventually(async () => expect(await expired()).toEqual([]))
    expect(await bank.count('inbox')).toBe(1)
  })

  it('refuses park-key without a store, an order or dead letters', async () => {
    const bank = await Bank.on(poolOn(urls.postgres))
    const handler = () => undefined
    expect(() => bank.bus().handle(Entry, PARK, handler)).toThrow(/with park-key needs a store/)
    expect(() => bank.busWithStore().handle(Charge, PARK, handler)).toThrow(/needs a contract with orderBy/)
    expect(() => bank.busWithStore().handle(Entry, { delivery: 'at-least-once', maxParked: 1 }, handler)).toThrow(
      /goes only with/,
    )
  })
}
