import { channelOf, deferred, ignore, systemClock, type Clock, type Transport } from '@waybill/core/transport'
import { expect, test } from 'vitest'
import { command, PermanentError, transportFromUrl, type Bus } from 'waybill'
import { z } from 'zod'
import { bare, eventually, namespace, range, readyIn, started, suite, url } from './rig.js'

const schema = z.object({ n: z.int() })
const Pay = command('pay', { schema })
const delivery = 'at-least-once'
const WEEK_MS = 7 * 86_400_000
const TIMEOUT_MS = 77_777

const nameOf = (contract: Parameters<typeof channelOf>[0]) => channelOf(contract, namespace).name

async function withClock(clock: Clock, query = ''): Promise<Transport> {
  const harness = { clock, track: ignore, entered: ignore, register: ignore }
  return { ...(await transportFromUrl(url + query)), harness }
}

/** A transport whose date jumps over each wait for a message's turn that is longer than a second. */
async function hurried(): Promise<{ transport: Transport; clock: Clock }> {
  let skipped = 0
  const clock: Clock = {
    ...systemClock,
    now: () => Date.now() + skipped,
    after(ms, callback, kind) {
      if (kind !== undefined || ms % TIMEOUT_MS === 0 || ms <= 1000) return systemClock.after(ms, callback)
      skipped += ms
      return systemClock.after(0, callback)
    },
  }
  return { clock, transport: await withClock(clock, `?connectTimeoutMs=${TIMEOUT_MS}&requestTimeoutMs=${TIMEOUT_MS}`) }
}

suite('a worker that stands still for longer than its lease', () => {
  test('learns of it as it wakes, and gets the message again', async () => {
    const abortedOnWaking: boolean[] = []
    const transport = await transportFromUrl(`${url}?leaseMs=4000`)
    const register = (bus: Bus) =>
      bus.handle(Pay, { delivery }, async (_, { signal }) => {
        if (abortedOnWaking.length === 0) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 4000)
        await new Promise((resolve) => setTimeout(resolve))
        abortedOnWaking.push(signal.aborted)
      })
    await started(register, transport)
    await (await started()).send(Pay, { n: 1 })
    await eventually(() => expect(abortedOnWaking).toEqual([true, false]))
  })
})

suite('waiting on RabbitMQ', () => {
  test('a delay of a week passes through the waiting queues, and is neither lost nor early', async () => {
    const { transport, clock } = await hurried()
    const runs: { waitedMs: number; attempt: number }[] = []
    const sentAt = clock.now()
    await (await started(ignore, transport)).send(Pay, { n: 1 }, { delayMs: WEEK_MS })
    await started((bus) => {
      bus.handle(Pay, { delivery }, (_, { attempt }) => void runs.push({ waitedMs: clock.now() - sentAt, attempt }))
    }, transport)
    await eventually(() => expect(runs).toMatchObject([{ attempt: 1 }]))
    expect(runs[0]?.waitedMs).toBeGreaterThanOrEqual(WEEK_MS)
    expect(runs[0]?.waitedMs).toBeLessThan(1.001 * WEEK_MS)
  })

  test('delayed sends go straight to a waiting queue, of which all workers together hold only the head', async () => {
    const sender = await started()
    await Promise.all(range(200).map((n) => sender.send(Pay, { n }, { delayMs: 3_600_000 })))
    expect(await readyIn(nameOf(Pay))).toBe(0)
    await Promise.all(range(2).map(() => started((bus) => bus.handle(Pay, { delivery }, ignore))))
    await eventually(async () => expect(await readyIn(`${nameOf(Pay)}.wait-2048000`)).toBe(200 - 32))
  })

  test('a message whose next queue was deleted stays until that is back', async () => {
    const seen: number[] = []
    let now = Date.now()
    const transport = await withClock({ ...systemClock, now: () => now })
    const bus = await started((bus) => bus.handle(Pay, { delivery }, ({ n }) => void seen.push(n)), transport)
    await bus.send(Pay, { n: 1 }, { delayMs: 800 })
    await bare.deleteQueue(nameOf(Pay))
    now += 800
    await eventually(() => expect(seen).toEqual([1]))
  })

  test('a message that comes due passes by a full queue', async () => {
    const Capped = command('capped', { schema, maxMessages: 3 })
    const gate = deferred()
    const seen: number[] = []
    const bus = await started((bus) => {
      bus.handle(Capped, { delivery, concurrency: 50 }, async ({ n }) => {
        seen.push(n)
        if (n >= 0) await gate.promise
      })
    })
    await eventually(async () => {
      await expect(Promise.all(range(60).map((n) => bus.send(Capped, { n })))).rejects.toMatchObject({
        code: 'CHANNEL_FULL',
      })
      await expect(bus.send(Capped, { n: 0 })).rejects.toMatchObject({ code: 'CHANNEL_FULL' })
    })
    let received = false
    bus.on('received', ({ id }) => void (received ||= id === 'due'))
    await bus.send(Capped, { n: -1 }, { id: 'due', delayMs: 10 })
    await eventually(() => expect(received).toBe(true))
    gate.resolve()
    await eventually(() => expect(seen).toContain(-1))
  })
})

suite('stats on RabbitMQ', () => {
  const statsOf = async (bus: Bus) => (await bus.stats()).subscriptions[0]

  async function failing(contract: typeof Pay): Promise<{ bus: Bus; pause: () => Promise<void> }> {
    let pause = () => Promise.resolve()
    const bus = await started((bus) => {
      const handler = bus.handle(contract, { delivery }, () => Promise.reject(new PermanentError('no')))
      pause = () => {
        handler.pause()
        return handler.drained()
      }
    })
    return { bus, pause }
  }

  test('what a worker or a scan holds cannot be counted, so a figure that needs it is absent', async () => {
    const { bus, pause } = await failing(Pay)
    await Promise.all([bus.send(Pay, { n: 1 }), bus.send(Pay, { n: 2 }, { delayMs: WEEK_MS })])
    await eventually(async () => expect(await statsOf(bus)).toMatchObject({ backlog: 0, deadLetters: 1 }))
    for (const figure of ['delayed', 'inFlight', 'oldestAgeMs']) expect(await statsOf(bus)).not.toHaveProperty(figure)
    const listing = bus.deadLetters(Pay).list()[Symbol.asyncIterator]()
    await listing.next()
    expect(await statsOf(bus)).not.toHaveProperty('deadLetters')
    await listing.return?.()
    await pause()
    await eventually(async () => expect(await statsOf(bus)).toMatchObject({ delayed: 1, deadLetters: 1 }))
  })

  test('the backlog of a capped command includes the redriven, which wait in a queue of their own', async () => {
    const Capped = command('capped', { schema, maxMessages: 100 })
    const { bus, pause } = await failing(Capped)
    await bus.send(Capped, { n: 1 })
    await eventually(async () => expect(await statsOf(bus)).toMatchObject({ deadLetters: 1 }))
    await pause()
    await bus.send(Capped, { n: 2 })
    await bus.deadLetters(Capped).redrive()
    await eventually(async () => expect(await statsOf(bus)).toMatchObject({ backlog: 2, deadLetters: 0 }))
    await eventually(async () => expect(await readyIn(`${nameOf(Capped)}.due`)).toBe(1))
  })
})

suite('transient messages on RabbitMQ', () => {
  const Quote = command('quote', { schema, durability: 'transient' })

  test('a worker that falls behind drops the oldest, and says how many', async () => {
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

  test('a send to a deleted exchange does not pretend to have left, and the next one brings it back', async () => {
    const bus = await started()
    await bus.send(Quote, { n: 1 })
    await bare.deleteExchange(nameOf(Quote))
    await expect(bus.send(Quote, { n: 2 })).rejects.toMatchObject({ code: 'SEND_INTERRUPTED' })
    await expect(bus.send(Quote, { n: 3 })).resolves.toMatchObject({ stored: false })
  })
})

suite('the prefetch on RabbitMQ', () => {
  test('it follows the window up, and down again', async () => {
    const real = await transportFromUrl(url)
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
})
