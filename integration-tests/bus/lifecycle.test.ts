import { describe, expect, it, vi } from 'vitest'
import type { Context } from 'waybill'
import { memory } from 'waybill/memory'
import {
  deferred,
  ignore,
  systemClock,
  type Clock,
  type ConnectionContext,
  type Transport,
} from '@waybill/core/internal'
import { advance, AT_LEAST_ONCE, broken, never, ONE, Ordered, Plain, refusal, rig, settle, tampered } from './rig.js'
import { tamperedConsumer, track, until, useRig, watched } from './rig.js'

useRig()

/** The ids that a new bus finds waiting. */
async function leftOver(transport: Transport): Promise<string[]> {
  const { bus } = rig({ transport })
  const ids: string[] = []
  bus.handle(Plain, AT_LEAST_ONCE, (_, { id }) => ids.push(id))
  await bus.start()
  await settle()
  return ids
}

describe('start', () => {
  it('may be called again after it failed, and holds nothing in between', async () => {
    const base = memory()
    const connect = vi.fn((context: ConnectionContext) => base.connect(context)).mockImplementationOnce(broken)
    const { bus, record } = rig({ transport: { ...base, connect } })
    const [health, processed] = [record('health'), record('processed')]
    bus.handle(Plain, AT_LEAST_ONCE, () => undefined)
    const error = await refusal(() => bus.start())
    expect(error.code).toBe('BROKER_UNREACHABLE')
    expect(error.message).toMatch(/memory:\/\/.*broken.*Check the URL/)
    expect(vi.getTimerCount()).toBe(0)
    await bus.start()
    await bus.send(Plain, ONE)
    await until(() => processed.length === 1)
    expect(health.map(({ status }) => status)).toEqual(['starting', 'new', 'starting', 'healthy'])
  })

  it('gives up on a broker that never answers', async () => {
    const { bus } = rig({ transport: { ...memory(), connect: never } })
    const started = track(bus.start())
    await advance(15_000)
    expect(started.error).toMatchObject({ code: 'BROKER_UNREACHABLE' })
  })

  it('names the subscription that cannot be consumed', async () => {
    const { bus } = rig({ transport: tampered(() => ({ consume: broken })) })
    bus.handle(Plain, AT_LEAST_ONCE, () => undefined)
    const error = await refusal(() => bus.start())
    expect([error.code, error.message]).toEqual(['BROKER_ERROR', expect.stringMatching(/"plain".*broken/)])
  })

  /** A transport whose first `losses` connections end when they are asked to consume. */
  function losing(losses: number): Transport {
    const lose = ({ lost }: ConnectionContext): never => (lost(new Error('hung up')), broken())
    return tampered((_, context) => (losses-- > 0 ? { consume: () => lose(context) } : {}))
  }

  it('goes on with the next connection if one ends while it subscribes', async () => {
    const { bus, record } = rig({ transport: losing(3) })
    const processed = record('processed')
    bus.handle(Plain, AT_LEAST_ONCE, () => undefined)
    const started = track(bus.start())
    await until(() => started.state !== 'pending')
    expect([started.state, bus.health().status]).toEqual(['resolved', 'healthy'])
    await bus.send(Plain, ONE)
    await until(() => processed.length === 1)
  })

  it('gives up after requestTimeoutMs if every connection ends so, and names the cause', async () => {
    const { bus } = rig({ transport: losing(Infinity) })
    bus.handle(Plain, AT_LEAST_ONCE, () => undefined)
    const [began, started] = [Date.now(), track(bus.start())]
    await until(() => started.state !== 'pending', 100)
    expect(Date.now() - began).toBe(10_000)
    expect(started.error).toMatchObject({ code: 'BROKER_ERROR', message: expect.stringMatching(/broken/) as string })
  })

  it('ends with STOPPED if the bus is stopped between such connections', async () => {
    const { bus } = rig({ transport: losing(Infinity) })
    bus.handle(Plain, AT_LEAST_ONCE, () => undefined)
    const started = track(bus.start())
    await settle()
    await bus.stop()
    await settle()
    expect([started.error, vi.getTimerCount()]).toMatchObject([{ code: 'STOPPED' }, 0])
  })

  it('ends with STOPPED if a listener stops the bus at once', async () => {
    const { bus } = rig()
    bus.on('health', () => bus.stop())
    expect((await refusal(() => bus.start())).code).toBe('STOPPED')
    await until(() => bus.health().status === 'stopped')
  })

  it('leaves no consumer behind, at whichever step stop() comes', async () => {
    for (let ticks = 0; ticks < 90; ticks++) {
      const transport = memory()
      const { bus } = rig({ transport })
      bus.handle(Plain, AT_LEAST_ONCE, () => undefined)
      const started = track(bus.start())
      for (let tick = 0; tick < ticks; tick++) await Promise.resolve()
      await bus.stop()
      await settle()
      expect([started.state === 'pending', bus.health().status, vi.getTimerCount()]).toEqual([false, 'stopped', 0])

      const successor = rig({ transport })
      const processed = successor.record('processed')
      successor.bus.handle(Plain, AT_LEAST_ONCE, () => undefined)
      await successor.bus.start()
      await Promise.all([successor.bus.send(Plain, ONE), successor.bus.send(Plain, ONE)])
      await settle()
      expect(processed, `stopped after ${ticks} ticks`).toHaveLength(2)
      await successor.bus.stop()
    }
  })

  it('leaves no consumer behind that joins after stop()', async () => {
    const [base, gate, asked] = [memory(), deferred(), deferred()]
    const transport = tampered(
      (real) => ({ consume: (...args) => (asked.resolve(), gate.promise.then(() => real.consume(...args))) }),
      base,
    )
    const { bus } = rig({ transport })
    bus.handle(Plain, AT_LEAST_ONCE, () => undefined)
    const started = track(bus.start())
    await asked.promise
    await bus.send(Plain, ONE, { id: 'm' })
    await bus.stop()
    gate.resolve()
    await settle()
    expect(started.error).toMatchObject({ code: 'STOPPED' })
    expect(await leftOver(base)).toEqual(['m'])
  })
})

describe('stop', () => {
  it('lets the running handler finish and gives back the rest', async () => {
    const [transport, gate] = [memory(), deferred()]
    const { bus, record } = rig({ transport })
    const acknowledged = record('acknowledged')
    bus.handle(Plain, { ...AT_LEAST_ONCE, concurrency: 1 }, () => gate.promise)
    await bus.start()
    await Promise.all(['1', '2', '3'].map((id) => bus.send(Plain, ONE, { id })))
    await settle()
    const stopped = track(bus.stop())
    expect(await leftOver(transport)).toEqual(['2', '3'])
    expect([stopped.state, bus.health().status]).toEqual(['pending', 'stopping'])
    gate.resolve()
    await settle()
    expect([stopped.state, acknowledged.map(({ id }) => id)]).toEqual(['resolved', ['1']])
  })

  it('aborts a handler at the deadline, and its message comes again', async () => {
    const [transport, started] = [memory(), deferred<Context>()]
    const { bus } = rig({ transport })
    bus.handle(Plain, AT_LEAST_ONCE, (_, ctx) => (started.resolve(ctx), never()))
    await bus.start()
    await bus.send(Plain, ONE, { id: 'm' })
    const { signal } = await started.promise
    const stopped = bus.stop({ timeoutMs: 500 })
    await advance(499)
    expect(signal.aborted).toBe(false)
    await Promise.all([stopped, advance(1)])
    expect(signal.reason).toMatchObject({ code: 'STOPPED' })
    expect(vi.getTimerCount()).toBe(0)
    expect(await leftOver(transport)).toEqual(['m'])
  })

  it('has its second to leave the broker though the process stood still past the deadline', async () => {
    let wakesAt = 0
    const after: Clock['after'] = (ms, callback) =>
      systemClock.after(Math.max(ms, wakesAt - performance.now()), callback)
    const harness = { clock: { ...systemClock, after }, register: ignore, track: ignore, entered: ignore }
    const { bus } = rig({ transport: { ...tamperedConsumer({ consumer: () => ({ close: never }) }), harness } })
    bus.handle(Plain, AT_LEAST_ONCE, never)
    await bus.start()
    await bus.send(Plain, ONE)
    await settle()
    wakesAt = performance.now() + 3000
    const stopped = track(bus.stop({ timeoutMs: 500 }))
    await advance(3999)
    expect(stopped.state).toBe('pending')
    await advance(1)
    expect(stopped.state).toBe('resolved')
  })

  it('does not wait out a backoff', async () => {
    const { bus, record } = rig()
    const retrying = record('retrying')
    bus.handle(Ordered, { ...AT_LEAST_ONCE, retry: { delayMs: 3_600_000 } }, broken)
    await bus.start()
    await bus.send(Ordered, ONE)
    await until(() => retrying.length === 1)
    await bus.stop()
    expect(vi.getTimerCount()).toBe(0)
  })

  it('waits for sends that nobody awaited', async () => {
    const { bus } = rig()
    await bus.start()
    const sends = [1, 2, 3].map((n) => track(bus.send(Ordered, { key: 'a', n })))
    await bus.stop()
    await settle()
    expect(sends.map(({ state }) => state)).toEqual(['resolved', 'resolved', 'resolved'])
  })

  it('rejects at the deadline the sends that the broker has not answered', async () => {
    const { bus } = rig({ transport: watched(never).transport })
    await bus.start()
    const sends = [1, 2].map((n) => track(bus.send(Ordered, { key: 'a', n })))
    await settle()
    await Promise.all([bus.stop({ timeoutMs: 5 }), advance(5)])
    expect(sends.map(({ error }) => error)).toMatchObject([
      { code: 'STOPPED', outcome: 'unknown' },
      { code: 'PREDECESSOR_FAILED', outcome: 'rejected' },
    ])
  })

  it.each<[string, () => Transport]>([
    ['Consumer.pause throws', () => tamperedConsumer({ consumer: () => ({ pause: broken }) })],
    ['Consumer.close throws', () => tamperedConsumer({ consumer: () => ({ close: broken }) })],
    ['Consumer.close stalls', () => tamperedConsumer({ consumer: () => ({ close: never }) })],
    ['Connection.close throws', () => tampered(() => ({ close: broken }))],
    ['Connection.close stalls', () => tampered(() => ({ close: never }))],
    ['Delivery.ack throws', () => tamperedConsumer({ delivery: () => ({ ack: broken }) })],
    ['Delivery.ack stalls', () => tamperedConsumer({ delivery: () => ({ ack: never }) })],
    ['Delivery.release throws', () => tamperedConsumer({ delivery: () => ({ release: broken }) })],
  ])('ends with no timer though %s', async (_, transport) => {
    const { bus } = rig({ transport: transport() })
    const gate = deferred()
    bus.handle(Plain, { ...AT_LEAST_ONCE, concurrency: 1 }, () => gate.promise)
    await bus.start()
    await Promise.all([bus.send(Plain, ONE), bus.send(Plain, ONE)])
    await settle()
    const stopped = track(bus.stop({ timeoutMs: 100 }))
    gate.resolve()
    await advance(1100)
    expect([stopped, bus.health().status, vi.getTimerCount()]).toEqual([{ state: 'resolved' }, 'stopped', 0])
  })
})

describe('health', () => {
  it('follows an outage, through which sends wait and handlers come back', async () => {
    const base = memory()
    let down = false
    let context: ConnectionContext | undefined
    const connect = (given: ConnectionContext) => (down ? broken() : base.connect((context = given)))
    const { bus, logs, record } = rig({ transport: { ...base, connect } })
    const processed = record('processed')
    bus.handle(Plain, AT_LEAST_ONCE, () => undefined)
    await bus.start()
    expect(bus.health()).toEqual({ status: 'healthy', problems: [] })

    down = true
    const since = new Date()
    context?.lost(new Error('the socket closed'))
    await settle()
    expect(bus.health().status).toBe('unhealthy')
    const sent = track(bus.send(Plain, ONE))
    await settle()
    const health = record('health')
    await advance(20_000)
    expect(health).toEqual([])
    expect(bus.health().problems).toContainEqual(
      expect.objectContaining({ component: `memory at ${base.address}`, since }),
    )

    down = false
    await until(() => processed.length === 1 && bus.health().status === 'healthy', 100)
    expect(sent.state).toBe('resolved')
    const levels = logs.map(({ level }) => level).filter((level) => level !== 'debug')
    expect(levels).toEqual(['warn', 'warn', 'warn', 'info', 'info', 'info'])
  })

  it.each([
    ['rejects', () => Promise.reject(new Error('broken'))],
    // eslint-disable-next-line @typescript-eslint/prefer-promise-reject-errors -- the case under test
    ['rejects with nothing', () => Promise.reject(undefined)],
    ['throws', broken],
    ['stalls', never],
  ])('of an idle bus is unhealthy for as long as ping %s', async (_, fail) => {
    let down = true
    const { bus, record } = rig({ transport: tampered((real) => ({ ping: () => (down ? fail() : real.ping()) })) })
    await bus.start()
    const health = record('health')
    await advance(60_000)
    expect(health.map(({ status }) => status)).toEqual(['unhealthy'])
    down = false
    await until(() => bus.health().status === 'healthy', 1000)
  })

  it('shows trouble that a consumer reported while it joined', async () => {
    const transport = tamperedConsumer({ consumer: (_, intake) => (intake.report(new Error('no leader')), {}) })
    const { bus } = rig({ transport })
    bus.handle(Plain, AT_LEAST_ONCE, () => undefined)
    await bus.start()
    expect(bus.health()).toMatchObject({ status: 'unhealthy', problems: [{ message: 'no leader' }] })
  })
})

it('does not call the broker unhealthy for a ping that meets its own goodbye', async () => {
  let closing = false
  const transport = tampered(() => ({
    ping: () => (closing ? Promise.reject(new Error('Connection closing')) : Promise.resolve()),
    close: () => ((closing = true), new Promise((resolve) => setTimeout(resolve, 3000))),
  }))
  const { bus, logs } = rig({ transport })
  await bus.start()
  await Promise.all([bus.stop(), advance(3000)])
  expect([closing, logs]).toEqual([true, []])
})
