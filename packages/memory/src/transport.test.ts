import { command, event, type Contract } from '@waybill/core'
import { ignore, planOf, subscriptionOf, type Clock, type Delivery, type Subscription } from '@waybill/core/internal'
import fc from 'fast-check'
import { setImmediate as turn } from 'node:timers/promises'
import { expect, it } from 'vitest'
import { z } from 'zod'
import { memory } from './transport.js'

const schema = z.unknown()
const range = (from: number, to: number) => Array.from({ length: to - from }, (_, index) => from + index)

async function setUp(contract: Contract, own: Partial<Subscription> = {}) {
  let now = 0
  const timers = new Set<{ at: number; callback: () => void }>()
  const clock: Clock = {
    now: () => now,
    monotonic: () => now,
    after(ms, callback) {
      const timer = { at: now + ms, callback }
      timers.add(timer)
      return () => timers.delete(timer)
    },
  }
  const logger = { debug: ignore, info: ignore, warn: ignore, error: ignore }
  const { signal } = new AbortController()
  const connection = await memory().connect({ service: 'test', logger, clock, signal, lost: ignore, report: ignore })
  const subscription = { ...subscriptionOf(contract, undefined, 'group'), ...own }
  const plan = planOf(connection.topology, subscription)
  for (const resource of plan) await connection.topology.apply(resource)
  const [seen, gaps]: [number[], string[]] = [[], []]
  return {
    timers,
    seen,
    gaps,
    states: () => Promise.all(plan.map(async (resource) => (await connection.topology.inspect(resource)).state)),
    rewind: (to: number | 'beginning') => connection.rewind?.(subscription, to),
    send: (ids: number[], more: (id: number) => object = () => ({})) =>
      connection.send(
        subscription.channel,
        ids.map((id) => ({
          id: `${id}`,
          type: '',
          source: '',
          sentAt: 0,
          headers: {},
          body: Buffer.of(),
          ...more(id),
        })),
      ),
    consume: (onDelivery = (delivery: Delivery) => void delivery.ack(), messages = Infinity) =>
      connection.consume(subscription, {
        window: { messages, bytes: Infinity },
        acksFirst: false,
        deliver(delivery) {
          seen.push(Number(delivery.message.id))
          onDelivery(delivery)
        },
        recall: () => Promise.resolve(),
        report: ignore,
        fail: ignore,
        gap: (detail) => gaps.push(detail),
      }),
    advance: async (ms: number) => {
      now += ms
      for (const timer of [...timers]) if (timer.at <= now && timers.delete(timer)) timer.callback()
      await turn()
    },
  }
}

it('keeps 100,000 delayed messages on one timer of the given clock, and on none without a consumer', async () => {
  const { send, consume, advance, seen, timers } = await setUp(command('work', { schema }))
  await send(range(1, 100_001).reverse(), (id) => ({ dueAt: id }))
  expect(timers.size).toBe(0)
  const consumer = await consume()
  await send([0])
  await advance(0)
  expect([seen, timers.size]).toEqual([[0], 1])
  await advance(3)
  expect(seen).toEqual([0, 1, 2, 3])
  await consumer.close()
  expect(timers.size).toBe(0)
})

it('replays the newest 100,000 events, and keeps older ones for a group that has not handled them', async () => {
  const { send, consume, advance, rewind, seen, gaps } = await setUp(event('happened', { schema }))
  await send(range(0, 100_002))
  const first = await consume()
  await advance(0)
  await first.close()
  expect(seen.splice(0)).toHaveLength(100_002)
  await rewind('beginning')
  await consume()
  await advance(0)
  expect([seen.length, seen[0], gaps]).toEqual([100_000, 2, []])
})

it('drops the oldest transient messages beyond 64 MiB, and says so once', async () => {
  const { send, consume, advance, seen, gaps } = await setUp(command('work', { schema, durability: 'transient' }))
  const body = Buffer.alloc(512 * 1024)
  await consume()
  await send(range(0, 200), () => ({ body }))
  await advance(0)
  expect([seen, gaps.length]).toEqual([range(72, 200), 1])
})

it('forgets a broadcast queue that has had no consumer for longer than it may linger', async () => {
  const broadcast = { prefix: 'own_', lingerMs: 100 }
  const { consume, advance, states, timers } = await setUp(event('happened', { schema }), {
    name: 'own_1',
    queues: ['source'],
    broadcast,
  })
  const consumer = await consume()
  await advance(1000)
  await consumer.close()
  await advance(100)
  expect([await states(), timers.size]).toEqual([['present', 'present'], 0])
  await advance(1)
  expect(await states()).toEqual(['present', 'missing'])
})

it('gives a group the newest events of a capped channel in the order of each key, also after a rewind', async () => {
  const keys = fc.array(fc.constantFrom('a', 'b', 'c'), { maxLength: 20 })
  const property = fc.asyncProperty(keys, fc.integer({ min: 1, max: 12 }), async (script, maxMessages) => {
    const { send, consume, advance, rewind, seen, gaps } = await setUp(
      event('happened', { schema, orderBy: String, maxMessages }),
    )
    const byKey = (ids: number[]) => ['a', 'b', 'c'].map((key) => ids.filter((id) => script[id] === key))
    const kept = range(0, script.length).slice(-maxMessages)
    await send(range(0, script.length), (id) => ({ key: script[id] }))
    for (let round = 0; round < 2; round++) {
      const consumer = await consume()
      await advance(0)
      expect(await rewind('beginning')).toBe('active')
      await consumer.close()
      expect(byKey(seen.splice(0))).toEqual(byKey(kept))
      await rewind('beginning')
      await rewind('beginning')
    }
    expect(gaps).toHaveLength(script.length > maxMessages ? 1 : 0)
  })
  await fc.assert(property, { seed: 1 })
})

it('hands the waiting messages of a key to one consumer together, and to another once all are settled', async () => {
  const { send, consume, advance, seen } = await setUp(command('work', { schema, orderBy: String }))
  const held: Delivery[] = []
  const first = await consume((delivery) => void held.push(delivery))
  await send(range(0, 3), () => ({ key: 'a' }))
  await advance(0)
  await consume()
  await send([3], () => ({ key: 'a' }))
  await advance(0)
  expect([seen.splice(0), held.length]).toEqual([[0, 1, 2, 3], 4])
  first.pause()
  await send([4], () => ({ key: 'a' }))
  for (const delivery of held.slice(1)) delivery.release()
  await advance(0)
  expect(seen).toEqual([])
  await held[0]?.ack()
  await advance(0)
  expect([seen, held.length]).toEqual([[1, 2, 3, 4], 4])
})

it('keeps room for other keys behind a stuck one, and says that their later messages wait', async () => {
  const { send, consume, advance } = await setUp(command('work', { schema, orderBy: String }))
  const held: Delivery[] = []
  await consume((delivery) => void held.push(delivery), 8)
  await send(range(0, 20), () => ({ key: 'stuck' }))
  await advance(0)
  await send([20, 21], () => ({ key: 'other' }))
  await advance(0)
  expect(held.map(({ message, blocksKey }) => [Number(message.id), blocksKey])).toEqual([
    ...range(0, 6).map((id) => [id, false]),
    [20, true],
  ])
})

it('brings an addressed message only to the subscription that it names', async () => {
  const contract = event('replies', { schema })
  const channel = { ...subscriptionOf(contract, undefined, 'group').channel, addressed: true }
  const { send, consume, advance, seen } = await setUp(contract, { channel, name: 'own' })
  await consume()
  const results = await send([0, 1, 2], (id) => ({ onlyGroup: ['gone', 'own', undefined][id] }))
  await advance(0)
  expect([seen, results.map(({ status }) => status)]).toEqual([[1], ['stored', 'stored', 'stored']])
})
