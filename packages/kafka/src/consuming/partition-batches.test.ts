import { ignore } from '@waybill/core/internal'
import { expect, test } from 'vitest'
import { DecompressionBudget } from '../client/index.js'
import { BATCH_HEADER } from '../client/protocol/batch-reader.js'
import { encodeBatch } from '../client/protocol/batch-writer.js'
import { batch, withValidCrc } from '../client/protocol/batch.fixture.js'
import { Partition } from './partition.js'

const LIMIT = 2 ** 20
const clock = { now: () => 0, monotonic: () => 0, after: () => ignore }

function partitionOf(log: Buffer, decompressionBudget = new DecompressionBudget(LIMIT)): Partition {
  const spec = { topic: 't', partition: 0, ordered: false, delayMs: 0 }
  const partition = new Partition(spec, { offset: 0, finished: [] }, clock, decompressionBudget)
  partition.fill({ log, aborted: [] })
  return partition
}

const gzipped = (count: number, bytes: number): Buffer =>
  encodeBatch(new Array(count).fill({ key: null, value: Buffer.alloc(bytes), headers: {} }), 0, true)

function drain(partition: Partition, now = 0): string[] {
  const keys: string[] = []
  for (let taken; (taken = partition.take(10, now));) {
    keys.push(`${taken.offset}${taken.message.key ?? ''}`)
    partition.settle(taken, true)
  }
  return keys
}

test('whichever bit of a response is flipped, each record comes once, as it was written', () => {
  const batches = [batch(0, ['a']), batch(1, ['b', 'c']), batch(3, ['d'])]
  const intact = Buffer.concat(batches)
  for (let bit = 0; bit < 8 * intact.length; bit++) {
    const log = Buffer.from(intact)
    log[bit >> 3] = (log[bit >> 3] as number) ^ (1 << (bit & 7))
    const partition = partitionOf(log)
    const keys = drain(partition)
    const rest = batches.filter((it) => Number(it.readBigInt64BE()) >= partition.fetchFrom)
    partition.fill({ log: Buffer.concat(rest), aborted: [] })
    expect([...keys, ...drain(partition), partition.error], `bit ${bit}`).toEqual(['0a', '1b', '2c', '3d', undefined])
  }
})

test('a hole in the offsets is passed when it has come twice', () => {
  const partition = partitionOf(batch(5, ['a']))
  expect([drain(partition), partition.tracker.offset]).toEqual([[], 0])
  partition.fill({ log: batch(5, ['a']), aborted: [] })
  expect([drain(partition), partition.tracker.offset]).toEqual([['5a'], 6])
})

test.each([
  ['too many records', gzipped(LIMIT / 64 + 1, 0), /more than 16384 records/],
  [
    'an unknown codec',
    withValidCrc(batch(0, ['a']).fill(7, BATCH_HEADER.attributes + 1, BATCH_HEADER.lastDelta)),
    /compression type 7/,
  ],
  ['an old format', batch(0, ['a']).fill(1, BATCH_HEADER.magic, BATCH_HEADER.crc), /before Kafka 0.11/],
])('a batch with %s holds its partition, and says why', (_, log, reason) => {
  const partition = partitionOf(log)
  expect([drain(partition), partition.tracker.offset]).toEqual([[], 0])
  expect(partition.error?.message).toMatch(reason)
})

test('partitions take turns at the limit, and one that had to close its batch goes on where it was', () => {
  const decompressionBudget = new DecompressionBudget(LIMIT)
  const [a, b, c] = [0, 1, 2].map(() => partitionOf(gzipped(3, LIMIT / 4), decompressionBudget)) as [
    Partition,
    Partition,
    Partition,
  ]
  expect([a, b, c].map((partition) => partition.take(10, 0)?.offset)).toEqual([0, 0, undefined])
  const later = c.wakeAt
  expect(c.take(10, later)?.offset).toBe(0)
  expect([a, b, c].map((partition) => partition.bufferedBytes > 0)).toEqual([true, false, false])
  expect([b, c, a].map((partition) => drain(partition, later))).toEqual([0, 1, 2].map(() => ['1', '2']))
})
