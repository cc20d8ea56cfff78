import { describe, expect, it, vi } from 'vitest'
import { command, PermanentError, type Context } from 'waybill'
import { memory } from 'waybill/memory'
import { deferred, type Intake } from '@waybill/core/internal'
import { advance, all, AT_LEAST_ONCE, broken, Happened, lettersOf, never, ONE, Ordered, Plain, rig } from './rig.js'
import { sendError, settle, standard, tampered, tamperedConsumer, track, until, useRig, watched } from './rig.js'

useRig()

/** A transport whose latest intake the test can reach. */
function withIntake(base = memory()) {
  const intakes: Intake[] = []
  const transport = tamperedConsumer({ consumer: (_, intake) => (intakes.push(intake), {}) }, base)
  return { transport, intake: () => intakes.at(-1) ?? broken() }
}

describe('events', () => {
  it('tell each step of a message that fails once', async () => {
    const { bus } = rig()
    const trail: string[] = []
    bus.on('accepted', ({ id }) => trail.push(`accepted ${id}`))
    for (const name of ['received', 'retrying', 'processed', 'acknowledged'] as const) {
      bus.on(name, ({ attempt }) => trail.push(`${name} ${attempt}`))
    }
    bus.handle(Plain, AT_LEAST_ONCE, (_, { attempt }) => attempt === 1 && broken())
    await bus.start()
    await bus.send(Plain, ONE, { id: 'm' })
    await until(() => trail.includes('acknowledged 2'), 500)
    expect(trail.join(', ')).toBe(
      'accepted m, received 1, retrying 1, acknowledged 1, received 2, processed 2, acknowledged 2',
    )
  })

  it('do not claim an acknowledgement that failed', async () => {
    const { bus, logs, record } = rig({ transport: tamperedConsumer({ delivery: () => ({ ack: broken }) }) })
    const [processed, acknowledged] = [record('processed'), record('acknowledged')]
    bus.handle(Plain, AT_LEAST_ONCE, () => undefined)
    await bus.start()
    await bus.send(Plain, ONE)
    await until(() => processed.length === 1)
    expect([acknowledged, logs]).toMatchObject([[], [{ level: 'warn' }]])
  })

  it('tell of a gap', async () => {
    const { transport, intake } = withIntake()
    const { bus, record } = rig({ transport })
    const gaps = record('gap')
    bus.subscribe(Happened, AT_LEAST_ONCE, () => undefined)
    await bus.start()
    intake().gap('3 to 9')
    expect(gaps).toEqual([{ contract: 'happened', group: 'tests', detail: '3 to 9' }])
  })
})

describe('retries', () => {
  it.each([Plain, Ordered])('with no delay use up their attempts ($name)', async (contract) => {
    const { bus, record } = rig()
    const dead = record('dead-lettered')
    const attempts: number[] = []
    bus.handle(contract, { ...AT_LEAST_ONCE, retry: { attempts: 4, delayMs: 0 } }, (_, { attempt }) => {
      attempts.push(attempt)
      broken()
    })
    await bus.start()
    await bus.send(contract, ONE)
    await until(() => dead.length === 1, 1)
    expect(attempts).toEqual([1, 2, 3, 4])
    expect(await lettersOf(bus, contract)).toMatchObject([{ reason: 'attempts-exhausted', attempts: 4 }])
  })

  it('in place take no longer when the clock is set back', async () => {
    const { bus, record } = rig()
    const [retrying, processed] = [record('retrying'), record('processed')]
    bus.handle(Ordered, AT_LEAST_ONCE, (_, { attempt }) => attempt === 1 && broken())
    await bus.start()
    await bus.send(Ordered, ONE)
    await until(() => retrying.length === 1)
    vi.setSystemTime(Date.now() - 3_600_000)
    await advance(1500)
    expect(processed).toHaveLength(1)
  })

  it('in place wait their whole delay though a timer fires early', async () => {
    const { bus, record } = rig()
    const [retrying, processed] = [record('retrying'), record('processed')]
    const retry = { delayMs: 100, maxDelayMs: 100 }
    bus.handle(Ordered, { ...AT_LEAST_ONCE, retry }, (_, { attempt }) => attempt === 1 && broken())
    await bus.start()
    await bus.send(Ordered, ONE)
    await until(() => retrying.length === 1)
    const now = performance.now.bind(performance)
    vi.spyOn(performance, 'now').mockImplementation(() => now() - 0.5)
    await advance(100)
    expect(processed).toHaveLength(0)
    await advance(1)
    expect(processed).toHaveLength(1)
  })

  it('send the same ids again, in one chain', async () => {
    const { transport, batches } = watched()
    const { bus, record } = rig({ transport })
    const processed = record('processed')
    bus.handle(Plain, AT_LEAST_ONCE, async (_, { publish, attempt }) => {
      await Promise.all([publish(Happened, ONE), publish(Happened, ONE)])
      if (attempt === 1) broken()
    })
    await bus.start()
    await bus.send(Plain, ONE, { id: 'm', correlationId: 'chain' })
    await until(() => processed.length === 1, 500)
    const [, first = [], second = []] = batches
    expect(new Set(first.map(({ id }) => id)).size).toBe(2)
    expect(second).toMatchObject(first.map(({ id }) => ({ id, causationId: 'm', correlationId: 'chain' })))
  })
})

describe('a run', () => {
  it('fails if a send that it did not await fails', async () => {
    const { transport } = watched((store, batch) => (batch[0]?.type === 'happened' ? all('refused', batch) : store()))
    const { bus, record } = rig({ transport })
    const retrying = record('retrying')
    bus.handle(Plain, AT_LEAST_ONCE, (_, ctx) => void ctx.publish(Happened, ONE))
    await bus.start()
    await bus.send(Plain, ONE)
    await until(() => retrying.length === 1)
    expect(retrying[0]?.error).toMatchObject({ code: 'SEND_REFUSED' })
  })

  it('cannot send after its end', async () => {
    const { bus } = rig()
    const ran = deferred<Context>()
    bus.handle(Plain, AT_LEAST_ONCE, (_, ctx) => ran.resolve(ctx))
    await bus.start()
    await bus.send(Plain, ONE)
    await settle()
    expect((await sendError((await ran.promise).publish(Happened, ONE))).code).toBe('HANDLER_ENDED')
  })

  it('that timed out keeps its key until the grace period ends', async () => {
    const { bus } = rig()
    const runs: Context[] = []
    const options = { ...AT_LEAST_ONCE, timeoutMs: 100, graceMs: 50, retry: { attempts: 1 } }
    bus.handle(Ordered, options, ({ n }, ctx) => (runs.push(ctx), n === 1 && never()))
    await bus.start()
    await Promise.all([1, 2].map((n) => bus.send(Ordered, { key: 'a', n })))
    await settle()
    await advance(149)
    await settle()
    expect(runs.map(({ signal }) => signal.reason as unknown)).toMatchObject([{ code: 'HANDLER_TIMEOUT' }])
    await until(() => runs.length === 2, 1)
    expect((await lettersOf(bus, Ordered))[0]?.error).toContain('timeoutMs of 100')
  })

  it('does not begin with at-most-once unless the acknowledgement arrived', async () => {
    const { bus, logs } = rig({ transport: tamperedConsumer({ delivery: () => ({ ack: broken }) }) })
    const handler = vi.fn()
    bus.handle(Plain, { delivery: 'at-most-once' }, handler)
    await bus.start()
    await bus.send(Plain, ONE)
    await until(() => logs.length === 1)
    expect(handler).not.toHaveBeenCalled()
  })

  it('is not held up for ever by a foreign message whose schema never answers', async () => {
    const schema = standard<number>((value) => (value === 1 ? never() : { value }))
    const Stuck = command('c', { schema, id: String })
    const foreign = tamperedConsumer({ delivery: ({ message }) => ({ message: { headers: {}, body: message.body } }) })
    const { bus, record } = rig({ transport: foreign })
    const [processed, dead] = [record('processed'), record('dead-lettered')]
    bus.handle(Stuck, { ...AT_LEAST_ONCE, timeoutMs: 100 }, () => undefined)
    await bus.start()
    const Lax = command('c', { schema: standard<number>((value) => ({ value })) })
    await Promise.all([bus.send(Lax, 1), bus.send(Lax, 2)])
    await until(() => processed.length === 1 && dead.length === 1)
    expect([processed, dead]).toMatchObject([[{ id: '2' }], [{ reason: 'invalid-payload' }]])
  })
})

describe('a lost lease', () => {
  it('aborts the run, whose late result settles nothing and whose key waits for it', async () => {
    const [{ transport, intake }, gate] = [withIntake(), deferred()]
    const { bus, record } = rig({ transport })
    const [lost, processed, received] = [record('lease-lost'), record('processed'), record('received')]
    const runs: Context[] = []
    bus.handle(Ordered, AT_LEAST_ONCE, async (_, ctx) => {
      if (runs.push(ctx) > 1) return
      await gate.promise
      throw new PermanentError('late')
    })
    await bus.start()
    await bus.send(Ordered, ONE)
    await until(() => runs.length === 1)
    intake().fail(new Error('rebalanced'))
    await until(() => received.length === 2)
    expect(runs.map(({ signal }) => signal.reason as unknown)).toMatchObject([{ code: 'LEASE_LOST' }])
    gate.resolve()
    await until(() => processed.length === 1)
    expect([lost.length, runs[1]?.attempt, await lettersOf(bus, Ordered)]).toEqual([1, 1, []])
  })

  it('is reported once, also for a run that had timed out', async () => {
    const { transport, intake } = withIntake()
    const { bus, record } = rig({ transport })
    const lost = record('lease-lost')
    bus.handle(Ordered, { ...AT_LEAST_ONCE, timeoutMs: 10 }, never)
    await bus.start()
    await bus.send(Ordered, ONE)
    await settle()
    await advance(10)
    intake().fail(new Error('rebalanced'))
    await settle()
    void intake().recall()
    expect(lost).toHaveLength(1)
  })

  it('stores no dead letter once it is known', async () => {
    const gate = deferred()
    let writes = 0
    const base = tampered((real) => ({
      topology: {
        ...real.topology,
        inspect: async (resource) => (await (writes > 0 ? gate.promise : undefined), real.topology.inspect(resource)),
      },
      deadLetters: (subscription) => {
        const queue = real.deadLetters(subscription)
        return { ...queue, write: (letter) => (++writes === 1 ? broken() : queue.write(letter)) }
      },
    }))
    const { transport, intake } = withIntake(base)
    const { bus, record } = rig({ transport })
    const processed = record('processed')
    bus.handle(Plain, { ...AT_LEAST_ONCE, retry: { attempts: 1 } }, () => writes === 0 && broken())
    await bus.start()
    await bus.send(Plain, ONE)
    await until(() => writes === 1)
    await advance(100)
    intake().fail(new Error('rebalanced'))
    await settle()
    gate.resolve()
    await until(() => processed.length === 1)
    expect(await lettersOf(bus, Plain)).toEqual([])
  })
})

describe('the write of a dead letter', () => {
  function withWrite(before: () => unknown) {
    return tampered((real) => ({
      deadLetters: (subscription) => {
        const queue = real.deadLetters(subscription)
        return { ...queue, write: async (letter) => (await before(), queue.write(letter)) }
      },
    }))
  }
  const refuse = () => Promise.reject(new PermanentError('no such account'))

  it('comes before the acknowledgement, and shows in health() while it fails', async () => {
    let down = true
    const { bus, record } = rig({ transport: withWrite(() => down && broken()) })
    const acknowledged = record('acknowledged')
    bus.handle(Plain, AT_LEAST_ONCE, refuse)
    await bus.start()
    await bus.send(Plain, ONE)
    await settle()
    await advance(30_000)
    expect([acknowledged, bus.health().status]).toEqual([[], 'unhealthy'])
    down = false
    await until(() => acknowledged.length === 1, 500)
    expect(bus.health().status).toBe('healthy')
    expect(await lettersOf(bus, Plain)).toMatchObject([{ reason: 'permanent-error', attempts: 1 }])
  })

  it('is waited for by a recall', async () => {
    const gate = deferred()
    const { transport, intake } = withIntake(withWrite(() => gate.promise))
    const { bus, record } = rig({ transport })
    const acknowledged = record('acknowledged')
    bus.handle(Plain, AT_LEAST_ONCE, refuse)
    await bus.start()
    await bus.send(Plain, ONE)
    await settle()
    const recalled = track(intake().recall())
    await settle()
    expect(recalled.state).toBe('pending')
    gate.resolve()
    await until(() => recalled.state === 'resolved')
    expect([acknowledged.length, (await lettersOf(bus, Plain)).length]).toEqual([1, 1])
  })
})
