/** Topics and groups that someone else made, and records that other clients write or read. */
import { randomBytes } from 'node:crypto'
import { deferred, ignore } from '@waybill/core/internal'
import { CloudEvent, Kafka as Binding, type KafkaMessage } from 'cloudevents'
import kafkajs from 'kafkajs'
import { expect, test } from 'vitest'
import { command, event, PermanentError, type Bus } from 'waybill'
import { kafkaTopic } from 'waybill/kafka'
import { eventually } from '../../support/wait.js'
import {
  commitOf,
  createTopic,
  deadLettersOf,
  endsOf,
  foreignTopic,
  kafkajsClient,
  legacyConsumer,
  namespace,
  orderedCommand,
  produce,
  range,
  raw,
  schema,
  sees,
  started,
  suite,
  topicOf,
  unorderedCommand,
  withAdmin,
  withProducer,
} from './rig.js'

const orderBy = ({ key }: { key: string }) => key
const delivery = 'at-least-once'
const plain = (n: number, partition = n % 2, key?: string) => ({ value: JSON.stringify({ n, key }), partition, key })
const numbersIn = (records: { value: Buffer | null }[]) =>
  records.map(({ value }) => schema.parse(JSON.parse(String(value))).n)

async function readAll(topic: string, count: number) {
  const records: kafkajs.EachMessagePayload[] = []
  const consumer = kafkajsClient.consumer({ groupId: `${namespace}-raw`, maxWaitTimeInMs: 100 })
  await consumer.connect()
  try {
    await consumer.subscribe({ topic, fromBeginning: true })
    await consumer.run({ eachMessage: (record) => Promise.resolve(void records.push(record)) })
    await eventually(() => expect(records).toHaveLength(count))
  } finally {
    await consumer.disconnect()
  }
  return records
}

suite('the cloudevents SDK', { concurrent: true }, () => {
  test('reads what Waybill publishes, in the partition that its own producer would pick', async (t) => {
    const topic = await foreignTopic(5)
    const Paid = event('sdk.read', { schema, orderBy, existing: kafkaTopic(topic) })
    await (await started(t)).publish(Paid, { n: 1, key: 'é' }, { id: 'e1' })
    const { read } = await legacyConsumer(t, topic, `${topic}.sdk`)
    await eventually(() => expect(read).toHaveLength(1))

    const headers = Object.fromEntries(Object.entries(read[0]?.headers ?? {}).map(([name, it]) => [name, String(it)]))
    const message = { key: String(read[0]?.key), value: read[0]?.value, headers, body: undefined }
    const received = Binding.toEvent(message as KafkaMessage) as CloudEvent
    expect(received.validate()).toBe(true)
    expect(received).toMatchObject({ id: 'e1', type: 'sdk.read', source: 'test', partitionkey: 'é' })
    expect(received.data).toEqual({ n: 1, key: 'é' })
    await produce(topic, [{ key: 'é', value: '{}' }])
    expect((await endsOf(topic)).filter((end) => end > 0)).toEqual([2])
  })

  test.for(['binary', 'structured'] as const)('writes what Waybill handles, in %s mode', async (mode, t) => {
    const topic = await foreignTopic(2)
    const Paid = event(`sdk.${mode}`, { schema, orderBy, existing: kafkaTopic(topic) })
    const seen: unknown[] = []
    await started(t, (bus) =>
      bus.subscribe(Paid, { delivery }, (payload, { id, key, sentAt, headers }) => {
        seen.push({ payload, id, key, sentAt, tenant: headers.ce_tenant })
      }),
    )
    const sentAt = new Date('2030-01-02T03:04:05.678Z')
    const data = { n: 1, key: 'a' }
    const attributes = { id: 'e1', type: 'paid', source: '/legacy', time: sentAt.toISOString(), tenant: 't1' }
    const sent = new CloudEvent({ ...attributes, partitionkey: 'a', datacontenttype: 'application/json', data })
    const { key, value, headers } = Binding[mode](sent)
    const text = typeof value === 'string' ? value : JSON.stringify(value)
    // The SDK leaves in attributes that have no value, which kafkajs cannot write.
    const present = Object.entries(headers).filter(([, header]) => header !== undefined)
    await produce(topic, [{ key, value: text, headers: Object.fromEntries(present) }])
    await eventually(() => expect(seen).toEqual([{ payload: data, id: 'e1', key: 'a', sentAt, tenant: 't1' }]))
  })
})

suite("a foreign record's timestamp", { concurrent: true }, () => {
  test.for([
    ['microseconds', 1.7e15],
    ['nanoseconds', 1.7e18],
  ] as const)('in %s counts as unknown, and the record is retried and dead-lettered', async ([unit, timestamp], t) => {
    const topic = await foreignTopic(1, { 'message.timestamp.after.max.ms': String(2n ** 63n - 1n) })
    const Paid = event(`stamped.${unit}`, { schema, existing: kafkaTopic(topic) })
    const years: number[] = []
    const bus = await started(t, (bus) =>
      bus.subscribe(Paid, { delivery, retry: { attempts: 2, delayMs: 1 } }, (_, { sentAt }) => {
        years.push(sentAt.getUTCFullYear())
        throw new Error('declined')
      }),
    )
    await produce(topic, [{ ...plain(0), timestamp: String(timestamp) }])
    await eventually(async () => {
      const reasons = []
      for await (const { reason } of bus.deadLetters(Paid).list()) reasons.push(reason)
      expect(reasons).toEqual(['attempts-exhausted'])
    })
    expect(years.map((year) => year < 10_000)).toEqual([true, true])
  })
})

suite("a legacy consumer's group", { concurrent: true }, () => {
  test('is refused while it runs, taken over at its offsets, and can be given back', async (t) => {
    const topic = await foreignTopic(2)
    const consumerGroup = `${topic}.legacy`
    const Pay = command('taken', { schema, existing: kafkaTopic(topic, { consumerGroup }) })
    const seen: number[] = []
    const handle = (bus: Bus) => bus.handle(Pay, { delivery }, ({ n }) => void seen.push(n))
    const legacy = await legacyConsumer(t, topic, consumerGroup)
    const sender = await started(t)
    await Promise.all([0, 1, 2].map((n) => sender.send(Pay, { n })))
    await eventually(() => expect(numbersIn(legacy.read).sort()).toEqual([0, 1, 2]))
    // Until its first commit the group counts as missing.
    await eventually(() => expect(started(t, handle)).rejects.toMatchObject({ code: 'GROUP_ACTIVE' }))

    await legacy.stop()
    await produce(topic, [plain(3), plain(4)])
    const bus = await started(t, handle)
    await sees(seen, [3, 4])
    await bus.stop()

    await produce(topic, [plain(5), plain(6)])
    const { read } = await legacyConsumer(t, topic, consumerGroup)
    await eventually(() => expect(numbersIn(read).sort()).toEqual([5, 6]))
  })

  test("goes to one of an event's groups, and the others start at the end", async (t) => {
    const topic = await foreignTopic(1)
    const groupId = `${topic}.legacy`
    await produce(topic, [plain(0, 0)])
    const legacy = await legacyConsumer(t, topic, groupId)
    await eventually(() => expect(legacy.read).toHaveLength(1))
    await legacy.stop()
    await produce(topic, [plain(1, 0)])
    const Paid = event('heir', { schema, existing: kafkaTopic(topic, { consumerGroup: { heir: groupId } }) })
    const seen = { heir: [] as number[], other: [] as number[] }
    await started(t, (bus) => {
      for (const group of ['heir', 'other'] as const) {
        bus.subscribe(Paid, { delivery, group }, ({ n }) => void seen[group].push(n))
      }
    })
    await produce(topic, [plain(2, 0)])
    await eventually(() => expect(seen).toEqual({ heir: [1, 2], other: [2] }))

    const Dropped = event('heir', { schema, existing: kafkaTopic(topic) })
    const dropped = started(t, (bus) => bus.subscribe(Dropped, { delivery, group: 'heir' }, ignore))
    await expect(dropped).rejects.toThrow(/say where to start with `from`/)
    const twins = started(t, (bus) => {
      for (const name of ['twin-a', 'twin-b']) {
        bus.handle(
          command(name, { schema, existing: kafkaTopic(topic, { consumerGroup: groupId }) }),
          { delivery },
          ignore,
        )
      }
    })
    await expect(twins).rejects.toThrow(/both read from/)
  })

  test('must be named rightly, or denied, before a command is handled on a topic that holds records', async (t) => {
    const topic = await foreignTopic(1)
    await produce(topic, [plain(0, 0)])
    const seen: number[] = []
    const start = (options: Parameters<typeof kafkaTopic>[1]) => {
      const Pay = command('unsaid', { schema, existing: kafkaTopic(topic, options) })
      return started(t, (bus) => bus.handle(Pay, { delivery }, ({ n }) => void seen.push(n)))
    }
    await expect(start({})).rejects.toThrow(/consumerGroup: false/)
    await expect(start({ consumerGroup: `${topic}.typo` })).rejects.toMatchObject({ code: 'TOPOLOGY_MISSING' })
    await expect(start({ consumerGroup: { test: 'x' } })).rejects.toMatchObject({ code: 'INVALID_OPTIONS' })
    await start({ consumerGroup: false })
    await sees(seen, [0])
  })
})

suite('an existing topic', { concurrent: true }, () => {
  test.for([
    ['retention.ms', '60000'],
    ['retention.bytes', '5000000'],
    ['cleanup.policy', 'compact'],
  ] as const)('with %s=%s cannot keep a command', async ([name, value], t) => {
    const Pay = command('weak', { schema, existing: kafkaTopic(await foreignTopic(1, { [name]: value })) })
    const message = expect.stringContaining(name) as string
    await expect((await started(t)).send(Pay, { n: 1 })).rejects.toMatchObject({ code: 'TOPOLOGY_CONFLICT', message })
  })

  test("gets no copy of an ordered redrive, which waits behind its key in the other client's partition", async (t) => {
    const topic = await foreignTopic(2)
    const Paid = event('redriven', { schema, orderBy, existing: kafkaTopic(topic) })
    const first = await started(t, (bus) =>
      bus.subscribe(Paid, { delivery }, () => Promise.reject(new PermanentError('not yet'))),
    )
    const dead = deferred()
    first.on('dead-lettered', () => dead.resolve())
    // Waybill would put the key "a" in partition 0. The backlog takes several fetches.
    await produce(topic, [plain(0, 1, 'a')])
    await dead.promise
    await first.stop()
    const backlog = Array.from({ length: 600 }, (_, n) => n + 1)
    for (const part of [backlog.slice(0, 300), backlog.slice(300)]) {
      await produce(
        topic,
        part.map((n) => ({ ...plain(n, 1, 'a'), headers: { pad: 'x'.repeat(2000) } })),
      )
    }
    expect(await (await started(t)).deadLetters(Paid, { group: 'test' }).redrive()).toBe(1)

    const seen: number[] = []
    await started(t, (bus) => bus.subscribe(Paid, { delivery }, ({ n }) => void seen.push(n)))
    await eventually(() => expect(seen).toEqual([...backlog, 0]))
    expect(await endsOf(topic)).toEqual([0, 601])
  })

  test.for([
    ['CreateTime', true],
    ['LogAppendTime', false],
  ] as const)("gives a plain record's time by %s", async ([type, isTheProducers], t) => {
    const topic = await foreignTopic(1, { 'message.timestamp.type': type })
    const anHourAgo = Date.now() - 3_600_000
    await produce(topic, [{ ...plain(1, 0), timestamp: String(anHourAgo) }])
    const { read } = await legacyConsumer(t, topic, `${topic}.legacy`)
    const Pay = command(type, { schema, existing: kafkaTopic(topic, { consumerGroup: false }) })
    const times: number[] = []
    await started(t, (bus) => bus.handle(Pay, { delivery }, (_, { sentAt }) => void times.push(sentAt.getTime())))
    await eventually(() => expect(times).toEqual([Number(read[0]?.timestamp)]))
    expect(times[0] === anHourAgo).toBe(isTheProducers)
  })

  test('may grow, and its new partitions are read from their start', async (t) => {
    const topic = await foreignTopic(1)
    const Paid = event('grown', { schema, orderBy, existing: kafkaTopic(topic) })
    await (await started(t, (bus) => bus.subscribe(Paid, { delivery }, ignore))).stop()
    await withAdmin((admin) => admin.createPartitions({ topicPartitions: [{ topic, count: 3 }] }))
    await eventually(async () => expect(await endsOf(topic)).toHaveLength(3))
    await produce(topic, [plain(1, 2, 'a')])
    const seen: number[] = []
    await started(t, (bus) => bus.subscribe(Paid, { delivery }, ({ n }) => void seen.push(n)))
    await sees(seen, [1])
  })
})

suite('what other clients see', { concurrent: true }, () => {
  test('a key lands where the Java producer puts it, as a CloudEvent in binary mode', async (t) => {
    // Where kafka-clients 4.4.0 sent these keys, on a topic of 23 partitions.
    const java = {
      a: 21,
      ab: 10,
      abc: 9,
      abcd: 21,
      21: 7,
      foobar: 10,
      'a-little-bit-longer-string': 4,
      ' padded ': 9,
      é: 16,
      口座: 10,
      '💳': 12,
      '123e4567-e89b-12d3-a456-426614174000': 12,
    }
    const Wide = event('wide', { schema, orderBy: ({ key }) => key, partitions: 23 })
    const bus = await started(t)
    await Promise.all(Object.keys(java).map((key) => bus.publish(Wide, { n: 1, key }, { id: `id-${key}` })))

    const records = await readAll(topicOf(Wide), Object.keys(java).length)
    expect(Object.fromEntries(records.map(({ message, partition }) => [String(message.key), partition]))).toEqual(java)
    const { headers = {}, value } = records.find(({ message }) => String(message.key) === 'é')?.message ?? {}
    expect(JSON.parse(String(value))).toEqual({ n: 1, key: 'é' })
    expect(Object.fromEntries(Object.entries(headers).map(([name, value]) => [name, String(value)]))).toMatchObject({
      'content-type': 'application/json',
      ce_specversion: '1.0',
      ce_id: 'id-é',
      ce_type: 'wide',
      ce_source: 'test',
      ce_partitionkey: 'é',
    })
  })
})

suite('what other clients write', { concurrent: true }, () => {
  test.for(['gzip', 'snappy', 'lz4', 'zstd'])(
    'batches that the broker compressed with %s are read',
    async (codec, t) => {
      const Pay = unorderedCommand()
      await createTopic(topicOf(Pay), 1, { 'compression.type': codec })
      // Enough for several blocks, some of which do not shrink.
      const pads = ['ab'.repeat(100_000), randomBytes(100_000).toString('base64'), ...range(300).map(String)]
      const seen: unknown[] = []
      const bus = await started(t, (bus) => bus.handle(Pay, { delivery }, ({ n, pad }) => void (seen[n] = pad)))
      await Promise.all(pads.map((pad, n) => bus.send(Pay, { n, pad })))
      await eventually(() => expect(Object.keys(seen)).toHaveLength(pads.length))
      expect(seen).toEqual(pads)
    },
  )

  test('an aborted transaction stays unseen, and the commit passes its markers', async (t) => {
    const Pay = unorderedCommand()
    const seen: number[] = []
    await started(t, (bus) => bus.handle(Pay, { delivery }, ({ n }) => void seen.push(n)))
    await withProducer(async (producer) => {
      for (const [n, end] of (['commit', 'abort', 'commit', 'abort'] as const).entries()) {
        const transaction = await producer.transaction()
        await transaction.send({ topic: topicOf(Pay), messages: [{ ...raw(n), key: Buffer.alloc(4) }, raw(n)] })
        await transaction[end]()
      }
    }, `${namespace}-transactions`)
    await eventually(async () => expect(await commitOf(Pay)).toMatchObject({ offset: '12' }))
    expect(seen).toEqual([0, 0, 2, 2])
  })

  test('odd headers and binary keys are handled, and a tombstone is a dead letter', async (t) => {
    const Post = orderedCommand()
    const keys: unknown[] = []
    const bus = await started(t, (bus) => bus.handle(Post, { delivery }, (_, { key }) => void keys.push(key)))
    const headers = { constructor: 'x', twice: ['a', 'b'], '': '', binary: Buffer.from([0xff]), ce_time: 'never' }
    const messages = [
      { key: 'gone', value: null },
      { ...raw(1), key: Buffer.from([0xff, 0xfe]), headers },
    ]
    await produce(topicOf(Post), messages)
    await eventually(async () => expect(await deadLettersOf(bus, Post)).toMatchObject([{ reason: 'malformed-body' }]))
    await eventually(() => expect(keys).toEqual(['fffe']))
  })

  test('a message that fitted only compressed is retried, dead-lettered and redriven', async (t) => {
    const Pay = unorderedCommand()
    const value = JSON.stringify({ n: 1, pad: 'x'.repeat(5_000_000) })
    let runs = 0
    const bus = await started(t, (bus) =>
      bus.handle(Pay, { delivery, retry: { attempts: 2, delayMs: 1 } }, () => {
        if (++runs <= 2) throw new Error('not yet')
      }),
    )
    const compression = kafkajs.CompressionTypes.GZIP
    await withProducer((producer) => producer.send({ topic: topicOf(Pay), compression, messages: [{ value }] }))
    await eventually(async () => expect((await deadLettersOf(bus, Pay))[0]?.body.length).toBe(value.length))
    await bus.deadLetters(Pay).redrive()
    await eventually(() => expect(runs).toBe(3))
  })
})
