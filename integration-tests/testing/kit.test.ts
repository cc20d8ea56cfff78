import { once } from 'node:events'
import { readFile } from 'node:fs/promises'
import { setTimeout as realSleep } from 'node:timers/promises'
import { describe, expect, expectTypeOf, it } from 'vitest'
import { command, createBus, PermanentError, RetryAfterError } from 'waybill'
import { createTestKit } from 'waybill/testing'
import { z } from 'zod'
import { AT_LEAST_ONCE, broken, Happened, never, ONE, Ordered, Plain, refusal, track } from '../bus/rig.js'
import { busOn, DAY_MS, stopwatch } from './setup.js'

/** Only for tests whose handlers do no real I/O, so that no result depends on it. */
const IMPATIENT = { patienceMs: 5 }
const PATIENT = { patienceMs: 60_000 }

describe('idle', () => {
  it('waits for a chain across buses whose handlers and middleware do real I/O', async () => {
    const kit = createTestKit(PATIENT)
    const [first, second] = [busOn(kit), busOn(kit, { service: 'other' })]
    const seen: number[] = []
    first.use({ send: (_, next) => realSleep(3).then(next) })
    first.handle(Plain, AT_LEAST_ONCE, async (step, ctx) => {
      await readFile(new URL(import.meta.url))
      await ctx.publish(Happened, step)
    })
    second.subscribe(Happened, AT_LEAST_ONCE, async ({ key, n }) => {
      await realSleep(5)
      seen.push(n)
      if (n < 4) void first.send(Plain, { key, n: n + 1 })
    })
    await Promise.all([first.start(), second.start()])
    const elapsed = stopwatch(kit)
    void first.send(Plain, ONE)
    await kit.idle()
    expect(seen).toEqual([1, 2, 3, 4])
    expect(elapsed()).toBe(0)
  })

  it('does not wait for an ordered retry that sleeps in place, nor for those behind it', async () => {
    const kit = createTestKit()
    const bus = busOn(kit)
    const runs: string[] = []
    bus.handle(Ordered, AT_LEAST_ONCE, ({ key, n }, { attempt }) => {
      runs.push(`${key}${n}`)
      if (key === 'a' && n === 1 && attempt === 1) broken()
    })
    await bus.start()
    for (const step of [ONE, { key: 'a', n: 2 }, { key: 'b', n: 1 }]) await bus.send(Ordered, step)
    await kit.idle()
    expect(runs).toEqual(['a1', 'b1'])
    await kit.advance(1000)
    expect(runs).toEqual(['a1', 'b1', 'a1', 'a2'])
  })

  it.each([Plain, Ordered])('runs the retries of $name that have no delay', async (contract) => {
    const kit = createTestKit()
    const bus = busOn(kit)
    bus.handle(contract, { ...AT_LEAST_ONCE, retry: { attempts: 3, delayMs: 0 } }, broken)
    await bus.start()
    await bus.send(contract, ONE)
    await kit.idle()
    expect(kit.deadLetters(contract)).toMatchObject([{ attempts: 3 }])
  })

  it.each([{}, { hostile: { seed: 1 } }])('leaves a paused subscription its messages, with %j', async (options) => {
    const kit = createTestKit(options)
    const bus = busOn(kit)
    const seen = new Set<number>()
    const control = bus.handle(Plain, { ...AT_LEAST_ONCE, concurrency: 1 }, ({ n }) => {
      if (seen.size === 0) control.pause()
      seen.add(n)
    })
    await bus.start()
    for (const n of [1, 2, 3]) await bus.send(Plain, { key: 'a', n })
    await kit.drain()
    expect(seen.size).toBe(1)
    control.resume()
    await kit.idle()
    expect(seen.size).toBe(3)
  })

  it.each(['idle', 'drain'] as const)('%s names a handler that never settles, and the seed', async (method) => {
    const kit = createTestKit({ ...IMPATIENT, hostile: { seed: 77 } })
    const bus = busOn(kit)
    bus.subscribe(Happened, { ...AT_LEAST_ONCE, group: 'audit' }, never)
    await bus.start()
    await bus.publish(Happened, ONE, { id: 'm1' })
    const { code, message } = await refusal(kit[method])
    expect(code).toBe('TEST_STUCK')
    for (const part of ['"happened" (group "audit")', 'm1', 'seed is 77']) expect(message).toContain(part)
  })

  it('can be called again once a stuck handler has been let go', async () => {
    const kit = createTestKit(IMPATIENT)
    const bus = busOn(kit)
    const door = new EventTarget()
    bus.handle(Plain, AT_LEAST_ONCE, (step, ctx) => once(door, 'open').then(() => ctx.publish(Happened, step)))
    await bus.start()
    await bus.send(Plain, ONE)
    await refusal(kit.idle)
    door.dispatchEvent(new Event('open'))
    await kit.idle()
    expect(kit.sent(Happened)).toHaveLength(1)
  })

  it('names the contracts of an endless ping-pong, and brings it to a halt', async () => {
    const kit = createTestKit({ maxRuns: 50 })
    const bus = busOn(kit)
    bus.handle(Plain, AT_LEAST_ONCE, (step, ctx) => ctx.publish(Happened, step))
    bus.subscribe(Happened, AT_LEAST_ONCE, (step, ctx) => ctx.send(Plain, step))
    await bus.start()
    await bus.send(Plain, ONE)
    const { code, message } = await refusal(kit.idle)
    expect(code).toBe('TEST_RUNAWAY')
    expect(message).toMatch(/2\d of "plain"; 2\d of "happened"/)
    await realSleep(20)
    expect(kit.sent(Plain).length).toBeLessThan(30)
  })
})

describe('advance', () => {
  it.each([Plain, Ordered])('reaches each backoff of $name at its shortest, and not before', async (contract) => {
    const kit = createTestKit()
    const bus = busOn(kit)
    const elapsed = stopwatch(kit)
    const times: number[] = []
    bus.handle(contract, { ...AT_LEAST_ONCE, retry: { attempts: 4, delayMs: 100 } }, () => {
      times.push(elapsed())
      broken()
    })
    await bus.start()
    await bus.send(contract, ONE)
    await kit.advance(699)
    expect(times).toEqual([0, 100, 300])
    await kit.advance(1)
    expect(times).toEqual([0, 100, 300, 700])
    expect(kit.deadLetters(contract)).toMatchObject([{ reason: 'attempts-exhausted', failedAt: kit.now() }])
  })

  it('finishes the real I/O that one timer sets off before it fires the next', async () => {
    const kit = createTestKit(PATIENT)
    const bus = busOn(kit)
    const elapsed = stopwatch(kit)
    const log: [number, number][] = []
    bus.handle(Plain, { ...AT_LEAST_ONCE, timeoutMs: 1 }, async ({ key, n }, ctx) => {
      await realSleep(5)
      log.push([n, elapsed()])
      if (n === 1) await ctx.send(Plain, { key, n: 2 }, { delayMs: 50 })
    })
    await bus.start()
    await bus.send(Plain, { key: 'a', n: 3 }, { delayMs: 200 })
    await bus.send(Plain, ONE, { delayMs: 100 })
    await kit.advance(500)
    expect(log).toEqual([
      [1, 100],
      [2, 150],
      [3, 200],
    ])
    expect(elapsed()).toBe(500)
  })

  it('crosses a week with a handful of pings, and the bus stays healthy', async () => {
    const kit = createTestKit()
    let pings = 0
    const connect: typeof kit.transport.connect = async (context) => ({
      ...(await kit.transport.connect(context)),
      ping() {
        pings++
        return Promise.resolve()
      },
    })
    const bus = busOn(kit, { transport: { ...kit.transport, connect } })
    let handledAt: Date | undefined
    bus.handle(Plain, AT_LEAST_ONCE, () => (handledAt = kit.now()))
    await bus.start()
    await bus.send(Plain, ONE, { delayMs: 7 * DAY_MS })
    await kit.advance(7 * DAY_MS)
    expect(handledAt).toEqual(new Date('2030-01-08T00:00:00Z'))
    expect(pings).toBeLessThan(10)
    expect(bus.health().status).toBe('healthy')
  })

  it('lets a message expire behind a rate limit', async () => {
    const kit = createTestKit()
    const bus = busOn(kit)
    const seen: number[] = []
    bus.handle(Plain, { ...AT_LEAST_ONCE, rateLimit: { messages: 1, perMs: 60_000 } }, ({ n }) => seen.push(n))
    await bus.start()
    for (const n of [1, 2, 3]) await bus.send(Plain, { key: 'a', n }, { expiresInMs: 90_000 })
    await kit.advance(59_999)
    expect(seen).toEqual([1])
    await kit.advance(DAY_MS)
    expect(seen).toEqual([1, 2])
    expect(kit.deadLetters(Plain)).toMatchObject([{ reason: 'expired', payload: { n: 3 } }])
  })

  it('reaches the timeout of a handler that waits for its signal', async () => {
    const kit = createTestKit(IMPATIENT)
    const bus = busOn(kit)
    bus.handle(Plain, { ...AT_LEAST_ONCE, timeoutMs: 5000, retry: { attempts: 1 } }, (_, { signal }) =>
      once(signal, 'abort'),
    )
    await bus.start()
    await bus.send(Plain, ONE)
    await kit.advance(4999)
    expect(kit.deadLetters(Plain)).toEqual([])
    await kit.advance(1)
    expect(kit.deadLetters(Plain)[0]?.error).toContain('timeoutMs of 5000')
  })

  it('waits for the real I/O with which a handler answers its timeout', async () => {
    const kit = createTestKit({ patienceMs: 300 })
    const bus = busOn(kit)
    const elapsed = stopwatch(kit)
    let cleanedUpAt: number | undefined
    bus.handle(Plain, { ...AT_LEAST_ONCE, timeoutMs: 5000, retry: { attempts: 1 } }, async (_, { signal }) => {
      await once(signal, 'abort')
      await realSleep(10)
      cleanedUpAt = elapsed()
    })
    await bus.start()
    await bus.send(Plain, ONE)
    await kit.advance(DAY_MS)
    expect(cleanedUpAt).toBe(5000)
  })

  it('gets past a handler that never settles, once its grace is over', async () => {
    const kit = createTestKit(IMPATIENT)
    const bus = busOn(kit)
    bus.handle(Plain, { ...AT_LEAST_ONCE, retry: { attempts: 2 } }, never)
    await bus.start()
    await bus.send(Plain, ONE)
    await kit.advance(DAY_MS)
    await kit.idle()
    expect(kit.deadLetters(Plain)).toMatchObject([{ attempts: 2 }])
  })

  it('adds up calls that overlap', async () => {
    const kit = createTestKit({ now: new Date(0) })
    await Promise.all([kit.advance(5), kit.advance(7)])
    expect(kit.now()).toEqual(new Date(12))
  })
})

describe('drain', () => {
  it('moves the clock to the last thing that waits, and no further', async () => {
    const kit = createTestKit()
    const bus = busOn(kit)
    const elapsed = stopwatch(kit)
    bus.handle(Plain, AT_LEAST_ONCE, async (step, ctx) => {
      if (ctx.attempt === 1) throw new RetryAfterError('busy', { delayMs: 700 })
      await ctx.publish(Happened, step)
    })
    await bus.start()
    await bus.send(Plain, ONE, { delayMs: DAY_MS })
    await kit.drain()
    expect(kit.sent(Happened)).toHaveLength(1)
    expect(elapsed()).toBe(DAY_MS + 700)
  })

  it('ends while a paused broadcast holds a retry', async () => {
    const kit = createTestKit()
    const bus = busOn(kit)
    const attempts: number[] = []
    const control = bus.subscribe(Happened, { ...AT_LEAST_ONCE, broadcast: true }, (_, { attempt }) => {
      if (attempts.push(attempt) === 1) broken()
    })
    await bus.start()
    await bus.publish(Happened, ONE)
    await kit.idle()
    control.pause()
    await kit.drain()
    expect(attempts).toEqual([1])
    control.resume()
    await kit.drain()
    expect(attempts).toEqual([1, 2])
  })

  it('gives up on a message that schedules its own successor', async () => {
    const kit = createTestKit({ maxRuns: 20 })
    const bus = busOn(kit)
    bus.handle(Plain, AT_LEAST_ONCE, (step, ctx) => ctx.send(Plain, step, { delayMs: 60_000 }))
    await bus.start()
    await bus.send(Plain, ONE)
    await kit.advance(10 * 60_000)
    expect(kit.sent(Plain)).toHaveLength(12)
    expect(await refusal(kit.drain)).toMatchObject({ code: 'TEST_RUNAWAY' })
  })
})

describe('stop', () => {
  async function stuckBus(patienceMs: number) {
    const kit = createTestKit({ patienceMs })
    const bus = busOn(kit)
    const signal = new Promise<AbortSignal>((resolve) => {
      bus.handle(Plain, AT_LEAST_ONCE, (_, ctx) => {
        resolve(ctx.signal)
        return never()
      })
    })
    await bus.start()
    await bus.send(Plain, ONE)
    return { kit, bus, signal: await signal }
  }

  it('reaches its deadline though nobody moves the clock', async () => {
    const { kit, bus, signal } = await stuckBus(5)
    const elapsed = stopwatch(kit)
    await bus.stop({ timeoutMs: DAY_MS })
    expect(signal.reason).toMatchObject({ code: 'STOPPED' })
    expect(elapsed()).toBe(0)
    await kit.drain()
    expect(elapsed()).toBe(0)
  })

  it('keeps to the clock while the test moves it', async () => {
    const { kit, bus } = await stuckBus(20)
    const stopping = track(bus.stop({ timeoutMs: 10_000 }))
    await kit.advance(9999)
    expect(stopping.state).toBe('pending')
    await kit.advance(1)
    expect(stopping.state).toBe('resolved')
  })

  it('lets real I/O finish', async () => {
    const kit = createTestKit(PATIENT)
    const bus = busOn(kit)
    await new Promise<void>((begun) => {
      bus.handle(Plain, AT_LEAST_ONCE, async (step, ctx) => {
        begun()
        await realSleep(10)
        await ctx.publish(Happened, step)
      })
      void bus.start().then(() => bus.send(Plain, ONE))
    })
    await bus.stop()
    expect(kit.sent(Happened)).toHaveLength(1)
  })
})

describe('sent and deadLetters', () => {
  it('show what was given to send, typed', async () => {
    const Remind = command('remind', { schema: z.object({ on: z.iso.date().transform((text) => new Date(text)) }) })
    const kit = createTestKit({ now: new Date(1000) })
    const bus = busOn(kit)
    await bus.start()
    const options = { id: 'r1', headers: { tenant: 't' }, delayMs: 20, expiresInMs: 50 }
    await bus.send(Remind, { on: '2031-02-03' }, options)
    await bus.send(Ordered, ONE)
    expectTypeOf(kit.sent(Remind)[0]?.payload).toEqualTypeOf<{ on: string } | undefined>()
    expect(kit.sent(Remind)).toEqual([
      {
        id: 'r1',
        payload: { on: '2031-02-03' },
        headers: { tenant: 't' },
        sentAt: new Date(1000),
        dueAt: new Date(1020),
        expiresAt: new Date(1050),
      },
    ])
    expect(kit.sent(Ordered)).toMatchObject([{ key: 'a', dueAt: undefined }])
  })

  it('leave out a send that the broker rejected', async () => {
    const Capped = command('capped', { schema: z.int(), maxMessages: 1 })
    const kit = createTestKit()
    const bus = busOn(kit)
    await bus.start()
    await bus.send(Capped, 1)
    await refusal(() => bus.send(Capped, 2))
    expect(kit.sent(Capped)).toMatchObject([{ payload: 1 }])
  })

  it('tell groups apart, and forget a letter that is redriven', async () => {
    const kit = createTestKit()
    const bus = busOn(kit)
    let fixed = false
    bus.subscribe(Happened, { ...AT_LEAST_ONCE, group: 'fine' }, () => undefined)
    bus.subscribe(Happened, { ...AT_LEAST_ONCE, group: 'failing' }, () => {
      if (!fixed) throw new PermanentError('no')
    })
    await bus.start()
    const { id } = await bus.publish(Happened, ONE)
    await kit.idle()
    const letter = { id, group: 'failing', payload: ONE, reason: 'permanent-error', error: 'no' }
    expect(kit.deadLetters(Happened)).toMatchObject([letter])
    expect(kit.deadLetters(Happened, { group: 'failing' })).toMatchObject([letter])
    expect(kit.deadLetters(Happened, { group: 'fine' })).toEqual([])
    expect(await refusal(() => kit.deadLetters(Happened, { group: 'fnie' }))).toMatchObject({ code: 'UNKNOWN_GROUP' })
    fixed = true
    await bus.deadLetters(Happened, { group: 'failing' }).redrive()
    await kit.idle()
    expect(kit.deadLetters(Happened)).toEqual([])
    expect(kit.sent(Happened)).toHaveLength(1)
  })
})

it.each<[string, () => unknown]>([
  ['a hostile mode with no seed', () => createTestKit({ hostile: {} as never })],
  ['an unknown option', () => createTestKit({ seed: 1 } as never)],
  ['an invalid date', () => createTestKit({ now: new Date(NaN) })],
  ['going back in time', () => createTestKit().advance(-1)],
  ['an endless advance', () => createTestKit().advance(Infinity)],
  ['a name in place of a contract', () => createTestKit().sent('plain' as never)],
  ['a group of a command', () => createTestKit().deadLetters(Plain, { group: 'g' })],
])('refuses %s', async (_, act) => {
  expect(await refusal(act)).toMatchObject({ code: 'INVALID_OPTIONS' })
})

it("gives a backlog's age in stats() by the kit's clock", async () => {
  const kit = createTestKit()
  const Work = command('work', { schema: z.number() })
  const bus = createBus({ service: 'test', transport: kit.transport })
  const control = bus.handle(Work, { delivery: 'at-least-once' }, () => undefined)
  await bus.start()
  control.pause()
  await bus.send(Work, 1)
  await bus.send(Work, 2, { delayMs: 120_000 })
  await kit.advance(60_000)
  expect((await bus.stats()).subscriptions).toMatchObject([{ backlog: 1, delayed: 1, oldestAgeMs: 60_000 }])
  await kit.advance(60_000)
  expect((await bus.stats()).subscriptions).toMatchObject([{ backlog: 2, delayed: 0, oldestAgeMs: 120_000 }])
})
