import { setTimeout as realSleep } from 'node:timers/promises'
import { describe, expect, it } from 'vitest'
import { query, RequestError, type Bus, type Context } from 'waybill'
import { createTestKit } from 'waybill/testing'
import { z } from 'zod'
import { AT_LEAST_ONCE, broken, ONE, Plain, refusal, track } from '../bus/rig.js'
import { busOn, seeds, stopwatch } from './setup.js'

const Double = query('double', { schema: z.int(), reply: z.int() })
const InTurn = query('in-turn', { schema: z.int(), reply: z.int(), orderBy: () => 'one' })

/** A test that waited this out would time out. */
const PATIENT = { patienceMs: 3_600_000 }
/** Only for tests whose handlers do no real I/O, so that no result depends on it. */
const IMPATIENT = { patienceMs: 5 }

describe.each([undefined, { seed: 1 }, { seed: 2 }, { seed: 3 }])('with hostile: %j', (hostile) => {
  it.each([Double, InTurn])('a test awaits requests of $name without calling the kit', async (contract) => {
    const kit = createTestKit({ ...PATIENT, hostile })
    const [asker, responder] = [busOn(kit), busOn(kit, { service: 'other' })]
    const elapsed = stopwatch(kit)
    responder.respond(contract, AT_LEAST_ONCE, (n) => realSleep(1, 2 * n))
    await Promise.all([asker.start(), responder.start()])
    expect(await Promise.all([1, 2, 3].map((n) => asker.request(contract, n)))).toEqual([2, 4, 6])
    expect([await asker.request(contract, 4), elapsed()]).toEqual([8, 0])
    expect(kit.sent(contract).map(({ payload }) => payload)).toEqual([1, 2, 3, 4])
  })

  describe.each(['ctx', 'bus', 'a batch'])('a handler that asks through %s', (through) => {
    function asking(bus: Bus): Set<unknown> {
      const results = new Set<unknown>()
      const ask = async (ctx: Context) => {
        const reply = (through === 'bus' ? bus : ctx).request(Double, 2, { timeoutMs: 2000, id: 'same' })
        const result = await reply.catch((error: unknown) => (error as RequestError).code)
        if (!ctx.signal.aborted) results.add(result)
      }
      if (through !== 'a batch') bus.handle(Plain, AT_LEAST_ONCE, (_, ctx) => ask(ctx))
      else bus.handleBatch(Plain, AT_LEAST_ONCE, ([first]) => first && ask(first.ctx))
      return results
    }

    it('has its reply at idle, also when it asks again with the same id', async () => {
      const kit = createTestKit({ ...PATIENT, hostile })
      const bus = busOn(kit)
      const results = asking(bus)
      bus.respond(Double, AT_LEAST_ONCE, (n) => realSleep(1, 2 * n))
      await bus.start()
      for (const each of [ONE, ONE]) await bus.send(Plain, each)
      await kit.idle()
      expect([...results]).toEqual([4])
      expect((await bus.stats()).subscriptions).toMatchObject([{ inFlight: 0 }, { inFlight: 0 }])
    })

    it('is not stuck while nobody answers, and advance reaches the timeout', async () => {
      const kit = createTestKit({ ...PATIENT, hostile })
      const bus = busOn(kit)
      const results = asking(bus)
      await bus.start()
      for (const each of [ONE, ONE]) await bus.send(Plain, each)
      await kit.idle()
      await kit.advance(1999)
      expect([...results]).toEqual([])
      await kit.drain()
      expect([...results]).toEqual(['REQUEST_TIMEOUT'])
    })
  })

  it('advance reaches the timeout of a request of the test, and not before', async () => {
    const kit = createTestKit({ ...PATIENT, hostile })
    const bus = busOn(kit)
    await bus.start()
    const reply = track(bus.request(Double, 1, { timeoutMs: 2000 }))
    await kit.advance(1999)
    expect(reply.state).toBe('pending')
    await kit.advance(1)
    expect(reply.error).toMatchObject({ code: 'REQUEST_TIMEOUT' })
  })

  it('a request that the test only awaits moves the clock to its timeout, or to the retry that answers it', async () => {
    const kit = createTestKit({ ...IMPATIENT, hostile })
    const bus = busOn(kit)
    const elapsed = stopwatch(kit)
    bus.respond(Double, { ...AT_LEAST_ONCE, retry: { delayMs: 100 } }, (n, { attempt }) => (attempt < 3 ? broken() : n))
    await bus.start()
    expect([await bus.request(Double, 1), elapsed()]).toEqual([1, 300])
    const { code } = await refusal(() => bus.request(InTurn, 1, { timeoutMs: 2000 }))
    expect([code, elapsed()]).toEqual(['REQUEST_TIMEOUT', 2300])
  })

  it('a request that has failed is not repeated', async () => {
    const kit = createTestKit({ ...PATIENT, hostile })
    const bus = busOn(kit)
    let dropped = 0
    bus.on('dropped', () => dropped++)
    bus.respond(Double, AT_LEAST_ONCE, broken)
    await bus.start()
    expect(await refusal(() => bus.request(Double, 1))).toMatchObject({ code: 'REQUEST_FAILED' })
    await kit.idle()
    expect(dropped).toBe(1)
  })
})

it('a request that nobody answers ends even while handlers answer each other for ever', async () => {
  const kit = createTestKit({ ...IMPATIENT, maxRuns: 20 })
  const bus = busOn(kit)
  bus.handle(Plain, AT_LEAST_ONCE, (step, ctx) => ctx.send(Plain, step))
  await bus.start()
  await bus.send(Plain, ONE)
  expect(await refusal(() => bus.request(Double, 1))).toMatchObject({ code: 'REQUEST_TIMEOUT' })
  expect(await refusal(kit.idle)).toMatchObject({ code: 'TEST_RUNAWAY' })
})

it('hostile mode always catches a responder that charges twice, and passes the fixed one', async () => {
  async function charges(seed: number, fixed: boolean): Promise<number> {
    const kit = createTestKit({ ...PATIENT, hostile: { seed } })
    const bus = busOn(kit)
    const charged: string[] = []
    bus.respond(Double, AT_LEAST_ONCE, (n, { id }) => {
      if (!(fixed && charged.includes(id))) charged.push(id)
      return n
    })
    await bus.start()
    await bus.request(Double, 1)
    await kit.idle()
    return charged.length
  }
  for (const seed of seeds(20)) {
    expect(await charges(seed, false)).toBeGreaterThan(1)
    expect(await charges(seed, true)).toBe(1)
  }
})
