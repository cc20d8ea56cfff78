/** Batches that are corrupt or too large, and responses that are wrong. A proxy makes the wrong responses. */
import { ignore } from '@waybill/core/internal'
import kafkajs from 'kafkajs'
import { expect, test } from 'vitest'
import { command, PermanentError, type Bus } from 'waybill'
import { kafkaTopic } from 'waybill/kafka'
import { z } from 'zod'
import { eventually } from '../../support/wait.js'
import { Api, kafkaProxy, type KafkaProxy } from './proxy.js'
import {
  deadLettersOf,
  endsOf,
  foreignTopic,
  groupOf,
  produce,
  range,
  sees,
  suite,
  topicOf,
  url,
  withProducer,
  workers,
} from './rig.js'

const schema = z.object({ n: z.int() })
const [atLeastOnce, atMostOnce] = ['at-least-once', 'at-most-once'] as const
const MIB = 2 ** 20

const problemsOf = (bus: Bus) => JSON.stringify(bus.health().problems)
const raw = (n: number, partition: number) => ({ partition, value: JSON.stringify({ n }) })

/** Turns 100 into 900, by one bit. Returns whether it found any. */
function flip(response: Buffer): boolean {
  const at = response.indexOf('"n":100')
  if (at >= 0) response[at + 4] = 0x39
  return at >= 0
}

/** Lets `alter` change each response to a fetch in place. */
function alterFetches(proxy: KafkaProxy, alter: (response: Buffer) => unknown): void {
  proxy.onResponse = ({ api, response }) => (api === Api.Fetch ? void alter(response) : undefined)
}

suite('wrong responses', { concurrent: true }, () => {
  test('a corrupt batch holds only its partition, shows in health(), and is read again', async (t) => {
    const [start, proxy] = [workers(t, url), await kafkaProxy(t, url)]
    const Pay = command('corrupt', { schema, partitions: 2 })
    const seen: number[] = []
    const handle = (bus: Bus) => bus.handle(Pay, { delivery: atLeastOnce }, ({ n }) => void seen.push(n))
    const { bus } = await start(handle, proxy.options)
    alterFetches(proxy, flip)
    await produce(topicOf(Pay), [raw(100, 0)])
    await eventually(() => expect(problemsOf(bus)).toMatch(/offset 0 of partition 0 .* fails its CRC/))
    await produce(topicOf(Pay), [raw(101, 0), raw(1, 1)])
    await sees(seen, [1])
    await eventually(async () => expect((await bus.stats()).subscriptions).toMatchObject([{ backlog: 2 }]))
    proxy.onResponse = ignore
    await sees(seen, [1, 100, 101])
    await eventually(() => expect(problemsOf(bus)).toBe('[]'))
  })

  test('a corrupt dead letter is read again, and never listed or counted', async (t) => {
    const [start, proxy] = [workers(t, url), await kafkaProxy(t, url)]
    const Pay = command('corrupt-letter', { schema, partitions: 1 })
    const refuse = () => Promise.reject(new PermanentError('no'))
    const { bus } = await start((bus) => bus.handle(Pay, { delivery: atLeastOnce }, refuse), proxy.options)
    await bus.send(Pay, { n: 100 })
    await eventually(async () => expect(await endsOf(`${groupOf(Pay)}-dead`)).toEqual([1]))
    alterFetches(proxy, flip)
    await expect(deadLettersOf(bus, Pay)).rejects.toThrow(/fails its CRC/)
    expect(JSON.stringify((await bus.stats()).problems)).toMatch(/fails its CRC/)
    alterFetches(proxy, (response) => {
      if (flip(response)) proxy.onResponse = ignore
    })
    expect(await deadLettersOf(bus, Pay)).toMatchObject([{ body: Buffer.from('{"n":100}') }])
  })

  test('dead letters are listed though compaction has left no batch at their end', async (t) => {
    const [start, proxy] = [workers(t, url), await kafkaProxy(t, url)]
    const Pay = command('compacted', { schema, partitions: 1 })
    const { bus } = await start((bus) => bus.handle(Pay, { delivery: atLeastOnce }, ignore), proxy.options)
    const dead = `${groupOf(Pay)}-dead`
    for (const key of ['kept', 'compacted away']) await produce(dead, [{ key, value: '{}' }])
    alterFetches(proxy, (response) => {
      if (!response.includes('compacted away')) return
      // The length of the records follows the partition's fields. Only the first batch, at offset 0, is left.
      const at = response.indexOf(dead) + dead.length + 42
      response.writeInt32BE(response.includes('kept') ? 12 + response.readInt32BE(at + 12) : 0, at)
    })
    expect(await deadLettersOf(bus, Pay)).toMatchObject([{ ref: 'kept' }])
  })

  for (const delivery of [atLeastOnce, atMostOnce]) {
    test(`one out-of-range answer repeats and skips nothing, ${delivery}`, async (t) => {
      const [start, proxy] = [workers(t, url), await kafkaProxy(t, url)]
      const Pay = command(`range-${delivery}`, { schema, partitions: 1 })
      const seen: number[] = []
      const { bus, gaps } = await start(
        (bus) => bus.handle(Pay, { delivery }, ({ n }) => void seen.push(n)),
        proxy.options,
      )
      for (const n of range(5)) await bus.send(Pay, { n })
      await sees(seen, range(5))
      alterFetches(proxy, (response) => {
        if (!response.includes('"n":5')) return
        // The topic's name is followed by the count of partitions, the partition and its error code.
        response.writeInt16BE(1, response.indexOf(topicOf(Pay)) + topicOf(Pay).length + 8)
        proxy.onResponse = ignore
      })
      await bus.send(Pay, { n: 5 })
      await eventually(() => expect(seen).toContain(5))
      expect([seen.toSorted(), gaps, proxy.onResponse]).toEqual([range(6), [], ignore])
    })
  }
})

suite('a batch that opens to more than the limit', { concurrent: true }, () => {
  test('holds only its partition, and is read once the limit is raised', async (t) => {
    const start = workers(t, url)
    const topic = await foreignTopic(2)
    const Pay = command('bomb', { schema, existing: kafkaTopic(topic, { consumerGroup: false }) })
    const seen: number[] = []
    const handle = (bus: Bus) => bus.handle(Pay, { delivery: atLeastOnce }, ({ n }) => void seen.push(n))
    const { bus } = await start(handle)

    const messages = range(66).map((n) => ({ partition: 0, value: `{"n":${n}}`.padEnd(MIB / 2) }))
    await withProducer((producer) => producer.send({ topic, messages, compression: kafkajs.CompressionTypes.GZIP }))
    await eventually(() => expect(problemsOf(bus)).toMatch(/offsets 0 to 65 of partition 0 .* maxDecompressedBytes/))
    await produce(topic, [raw(66, 1)])
    await sees(seen, [66])
    const figures = { backlog: 66, oldestAgeMs: expect.any(Number) as unknown }
    await eventually(async () => expect((await bus.stats()).subscriptions).toMatchObject([figures]))
    await bus.stop()
    await start(handle, { maxDecompressedBytes: 40 * MIB })
    await sees(seen, range(67))
  })
})
