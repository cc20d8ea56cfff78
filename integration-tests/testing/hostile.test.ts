import fc from 'fast-check'
import { setTimeout as realSleep } from 'node:timers/promises'
import { describe, expect, it } from 'vitest'
import { command, event, PermanentError, type Bus, type Context } from 'waybill'
import { createTestKit, type TestKit } from 'waybill/testing'
import { AT_LEAST_ONCE, broken, Happened, ONE, Ordered, Plain, step, type Step } from '../bus/rig.js'
import { busOn, DAY_MS, seeds, stopwatch } from './setup.js'

const Moved = event('moved', { schema: step, orderBy: ({ key }) => key })
const Quote = command('quote', { schema: step, durability: 'transient' })
const SINGLE_ATTEMPT = { ...AT_LEAST_ONCE, retry: { attempts: 1 } }

const hostile = (seed: number) => createTestKit({ hostile: { seed }, patienceMs: 60_000 })
const nameOf = ({ key, n }: Step) => `${key}${n}`

/** Up to 12 steps over three keys. Each key's are numbered from 1. */
const workloads = fc
  .array(fc.constantFrom('a', 'b', 'c'), { minLength: 1, maxLength: 12 })
  .map((keys) => keys.map((key, index) => ({ key, n: keys.slice(0, index + 1).filter((k) => k === key).length })))

/** Checks over many seeds and workloads, with one to three competing buses. */
async function always(check: (kit: TestKit, buses: [Bus, ...Bus[]], steps: Step[]) => Promise<void>) {
  const property = fc.asyncProperty(fc.integer(), fc.nat(2), workloads, (seed, others, steps) => {
    const kit = hostile(seed)
    return check(kit, [busOn(kit), ...seeds(others).map(() => busOn(kit))], steps)
  })
  await fc.assert(property, { seed: 6, numRuns: 100 })
}

const startAll = (buses: Bus[]) => Promise.all(buses.map((bus) => bus.start()))

/** Of the seeds 1 to 100, how many make `goesWrong` true. */
async function countFailingSeeds(goesWrong: (kit: TestKit, bus: Bus) => Promise<boolean>) {
  let count = 0
  for (const kit of seeds(100).map(hostile)) if (await goesWrong(kit, busOn(kit))) count++
  return count
}

describe('within the guarantee', () => {
  it('at-least-once: every message succeeds, in a few runs, with no attempt used, dead letter or time', () =>
    always(async (kit, buses, steps) => {
      const elapsed = stopwatch(kit)
      const runs: string[] = []
      const followed = new Set<string>()
      for (const bus of buses) {
        bus.handle(Plain, SINGLE_ATTEMPT, async (each, ctx) => {
          runs.push(nameOf(each))
          await Promise.resolve()
          ctx.signal.throwIfAborted()
          await ctx.publish(Happened, each)
        })
        bus.subscribe(Happened, SINGLE_ATTEMPT, (each) => followed.add(nameOf(each)))
      }
      await startAll(buses)
      for (const each of steps) await buses[0].send(Plain, each, { expiresInMs: 1 })
      await kit.idle()
      expect(followed).toEqual(new Set(steps.map(nameOf)))
      expect(kit.sent(Happened)).toHaveLength(steps.length)
      for (const name of followed) expect(runs.filter((run) => run === name).length).toBeLessThanOrEqual(3)
      const atIdle = runs.length
      await kit.drain()
      expect([runs.length, elapsed()]).toEqual([atIdle, 0])
      expect([...kit.deadLetters(Plain), ...kit.deadLetters(Happened)]).toEqual([])
    }))

  it.each([Plain, Quote])('at-most-once: no message of $name runs twice', (contract) =>
    always(async (kit, buses, steps) => {
      const runs: string[] = []
      for (const bus of buses) bus.handle(contract, { delivery: 'at-most-once' }, (each) => runs.push(nameOf(each)))
      await startAll(buses)
      for (const each of steps) await buses[0].send(contract, each)
      await kit.advance(DAY_MS)
      expect(runs).toEqual([...new Set(runs)])
      expect(kit.deadLetters(contract)).toEqual([])
    }),
  )

  it.each([{ group: 'g' }, { broadcast: true } as const])(
    'orderBy, %j: a key may step back by a short tail, never skips ahead, and ends on its last',
    (reader) =>
      always(async (kit, [first, ...others], steps) => {
        const buses = 'group' in reader ? [first, ...others] : [first]
        const runs = new Map<string, number[]>()
        const running = new Set<string>()
        let overlaps = 0
        const handler = async ({ key, n }: Step, { attempt }: Context) => {
          if (running.has(key)) overlaps++
          running.add(key)
          await Promise.resolve()
          running.delete(key)
          if (n === 3 && attempt === 1) broken()
          runs.set(key, [...(runs.get(key) ?? []), n])
        }
        for (const bus of buses) bus.subscribe(Moved, { ...AT_LEAST_ONCE, retry: { attempts: 2 }, ...reader }, handler)
        await startAll(buses)
        for (const each of steps) await first.publish(Moved, each)
        await kit.drain()
        for (const key of new Set(steps.map((each) => each.key))) {
          const numbers = runs.get(key) ?? []
          const strides = numbers.map((n, index) => n - (numbers[index - 1] ?? 0))
          expect(strides.filter((stride) => stride > 1 || stride < -2)).toEqual([])
          expect(numbers.at(-1)).toBe(steps.findLast((each) => each.key === key)?.n)
        }
        expect(overlaps).toBe(0)
        expect(kit.deadLetters(Moved)).toEqual([])
      }),
  )

  it.each([Plain, Ordered])('a message of $name that fails for good is one dead letter, as ever', (contract) =>
    always(async (kit, buses, steps) => {
      for (const bus of buses) {
        bus.handle(contract, { ...AT_LEAST_ONCE, retry: { attempts: 2 } }, ({ n }) => {
          if (n === 2) throw new PermanentError('declined')
          if (n === 4) broken()
        })
      }
      await startAll(buses)
      for (const each of steps) await buses[0].send(contract, each)
      await kit.drain()
      const letters = kit.deadLetters(contract).map(({ payload, attempts }) => `${nameOf(payload)} ${attempts}`)
      const doomed = steps.filter(({ n }) => n === 2 || n === 4).map((each) => `${nameOf(each)} ${each.n / 2}`)
      expect(letters.sort()).toEqual(doomed.sort())
    }),
  )

  it('the repeats of a chain do not pile up, nor reach an at-most-once handler at its end', async () => {
    for (const kit of seeds(20).map(hostile)) {
      const bus = busOn(kit)
      const runs = { links: 0, end: 0 }
      bus.handle(Plain, SINGLE_ATTEMPT, ({ key, n }, ctx) => {
        runs.links++
        return n < 20 ? ctx.send(Plain, { key, n: n + 1 }) : ctx.publish(Happened, ONE)
      })
      bus.subscribe(Happened, { delivery: 'at-most-once' }, () => runs.end++)
      await bus.start()
      await bus.send(Plain, ONE)
      await kit.idle()
      expect(kit.sent(Happened)).toHaveLength(1)
      expect(runs.links).toBeLessThanOrEqual(3 * 20)
      expect(runs.end).toBeLessThanOrEqual(1)
    }
  })

  it('a rewind runs a key from its start, and what the handler sends arrives again', () =>
    always(async (kit, [bus], steps) => {
      let runs: string[] = []
      const relayed = new Set<string>()
      const control = bus.subscribe(Moved, SINGLE_ATTEMPT, (each, ctx) => {
        runs.push(nameOf(each))
        return ctx.send(Plain, each)
      })
      bus.handle(Plain, SINGLE_ATTEMPT, (each) => relayed.add(nameOf(each)))
      await bus.start()
      for (const each of steps) await bus.publish(Moved, each)
      await kit.idle()
      control.pause()
      await control.drained()
      await bus.rewind(Moved, { group: 'tests', to: 'beginning' })
      runs = []
      relayed.clear()
      control.resume()
      await kit.idle()
      const ofKeyA = (names: Iterable<string>) => [...names].filter((name) => name.startsWith('a'))
      expect(ofKeyA(new Set(runs))).toEqual(ofKeyA(steps.map(nameOf)))
      expect(relayed.size).toBe(steps.length)
    }))

  it('no message expires behind a rate limit that would have been in time', () =>
    always(async (kit, [bus], steps) => {
      const seen: string[] = []
      bus.handle(Plain, { ...SINGLE_ATTEMPT, rateLimit: { messages: 1 } }, (each) => seen.push(nameOf(each)))
      await bus.start()
      for (const [index, each] of steps.entries()) await bus.send(Plain, each, { expiresInMs: 500 + index * 1010 })
      await kit.drain()
      expect(seen).toEqual(steps.map(nameOf))
    }))

  it('a repeat that expires during a pause is no dead letter', async () => {
    const kit = hostile(1)
    const bus = busOn(kit)
    const control = bus.handle(Plain, AT_LEAST_ONCE, () => undefined)
    bus.on('processed', () => control.pause())
    await bus.start()
    await bus.send(Plain, ONE, { expiresInMs: 10 })
    await kit.advance(20)
    control.resume()
    await kit.idle()
    expect(kit.deadLetters(Plain)).toEqual([])
  })

  it('pauses and a change of workers lose nothing, and convict nobody', () =>
    always(async (kit, buses, steps) => {
      const seen = new Set<string>()
      for (const bus of buses) {
        const control = bus.handle(Ordered, SINGLE_ATTEMPT, ({ n }) => {
          if (n % 2 === 0) void bus.stop()
          else {
            control.pause()
            void control.drained().then(() => control.resume())
          }
        })
      }
      const successor = busOn(kit)
      successor.handle(Ordered, SINGLE_ATTEMPT, () => undefined)
      for (const bus of [...buses, successor]) bus.on('processed', ({ id }) => seen.add(id))
      await startAll(buses)
      for (const each of steps) await buses[0].send(Ordered, each)
      await kit.idle()
      await successor.start()
      await kit.idle()
      expect(seen.size).toBe(steps.length)
      expect(kit.deadLetters(Ordered)).toEqual([])
    }))
})

describe('with only a few messages', () => {
  it('always catches a handler that is not idempotent, and passes the fixed one', async () => {
    const counting = (fixed: boolean) => async (kit: TestKit, bus: Bus) => {
      const booked = new Set<string>()
      let total = 0
      bus.handle(Plain, AT_LEAST_ONCE, ({ n }, { id }) => {
        if (!(fixed && booked.has(id))) total += n
        booked.add(id)
      })
      await bus.start()
      await bus.send(Plain, ONE)
      await kit.idle()
      return total !== 1
    }
    expect([await countFailingSeeds(counting(false)), await countFailingSeeds(counting(true))]).toEqual([100, 0])
  })

  it('mostly catches a handler that assumes order, and passes it under orderBy', async () => {
    const firstSeen = (contract: typeof Plain) => async (kit: TestKit, bus: Bus) => {
      const seen: number[] = []
      bus.handle(contract, AT_LEAST_ONCE, ({ n }) => seen.push(n))
      await bus.start()
      for (const n of [1, 2]) await bus.send(contract, { key: 'a', n })
      await kit.idle()
      return seen[0] !== 1
    }
    expect(await countFailingSeeds(firstSeen(Plain))).toBeGreaterThanOrEqual(85)
    expect(await countFailingSeeds(firstSeen(Ordered))).toBe(0)
  })

  it('always catches an ordered handler that remembers only the last id', async () => {
    const caught = await countFailingSeeds(async (kit, bus) => {
      const applied: string[] = []
      bus.handle(Ordered, AT_LEAST_ONCE, (_, { id }) => applied.at(-1) === id || applied.push(id))
      await bus.start()
      for (const n of [1, 2]) await bus.send(Ordered, { key: 'a', n })
      await kit.idle()
      return applied.length > 2
    })
    expect(caught).toBe(100)
  })

  it('often catches a handler that looks for the id first and notes it later', async () => {
    const caught = await countFailingSeeds(async (kit, bus) => {
      const booked: string[] = []
      bus.handle(Plain, AT_LEAST_ONCE, async (_, { id }) => {
        if (booked.includes(id)) return
        await new Promise(setImmediate)
        booked.push(id)
      })
      await bus.start()
      for (const n of [1, 2, 3]) await bus.send(Plain, { key: 'a', n })
      await kit.idle()
      return booked.length > 3
    })
    expect(caught).toBeGreaterThanOrEqual(50)
  })

  it.each([Plain, Quote])('often loses one of three at-most-once messages of $name', async (contract) => {
    const lost = await countFailingSeeds(async (kit, bus) => {
      let runs = 0
      bus.handle(contract, { delivery: 'at-most-once' }, () => runs++)
      await bus.start()
      for (const n of [1, 2, 3]) await bus.send(contract, { key: 'a', n })
      await kit.idle()
      return runs < 3
    })
    expect(lost).toBeGreaterThanOrEqual(50)
  })
})

describe('a seed', () => {
  /** Every run, with a new random id for each message and real I/O of a random length in each handler. */
  async function history(seed: number) {
    const kit = hostile(seed)
    const bus = busOn(kit)
    const elapsed = stopwatch(kit)
    const runs: string[] = []
    const recordRun = (what: string, each: Step, ctx: Context) => {
      runs.push(`${elapsed()} ${what} ${nameOf(each)} ${ctx.attempt}`)
      return realSleep(Math.random() * 3)
    }
    bus.handle(Plain, AT_LEAST_ONCE, async (each, ctx) => {
      await recordRun('plain', each, ctx)
      if (each.n === 2 && ctx.attempt === 1) broken()
      await ctx.publish(Happened, each)
    })
    for (const group of ['x', 'y']) {
      bus.subscribe(Happened, { ...AT_LEAST_ONCE, group }, (each, ctx) => recordRun(group, each, ctx))
    }
    await bus.start()
    for (const key of ['a', 'b']) for (const n of [1, 2]) await bus.send(Plain, { key, n })
    await kit.drain()
    return runs.join('\n')
  }

  it('gives the same history each time, and another seed another', async () => {
    const [first, second] = await Promise.all([1, 2].map(() => Promise.all(seeds(25).map(history))))
    expect(second).toEqual(first)
    expect(new Set(first).size).toBe(25)
  })
})
