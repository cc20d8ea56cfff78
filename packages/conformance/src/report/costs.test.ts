import { expect, it } from 'vitest'
import type { Guarantee } from '../guarantees.js'
import { NO_LIMIT, type Measurements } from '../measurements.js'
import { suite } from '../suite.js'
import { costsOf, type Cost } from './costs.js'
import { broker, result } from './report.fixture.js'
import type { Recorded } from './report.js'

/** The id must be one of the suite's, so that a renamed case cannot silently empty its cell. */
function costs(id: string, measurements: Measurements, status: Recorded['status'] = 'passed'): Cost[] {
  const guarantee: Guarantee | undefined = suite.find((each) => each.id === id)?.guarantee
  if (guarantee === undefined) throw new Error(`The suite has no case ${id}`)
  const results = [result(guarantee, status, { id, measurements })]
  return costsOf(results, broker(results))
}

it.each<[string, Measurements, string[]]>([
  ['footprint.resources.unordered', { resources: 1 }, ['1 resource']],
  ['footprint.resources.ordered', { resources: 4, partitions: 9 }, ['4 resources, with 9 partitions']],
  ['footprint.sockets', { orderedSockets: 1, orderedSocketsPerContract: 0 }, ['1 socket', '0 sockets']],
  ['idle-requests.worker', { unorderedWritesPerMinute: 1500 }, ['1,500 a minute']],
  ['hot-key.rate', { messagesPerSecond: 12_345 }, ['12,000 messages a second']],
  [
    'crash-duplicates.backlog',
    { unorderedDuplicatesPerCrash: 250, orderedDuplicatesPerCrash: 1 },
    ['250 duplicates', '1 duplicate'],
  ],
  ['retention.defaults', { commandRetentionMs: 604_800_000, deadLetterRetentionMs: NO_LIMIT }, ['7 days', 'no limit']],
  ['recovery.killed', { unorderedRecoveryMs: 21 }, ['21 ms']],
  ['recovery.frozen', { orderedRecoveryMs: 30_240 }, ['30.2 s']],
])('words the figures of %s', (id, measurements, texts) => {
  expect(costs(id, measurements).map(({ text }) => text)).toEqual(texts)
})

it('compares no limit as more than any time', () => {
  expect(costs('retention.defaults', { commandRetentionMs: NO_LIMIT })).toMatchObject([{ value: Infinity }])
})

it('gives no figure from a case that failed', () => {
  expect(costs('hot-key.rate', { messagesPerSecond: 100 }, 'failed')).toEqual([])
})
