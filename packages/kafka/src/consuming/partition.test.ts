import { ignore } from '@waybill/core/internal'
import fc from 'fast-check'
import { expect, test } from 'vitest'
import { DecompressionBudget } from '../client/index.js'
import { batch } from '../client/protocol/batch.fixture.js'
import { decodeCheckpoint, encodeCheckpoint } from './offsets/checkpoint.js'
import { Partition, type TakenRecord } from './partition.js'
import { STUCK_MS } from './per-key-quota.js'

const WINDOW = 8
const spec = { topic: 't', partition: 0, ordered: true, delayMs: 0 }

/** A consumer of a log with one record at each offset that has a key, and a marker at each that has none. */
function reader(keys: readonly (string | null)[]) {
  let now = 0
  const clock = { now: () => now, monotonic: () => now, after: () => ignore }
  let partition = new Partition(spec, { offset: 0, finished: [] }, clock, new DecompressionBudget(2 ** 20))
  let held: TakenRecord[] = []
  const finished: number[] = []
  return {
    finished,
    offset: () => partition.tracker.offset,
    wait: () => (now += STUCK_MS),
    fetch() {
      const from = partition.fetchFrom
      const batches = keys
        .slice(from, from + 5)
        .map((key, index) => batch(from + index, [key ?? ''], key === null ? { producer: 1n, control: true } : {}))
      partition.fill({ log: Buffer.concat(batches), aborted: [] })
      while (held.length < WINDOW) {
        const taken = partition.take(WINDOW - held.length, now)
        if (taken === undefined) break
        held.push(taken)
      }
    },
    finish(key: string) {
      const taken = held.find(({ message }) => message.key === key)
      if (taken === undefined) return
      held = held.filter((other) => other !== taken)
      finished.push(taken.offset)
      partition.settle(taken, true)
    },
    handOver() {
      const { tracker } = partition
      partition = new Partition(
        spec,
        decodeCheckpoint(tracker.offset, encodeCheckpoint(tracker)),
        clock,
        new DecompressionBudget(2 ** 20),
      )
      held = []
    },
  }
}

test("each record is finished once and in its key's order, whatever stalls and changes hands", () => {
  const log = fc.array(fc.constantFrom('a', 'a', 'a', 'b', 'b', 'c', null), { maxLength: 80, size: 'max' })
  const step = fc.constantFrom('fetch', 'fetch', 'fetch', 'wait', 'wait', 'a', 'b', 'b', 'c', 'c', 'handOver')
  const property = fc.property(log, fc.array(step, { maxLength: 150, size: 'max' }), (keys, steps) => {
    const consumer = reader(keys)
    const toTheEnd = Array.from({ length: 200 }, () => ['fetch', 'a', 'b', 'c'] as const).flat()
    for (const step of [...steps, ...toTheEnd]) {
      if (step === 'fetch' || step === 'wait' || step === 'handOver') consumer[step]()
      else consumer.finish(step)
    }
    for (const key of ['a', 'b', 'c']) {
      const ofKey = (offset: number) => keys[offset] === key
      expect(consumer.finished.filter(ofKey)).toEqual([...keys.keys()].filter(ofKey))
    }
    expect(consumer.offset()).toBe(keys.length)
  })
  fc.assert(property, { seed: 1, numRuns: 300 })
})

test('a stuck key with a backlog beyond the window lets the key behind it pass', () => {
  const consumer = reader([...Array.from({ length: 10 * WINDOW }, () => 'stuck'), 'other'])
  for (let round = 0; round < 30; round++) {
    consumer.fetch()
    consumer.wait()
  }
  consumer.finish('other')
  expect(consumer.finished).toEqual([10 * WINDOW])
  expect(consumer.offset()).toBe(0)
})
