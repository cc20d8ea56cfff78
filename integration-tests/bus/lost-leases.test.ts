import { describe, expect, it } from 'vitest'
import { RetryAfterError, type HandlerOptions, type Transport } from 'waybill'
import { memory } from 'waybill/memory'
import type { Dedupe } from '../../packages/core/src/storage/idempotency.js'
import { advance, AT_LEAST_ONCE, broken, Happened, lettersOf, never, ONE, Ordered, Plain, rig } from './rig.js'
import { settle, tampered, tamperedConsumer, until, useRig } from './rig.js'

useRig()

const TEN_MINUTES = 600_000
const pause = (ms: number) => new Promise((resolve) => setTimeout(resolve, ms))

/** A broker on which a test can end all leases, by an outage or by a block of the event loop. */
function losing(base: Transport = memory()) {
  const connections = new Set<(error: Error) => void>()
  const transport = tampered((_, context) => {
    connections.add((error) => context.lost(error))
    return {}
  }, base)
  const disconnect = (): void => {
    for (const lost of connections) lost(new Error('the lease is over'))
    connections.clear()
  }
  /** The clock moves while no timer fires. As on a real broker, the loss shows only when one does. */
  const block = (ms = 2 * base.timing.leaseMs): void => {
    const now = performance.now.bind(performance)
    Object.assign(performance, { now: () => now() + ms })
    if (ms >= base.timing.leaseMs) setTimeout(disconnect, 0)
  }
  return { transport, disconnect, block }
}

describe('a handler that blocks the event loop', () => {
  it.each([Ordered, Plain])('past its lease runs five times and is one dead letter ($name)', async (contract) => {
    const { transport, block } = losing()
    const { bus, record } = rig({ transport })
    const [letters, retries, processed] = [record('dead-lettered'), record('retrying'), record('processed')]
    let runs = 0
    bus.handle(contract, AT_LEAST_ONCE, async ({ n }) => {
      await pause(n === 1 ? 10 : 1000)
      if (n !== 1) return
      runs++
      block()
      broken()
    })
    await bus.start()
    await Promise.all([bus.send(contract, { key: 'b', n: 2 }), bus.send(contract, ONE, { id: 'blocker' })])
    await bus.send(contract, { key: 'a', n: 3 })
    await until(() => runs > 10 || (letters.length > 0 && processed.length === 2), 100)
    expect([runs, retries, bus.health().status]).toEqual([5, [], 'healthy'])
    expect(await lettersOf(bus, contract)).toMatchObject([
      { id: 'blocker', reason: 'worker-blocked', error: expect.stringContaining('raise leaseMs') as string },
    ])

    await bus.deadLetters(contract).redrive()
    await until(() => letters.length === 2, 100)
    expect(runs).toBe(10)
  })

  it('past the lease of a broadcast is dropped', async () => {
    let runs = 0
    const { transport, block } = losing()
    const { bus, record } = rig({ transport })
    const dropped = record('dropped')
    bus.subscribe(Happened, { ...AT_LEAST_ONCE, broadcast: true }, async () => {
      runs++
      block()
      await pause(10)
    })
    await bus.start()
    await bus.publish(Happened, ONE)
    await until(() => runs > 10 || dropped.length > 0, 100)
    expect([runs, dropped]).toMatchObject([5, [{ reason: 'worker-blocked' }]])
  })

  it('is found though each delivery first waits for the claim of the one before', async () => {
    const { transport, block } = losing()
    const { bus, record } = rig({ transport })
    const letters = record('dead-lettered')
    let [runs, claims] = [0, 0]
    const store = {
      name: 'tests',
      ping: () => Promise.resolve(),
      once: async (_: unknown, work: (tx: undefined) => Promise<void>) =>
        claims++ % 2 === 0 ? 'busy' : work(undefined).then(() => 'done'),
    }
    const dedupe = { open: () => store } as unknown as Dedupe
    bus.handle(Ordered, { ...AT_LEAST_ONCE, dedupe }, async () => {
      runs++
      block()
      await pause(10)
    })
    await bus.start()
    await bus.send(Ordered, ONE)
    await until(() => runs > 10 || letters.length > 0, 100)
    expect([runs, letters]).toMatchObject([5, [{ reason: 'worker-blocked' }]])
  })

  it('and keeps its lease is retried as any other', async () => {
    const { transport, block } = losing()
    const { bus, record } = rig({ transport })
    const processed = record('processed')
    bus.handle(Ordered, { ...AT_LEAST_ONCE, retry: { attempts: 10, delayMs: 10 } }, (_, { attempt }) => {
      block(transport.timing.leaseMs / 2)
      if (attempt < 10) broken()
    })
    await bus.start()
    await bus.send(Ordered, ONE)
    await until(() => processed.length === 1, 100)
    expect(await lettersOf(bus, Ordered)).toEqual([])
  })
})

describe('leases that are lost to outages', () => {
  it('never count against the message that was running, in its own worker or in the next', async () => {
    const broker = memory()
    const { transport, disconnect } = losing(broker)
    const first = rig({ transport })
    let runs = 0
    first.bus.handle(Plain, AT_LEAST_ONCE, () => {
      if (++runs > 12) return void first.bus.stop()
      disconnect()
    })
    await first.bus.start()
    await first.bus.send(Plain, ONE, { id: 'twin' })
    await until(() => first.bus.health().status === 'stopped', 500)

    const next = rig({ transport: tamperedConsumer({ delivery: () => ({ redeliveries: 12 }) }, broker) })
    const processed = next.record('processed')
    next.bus.handle(Plain, AT_LEAST_ONCE, () => undefined)
    await next.bus.start()
    await next.bus.send(Plain, ONE, { id: 'twin' })
    await until(() => processed.length === 1)
    expect(next.logs).toEqual([])
    expect(await lettersOf(next.bus, Plain)).toEqual([])
  })

  it('do not give an ordered message its attempts back', async () => {
    const { transport, disconnect } = losing()
    const { bus, record } = rig({ transport })
    const letters = record('dead-lettered')
    const attempts: number[] = []
    bus.handle(Ordered, AT_LEAST_ONCE, (_, { attempt }) => attempts.push(attempt) && broken())
    bus.on('retrying', disconnect)
    await bus.start()
    await bus.send(Ordered, ONE)
    await until(() => attempts.length > 10 || letters.length > 0, 500)
    expect(attempts).toEqual([1, 2, 3, 4, 5])
  })
})

describe('on a broker whose leases end after two hours', () => {
  async function worker(contract: typeof Ordered, options: object, handler: (n: number, attempt: number) => unknown) {
    const base = memory()
    const { transport, disconnect } = losing({
      ...base,
      capabilities: { ...base.capabilities, maxLeaseMs: 12 * TEN_MINUTES },
    })
    const { bus, record } = rig({ transport })
    const settings = { ...AT_LEAST_ONCE, ...options } as Extract<HandlerOptions, { delivery: 'at-least-once' }>
    bus.handle(contract, settings, ({ n }, { attempt }) => handler(n, attempt))
    const [letters, processed, retries] = [record('dead-lettered'), record('processed'), record('retrying')]
    await bus.start()
    await Promise.all([1, 2].map((n) => bus.send(contract, { key: 'a', n }, { id: `m${n}` })))
    await settle()
    const oneLease = async (): Promise<void> => {
      await advance(12 * TEN_MINUTES - 60_000)
      await settle()
      await advance(60_000)
      disconnect()
      await until(() => bus.health().status === 'healthy', 100)
    }
    return { letters, processed, retries, oneLease }
  }

  it.each<[string, object, () => unknown]>([
    ['timeouts', { timeoutMs: 4 * TEN_MINUTES }, never],
    ['first run and its grace', { timeoutMs: 12 * TEN_MINUTES }, never],
    ['graces', { graceMs: 5 * TEN_MINUTES }, never],
    [
      'timeouts and named delays',
      { timeoutMs: TEN_MINUTES },
      () =>
        pause(TEN_MINUTES - 1).then(() => Promise.reject(new RetryAfterError('busy', { delayMs: 24 * TEN_MINUTES }))),
    ],
  ])('an ordered message whose %s fill the lease is a dead letter, and its key goes on', async (_, options, fail) => {
    const { letters, processed, oneLease } = await worker(Ordered, options, (n) => n === 1 && fail())
    await oneLease()
    expect(letters).toMatchObject([{ id: 'm1', reason: 'attempts-exhausted' }])
    expect(String(letters[0]?.error)).toContain("filled the broker's longest lease")
    expect(processed).toMatchObject([{ id: 'm2' }])
  })

  it('an unordered run that fills the lease uses an attempt', async () => {
    const { retries, oneLease } = await worker(
      Plain,
      { timeoutMs: 12 * TEN_MINUTES },
      (n, attempt) => n + attempt === 2 && never(),
    )
    await oneLease()
    expect(retries).toMatchObject([{ id: 'm1', attempt: 1, error: { code: 'HANDLER_TIMEOUT' } }])
  })

  it('long timeouts cost a message that fails quickly none of its attempts', async () => {
    const { letters, processed, oneLease } = await worker(
      Ordered,
      { timeoutMs: 12 * TEN_MINUTES },
      (_, attempt) => attempt < 5 && broken(),
    )
    await oneLease()
    expect([letters.length, processed.length]).toEqual([0, 2])
  })

  it('a message that spent its lease behind another is not given up', async () => {
    const { letters, retries, processed, oneLease } = await worker(Ordered, { timeoutMs: 10 * TEN_MINUTES }, () =>
      pause(7 * TEN_MINUTES),
    )
    await oneLease()
    await oneLease()
    await oneLease()
    expect([letters.length, retries.length, processed.length]).toEqual([0, 0, 2])
  })
})
