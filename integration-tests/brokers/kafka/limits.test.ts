/** Answers that are wrong, batches that are too large, and offsets that Kafka forgets. A proxy makes the wrong answers. */
import { channelOf, ignore, subscriptionOf } from '@waybill/core/transport'
import kafkajs from 'kafkajs'
import { expect, test } from 'vitest'
import { command, event, PermanentError, type Bus, type Contract } from 'waybill'
import { kafkaTopic } from 'waybill/kafka'
import { z } from 'zod'
import { fetchProxy, range, workers } from './reading-rig.js'
import { endsOf, eventually, foreignTopic, namespace, produce, sees, suite, url, withAdmin } from './rig.js'

const schema = z.object({ n: z.int() })
const [atLeastOnce, atMostOnce] = ['at-least-once', 'at-most-once'] as const
const MIB = 2 ** 20

const topicOf = (contract: Contract) => channelOf(contract, namespace).name
const groupOf = (contract: Contract) => subscriptionOf(contract, namespace, 'test').name
const forget = (contract: Contract) => withAdmin((admin) => eventually(() => admin.deleteGroups([groupOf(contract)])))
const problemsOf = (bus: Bus) => JSON.stringify(bus.health().problems)
const raw = (n: number, partition: number) => ({ partition, value: JSON.stringify({ n }) })

/** Turns 100 into 900, by one bit. Returns whether it found any. */
function flip(answer: Buffer): boolean {
  const at = answer.indexOf('"n":100')
  if (at >= 0) answer[at + 4] = 0x39
  return at >= 0
}

async function lettersOf(bus: Bus, contract: Contract) {
  const letters = []
  for await (const letter of bus.deadLetters(contract).list()) letters.push(letter)
  return letters
}

suite('wrong answers', () => {
  test.concurrent('a corrupt batch holds only its partition, shows in health(), and is read again', async (context) => {
    const [start, proxy] = [workers(context, url), await fetchProxy(context, url)]
    const Pay = command('corrupt', { schema, partitions: 2 })
    const seen: number[] = []
    const handle = (bus: Bus) => bus.handle(Pay, { delivery: atLeastOnce }, ({ n }) => void seen.push(n))
    const { bus } = await start(handle, proxy.options)
    proxy.alter = flip
    await produce(topicOf(Pay), [raw(100, 0)])
    await eventually(() => expect(problemsOf(bus)).toMatch(/offset 0 of partition 0 .* fails its CRC/))
    await produce(topicOf(Pay), [raw(101, 0), raw(1, 1)])
    await sees(seen, [1])
    await eventually(async () => expect((await bus.stats()).subscriptions).toMatchObject([{ backlog: 2 }]))
    proxy.alter = ignore
    await sees(seen, [1, 100, 101])
    await eventually(() => expect(problemsOf(bus)).toBe('[]'))
  })

  test.concurrent('a corrupt dead letter is read again, and never listed or counted', async (context) => {
    const [start, proxy] = [workers(context, url), await fetchProxy(context, url)]
    const Pay = command('corrupt-letter', { schema, partitions: 1 })
    const refuse = () => Promise.reject(new PermanentError('no'))
    const { bus } = await start((bus) => bus.handle(Pay, { delivery: atLeastOnce }, refuse), proxy.options)
    await bus.send(Pay, { n: 100 })
    await eventually(async () => expect(await endsOf(`${groupOf(Pay)}-dead`)).toEqual([1]))
    proxy.alter = flip
    await expect(lettersOf(bus, Pay)).rejects.toThrow(/fails its CRC/)
    expect(JSON.stringify((await bus.stats()).problems)).toMatch(/fails its CRC/)
    proxy.alter = (answer) => {
      if (flip(answer)) proxy.alter = ignore
    }
    expect(await lettersOf(bus, Pay)).toMatchObject([{ body: Buffer.from('{"n":100}') }])
  })

  test.concurrent('dead letters are listed though compaction has left no batch at their end', async (context) => {
    const [start, proxy] = [workers(context, url), await fetchProxy(context, url)]
    const Pay = command('compacted', { schema, partitions: 1 })
    const { bus } = await start((bus) => bus.handle(Pay, { delivery: atLeastOnce }, ignore), proxy.options)
    const dead = `${groupOf(Pay)}-dead`
    for (const key of ['kept', 'compacted away']) await produce(dead, [{ key, value: '{}' }])
    proxy.alter = (answer) => {
      if (!answer.includes('compacted away')) return
      // The length of the records follows the partition's fields. Only the first batch, at offset 0, is left.
      const at = answer.indexOf(dead) + dead.length + 42
      answer.writeInt32BE(answer.includes('kept') ? 12 + answer.readInt32BE(at + 12) : 0, at)
    }
    expect(await lettersOf(bus, Pay)).toMatchObject([{ ref: 'kept' }])
  })

  for (const delivery of [atLeastOnce, atMostOnce]) {
    test.concurrent(`one out-of-range answer repeats and skips nothing, ${delivery}`, async (context) => {
      const [start, proxy] = [workers(context, url), await fetchProxy(context, url)]
      const Pay = command(`range-${delivery}`, { schema, partitions: 1 })
      const seen: number[] = []
      const { bus, gaps } = await start(
        (bus) => bus.handle(Pay, { delivery }, ({ n }) => void seen.push(n)),
        proxy.options,
      )
      for (const n of range(0, 5)) await bus.send(Pay, { n })
      await sees(seen, range(0, 5))
      proxy.alter = (answer) => {
        if (!answer.includes('"n":5')) return
        // The topic's name is followed by the count of partitions, the partition and its error code.
        answer.writeInt16BE(1, answer.indexOf(topicOf(Pay)) + topicOf(Pay).length + 8)
        proxy.alter = ignore
      }
      await bus.send(Pay, { n: 5 })
      await eventually(() => expect(seen).toContain(5))
      expect([seen.toSorted(), gaps, proxy.alter]).toEqual([range(0, 6), [], ignore])
    })
  }
})

suite('a batch that opens to more than the limit', () => {
  test.concurrent('holds only its partition, and is read once the limit is raised', async (context) => {
    const start = workers(context, url)
    const topic = await foreignTopic(2)
    const Pay = command('bomb', { schema, existing: kafkaTopic(topic, { consumerGroup: false }) })
    const seen: number[] = []
    const handle = (bus: Bus) => bus.handle(Pay, { delivery: atLeastOnce }, ({ n }) => void seen.push(n))
    const { bus } = await start(handle)
    const client = new kafkajs.Kafka({
      brokers: [new URL(url).host],
      connectionTimeout: 10_000,
      logLevel: kafkajs.logLevel.NOTHING,
    })
    const producer = client.producer({ createPartitioner: kafkajs.Partitioners.DefaultPartitioner })
    await producer.connect()
    const messages = range(0, 66).map((n) => ({ partition: 0, value: `{"n":${n}}`.padEnd(MIB / 2) }))
    await producer
      .send({ topic, messages, compression: kafkajs.CompressionTypes.GZIP })
      .finally(() => producer.disconnect())
    await eventually(() => expect(problemsOf(bus)).toMatch(/offsets 0 to 65 of partition 0 .* maxDecompressedBytes/))
    await produce(topic, [raw(66, 1)])
    await sees(seen, [66])
    const figures = { backlog: 66, oldestAgeMs: expect.any(Number) as unknown }
    await eventually(async () => expect((await bus.stats()).subscriptions).toMatchObject([figures]))
    await bus.stop()
    await start(handle, { maxDecompressedBytes: 40 * MIB })
    await sees(seen, range(0, 67))
  })
})

suite('a group whose offsets are forgotten', () => {
  test.concurrent('repeats no old retry, and keeps what waits', async (context) => {
    const start = workers(context, url)
    const Pay = command('forgotten-retries', { schema, partitions: 1 })
    const runs: string[] = []
    const handle = (bus: Bus) =>
      bus.handle(Pay, { delivery: atLeastOnce, retry: { attempts: 2, delayMs: 600 } }, ({ n }, { attempt }) => {
        runs.push(`${n}/${attempt}`)
        if (runs.length === 1) throw new Error('once')
      })
    const first = await start(handle)
    await first.bus.send(Pay, { n: 0 })
    await eventually(() => expect(runs).toEqual(['0/1', '0/2']))
    await first.bus.stop()
    await (await start()).bus.send(Pay, { n: 1 }, { delayMs: 3000 })
    await forget(Pay)
    const { gaps } = await start(handle)
    await eventually(() => expect(runs).toContain('1/1'))
    // The live topic is read again from its start.
    expect(runs.toSorted()).toEqual(['0/1', '0/1', '0/2', '1/1'])
    expect(gaps).toContainEqual(expect.stringContaining('no position'))
  })

  test.concurrent('repeats no old redrive', async (context) => {
    const start = workers(context, url)
    const Paid = event('forgotten-redrives', { schema, partitions: 1, orderBy: () => 'key', maxBytes: 16 * MIB })
    const seen: number[] = []
    const handle = (bus: Bus) =>
      bus.subscribe(Paid, { delivery: atLeastOnce }, ({ n }) => {
        if (seen.push(n) === 1) throw new PermanentError('once')
      })
    const { bus } = await start(handle)
    await bus.publish(Paid, { n: 0 })
    await eventually(async () => expect(await lettersOf(bus, Paid)).toHaveLength(1))
    await bus.deadLetters(Paid).redrive()
    await sees(seen, [0, 0])
    await bus.stop()
    await forget(Paid)
    const second = await start(handle)
    await eventually(async () => expect((await second.bus.stats()).subscriptions).toMatchObject([{ backlog: 0 }]))
    expect(seen).toEqual([0, 0, 0])
  })

  test.concurrent('repeats nothing at most once, says what it skips, and keeps delayed commands', async (context) => {
    const start = workers(context, url)
    const Pay = command('forgotten-once', { schema, partitions: 1 })
    const seen: number[] = []
    const startsAtRun: unknown[] = []
    const handle = (bus: Bus) =>
      bus.handle(Pay, { delivery: atMostOnce }, async ({ n }) => {
        if (n === 1) {
          const tiers = await withAdmin((admin) => admin.fetchTopicOffsets(`${groupOf(Pay)}-wait`))
          startsAtRun.push(...tiers.filter(({ high }) => high !== '0').map(({ low }) => low))
        }
        seen.push(n)
      })
    const first = await start(handle)
    await Promise.all([first.bus.send(Pay, { n: 0 }), first.bus.send(Pay, { n: 1 }, { delayMs: 150 })])
    await sees(seen, [0, 1])
    expect(startsAtRun).toEqual(['1'])
    await first.bus.stop()
    await (await start()).bus.send(Pay, { n: 2 }, { delayMs: 400 })
    await forget(Pay)
    const { bus, gaps } = await start(handle)
    await eventually(() => expect(gaps).toContainEqual(expect.stringContaining('before offsets 1 may have run')))
    await bus.send(Pay, { n: 3 })
    await eventually(async () => expect((await bus.stats()).subscriptions).toMatchObject([{ backlog: 0, delayed: 0 }]))
    await sees(seen, [0, 1, 2, 3])
  })

  test.concurrent('repeats nothing at most once where the account may not delete records', async (context) => {
    const [start, proxy] = [workers(context, url), await fetchProxy(context, url)]
    proxy.forbidsDeletion = true
    const Pay = command('forgotten-forbidden', { schema, partitions: 1 })
    const seen: number[] = []
    const handle = (bus: Bus) => bus.handle(Pay, { delivery: atMostOnce }, ({ n }) => void seen.push(n))
    const first = await start(handle, proxy.options)
    await first.bus.send(Pay, { n: 0 }, { delayMs: 400 })
    await sees(seen, [0])
    expect(first.warnings.filter((text) => text.includes('Allow it Delete'))).toHaveLength(1)
    await first.bus.send(Pay, { n: 1 }, { delayMs: 4 * 3_600_000 })
    await first.bus.stop()
    await forget(Pay)
    const { bus, gaps } = await start(handle, proxy.options)
    await eventually(async () => expect((await bus.stats()).subscriptions).toMatchObject([{ backlog: 0, delayed: 1 }]))
    await bus.stop()
    expect(seen).toEqual([0])
    expect(gaps).toContainEqual(expect.stringMatching(/-wait, so .* are skipped/))
  })
})
