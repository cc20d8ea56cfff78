import { channelOf, deferred, ignore, lifetime, subscriptionOf, systemClock } from '@waybill/core/transport'
import type { Clock, Transport } from '@waybill/core/transport'
import { expect, test } from 'vitest'
import { command, event, transportFromUrl, type Bus, type Contract } from 'waybill'
import { kafkaTopic } from 'waybill/kafka'
import { z } from 'zod'
import { connectionTo } from '../../support/connection.js'
import {
  configOf,
  endsOf,
  eventually,
  foreignTopic,
  groups,
  namespace,
  sees,
  started,
  suite,
  url,
  withAdmin,
} from './rig.js'

const schema = z.object({ n: z.int(), key: z.string().default('k') })
const delivery = 'at-least-once'
const HOUR_MS = 3_600_000
const WEEK_MS = 168 * HOUR_MS

async function withClock(clock: Clock): Promise<Transport> {
  return { ...(await transportFromUrl(url)), harness: { clock, register: ignore, track: ignore, entered: ignore } }
}

suite('delays', () => {
  test('a command that waits a week is off the live topic, outlives its wait, and runs when due', async () => {
    const Pay = command('week', { schema, partitions: 1 })
    const topic = channelOf(Pay, namespace).name
    // The week lies in the past, since a broker refuses records from the future.
    const shifted = (ms: number) => withClock({ ...systemClock, now: () => Date.now() - WEEK_MS + ms })
    await (await started(ignore, await shifted(0))).send(Pay, { n: 1 }, { delayMs: WEEK_MS })
    const copies = async () => (await endsOf(`${topic}-wait`)).reduce((sum, end) => sum + end)
    expect({ live: await endsOf(topic), waiting: await copies() }).toEqual({ live: [0], waiting: 1 })
    expect(Number((await configOf(`${topic}-wait`))['retention.ms'])).toBeGreaterThanOrEqual(2 * WEEK_MS)

    const seen: number[] = []
    const handle = (bus: Bus) => bus.handle(Pay, { delivery }, (_, { attempt }) => void seen.push(attempt))
    const early = await started(handle, await shifted(WEEK_MS - HOUR_MS))
    await eventually(async () => expect(await copies()).toBe(2))
    await early.stop()
    expect(seen).toEqual([])
    await started(handle)
    await sees(seen, [1])
  })
})

suite('replay', () => {
  const windowOf = async (contract: Contract) =>
    (await connectionTo(await transportFromUrl(url))).replayWindowMs?.(subscriptionOf(contract, namespace, 'test'))

  test("the replay window is the topic's retention and one segment, also where the contract asks for less", async () => {
    await (await started()).publish(event('window', { schema, partitions: 1, retentionMs: 9 * WEEK_MS }), { n: 1 })
    expect(await windowOf(event('window', { schema, partitions: 1, retentionMs: HOUR_MS }))).toBe(10 * WEEK_MS)
  })

  test.each([
    [{ 'retention.ms': String(WEEK_MS), 'segment.ms': String(HOUR_MS) }, WEEK_MS + HOUR_MS],
    [{ 'retention.ms': String(WEEK_MS), 'cleanup.policy': 'compact,delete' }, 2 * WEEK_MS],
    [{ 'retention.ms': String(WEEK_MS), 'cleanup.policy': 'compact' }, Infinity],
    [{ 'retention.ms': '-1' }, Infinity],
  ])('an existing topic with %j has a replay window of %d ms', async (config, expected) => {
    const existing = kafkaTopic(await foreignTopic(1, config))
    expect(await windowOf(event('adopted', { schema, existing }))).toBe(expected)
  })

  test('a rewind clears the finished ranges of a commit, also where it does not move the offset', async () => {
    const Paid = event('ranges', { schema, orderBy: ({ key }) => key, partitions: 1 })
    const [groupId, topic] = [subscriptionOf(Paid, namespace, 'test').name, channelOf(Paid, namespace).name]
    const commit = () =>
      withAdmin(async (admin) => (await admin.fetchOffsets({ groupId, topics: [topic] }))[0]?.partitions[0])
    const retry = { attempts: 2, delayMs: 600_000, maxDelayMs: 600_000 }
    const first = await started((bus) =>
      bus.subscribe(Paid, { delivery, retry }, ({ key }) => {
        if (key === 'stuck') throw new Error('stuck')
      }),
    )
    for (const [n, key] of ['stuck', 'a', 'b'].entries()) await first.publish(Paid, { n, key })
    await eventually(async () => expect((await commit())?.metadata).toContain('runs=BC'))
    await first.stop()

    await (await started()).rewind(Paid, { group: 'test', to: 'beginning' })
    expect(await commit()).toMatchObject({
      offset: '0',
      metadata: expect.stringMatching(/^waybill1;at=0;runs=;read=/) as unknown,
    })
    const seen: number[] = []
    await started((bus) => bus.subscribe(Paid, { delivery }, ({ n }) => void seen.push(n)))
    await sees(seen, [0, 1, 2])
  })
})

suite('caps', () => {
  test('maxBytes is shared out over the partitions, in segments small enough to be removed', async () => {
    const Paid = event('capped', { schema, partitions: 2, maxBytes: 64 * 2 ** 20 })
    await (await started()).publish(Paid, { n: 1 })
    expect(await configOf(channelOf(Paid, namespace).name)).toMatchObject({
      'retention.bytes': String(32 * 2 ** 20),
      'segment.bytes': String(4 * 2 ** 20),
    })
  })
})

suite('transient messages', () => {
  const Tick = command('tick', { schema, partitions: 1, durability: 'transient' })

  test('a clean stop hands on its place, and after a crash nothing is repeated', async () => {
    const seen: number[] = []
    const gap = deferred()
    const handle = (bus: Bus) => {
      bus.on('gap', () => gap.resolve())
      bus.handle(Tick, { delivery: 'at-most-once' }, ({ n }) => void seen.push(n))
    }
    const sender = await started()
    const first = await started(handle)
    await sender.send(Tick, { n: 1 })
    await sees(seen, [1])
    await first.stop()
    await sender.send(Tick, { n: 2 })

    const sockets = lifetime()
    const real = await transportFromUrl(`${url}?leaseMs=5000`)
    await started(handle, { ...real, connect: (context) => real.connect({ ...context, signal: sockets.signal }) })
    await sees(seen, [1, 2])
    sockets.abort()

    await started(handle)
    await gap.promise
    await sender.send(Tick, { n: 3 })
    await sees(seen, [1, 2, 3])
  })
})

suite('broadcast', () => {
  test('a subscriber makes no group, and keeps its place through a pause', async () => {
    const Changed = event('changed', { schema })
    const before = await groups()
    const sender = await started()
    await sender.publish(Changed, { n: 0 })
    const seen: number[] = []
    let subscription!: ReturnType<Bus['subscribe']>
    await started((bus) => {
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
