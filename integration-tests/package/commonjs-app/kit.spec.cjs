const { afterEach, describe, expect, jest: runner, test } = require('@jest/globals')
const { readFile } = require('node:fs/promises')
const { command, createBus, event, query, RetryAfterError } = require('waybill')
const { createTestKit } = require('waybill/testing')
const { z } = require('zod')

const { AbortSignal, structuredClone } = globalThis
const Charge = command('charge', { schema: z.object({ cents: z.int(), lines: z.array(z.string()).default([]) }) })
const Charged = event('charged', { schema: z.object({ cents: z.int() }) })
const Price = query('price', { schema: z.string(), reply: z.int() })

describe.each(['useRealTimers', 'useFakeTimers'])('the test kit after %s', (timers) => {
  afterEach(() => void runner.useRealTimers())

  test.each([{}, { hostile: { seed: 1 } }])('retries and publishes with %j', async (options) => {
    runner[timers]()
    const kit = createTestKit(options)
    const bus = createBus({ service: 'payments', transport: kit.transport })
    bus.handle(Charge, { delivery: 'at-least-once' }, async ({ cents }, ctx) => {
      if (ctx.attempt === 1) throw new RetryAfterError('The bank is busy', { delayMs: 60_000 })
      await ctx.publish(Charged, { cents })
    })
    await bus.start()
    // Under Jest, the clone and the signal are of Node's realm, and not of the test's.
    await bus.send(Charge, structuredClone({ cents: 500, lines: ['tea'] }), { signal: AbortSignal.timeout(60_000) })
    await kit.advance(59_999)
    expect(kit.sent(Charged)).toEqual([])
    await kit.drain()
    expect(kit.sent(Charged)[0].payload).toStrictEqual({ cents: 500 })
    await bus.stop()
  })

  test('answers a request', async () => {
    runner[timers]()
    const bus = createBus({ service: 'pricing', transport: createTestKit().transport })
    bus.respond(Price, { delivery: 'at-least-once' }, () => 250)
    await bus.start()
    expect(await bus.request(Price, 'tea')).toBe(250)
    await bus.stop()
  })
})

test("the error of one of Node's modules keeps its type and stack in the log", async () => {
  const logged = runner.spyOn(globalThis.console, 'error').mockImplementation(() => {})
  const kit = createTestKit()
  const bus = createBus({ service: 'payments', transport: kit.transport })
  bus.handle(Charge, { delivery: 'at-least-once', retry: { attempts: 1 } }, () => readFile('absent'))
  await bus.start()
  await bus.send(Charge, { cents: 500 })
  await kit.idle()
  expect(JSON.parse(logged.mock.calls[0][0]).err).toMatchObject({ type: 'Error', stack: expect.any(String) })
})
