import fc from 'fast-check'
import { expect, test } from 'vitest'
import { Code, errorFor } from '../errors.js'
import { BATCH_HEADER } from '../protocol/batch-reader.js'
import { PartitionWriter, type Entry, type OutgoingBatch } from './partition-writer.js'
import { notStored, STORED, unconfirmed, type ProduceResult } from './produce-results.js'
import { Sequence, type ProducerId } from './sequence.js'

const TIMEOUT_MS = 1000
const failure = (code: number): ProduceResult => unconfirmed(errorFor(code, 'a partition'))

/** The rules by which Kafka's ProducerAppendInfo and ProducerStateEntry take an idempotent batch. */
class Log {
  readonly records: number[] = []
  private readonly producers = new Map<bigint, { epoch: number; recent: [first: number, count: number][] }>()

  append(bytes: Buffer, numbers: readonly number[]): ProduceResult {
    const id = bytes.readBigInt64BE(BATCH_HEADER.producer)
    const [epoch, first] = [bytes.readInt16BE(BATCH_HEADER.producer + 8), bytes.readInt32BE(BATCH_HEADER.producer + 10)]
    const known = this.producers.get(id)
    const recent = known?.epoch === epoch ? known.recent : []
    if (recent.some(([from, count]) => from === first && count === numbers.length)) return STORED
    if (epoch < (known?.epoch ?? 0)) return failure(Code.INVALID_PRODUCER_EPOCH)
    const [from, count] = recent.at(-1) ?? [0, 0]
    if (known !== undefined && first !== from + count) return failure(Code.OUT_OF_ORDER_SEQUENCE_NUMBER)
    this.producers.set(id, { epoch, recent: [...recent, [first, numbers.length] as [number, number]].slice(-5) })
    this.records.push(...numbers)
    return STORED
  }
}

const fate = fc.constantFrom(
  'ok',
  'ok',
  'ok',
  'late',
  'answer lost',
  'unreachable',
  'too few replicas',
  'late ones arrive',
)
const call = fc.record({
  messages: fc.array(fc.record({ key: fc.constantFrom('a', 'b'), tooLarge: fc.nat(9).map((n) => n === 0) }), {
    minLength: 1,
    maxLength: 5,
  }),
  tries: fc.integer({ min: 1, max: 4 }),
  pauseMs: fc.constantFrom(0, 2 * TIMEOUT_MS),
})

test('whatever becomes of its requests, it stores each record once and in order, and reports none wrongly', async () => {
  const script = [fc.array(call), fc.array(fate, { maxLength: 40, size: 'max' })] as const
  const property = fc.asyncProperty(...script, async (calls, fates) => {
    const log = new Log()
    const late: (() => unknown)[] = []
    const tooLarge = new Set<number>()
    let producer: ProducerId = { id: 0n, epoch: 0, retired: false }
    let [now, requests, count] = [0, 0, 0]
    const response = (batch: OutgoingBatch): ProduceResult => {
      const next = fates[requests++] ?? 'ok'
      if (next === 'unreachable') return notStored(new Error(next))
      const bytes = writer.encode(batch, producer)
      const numbers = batch.entries.map(({ record }) => Number(record.key))
      const arrive = () =>
        numbers.some((n) => tooLarge.has(n)) ? failure(Code.MESSAGE_TOO_LARGE) : log.append(bytes, numbers)
      if (next === 'too few replicas') return failure(Code.NOT_ENOUGH_REPLICAS)
      if (next === 'late ones arrive') for (const each of late.splice(0)) each()
      if (next === 'ok' || next === 'late ones arrive') return arrive()
      if (next === 'late') late.push(arrive)
      else arrive()
      // The socket is dropped, and the next one has another id.
      producer = { id: producer.id + 1n, epoch: 0, retired: false }
      return unconfirmed(new Error('no answer'))
    }
    const writer: PartitionWriter = new PartitionWriter(0, {
      clock: { now: () => 0, monotonic: () => now },
      deliveryTimeoutMs: TIMEOUT_MS,
      unconfirmed: new WeakMap(),
      request: (batch) => Promise.resolve(response(batch)),
    })

    const sent = []
    for (const { messages, tries, pauseMs } of calls) {
      const own = messages.map((message) => ({ ...message, n: count++, statuses: [] as string[] }))
      for (const { n } of own.filter((message) => message.tooLarge)) tooLarge.add(n)
      let open = own
      for (let left = tries; left > 0 && open.length > 0; left--) {
        const entries = open.map((origin): Entry => {
          return { record: { key: String(origin.n), value: null, headers: {} }, key: origin.key, origin }
        })
        await writer.append(entries)
        open.forEach(({ statuses }, index) => statuses.push(entries[index]?.result?.status ?? 'none'))
        // As in the core, a message behind a refused one of its key is not sent again.
        const refused = open.filter(({ statuses }) => statuses.includes('invalid'))
        open = open.filter(
          ({ key, n, statuses }) => !statuses.includes('stored') && !refused.some((it) => it.key === key && it.n <= n),
        )
      }
      sent.push(own)
      now += pauseMs
    }
    for (const each of late) each()

    expect(new Set(log.records).size).toBe(log.records.length)
    const inLog = new Set(log.records)
    const wrong = sent.flatMap((own) =>
      own.filter(({ n, key, statuses }) => {
        if (!inLog.has(n)) return statuses.includes('stored') || statuses.includes('none')
        const passesOne = own.some((it) => it.key === key && it.n < n && !inLog.has(it.n))
        return passesOne || !(statuses.includes('stored') || statuses.includes('unknown'))
      }),
    )
    expect(wrong).toEqual([])
    for (const key of ['a', 'b']) {
      const ofKey = sent.flat().flatMap((message) => (message.key === key ? message.n : []))
      expect(log.records.filter((n) => ofKey.includes(n))).toEqual(ofKey.filter((n) => log.records.includes(n)))
    }
  })
  await fc.assert(property, { seed: 1, numRuns: 300 })
})

test('numbers wrap as Kafka’s do, and an id is retired before its epochs run out', () => {
  const sequence = new Sequence({ id: 1n, epoch: 32_765, retired: false })
  sequence.advance(2 ** 31 - 1)
  sequence.advance(3)
  expect(sequence.next).toBe(2)
  sequence.restart()
  expect(sequence).toMatchObject({ epoch: 32_766, next: 0, producer: { retired: false } })
  sequence.restart()
  expect(sequence.producer.retired).toBe(true)
})
