import { describe, expect, it } from 'vitest'
import { command, RetryAfterError } from 'waybill'
import { memory } from 'waybill/memory'
import { deferred, type Intake } from '@waybill/core/internal'
import { advance, AT_LEAST_ONCE, broken, never, ONE, Ordered, Plain, refusal, rig, settle, step } from './rig.js'
import { tampered, tamperedConsumer, track, until, useRig, type Rig } from './rig.js'

useRig()

function sendMany({ bus }: Rig, contract: typeof Plain, count: number) {
  return Promise.all(Array.from({ length: count }, (_, n) => bus.send(contract, { key: `k${n % 3}`, n })))
}

describe('a rate limit', () => {
  it.each([Plain, Ordered])('spreads a backlog and its retries evenly ($name)', async (contract) => {
    const made = rig()
    const starts: number[] = []
    const options = { ...AT_LEAST_ONCE, retry: { delayMs: 0 }, rateLimit: { messages: 10 } }
    made.bus.handle(contract, options, (_, { attempt }) => starts.push(Date.now()) && attempt === 1 && broken())
    await made.bus.start()
    await sendMany(made, contract, 15)
    await until(() => starts.length === 30)
    const spans = starts.slice(10).map((time, index) => time - (starts[index] ?? NaN))
    expect(Math.min(...spans)).toBeGreaterThanOrEqual(1000)
    expect(Math.max(...spans)).toBeLessThan(1050)
  })

  it('does not make stop() wait for the next turn', async () => {
    const made = rig()
    let runs = 0
    made.bus.handle(Plain, { ...AT_LEAST_ONCE, rateLimit: { messages: 1, perMs: 3_600_000 } }, () => runs++)
    await made.bus.start()
    await sendMany(made, Plain, 5)
    await settle()
    const stopped = track(made.bus.stop())
    await settle()
    expect([stopped.state, runs]).toEqual(['resolved', 1])
  })

  it('is not spent on messages that have expired', async () => {
    const { bus, record } = rig()
    const expired = record('expired')
    const control = bus.handle(Plain, { ...AT_LEAST_ONCE, rateLimit: { messages: 1, perMs: 60_000 } }, broken)
    control.pause()
    await bus.start()
    await Promise.all(Array.from({ length: 50 }, () => bus.send(Plain, ONE, { expiresInMs: 10 })))
    await advance(10)
    control.resume()
    await until(() => expired.length === 50, 0)
  })

  it('keeps its pace when messages expire faster than it lets them through', async () => {
    const { bus } = rig()
    const starts: number[] = []
    bus.handle(Plain, { ...AT_LEAST_ONCE, rateLimit: { messages: 10 } }, () => starts.push(Date.now()))
    await bus.start()
    for (let sends = 0; sends < 200; sends++) {
      await bus.send(Plain, ONE, { expiresInMs: 1000 })
      await settle()
      await advance(50)
    }
    expect(starts.length).toBeGreaterThanOrEqual(98)
  })

  it('is refused if a message would wait for its turn longer than a lease lasts', async () => {
    const base = memory()
    const { bus } = rig({ transport: { ...base, capabilities: { ...base.capabilities, maxLeaseMs: 3_600_000 } } })
    bus.handle(Plain, { ...AT_LEAST_ONCE, rateLimit: { messages: 1, perMs: 600_000 } }, broken)
    expect(await refusal(() => bus.start())).toMatchObject({ code: 'UNSUPPORTED', message: /Lower concurrency/ })
  })
})

describe('a pause', () => {
  it.each([Plain, Ordered])(
    'lets running handlers finish, starts none, and uses no attempt ($name)',
    async (contract) => {
      const made = rig()
      const gate = deferred()
      const runs: [number, number][] = []
      const control = made.bus.handle(contract, { ...AT_LEAST_ONCE, concurrency: 1 }, ({ n }, { attempt }) => {
        runs.push([n, attempt])
        return gate.promise
      })
      await made.bus.start()
      await sendMany(made, contract, 6)
      await until(() => runs.length === 1)
      control.pause()
      const drained = track(control.drained())
      await settle()
      expect([control.paused, drained.state]).toEqual([true, 'pending'])
      gate.resolve()
      await advance(60_000)
      await settle()
      expect([runs.length, drained.state, made.bus.health().status]).toEqual([1, 'resolved', 'healthy'])
      control.resume()
      await until(() => runs.length === 6, 0)
      expect(runs.toSorted()).toEqual([0, 1, 2, 3, 4, 5].map((n) => [n, 1]))
    },
  )

  it('keeps the count and the wait of an ordered message that was between retries', async () => {
    const { bus, record } = rig()
    const dead = record('dead-lettered')
    const runs: [number, number][] = []
    const control = bus.handle(Ordered, { ...AT_LEAST_ONCE, retry: { attempts: 3 } }, (_, { attempt }): never => {
      runs.push([attempt, Date.now() - began])
      control.pause()
      setTimeout(() => control.resume(), 100)
      throw new RetryAfterError('503', { delayMs: 5000 })
    })
    await bus.start()
    const began = Date.now()
    await bus.send(Ordered, ONE)
    await until(() => dead.length === 1, 100)
    expect(runs).toEqual([
      [1, 0],
      [2, 5000],
      [3, 10_000],
    ])
  })

  it('keeps the count of an ordered message that was waiting for a slot', async () => {
    const { bus, record } = rig()
    const dead = record('dead-lettered')
    const runs: string[] = []
    const options = { ...AT_LEAST_ONCE, concurrency: 1, retry: { attempts: 2, delayMs: 10 } }
    const control = bus.handle(Ordered, options, async ({ key }, { attempt }): Promise<void> => {
      runs.push(`${key}${attempt}`)
      if (key === 'a') broken()
      await new Promise((resolve) => setTimeout(resolve, 100))
      control.pause()
      control.resume()
    })
    await bus.start()
    await Promise.all(['a', 'b'].map((key) => bus.send(Ordered, { key, n: 1 })))
    await until(() => dead.length === 1)
    expect(runs).toEqual(['a1', 'b1', 'a2'])
  })

  it('leaves the messages to another process', async () => {
    const transport = memory()
    const [paused, other] = [rig({ transport }), rig({ transport })]
    const control = paused.bus.handle(Plain, { ...AT_LEAST_ONCE, concurrency: 1 }, (): void => control.pause())
    await paused.bus.start()
    await sendMany(paused, Plain, 10)
    await until(() => control.paused)
    const processed = other.record('processed')
    other.bus.handle(Plain, AT_LEAST_ONCE, () => undefined)
    await other.bus.start()
    await until(() => processed.length === 9)
  })

  it('keeps one consumer at a time, and each message once, however it is toggled', async () => {
    let open = 0
    const transport = tamperedConsumer({
      consumer(real) {
        expect(++open).toBe(1)
        return { close: () => (open--, real.close()) }
      },
    })
    const made = rig({ transport })
    const seen: number[] = []
    const control = made.bus.handle(Ordered, AT_LEAST_ONCE, ({ n }) => void seen.push(n))
    await made.bus.start()
    await sendMany(made, Ordered, 300)
    for (let turns = 0; turns < 60; turns++) {
      control.pause()
      for (let turn = 0; turn < turns; turn++) await Promise.resolve()
      control.resume()
      for (let turn = 0; turn < turns % 7; turn++) await Promise.resolve()
      if (turns % 3 === 0) await new Promise((resolve) => setImmediate(resolve))
    }
    await until(() => seen.length >= 300, 0)
    expect(seen.filter((n) => n % 3 === 0)).toEqual(Array.from({ length: 100 }, (_, n) => 3 * n))
    expect([seen.length, made.logs.filter(({ level }) => level !== 'debug')]).toEqual([300, []])
  })

  it('ends the complaint about a consumer that cannot attach', async () => {
    let consumers = 0
    let intake: Intake | undefined
    const transport = tampered((real) => ({
      consume: (subscription, given) => (consumers++ === 0 ? real.consume(subscription, (intake = given)) : broken()),
    }))
    const { bus } = rig({ transport })
    const control = bus.handle(Plain, AT_LEAST_ONCE, broken)
    await bus.start()
    intake?.fail(new Error('gone'))
    await until(() => consumers === 3)
    expect(bus.health().status).toBe('unhealthy')
    control.pause()
    await control.drained()
    expect(bus.health().status).toBe('healthy')
  })

  it('does not outlast stop(), even behind a handler that never ends', async () => {
    const { bus, record } = rig()
    const received = record('received')
    const control = bus.handle(Plain, AT_LEAST_ONCE, never)
    await bus.start()
    await bus.send(Plain, ONE)
    await until(() => received.length === 1)
    control.pause()
    const drained = track(control.drained())
    await Promise.all([bus.stop({ timeoutMs: 100 }), advance(100)])
    control.resume()
    await settle()
    expect([drained.state, received.length]).toEqual(['resolved', 1])
  })
})

describe('a retry delay that the handler names', () => {
  async function delaysFor(contract: typeof Plain, delayMs: unknown) {
    const { bus, record } = rig()
    const retrying = record('retrying')
    const starts: number[] = []
    bus.handle(contract, { ...AT_LEAST_ONCE, retry: { attempts: 2, delayMs: 70, maxDelayMs: 70 } }, () => {
      starts.push(Date.now())
      throw new RetryAfterError('429', { delayMs: delayMs as number })
    })
    const dead = record('dead-lettered')
    await bus.start()
    await bus.send(contract, ONE)
    await until(() => dead.length === 1, 500)
    expect((starts[1] ?? NaN) - (starts[0] ?? NaN)).toBeGreaterThanOrEqual(retrying[0]?.delayMs ?? NaN)
    expect(dead).toMatchObject([{ reason: 'attempts-exhausted', attempt: 2 }])
    return retrying.map((each) => each.delayMs)
  }

  const Brief = command('brief', { schema: step, retentionMs: 60_000 })
  const BriefOrdered = command('brief', { schema: step, retentionMs: 60_000, orderBy: ({ key }) => key })

  it.each([
    ['replaces the backoff and its cap', Plain, 5000.2, 5001],
    ['replaces them in place', Ordered, 5000, 5000],
    ['is no wait if it is past', Plain, -3, 0],
    ['gives way to the backoff if it is NaN', Plain, NaN, 70],
    ['gives way to the backoff if it is text', Plain, '120', 70],
    ['never outlasts the retention', Brief, Infinity, 60_000],
    ['shares the retention among the attempts of an ordered message', BriefOrdered, Infinity, 30_000],
  ])('%s', async (_, contract, named, expected) => {
    expect(await delaysFor(contract, named)).toEqual([expected])
  })
})
