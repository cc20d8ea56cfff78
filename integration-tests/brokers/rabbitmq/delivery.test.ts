import { setTimeout as delay } from 'node:timers/promises'
import { deferred, ignore, type Transport } from '@waybill/core/internal'
import { describe, test } from 'vitest'
import { command, transportFromUrl, type Bus } from 'waybill'
import { need, withLongTimeouts } from '../../support/servers.js'
import { eventually } from '../../support/wait.js'
import { delivery, Paid, Pay, Post, range, schema, setUp } from './rig.js'

const urls = await need('rabbitmq')
const url = urls?.rabbitmq ?? ''
const suite = describe.runIf(urls).concurrent

const Quote = command('quote', { schema, durability: 'transient' })

suite('sending and consuming', () => {
  test.for(['deleteQueue', 'deleteExchange'] as const)('a command sent after %s is stored', async (remove, context) => {
    const { expect } = context
    const { bare, started, nameOf } = await setUp(context, url)
    const bus = await started()
    await bus.send(Pay, { n: 1 })
    await bare.purgeQueue(nameOf(Pay))
    await bare[remove](nameOf(Pay))
    await Promise.all(range(3).map((n) => bus.send(Pay, { n }, { id: 'same' })))
    await eventually(async () => expect((await bare.checkQueue(nameOf(Pay))).messageCount).toBe(3))
  })

  test("a message over the broker's own limit is refused, and its neighbours are stored", async (context) => {
    const { expect } = context
    const { started } = await setUp(context, url)
    const bus = await started(ignore, withLongTimeouts(`${url}?maxMessageBytes=${2 ** 25}`))
    const results = await Promise.allSettled([
      bus.send(Pay, { n: 0 }),
      bus.send(Pay, { n: 1, pad: 'x'.repeat(2 ** 24) }),
      bus.send(Pay, { n: 2 }),
      bus.publish(Paid, { n: 3 }),
    ])
    const stored = { status: 'fulfilled' }
    expect(results).toMatchObject([stored, { reason: { code: 'SEND_REFUSED', outcome: 'rejected' } }, stored, stored])
  })

  test('a worker that joins takes partitions from one that is never idle', async (context) => {
    const { expect } = context
    const { started } = await setUp(context, url)
    const sender = await started()
    await Promise.all(range(4000).map((n) => sender.send(Post, { n, key: `k${n % 100}` })))
    const runs: { worker: string; n: number }[] = []
    const work = (worker: string) => (bus: Bus) =>
      bus.handle(Post, { delivery, concurrency: 4 }, async ({ n }) => {
        runs.push({ worker, n })
        if (!runs.some((run) => run.worker === 'second')) await delay(10)
      })
    await started(work('first'))
    await eventually(() => expect(runs).not.toHaveLength(0))
    await started(work('second'))
    await eventually(() => expect(runs).toHaveLength(4000))
    expect(new Set(runs.map(({ worker }) => worker)).size).toBe(2)
    const byKey = (a: number, b: number) => (a % 100) - (b % 100)
    expect(runs.map(({ n }) => n).sort(byKey)).toEqual(range(4000).sort(byKey))
  })

  test('a key keeps its order through workers that each leave with most of what came back unhandled', async (context) => {
    const { expect } = context
    const { started } = await setUp(context, url)
    const sender = await started()
    await Promise.all(range(100).map((n) => sender.send(Post, { n })))
    const handled: number[] = []
    // `graceful` lets the last handler finish. Otherwise the worker leaves in the middle of it.
    for (const [share, graceful] of [
      [0, false],
      [1, true],
      [3, false],
      [0, true],
      [33, false],
      [2, true],
    ] as const) {
      const [reached, gate] = [deferred(), deferred()]
      let left: number = share
      const worker = await started((bus) => {
        bus.handle(Post, { delivery }, async ({ n }) => {
          if (left-- === 0) {
            reached.resolve()
            await gate.promise
            if (!graceful) return
          }
          handled.push(n)
        })
      })
      await reached.promise
      const stopped = worker.stop(graceful ? {} : { timeoutMs: 0 })
      if (!graceful) await stopped
      gate.resolve()
      await stopped
    }
    await started((bus) => bus.handle(Post, { delivery }, ({ n }) => void handled.push(n)))
    await eventually(() => expect(new Set(handled).size).toBe(100))
    expect([...new Set(handled)]).toEqual(range(100))
  })

  test('a burst of acknowledgements just before stop() is not dropped with the channel', async (context) => {
    const { expect } = context
    const { started } = await setUp(context, url)
    const burst = deferred()
    let running = 0
    const bus = await started((bus) => {
      // With the first one open, each of the others takes a frame and a log entry of its own.
      bus.handle(Pay, { delivery, concurrency: 1000 }, async () => {
        const first = running++ === 0
        await burst.promise
        if (first) await delay(1)
      })
    })
    await Promise.all(range(1000).map((n) => bus.send(Pay, { n })))
    await eventually(() => expect(running).toBe(1000))
    const stopped = bus.stop()
    burst.resolve()
    await stopped
    const again: number[] = []
    await (await started((bus) => bus.handle(Pay, { delivery }, ({ n }) => void again.push(n)))).send(Pay, { n: -1 })
    await eventually(() => expect(again).toContain(-1))
    expect(again).toEqual([-1])
  })
})

suite('the prefetch', () => {
  test('large messages are held within the bytes of the window, and all are handled once', async (context) => {
    const { expect } = context
    const { started, nameOf, readyIn } = await setUp(context, url)
    const sender = await started()
    await Promise.all(range(60).map((n) => sender.send(Pay, { n, pad: 'x'.repeat(900_000) })))
    const gate = deferred()
    const seen: number[] = []
    await started((bus) => {
      bus.handle(Pay, { delivery, concurrency: 100 }, async ({ n }) => {
        seen.push(n)
        await gate.promise
      })
    })
    await eventually(() => expect(seen).toHaveLength(38))
    await eventually(async () => expect(await readyIn(nameOf(Pay))).toBe(22))
    gate.resolve()
    await eventually(() => expect(seen.toSorted((a, b) => a - b)).toEqual(range(60)))
  })

  test('it follows the window up, and down again', async (context) => {
    const { expect } = context
    const { started, nameOf, readyIn } = await setUp(context, url)
    const real = await transportFromUrl(withLongTimeouts(url))
    const window = { messages: 40, bytes: 2 ** 25 }
    const transport: Transport = {
      ...real,
      async connect(context) {
        const connection = await real.connect(context)
        return { ...connection, consume: (of, intake) => connection.consume(of, { ...intake, window }) }
      },
    }
    let gate = deferred()
    let acknowledged = 0
    const bus = await started((bus) => {
      bus.handle(Pay, { delivery }, ({ n }) => (n < 0 ? gate.promise : undefined))
      bus.on('acknowledged', () => {
        acknowledged++
      })
    }, transport)
    const sendAll = (count: number, n: number) => Promise.all(range(count).map(() => bus.send(Pay, { n })))
    const takenOf = async (count: number) => {
      const expected = acknowledged + count
      await sendAll(count, -1)
      await eventually(async () => expect(await readyIn(nameOf(Pay))).toBeLessThan(count))
      const taken = count - (await readyIn(nameOf(Pay)))
      gate.resolve()
      await eventually(() => expect(acknowledged).toBe(expected))
      gate = deferred()
      return taken
    }

    window.messages = 200
    await sendAll(100, 1)
    await eventually(() => expect(acknowledged).toBe(100))
    await eventually(async () => expect(await takenOf(300)).toBe(200))
    window.messages = 20
    await eventually(async () => expect(await takenOf(300)).toBe(20))
  })

  test('maxPrefetch bounds what a worker leaves unacknowledged', async (context) => {
    const { expect } = context
    const { startWorker, nameOf, readyIn } = await setUp(context, url)
    const sender = await startWorker()
    await Promise.all(range(50).map((n) => sender.bus.send(Pay, { n })))
    const held = deferred()
    let running = 0
    const handle = (bus: Bus) => bus.handle(Pay, { delivery, concurrency: 20 }, () => (running++, held.promise))
    await startWorker(handle, { on: withLongTimeouts(`${url}?maxPrefetch=7`) })
    await eventually(async () => expect([running, await readyIn(nameOf(Pay))]).toEqual([7, 43]))
    held.resolve()
    await eventually(() => expect(running).toBe(50))
  })
})

suite('transient messages', () => {
  test('a worker that falls behind drops the oldest, and says how many', async (context) => {
    const { expect } = context
    const { started } = await setUp(context, url)
    const gate = deferred()
    const seen = new Set<number>()
    let dropped = 0
    const bus = await started((bus) => {
      bus.handle(Quote, { delivery: 'at-most-once' }, ({ n }) => gate.promise.then(() => void seen.add(n)))
      bus.on('gap', ({ detail }) => void (dropped += Number(/\d+/.exec(detail))))
    })
    for (const k of range(11)) await Promise.all(range(1000).map((n) => bus.send(Quote, { n: 1000 * k + n })))
    await eventually(() => expect(dropped).toBeGreaterThan(900))
    gate.resolve()
    await eventually(() => expect(seen.size + dropped).toBe(11_000))
    expect([seen.has(500), seen.has(10_999)]).toEqual([false, true])
  })

  test('a send to a deleted exchange does not pretend to have left, and the next one brings it back', async (context) => {
    const { expect } = context
    const { bare, started, nameOf } = await setUp(context, url)
    const bus = await started()
    await bus.send(Quote, { n: 1 })
    await bare.deleteExchange(nameOf(Quote))
    await expect(bus.send(Quote, { n: 2 })).rejects.toMatchObject({ code: 'SEND_INTERRUPTED' })
    await expect(bus.send(Quote, { n: 3 })).resolves.toMatchObject({ stored: false })
  })
})
