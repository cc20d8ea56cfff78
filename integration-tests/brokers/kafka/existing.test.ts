import { deferred, ignore } from '@waybill/core/transport'
import { CloudEvent, Kafka as Binding, type KafkaMessage } from 'cloudevents'
import { expect, test } from 'vitest'
import { command, event, PermanentError, type Bus } from 'waybill'
import { kafkaTopic } from 'waybill/kafka'
import { z } from 'zod'
import { endsOf, eventually, foreignTopic, legacyConsumer, produce, sees, started, suite, withAdmin } from './rig.js'

const schema = z.object({ n: z.int(), key: z.string().default('k') })
const orderBy = ({ key }: { key: string }) => key
const delivery = 'at-least-once'
const plain = (n: number, partition = n % 2, key?: string) => ({ value: JSON.stringify({ n, key }), partition, key })
const numbersIn = (records: { value: Buffer | null }[]) =>
  records.map(({ value }) => schema.parse(JSON.parse(String(value))).n)

suite('the cloudevents SDK', () => {
  test('reads what Waybill publishes, in the partition that its own producer would pick', async () => {
    const topic = await foreignTopic(5)
    const Paid = event('sdk.read', { schema, orderBy, existing: kafkaTopic(topic) })
    await (await started()).publish(Paid, { n: 1, key: 'é' }, { id: 'e1' })
    const { read } = await legacyConsumer(topic, `${topic}.sdk`)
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

  test.each(['binary', 'structured'] as const)('writes what Waybill handles, in %s mode', async (mode) => {
    const topic = await foreignTopic(2)
    const Paid = event(`sdk.${mode}`, { schema, orderBy, existing: kafkaTopic(topic) })
    const seen: unknown[] = []
    await started((bus) =>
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

suite("a foreign record's timestamp", () => {
  test.each([
    ['microseconds', 1.7e15],
    ['nanoseconds', 1.7e18],
  ])('in %s counts as unknown, and the record is retried and dead-lettered', async (unit, timestamp) => {
    const topic = await foreignTopic(1, { 'message.timestamp.after.max.ms': String(2n ** 63n - 1n) })
    const Paid = event(`stamped.${unit}`, { schema, existing: kafkaTopic(topic) })
    const years: number[] = []
    const bus = await started((bus) =>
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

suite("a legacy consumer's group", () => {
  test('is refused while it runs, taken over at its offsets, and can be given back', async () => {
    const topic = await foreignTopic(2)
    const consumerGroup = `${topic}.legacy`
    const Pay = command('taken', { schema, existing: kafkaTopic(topic, { consumerGroup }) })
    const seen: number[] = []
    const handle = (bus: Bus) => bus.handle(Pay, { delivery }, ({ n }) => void seen.push(n))
    const legacy = await legacyConsumer(topic, consumerGroup)
    const sender = await started()
    await Promise.all([0, 1, 2].map((n) => sender.send(Pay, { n })))
    await eventually(() => expect(numbersIn(legacy.read).sort()).toEqual([0, 1, 2]))
    // Until its first commit the group counts as missing.
    await eventually(() => expect(started(handle)).rejects.toMatchObject({ code: 'GROUP_ACTIVE' }))

    await legacy.stop()
    await produce(topic, [plain(3), plain(4)])
    const bus = await started(handle)
    await sees(seen, [3, 4])
    await bus.stop()

    await produce(topic, [plain(5), plain(6)])
    const { read } = await legacyConsumer(topic, consumerGroup)
    await eventually(() => expect(numbersIn(read).sort()).toEqual([5, 6]))
  })

  test("goes to one of an event's groups, and the others start at the end", async () => {
    const topic = await foreignTopic(1)
    const groupId = `${topic}.legacy`
    await produce(topic, [plain(0, 0)])
    const legacy = await legacyConsumer(topic, groupId)
    await eventually(() => expect(legacy.read).toHaveLength(1))
    await legacy.stop()
    await produce(topic, [plain(1, 0)])
    const Paid = event('heir', { schema, existing: kafkaTopic(topic, { consumerGroup: { heir: groupId } }) })
    const seen = { heir: [] as number[], other: [] as number[] }
    await started((bus) => {
      for (const group of ['heir', 'other'] as const) {
        bus.subscribe(Paid, { delivery, group }, ({ n }) => void seen[group].push(n))
      }
    })
    await produce(topic, [plain(2, 0)])
    await eventually(() => expect(seen).toEqual({ heir: [1, 2], other: [2] }))

    const Dropped = event('heir', { schema, existing: kafkaTopic(topic) })
    const dropped = started((bus) => bus.subscribe(Dropped, { delivery, group: 'heir' }, ignore))
    await expect(dropped).rejects.toThrow(/say where to start with `from`/)
    const twins = started((bus) => {
      for (const name of ['twin-a', 'twin-b']) {
        bus.handle(
          command(name, { schema, existing: kafkaTopic(topic, { consumerGroup: groupId }) }),
          { delivery },
          ignore,
        )
      }
    })
    await expect(twins).rejects.toThrow(/both take over/)
  })

  test('must be named rightly, or denied, before a command is handled on a topic that holds records', async () => {
    const topic = await foreignTopic(1)
    await produce(topic, [plain(0, 0)])
    const seen: number[] = []
    const start = (options: Parameters<typeof kafkaTopic>[1]) => {
      const Pay = command('unsaid', { schema, existing: kafkaTopic(topic, options) })
      return started((bus) => bus.handle(Pay, { delivery }, ({ n }) => void seen.push(n)))
    }
    await expect(start({})).rejects.toThrow(/consumerGroup: false/)
    await expect(start({ consumerGroup: `${topic}.typo` })).rejects.toMatchObject({ code: 'TOPOLOGY_MISSING' })
    await expect(start({ consumerGroup: { test: 'x' } })).rejects.toMatchObject({ code: 'INVALID_OPTIONS' })
    await start({ consumerGroup: false })
    await sees(seen, [0])
  })
})

suite('an existing topic', () => {
  test.each([
    ['retention.ms', '60000'],
    ['retention.bytes', '5000000'],
    ['cleanup.policy', 'compact'],
  ])('with %s=%s cannot keep a command', async (name, value) => {
    const Pay = command('weak', { schema, existing: kafkaTopic(await foreignTopic(1, { [name]: value })) })
    const message = expect.stringContaining(name) as string
    await expect((await started()).send(Pay, { n: 1 })).rejects.toMatchObject({ code: 'TOPOLOGY_CONFLICT', message })
  })

  test("gets no copy of an ordered redrive, which waits behind its key in the other client's partition", async () => {
    const topic = await foreignTopic(2)
    const Paid = event('redriven', { schema, orderBy, existing: kafkaTopic(topic) })
    const first = await started((bus) =>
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
    expect(await (await started()).deadLetters(Paid, { group: 'test' }).redrive()).toBe(1)

    const seen: number[] = []
    await started((bus) => bus.subscribe(Paid, { delivery }, ({ n }) => void seen.push(n)))
    await eventually(() => expect(seen).toEqual([...backlog, 0]))
    expect(await endsOf(topic)).toEqual([0, 601])
  })

  test.each([
    ['CreateTime', true],
    ['LogAppendTime', false],
  ])("gives a plain record's time by %s", async (type, isTheProducers) => {
    const topic = await foreignTopic(1, { 'message.timestamp.type': type })
    const anHourAgo = Date.now() - 3_600_000
    await produce(topic, [{ ...plain(1, 0), timestamp: String(anHourAgo) }])
    const { read } = await legacyConsumer(topic, `${topic}.legacy`)
    const Pay = command(type, { schema, existing: kafkaTopic(topic, { consumerGroup: false }) })
    const times: number[] = []
    await started((bus) => bus.handle(Pay, { delivery }, (_, { sentAt }) => void times.push(sentAt.getTime())))
    await eventually(() => expect(times).toEqual([Number(read[0]?.timestamp)]))
    expect(times[0] === anHourAgo).toBe(isTheProducers)
  })

  test('may grow, and its new partitions are read from their start', async () => {
    const topic = await foreignTopic(1)
    const Paid = event('grown', { schema, orderBy, existing: kafkaTopic(topic) })
    await (await started((bus) => bus.subscribe(Paid, { delivery }, ignore))).stop()
    await withAdmin((admin) => admin.createPartitions({ topicPartitions: [{ topic, count: 3 }] }))
    await eventually(async () => expect(await endsOf(topic)).toHaveLength(3))
    await produce(topic, [plain(1, 2, 'a')])
    const seen: number[] = []
    await started((bus) => bus.subscribe(Paid, { delivery }, ({ n }) => void seen.push(n)))
    await sees(seen, [1])
  })
})
