import { describe, expect, it } from 'vitest'
import { PermanentError, query, RequestError, SendError } from 'waybill'
import { memory } from 'waybill/memory'
import { z } from 'zod'
import { range } from '../support/fixture.js'
import { breakable, done, Move } from './migration/rig.js'
import { AT_LEAST_ONCE, advance, broken, never, Plain, refusal, rig, settle, tampered, track, until } from './rig.js'
import { useRig, watched } from './rig.js'

useRig()

const Double = query('double', { schema: z.int(), reply: z.int() })
const double = (n: number) => 2 * n

async function pair(
  responder: Parameters<ReturnType<typeof rig>['bus']['respond']>[2],
  options = {},
  transport = memory(),
) {
  const [asker, worker] = [rig({ service: 'asker', transport }), rig({ service: 'worker', transport })]
  worker.bus.respond(Double, { ...AT_LEAST_ONCE, ...options }, responder as () => number)
  await Promise.all([asker.bus.start(), worker.bus.start()])
  return { asker, worker }
}

describe('a request', () => {
  it("gets its own reply, as the reply schema's output, among those of other calls and processes", async () => {
    const transport = memory()
    const When = query('when', { schema: z.int(), reply: z.int().transform((time) => new Date(time)) })
    const [first, second, worker] = [rig({ transport }), rig({ transport }), rig({ service: 'worker', transport })]
    worker.bus.respond(When, AT_LEAST_ONCE, (n) => n)
    await Promise.all([first, second, worker].map(({ bus }) => bus.start()))
    const replies = range(40).map((n) => (n % 2 === 0 ? first : second).bus.request(When, n, { id: 'the same' }))
    expect(await Promise.all(replies)).toEqual(range(40).map((n) => new Date(n)))
  })

  it("carries the responder's error back after one attempt, without its other fields, and leaves no dead letter", async () => {
    let runs = 0
    const { asker, worker } = await pair(() => {
      runs++
      throw Object.assign(new RangeError('too large'), { code: 'TOO_LARGE', password: 'secret' })
    })
    const dropped = worker.record('dropped')
    const error = await refusal(() => asker.bus.request(Double, 1, { id: 'mine' }))
    expect(error).toBeInstanceOf(RequestError)
    expect(Object.fromEntries(Object.entries(error))).toEqual({
      name: 'RequestError',
      code: 'REQUEST_FAILED',
      id: 'mine',
      remote: { name: 'RangeError', message: 'too large', code: 'TOO_LARGE' },
    })
    await settle()
    expect([runs, dropped.length]).toEqual([1, 1])
    expect((await worker.bus.stats()).subscriptions).toMatchObject([{ deadLetters: 0, inFlight: 0 }])
  })

  it('is retried if the responder asks for that, and fails as soon as no retry could come in time', async () => {
    const { asker } = await pair((n, { attempt }) => (attempt > Number(n) ? attempt : broken()), {
      retry: { attempts: 9 },
    })
    expect(await done(asker.bus.request(Double, 1))).toBe(2)
    const error = await refusal(() => done(asker.bus.request(Double, 99, { timeoutMs: 2900 })))
    expect(error).toMatchObject({ code: 'REQUEST_FAILED', remote: { message: 'broken' } })
  })

  it.each([
    ['an invalid reply', () => 0.5, /double \(reply\).*expected int/],
    ['no reply', () => undefined, /double \(reply\)/],
  ])('fails for good if the responder returns %s', async (_, responder, text) => {
    const { asker } = await pair(responder, { retry: { attempts: 5 } })
    const error = await refusal(() => asker.bus.request(Double, 1))
    expect(error).toMatchObject({ code: 'REQUEST_FAILED', remote: { name: PermanentError.name } })
    expect(error.message).toMatch(text)
  })

  it("fails if the two sides' schemas disagree, or a middleware leaves no reply", async () => {
    const { asker } = await pair(double as never)
    const AsText = query('double', { schema: z.int(), reply: z.string() })
    expect((await refusal(() => asker.bus.request(AsText, 1))).code).toBe('INVALID_REPLY')
    const FromText = query('double', { schema: z.string(), reply: z.int() })
    expect((await refusal(() => asker.bus.request(FromText, 'x'))).message).toMatch(/expected number/)

    const { bus } = rig()
    bus.use({ handle: () => undefined })
    bus.respond(Double, AT_LEAST_ONCE, double)
    await bus.start()
    expect((await refusal(() => bus.request(Double, 1))).message).toMatch(/without a reply/)
  })

  it('times out with its id, and does not run once it has expired', async () => {
    const transport = memory()
    const [asker, worker] = [rig({ transport }), rig({ transport })]
    const expired = worker.record('expired')
    const seen: number[] = []
    worker.bus.respond(Double, AT_LEAST_ONCE, (n) => seen.push(n))
    await asker.bus.start()
    const [short, long] = [track(asker.bus.request(Double, 1, { timeoutMs: 1000 })), asker.bus.request(Double, 2)]
    await settle()
    await advance(999)
    expect(short.state).toBe('pending')
    expect(await asker.bus.stats()).toMatchObject({ waitingRequests: 2 })
    await advance(1)
    await worker.bus.start()
    expect(await long).toBe(1)
    expect(seen).toEqual([2])
    expect(short.error).toMatchObject({ code: 'REQUEST_TIMEOUT', id: expired[0]?.id ?? 'an expired request' })
  })

  it('ends when its signal aborts, and is not sent if that was before the call', async () => {
    const { transport, batches } = watched()
    const { asker } = await pair(never, {}, transport)
    const early = await refusal(() => asker.bus.request(Double, 1, { signal: AbortSignal.abort('why') }))
    expect([early.code, early.cause, batches]).toEqual(['REQUEST_ABORTED', 'why', []])
    const controller = new AbortController()
    const asked = track(asker.bus.request(Double, 1, { signal: controller.signal }))
    await settle()
    controller.abort()
    await settle()
    expect(asked.error).toMatchObject({
      code: 'REQUEST_ABORTED',
      message: expect.stringMatching(/may have run/) as unknown,
    })
  })

  it('that is aborted fails no other request of its key', async () => {
    const InTurn = query('in-turn', { schema: z.int(), reply: z.int(), orderBy: () => 'key' })
    const { bus } = rig({ sends: [InTurn] })
    bus.respond(InTurn, AT_LEAST_ONCE, double)
    await bus.start()
    const controller = new AbortController()
    const asked = [controller.signal, undefined].map((signal) => bus.request(InTurn, 2, { signal }))
    controller.abort()
    expect(await Promise.allSettled(asked)).toMatchObject([{ reason: { code: 'REQUEST_ABORTED' } }, { value: 4 }])
  })

  it("from a handler continues the handler's chain, has the same id in a rerun, and ends with the run", async () => {
    const { bus, record } = rig()
    const asked: unknown[] = []
    const errors: unknown[] = []
    const dead = record('dead-lettered')
    bus.respond(Double, AT_LEAST_ONCE, (_, { id, correlationId, causationId }) => {
      asked.push({ id, correlationId, causationId })
      return never()
    })
    bus.handle(Plain, { ...AT_LEAST_ONCE, timeoutMs: 100, retry: { attempts: 2 } }, ({ n }, ctx) =>
      ctx.request(Double, n).catch((error: unknown) => errors.push(error)),
    )
    await bus.start()
    await bus.send(Plain, { key: 'a', n: 1 }, { id: 'cause', correlationId: 'chain' })
    await until(() => dead.length === 1, 100)
    expect(asked).toEqual([
      asked[0],
      { id: expect.any(String) as unknown, correlationId: 'chain', causationId: 'cause' },
    ])
    expect(asked[1]).toEqual(asked[0])
    expect(errors).toMatchObject([{ code: 'REQUEST_ABORTED' }, { code: 'REQUEST_ABORTED' }])
  })

  it('is sent as it was at the call, though the first one waits for its listener', async () => {
    const Echo = query('echo', { schema: z.array(z.int()), reply: z.array(z.int()) })
    const { bus } = rig()
    bus.respond(Echo, AT_LEAST_ONCE, (list) => list)
    await bus.start()
    const list = [1]
    const reply = bus.request(Echo, list)
    list.push(2)
    expect(await reply).toEqual([1])
  })
})

describe('a reply', () => {
  it('is awaited by stop(), up to its deadline', async () => {
    const { asker } = await pair((n) => new Promise((resolve) => setTimeout(resolve, Number(n), n)), {
      timeoutMs: 9000,
    })
    const [quick, slow] = [asker.bus.request(Double, 100), track(asker.bus.request(Double, 900))]
    await settle()
    await done(asker.bus.stop({ timeoutMs: 500 }))
    expect(await quick).toBe(100)
    expect(slow.error).toMatchObject({ name: 'RequestError', code: 'STOPPED' })
    expect(await refusal(() => asker.bus.request(Double, 1))).toMatchObject({ name: 'SendError', code: 'STOPPED' })
  })

  it('to an asker that has gone, or one that the broker refuses, fails no handler', async () => {
    const refusing = tampered((real) => ({
      send: (channel, batch) =>
        channel.addressed ? Promise.resolve([{ status: 'refused', cause: 'no right' }]) : real.send(channel, batch),
    }))
    for (const transport of [memory(), refusing]) {
      let finish: (() => void) | undefined
      const { asker, worker } = await pair(() => new Promise((resolve) => (finish = () => resolve(1))), {}, transport)
      const [acknowledged, dropped] = [worker.record('acknowledged'), worker.record('dropped')]
      track(asker.bus.request(Double, 1))
      await until(() => finish !== undefined)
      await done(asker.bus.stop({ timeoutMs: 0 }))
      finish?.()
      await until(() => acknowledged.length === 1)
      expect(dropped).toEqual([])
    }
  })

  it('is stored before its request is acknowledged', async () => {
    const order: string[] = []
    const { transport } = watched(async (store, batch) => {
      const results = await store()
      order.push(...batch.map(({ type }) => type))
      return results
    })
    const { asker, worker } = await pair(double as never, {}, transport)
    worker.bus.on('acknowledged', () => order.push('ack'))
    await asker.bus.request(Double, 1)
    await settle()
    expect(order).toEqual(['double', 'waybill.reply', 'ack'])
  })

  it('reaches an asker that was cut off when it was sent, and a first request waits out an outage', async () => {
    const shared = memory()
    const broker = breakable(shared)
    const [asker, worker] = [rig({ transport: broker.transport }), rig({ service: 'worker', transport: shared })]
    worker.bus.respond(Double, AT_LEAST_ONCE, (n) => {
      broker.stop()
      setTimeout(broker.start, 3000)
      return double(n)
    })
    await Promise.all([asker.bus.start(), worker.bus.start()])
    broker.stop()
    setTimeout(broker.start, 3000)
    expect(await done(asker.bus.request(Double, 4))).toBe(8)
  })

  it('comes on the route of its query', async () => {
    const { transport, batches } = watched()
    const { bus } = rig({ routes: [{ contracts: [Double], transport }] })
    bus.respond(Double, AT_LEAST_ONCE, double)
    await bus.start()
    expect(await bus.request(Double, 2)).toBe(4)
    expect(batches.flat().map(({ type }) => type)).toEqual(['double', 'waybill.reply'])
  })

  it.each([false, true])("comes before, across and after a migration's cut (ordered: %s)", async (ordered) => {
    const Slow = query('slow', { schema: z.int(), reply: z.int(), orderBy: ordered ? () => 'key' : undefined })
    const move = new Move()
    const [asker, worker] = [move.service('asker'), move.service('worker')]
    worker.bus.respond(Slow, { ...AT_LEAST_ONCE, retry: { delayMs: 400 } }, (n, { attempt }) =>
      attempt === 1 ? broken() : n,
    )
    await done(Promise.all([asker.bus.start(), worker.bus.start()]))
    const replies: Promise<number>[] = []
    const times = [-4000, -300, -150, 0, 150, 2000]
    for (const offsetMs of times) {
      await move.at(offsetMs)
      replies.push(asker.bus.request(Slow, offsetMs))
    }
    expect(await done(Promise.all(replies))).toEqual(times)
  })
})

describe('a JavaScript caller is refused', () => {
  const loose = (value: unknown) => value as never

  it.each<[string, (bus: ReturnType<typeof rig>['bus']) => unknown, RegExp]>([
    ['a send of a query', (bus) => bus.send(loose(Double), 1), /Use request/],
    ['a request of a command', (bus) => bus.request(loose(Plain), 1), /Use send/],
    ['an invalid payload', (bus) => bus.request(Double, 0.5), /expected int/],
    ['a transaction', (bus) => bus.request(Double, 1, loose({ tx: { query: broken } })), /cannot wait in the outbox/],
    ['a delay', (bus) => bus.request(Double, 1, loose({ delayMs: 1 })), /delayMs/],
  ])('%s', async (_, act, text) => {
    const { bus } = rig()
    await bus.start()
    const error = await refusal(() => act(bus))
    expect(error).toBeInstanceOf(SendError)
    expect(error.message).toMatch(text)
  })

  it.each<[string, (bus: ReturnType<typeof rig>['bus']) => unknown, RegExp]>([
    ['a handler of a query', (bus) => bus.handle(loose(Double), AT_LEAST_ONCE, broken), /Use respond/],
    ['a responder of a command', (bus) => bus.respond(loose(Plain), AT_LEAST_ONCE, broken), /Use handle/],
    ['parking', (bus) => bus.respond(Double, loose({ ...AT_LEAST_ONCE, onDeadLetter: 'park-key' }), broken), /a query/],
    ['a query with no reply', () => query('q', loose({ schema: z.int() })), /reply: expected a zod schema/],
    ['a request before start()', (bus) => bus.request(Double, 1), /call start/],
  ])('%s', async (_, act, text) => {
    expect((await refusal(() => act(rig().bus))).message).toMatch(text)
  })

  it('a request on a transport that cannot broadcast, at start() if the query is in sends', async () => {
    const base = memory()
    const transport = { ...base, capabilities: { ...base.capabilities, broadcast: false } }
    expect((await refusal(() => rig({ transport, sends: [Double] }).bus.start())).message).toMatch(
      /cannot bring a reply/,
    )
    const { bus } = rig({ transport })
    await bus.start()
    expect(await refusal(() => bus.request(Double, 1))).toMatchObject({ name: 'SendError', code: 'UNSUPPORTED' })
  })
})
