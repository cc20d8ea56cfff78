import { setImmediate } from 'node:timers/promises'
import { deferred, ignore, type Deferred, type Delivery } from '@waybill/core/internal'
import { expect, test } from 'vitest'
import { DecompressionBudget } from '../client/index.js'
import { batch } from '../client/protocol/batch.fixture.js'
import { decodeCheckpoint, encodeCheckpoint } from './offsets/checkpoint.js'
import { Partition } from './partition.js'
import { RecordDispatcher } from './record-dispatcher.js'

/** The owner of one partition, which starts from `metadata` at offset 0. Its commits stay open until `confirm`. */
function owner(metadata: string | null, log: Buffer[], delayMs = 0) {
  const timers = new Set<object>()
  const after = () => {
    const timer = {}
    timers.add(timer)
    return () => void timers.delete(timer)
  }
  const clock = { now: () => 0, monotonic: () => 0, after }
  const spec = { topic: 't', partition: 0, ordered: false, delayMs }
  const partition = new Partition(spec, decodeCheckpoint(0, metadata), clock, new DecompressionBudget(2 ** 20))
  const lease = { holds: true }
  const delivered: Delivery[] = []
  const commits: Deferred<void>[] = []
  const commit = () => {
    const round = deferred()
    commits.push(round)
    return round.promise
  }
  const dispatcher = new RecordDispatcher(
    {
      window: { messages: 1, bytes: 1000 },
      acksFirst: false,
      deliver: (delivery) => void delivered.push(delivery),
      recall: () => Promise.resolve(),
      report: ignore,
      fail: ignore,
      gap: ignore,
    },
    clock,
    {
      lease: new AbortController().signal,
      registerOwner: commit,
      commit,
      holdsLease: () => lease.holds,
      drained: ignore,
      fail: (error) => expect.unreachable(String(error)),
    },
  )
  partition.fill({ log: Buffer.concat(log), aborted: [] })
  const dispatch = async () => {
    dispatcher.setPartitions([partition])
    await setImmediate()
  }
  return {
    partition,
    lease,
    delivered,
    timers,
    dispatch,
    /** Returns the metadata that the broker then has. */
    async confirm() {
      await dispatch()
      const stored = encodeCheckpoint(partition.tracker)
      for (const commit of commits.splice(0)) commit.resolve()
      await setImmediate()
      await dispatch()
      return stored
    },
  }
}

test('no record goes out before a commit has counted its owner in', async () => {
  const { delivered, ...first } = owner(null, [batch(0, ['a'])])
  await first.dispatch()
  expect(delivered).toEqual([])
  expect(await first.confirm()).toMatch(/^waybill1;at=0;runs=;owners=1;read=[\w-]+$/)
  expect(delivered).toMatchObject([{ redeliveries: 0 }])
})

test('an owner with nothing to deliver is not counted', async () => {
  expect(await owner(null, []).confirm()).toBe('waybill1;at=0;runs=')
})

test('an owner is not counted while its next record only waits', async () => {
  expect(await owner(null, [batch(0, ['a'])], 500).confirm()).toMatch(/^waybill1;at=0;runs=;read=[\w-]+$/)
})

test('the committed offset passes what retention has removed, though no record follows', async () => {
  const idle = owner(null, [])
  idle.partition.fetchFrom = 3
  expect(await idle.confirm()).toBe('waybill1;at=3;runs=')
})

test.each([
  ['at the committed offset', [batch(0, ['a'])]],
  ["behind a transaction's marker", [batch(0, [''], { producer: 1n, control: true }), batch(1, ['a'])]],
])('each crash raises the count of a record %s', async (_, log) => {
  let metadata: string | null = null
  for (const redeliveries of [0, 1, 2, 3]) {
    const next = owner(metadata, log)
    metadata = await next.confirm()
    expect(next.delivered).toMatchObject([{ redeliveries }])
  }
})

test('the count holds for a record that follows one whose commit is still under way', async () => {
  const { delivered, ...third } = owner('waybill1;at=0;runs=;owners=2', [batch(0, ['a', 'b'])])
  await third.confirm()
  void delivered[0]?.ack()
  await third.dispatch()
  expect(delivered).toMatchObject([{ redeliveries: 2 }, { redeliveries: 2 }])
})

test('a partition that starts over keeps no timer for a record that it has dropped', async () => {
  const { partition, timers, ...waiting } = owner(null, [batch(0, ['a'])], 500)
  await waiting.confirm()
  expect(timers.size).toBe(1)
  partition.startOver(0, 0)
  await waiting.dispatch()
  expect(timers.size).toBe(0)
})

test('no record goes out once the lease has run out, though its timer has not fired yet', async () => {
  const { delivered, lease, ...stalled } = owner(null, [batch(0, ['a', 'b'])])
  await stalled.confirm()
  lease.holds = false
  void delivered[0]?.ack()
  await stalled.dispatch()
  expect(delivered).toHaveLength(1)
})
