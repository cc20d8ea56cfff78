/**
 * Runs seeded programs on the kit, and checks what the core promises of batches and parked keys. For a longer run, set
 * ORACLE_RUNS to a number of programs, and ORACLE_SEED to any integer.
 */
import fc from 'fast-check'
import { setImmediate as turn } from 'node:timers/promises'
import { afterAll, expect, it } from 'vitest'
import { channel, createBus, event, PermanentError, type BatchItem, type Bus, type Context } from 'waybill'
import { postgresStore } from 'waybill/postgres'
import { createTestKit } from 'waybill/testing'
import { z } from 'zod'
import { emptyPGlite } from '../support/pglite.js'
import { silent } from './setup.js'

const ATTEMPTS = 3

const entry = z.object({
  n: z.int(),
  key: z.string(),
  /** How many attempts fail. -1 is a permanent error. */
  failures: z.int(),
  how: z.enum(['item', 'throw', 'middleware']),
})
type Entry = z.infer<typeof entry>

const commands = { debit: { schema: entry }, credit: { schema: entry } }
const Ordered = channel('ordered', { commands, orderBy: ({ key }) => key })
const Unordered = channel('unordered', { commands })
const Booked = event('booked', { schema: z.int() })

const rarely = (oneIn: number) => fc.nat(oneIn - 1).map((value) => value === 1)

const programs = fc.record({
  hostile: fc.option(fc.record({ seed: fc.integer() }), { nil: undefined }),
  order: fc.constantFrom('none', 'by-key', 'park-key', 'park-key'),
  batch: fc.option(fc.record({ size: fc.integer({ min: 1, max: 8 }) }), { nil: undefined }),
  concurrency: fc.integer({ min: 1, max: 3 }),
  workers: fc.integer({ min: 1, max: 2 }),
  /** The calls of the handler in which it pauses and resumes its subscription. */
  pausesAt: fc.array(fc.nat(12), { maxLength: 2 }),
  /** The call in which its bus stops, and another starts. */
  replacedAt: fc.nat(20),
  remedies: fc.infiniteStream(fc.constantFrom('redrive', 'repair', 'purge')),
  script: fc.array(
    fc.record({
      key: fc.constantFrom('a', 'b', 'c'),
      failures: fc.constantFrom(0, 0, 0, 0, 0, 0, 1, 2, ATTEMPTS, -1),
      how: fc.constantFrom('item', 'throw', 'middleware'),
      sentTwice: rarely(6),
      /** `remedy` deals with a dead letter, and the next messages are sent while its key resumes. */
      then: fc.constantFrom(...Array<'go on'>(6).fill('go on'), 'idle', 'remedy'),
    }),
    { minLength: 1, maxLength: 16, size: 'max' },
  ),
})
type Program = typeof programs extends fc.Arbitrary<infer P> ? P : never
type Delivery = 'at-least-once' | 'effectively-once'
type Tx = { query: (text: string, values: unknown[]) => Promise<unknown> }

const db = await emptyPGlite()
await db.exec('create table booked (position serial, n int)')
afterAll(() => db.close())
let runs = 0

async function check(program: Program, delivery: Delivery): Promise<void> {
  const { hostile, order, batch, concurrency, workers, pausesAt, replacedAt, remedies, script } = program
  const [isOnce, parks] = [delivery === 'effectively-once', order === 'park-key']
  const kit = createTestKit({ hostile, patienceMs: 60_000, maxRuns: 20_000 })
  const contract = order === 'none' ? Unordered : Ordered
  const namespace = `run-${++runs}`
  const entries = script.map(({ key, failures, how }, n): Entry => ({ n, key, failures, how }))
  const [cured, repaired, purged] = [new Set<number>(), new Set<number>(), new Set<number>()]
  const isRedriven = (n: number) => cured.has(n) || repaired.has(n)
  const isDoomed = ({ n, failures }: Entry) => (failures === -1 || failures === ATTEMPTS) && !isRedriven(n)
  const effects: number[] = []
  const wrongAttempts: string[] = []
  const buses: Bus[] = []
  let replacing: Promise<void> | undefined
  let calls = 0

  function errorOf({ n, failures }: Entry, { attempt }: Context): Error | undefined {
    if (attempt > Math.min(ATTEMPTS, Math.max(0, failures) + 1)) wrongAttempts.push(`${n} had attempt ${attempt}`)
    if (cured.has(n)) return undefined
    if (failures === -1) return new PermanentError(`${n} is refused`)
    return attempt <= failures ? new Error(`${n} failed`) : undefined
  }

  async function book({ payload, ctx, fail }: Omit<BatchItem<Entry>, 'heldBack'>): Promise<void> {
    const error = errorOf(payload, ctx)
    // In a transaction a failing message writes too, which must be rolled back.
    if (isOnce) await (ctx as Context & { tx: Tx }).tx.query('insert into booked (n) values ($1)', [payload.n])
    else if (error === undefined) effects.push(payload.n)
    if (isOnce || error === undefined) await ctx.publish(Booked, payload.n)
    if (error !== undefined) (payload.how === 'item' ? fail : raise)(error)
  }

  function newBus(): Bus {
    const store = isOnce || parks ? { store: postgresStore(db) } : {}
    const bus: Bus = createBus({ service: 'ledger', namespace, transport: kit.transport, logger: silent, ...store })
    buses.push(bus)
    return bus
  }

  function worker(): Bus {
    const bus = newBus()
    bus.use({
      async handle({ payload, ctx }, next) {
        const error = errorOf(payload as Entry, ctx)
        if ((payload as Entry).n % 3 === 0) await turn()
        if (error !== undefined && (payload as Entry).how === 'middleware') throw error
        return next()
      },
    })
    const called = (): void => {
      if (++calls === replacedAt) replacing = bus.stop().then(() => worker().start())
      if (!pausesAt.includes(calls)) return
      control.pause()
      void control.drained().then(() => control.resume())
    }
    const single = (payload: Entry, ctx: Context) => {
      called()
      return book({ payload, ctx, fail: raise })
    }
    const options = {
      delivery: delivery as 'at-least-once',
      concurrency,
      retry: { attempts: ATTEMPTS },
      ...(parks && { onDeadLetter: 'park-key' as const }),
    }
    const control =
      batch === undefined
        ? bus.handle(contract, options, { debit: single, credit: single })
        : bus.handleBatch(contract, { ...options, ...batch }, async (items) => {
            called()
            expect(items.length).toBeLessThanOrEqual(batch.size)
            for (const item of items) if (!item.heldBack) await book(item)
          })
    return bus
  }

  async function drain(): Promise<void> {
    await kit.drain()
    await replacing
    await kit.drain()
  }

  /** False if there is no dead letter. */
  async function remedyOne(operator: Bus): Promise<boolean> {
    const [letter] = kit.deadLetters(contract)
    if (letter === undefined) return false
    const { ref, payload } = letter
    const remedy = remedies.next().value as string
    const letters = operator.deadLetters(contract)
    const remedied = remedy === 'purge' ? purged : remedy === 'repair' ? repaired : cured
    remedied.add(payload.n)
    const which = { refs: [ref], ...(remedy === 'repair' && { repair: () => ({ ...payload, failures: 0 }) }) }
    expect(await (remedy === 'purge' ? letters.purge(which) : letters.redrive(which))).toBe(1)
    return true
  }

  async function expectProgress(): Promise<void> {
    await drain()
    const live = entries.filter(({ n }) => !purged.has(n))
    const isBlocked = ({ key, n }: Entry) => parks && live.some((e) => e.key === key && e.n < n && isDoomed(e))
    const reached = live.filter((each) => !isBlocked(each))
    const rows = isOnce ? await db.query<{ n: number }>('select n from booked order by position') : undefined
    const booked = rows?.rows.map(({ n }) => n) ?? [...new Set(effects)]
    const due = reached.filter((each) => !isDoomed(each)).map(({ n }) => n)
    expect(sorted(booked), 'each is booked once').toEqual(due)
    // Without an inbox, a run that is repeated after a failure sends again, and must use the same id.
    const sent = kit.sent(Booked)
    const followUps = isOnce ? sent : [...new Map(sent.map((message) => [message.id, message])).values()]
    expect(sorted(followUps.map(({ payload }) => payload)), 'each has sent once').toEqual(due)
    for (const key of order === 'none' ? [] : ['a', 'b', 'c']) {
      // Without parking, a redriven message comes behind the later ones of its key.
      const ofKey = booked.filter((n) => entries[n]?.key === key && (parks || !isRedriven(n)))
      expect(ofKey, `the order of ${key}`).toEqual(sorted(ofKey))
    }
    const letters = kit.deadLetters(contract).toSorted((a, b) => a.payload.n - b.payload.n)
    expect(
      letters.map(({ payload, attempts }) => [payload.n, attempts]),
      'the dead letters',
    ).toEqual(reached.filter(isDoomed).map(({ n, failures }) => [n, Math.abs(failures)]))
    expect(wrongAttempts).toEqual([])
  }

  await db.exec('truncate booked')
  for (let count = 0; count < workers; count++) worker()
  const bus = newBus()
  try {
    for (const each of buses) await each.start()
    for (const each of entries) {
      const { sentTwice, then } = script[each.n] ?? {}
      // The two types share their ids.
      const type = each.n % 2 === 0 ? contract.commands.debit : contract.commands.credit
      const send = () => bus.send(type, each, { id: `id-${each.n >> 1}` })
      await send()
      if (sentTwice === true && each.failures === 0) await send()
      if (then === 'idle') await kit.idle()
      if (then === 'remedy') await drain().then(() => remedyOne(bus))
    }
    do await expectProgress()
    while (await remedyOne(bus))
    if (parks)
      expect(
        (await db.query('select from waybill.waybill_parked_keys where namespace = $1', [namespace])).rows,
      ).toEqual([])
  } finally {
    await Promise.all(buses.map((each) => each.stop()))
  }
}

function raise(error: unknown): never {
  throw error
}

function sorted(numbers: readonly number[]): number[] {
  return numbers.toSorted((a, b) => a - b)
}

it.each<Delivery>(['at-least-once', 'effectively-once'])(
  '%s loses nothing, keeps each order, and charges attempts only to the message that failed',
  async (delivery) => {
    const { ORACLE_RUNS = '20', ORACLE_SEED = '1' } = process.env
    const property = fc.asyncProperty(programs, (program) => check(program, delivery))
    await fc.assert(property, {
      seed: Number(ORACLE_SEED),
      numRuns: Number(ORACLE_RUNS),
    })
  },
)
