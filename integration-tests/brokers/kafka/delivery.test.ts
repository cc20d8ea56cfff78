/** Delays, replay, transient messages, broadcasts and dead letters. */
import {
  deferred,
  ignore,
  lifetime,
  subscriptionOf,
  systemClock,
  type Clock,
  type Transport,
} from '@waybill/core/internal'
import { expect, test, type TestContext } from 'vitest'
import { command, event, PermanentError, transportFromUrl, type Bus, type Contract } from 'waybill'
import { kafkaTopic } from 'waybill/kafka'
import { connectionTo } from '../../support/connection.js'
import { eventually } from '../../support/wait.js'
import {
  commitOf,
  configOf,
  deadLettersOf,
  endsOf,
  foreignTopic,
  groups,
  namespace,
  range,
  schema,
  sees,
  started,
  suite,
  topicOf,
  unorderedCommand,
  url,
} from './rig.js'

const delivery = 'at-least-once'
const HOUR_MS = 3_600_000
const WEEK_MS = 168 * HOUR_MS

async function withClock(clock: Clock): Promise<Transport> {
  return { ...(await transportFromUrl(url)), harness: { clock, register: ignore, track: ignore, entered: ignore } }
}

suite('delays', { concurrent: true }, () => {
  test('a command that waits a week is off the live topic, outlives its wait, and runs when due', async (t) => {
    const Pay = command('week', { schema, partitions: 1 })
    const topic = topicOf(Pay)
    // The week lies in the past, since a broker refuses records from the future.
    const shifted = (ms: number) => withClock({ ...systemClock, now: () => Date.now() - WEEK_MS + ms })
    await (await started(t, ignore, await shifted(0))).send(Pay, { n: 1 }, { delayMs: WEEK_MS })
    const copies = async () => (await endsOf(`${topic}-wait`)).reduce((sum, end) => sum + end)
    expect({ live: await endsOf(topic), waiting: await copies() }).toEqual({ live: [0], waiting: 1 })
    expect(Number((await configOf(`${topic}-wait`))['retention.ms'])).toBeGreaterThanOrEqual(2 * WEEK_MS)

    const seen: number[] = []
    const handle = (bus: Bus) => bus.handle(Pay, { delivery }, (_, { attempt }) => void seen.push(attempt))
    const early = await started(t, handle, await shifted(WEEK_MS - HOUR_MS))
    await eventually(async () => expect(await copies()).toBe(2))
    await early.stop()
    expect(seen).toEqual([])
    await started(t, handle)
    await sees(seen, [1])
  })
})

suite('replay', { concurrent: true }, () => {
  const windowOf = async (t: TestContext, contract: Contract) =>
    (await connectionTo(await transportFromUrl(url), t)).replayWindowMs?.(subscriptionOf(contract, namespace, 'test'))

  test("the replay window is the topic's retention and one segment, also where the contract asks for less", async (t) => {
    await (await started(t)).publish(event('window', { schema, partitions: 1, retentionMs: 9 * WEEK_MS }), { n: 1 })
    expect(await windowOf(t, event('window', { schema, partitions: 1, retentionMs: HOUR_MS }))).toBe(10 * WEEK_MS)
  })

  test.for([
    [{ 'retention.ms': String(WEEK_MS), 'segment.ms': String(HOUR_MS) }, WEEK_MS + HOUR_MS],
    [{ 'retention.ms': String(WEEK_MS), 'cleanup.policy': 'compact,delete' }, 2 * WEEK_MS],
    [{ 'retention.ms': String(WEEK_MS), 'cleanup.policy': 'compact' }, Infinity],
    [{ 'retention.ms': '-1' }, Infinity],
  ] as const)('an existing topic with %j has a replay window of %d ms', async ([config, expected], t) => {
    const existing = kafkaTopic(await foreignTopic(1, config))
    expect(await windowOf(t, event('adopted', { schema, existing }))).toBe(expected)
  })

  test('a rewind clears the finished ranges of a commit, also where it does not move the offset', async (t) => {
    const Paid = event('ranges', { schema, orderBy: ({ key }) => key, partitions: 1 })
    const commit = () => commitOf(Paid)
    const retry = { attempts: 2, delayMs: 600_000, maxDelayMs: 600_000 }
    const first = await started(t, (bus) =>
      bus.subscribe(Paid, { delivery, retry }, ({ key }) => {
        if (key === 'stuck') throw new Error('stuck')
      }),
    )
    for (const [n, key] of ['stuck', 'a', 'b'].entries()) await first.publish(Paid, { n, key })
    await eventually(async () => expect((await commit())?.metadata).toContain('runs=BC'))
    await first.stop()

    await (await started(t)).rewind(Paid, { group: 'test', to: 'beginning' })
    expect(await commit()).toMatchObject({
      offset: '0',
      metadata: expect.stringMatching(/^waybill1;at=0;runs=;read=/) as unknown,
    })
    const seen: number[] = []
    await started(t, (bus) => bus.subscribe(Paid, { delivery }, ({ n }) => void seen.push(n)))
    await sees(seen, [0, 1, 2])
  })
})

suite('transient messages', { concurrent: true }, () => {
  const Tick = command('tick', { schema, partitions: 1, durability: 'transient' })

  test('a clean stop hands on its place, and after a crash nothing is repeated', async (t) => {
    const seen: number[] = []
    const gap = deferred()
    const handle = (bus: Bus) => {
      bus.on('gap', () => gap.resolve())
      bus.handle(Tick, { delivery: 'at-most-once' }, ({ n }) => void seen.push(n))
    }
    const sender = await started(t)
    const first = await started(t, handle)
    await sender.send(Tick, { n: 1 })
    await sees(seen, [1])
    await first.stop()
    await sender.send(Tick, { n: 2 })

    const sockets = lifetime()
    const real = await transportFromUrl(`${url}?leaseMs=5000`)
    await started(t, handle, { ...real, connect: (context) => real.connect({ ...context, signal: sockets.signal }) })
    await sees(seen, [1, 2])
    sockets.abort()

    await started(t, handle)
    await gap.promise
    await sender.send(Tick, { n: 3 })
    await sees(seen, [1, 2, 3])
  })
})

suite('dead letters', { concurrent: true }, () => {
  test('a purged letter stays gone, and its neighbours stay', async (t) => {
    const Pay = unorderedCommand()
    const bus = await started(t, (bus) =>
      bus.handle(Pay, { delivery, concurrency: 50 }, () => {
        throw new PermanentError('no')
      }),
    )
    await Promise.all(range(1200).map((n) => bus.send(Pay, { n, pad: 'x'.repeat(2000) }, { id: `id-${n}` })))
    await eventually(async () => expect(await commitOf(Pay)).toMatchObject({ offset: '1200' }))
    const letters = bus.deadLetters(Pay)
    await letters.purge({ ids: ['id-0', 'id-700'] })
    const ids = (await deadLettersOf(bus, Pay)).map(({ id }) => id)
    expect(ids.sort()).toEqual(
      range(1200)
        .filter((n) => n !== 0 && n !== 700)
        .map((n) => `id-${n}`)
        .sort(),
    )
  })
})

// Not concurrent: it compares all of this file's groups before and after.
suite('broadcast', () => {
  test('a subscriber makes no group, and keeps its place through a pause', async (t) => {
    const Changed = event('changed', { schema })
    const before = await groups()
    const sender = await started(t)
    await sender.publish(Changed, { n: 0 })
    const seen: number[] = []
    let subscription!: ReturnType<Bus['subscribe']>
    await started(t, (bus) => {
      subscription = bus.subscribe(Changed, { delivery, broadcast: true }, ({ n }) => void seen.push(n))
    })
    await sender.publish(Changed, { n: 1 })
    await sees(seen, [1])
    subscription.pause()
    await subscription.drained()
    await sender.publish(Changed, { n: 2 })
    subscription.resume()
    await sees(seen, [1, 2])
    expect(await groups()).toEqual(before)
  })
})
