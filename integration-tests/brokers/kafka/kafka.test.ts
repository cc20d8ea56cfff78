import { createHook } from 'node:async_hooks'
import { randomBytes, randomUUID } from 'node:crypto'
import { once } from 'node:events'
import { createServer, type AddressInfo, type Socket } from 'node:net'
import { inspect } from 'node:util'
import { channelOf, deferred, ignore, subscriptionOf } from '@waybill/core/transport'
import { startServer } from '@waybill/lab'
import kafkajs, { type Admin, type Message, type Producer } from 'kafkajs'
import { afterAll, beforeEach, describe, expect, onTestFinished, test, vi } from 'vitest'
import {
  command,
  createBus,
  event,
  PermanentError,
  transportFromUrl,
  type Bus,
  type Contract,
  type DeadLetters,
} from 'waybill'
import { z } from 'zod'
import { need } from '../../support/servers.js'

const schema = z.object({ n: z.int(), key: z.string().default('k'), pad: z.string().optional() })
const Pay = command('pay', { schema, partitions: 1 })
const Paid = event('paid', { schema, partitions: 1 })
const Post = command('post', { schema, orderBy: ({ key }) => key, partitions: 1 })
const Book = command('book', { schema, orderBy: ({ key }) => key, partitions: 4 })
const delivery = 'at-least-once'
const logger = { debug: ignore, info: ignore, warn: ignore, error: ignore }

const run = `kafka-${randomUUID().slice(0, 8)}`
let tests = 0
let namespace: string

const urls = await need('kafka')
const url = urls?.kafka ?? ''
const suite = describe.runIf(urls)
const client = new kafkajs.Kafka({
  brokers: [url.replace('kafka://', '')],
  connectionTimeout: 10_000,
  logLevel: kafkajs.logLevel.NOTHING,
})

beforeEach(() => {
  namespace = `${run}-${++tests}`
})

afterAll(
  () =>
    urls &&
    withAdmin(async (admin) => {
      const groups = (await admin.listGroups()).groups
        .map(({ groupId }) => groupId)
        .filter((name) => name.startsWith(run))
      const topics = (await admin.listTopics()).filter((name) => name.startsWith(run))
      await admin.deleteGroups(groups).catch(ignore)
      await admin.deleteTopics({ topics, timeout: 30_000 })
    }),
)

async function started(register: (bus: Bus) => void = ignore, query = ''): Promise<Bus> {
  const bus = createBus({ service: 'test', namespace, logger, transport: await transportFromUrl(url + query) })
  onTestFinished(() => bus.stop({ timeoutMs: 0 }))
  register(bus)
  await bus.start()
  return bus
}

// A bare client is connected only while it is needed, because its timers would spoil the count of ours.
async function withAdmin<T>(work: (admin: Admin) => Promise<T>): Promise<T> {
  const admin = client.admin()
  await admin.connect()
  return work(admin).finally(() => admin.disconnect())
}

async function withProducer(work: (producer: Producer) => Promise<unknown>, transactionalId?: string) {
  const producer = client.producer({ transactionalId, createPartitioner: kafkajs.Partitioners.DefaultPartitioner })
  await producer.connect()
  await work(producer).finally(() => producer.disconnect())
}

const eventually = <T>(check: () => T | Promise<T>) => vi.waitFor(check, { timeout: 30_000, interval: 20 })
const range = (length: number) => Array.from({ length }, (_, n) => n)
const topicOf = (contract: Contract) => channelOf(contract, namespace).name
const groupOf = (contract: Contract) => subscriptionOf(contract, namespace, 'test').name
const anchored = (fields: string): unknown => expect.stringMatching(new RegExp(`^${fields};read=[\\w-]+$`))
const raw = (n: number): Message => ({ value: JSON.stringify({ n }) })

const position = (contract: Contract) =>
  withAdmin(async (admin) => {
    const [topic] = await admin.fetchOffsets({ groupId: groupOf(contract), topics: [topicOf(contract)] })
    return topic?.partitions[0]
  })

/** A topic that an operator made before Waybill came. */
async function existingTopic(contract: Contract, config: Record<string, string>) {
  const configEntries = Object.entries(config).map(([name, value]) => ({ name, value }))
  const topics = [{ topic: topicOf(contract), numPartitions: 1, configEntries }]
  await withAdmin(async (admin) => {
    await admin.createTopics({ topics, waitForLeaders: false, timeout: 30_000 })
    await eventually(() => admin.fetchTopicOffsets(topicOf(contract)))
  })
}

async function readRaw(contract: Contract, count: number) {
  const records: kafkajs.EachMessagePayload[] = []
  const consumer = client.consumer({ groupId: `${namespace}-raw`, maxWaitTimeInMs: 100 })
  await consumer.connect()
  try {
    await consumer.subscribe({ topic: topicOf(contract), fromBeginning: true })
    await consumer.run({ eachMessage: (record) => Promise.resolve(void records.push(record)) })
    await eventually(() => expect(records).toHaveLength(count))
  } finally {
    await consumer.disconnect()
  }
  return records
}

async function listed(letters: DeadLetters) {
  const all = []
  for await (const letter of letters.list()) all.push(letter)
  return all
}

suite('what other clients see', () => {
  test('a key lands where the Java producer puts it, as a CloudEvent in binary mode', async () => {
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
    const bus = await started()
    await Promise.all(Object.keys(java).map((key) => bus.publish(Wide, { n: 1, key }, { id: `id-${key}` })))

    const records = await readRaw(Wide, Object.keys(java).length)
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

suite('what other clients write', () => {
  test.each(['gzip', 'snappy', 'lz4', 'zstd'])('batches that the broker compressed with %s are read', async (codec) => {
    await existingTopic(Pay, { 'compression.type': codec })
    // Enough for several blocks, some of which do not shrink.
    const pads = ['ab'.repeat(100_000), randomBytes(100_000).toString('base64'), ...range(300).map(String)]
    const seen: unknown[] = []
    const bus = await started((bus) => bus.handle(Pay, { delivery }, ({ n, pad }) => void (seen[n] = pad)))
    await Promise.all(pads.map((pad, n) => bus.send(Pay, { n, pad })))
    await eventually(() => expect(Object.keys(seen)).toHaveLength(pads.length))
    expect(seen).toEqual(pads)
  })

  test('an aborted transaction stays unseen, and the commit passes its markers', async () => {
    const seen: number[] = []
    await started((bus) => bus.handle(Pay, { delivery }, ({ n }) => void seen.push(n)))
    await withProducer(async (producer) => {
      for (const [n, end] of (['commit', 'abort', 'commit', 'abort'] as const).entries()) {
        const transaction = await producer.transaction()
        await transaction.send({ topic: topicOf(Pay), messages: [{ ...raw(n), key: Buffer.alloc(4) }, raw(n)] })
        await transaction[end]()
      }
    }, namespace)
    await eventually(async () => expect(await position(Pay)).toMatchObject({ offset: '12' }))
    expect(seen).toEqual([0, 0, 2, 2])
  })

  test('odd headers and binary keys are handled, and a tombstone is a dead letter', async () => {
    const keys: unknown[] = []
    const bus = await started((bus) => bus.handle(Post, { delivery }, (_, { key }) => void keys.push(key)))
    const headers = { constructor: 'x', twice: ['a', 'b'], '': '', binary: Buffer.from([0xff]), ce_time: 'never' }
    const messages = [
      { key: 'gone', value: null },
      { ...raw(1), key: Buffer.from([0xff, 0xfe]), headers },
    ]
    await withProducer((producer) => producer.send({ topic: topicOf(Post), messages }))
    await eventually(async () =>
      expect(await listed(bus.deadLetters(Post))).toMatchObject([{ reason: 'malformed-body' }]),
    )
    await eventually(() => expect(keys).toEqual(['fffe']))
  })

  test('a message that fitted only compressed is retried, dead-lettered and redriven', async () => {
    const value = JSON.stringify({ n: 1, pad: 'x'.repeat(5_000_000) })
    let runs = 0
    const bus = await started((bus) =>
      bus.handle(Pay, { delivery, retry: { attempts: 2, delayMs: 1 } }, () => {
        if (++runs <= 2) throw new Error('not yet')
      }),
    )
    const compression = kafkajs.CompressionTypes.GZIP
    await withProducer((producer) => producer.send({ topic: topicOf(Pay), compression, messages: [{ value }] }))
    await eventually(async () => expect((await listed(bus.deadLetters(Pay)))[0]?.body.length).toBe(value.length))
    await bus.deadLetters(Pay).redrive()
    await eventually(() => expect(runs).toBe(3))
  })
})

suite('offsets', () => {
  test('a stuck key holds the commit but not its partition, and the next owner repeats nothing', async () => {
    const backlog = 3000
    const seen: Record<string, number[]> = { stuck: [], other: [] }
    const first = await started((bus) =>
      bus.handle(Post, { delivery, retry: { attempts: 2, delayMs: 600_000, maxDelayMs: 600_000 } }, ({ n, key }) => {
        if (key !== 'other') throw new Error('stuck')
        seen.other?.push(n)
      }),
    )
    const record = (key: string) => (n: number) => ({ key, value: JSON.stringify({ n, key }) })
    const messages = [record('other')(0), ...range(backlog).map(record('stuck')), ...[1, 2, 3].map(record('other'))]
    await withProducer((producer) => producer.send({ topic: topicOf(Post), messages }))
    await eventually(() => expect(seen.other).toEqual([0, 1, 2, 3]))
    await first.stop()
    expect(await position(Post)).toMatchObject({ offset: '1', metadata: anchored('waybill1;at=1;runs=49CD') })

    await started((bus) => bus.handle(Post, { delivery }, ({ n, key }) => void seen[key]?.push(n)))
    await eventually(async () => expect(await position(Post)).toMatchObject({ offset: String(messages.length) }))
    expect(seen).toEqual({ stuck: range(backlog), other: [0, 1, 2, 3] })
  })

  test('a key that was passed over catches up in order', async () => {
    const unstuck = deferred()
    const seen: number[] = []
    await started((bus) =>
      bus.handle(Post, { delivery, concurrency: 2 }, async ({ n, key }) => {
        if (key === 'other') unstuck.resolve()
        await unstuck.promise
        if (key !== 'other') seen.push(n)
      }),
    )
    const messages = [
      ...range(3000).map((n) => ({ ...raw(n), key: 'k' })),
      { key: 'other', value: '{"n":0,"key":"other"}' },
    ]
    await withProducer((producer) => producer.send({ topic: topicOf(Post), messages }))
    await eventually(() => expect(seen).toHaveLength(3000))
    expect(seen).toEqual(range(3000))
  })

  test('a group whose offsets have expired resumes at the oldest record, and a new one at the end', async () => {
    const seen: Record<string, number[]> = { test: [], young: [] }
    const join = (group: string) =>
      started((bus) => bus.subscribe(Paid, { delivery, group }, ({ n }) => void seen[group]?.push(n)))
    await (await join('test')).stop()
    const publisher = await started()
    await publisher.publish(Paid, { n: 1 })
    await withAdmin((admin) => admin.deleteGroups([groupOf(Paid)]))
    await Promise.all([join('test'), join('young')])
    await publisher.publish(Paid, { n: 2 })
    await eventually(() => expect(seen).toEqual({ test: [1, 2], young: [2] }))
  })

  test('a position beyond the end of the log starts it over', async () => {
    const seen: number[] = []
    const handle = (bus: Bus) => bus.handle(Pay, { delivery }, ({ n }) => void seen.push(n))
    await (await started(handle)).stop()
    await (await started()).send(Pay, { n: 1 })
    const partitions = [{ partition: 0, offset: '1000' }]
    await withAdmin((admin) => admin.setOffsets({ groupId: groupOf(Pay), topic: topicOf(Pay), partitions }))
    await started(handle)
    await eventually(() => expect(seen).toEqual([1]))
  })

  test('finished ranges beyond the end of the log do not hide what is written there next', async () => {
    const seen: number[] = []
    const handle = (bus: Bus) => bus.handle(Pay, { delivery }, ({ n }) => void seen.push(n))
    await (await started(handle)).stop()
    const sender = await started()
    await sender.send(Pay, { n: 0 })
    // As if offsets 1 to 5 had been finished, and then cut off the log.
    const consumer = client.consumer({ groupId: groupOf(Pay), maxWaitTimeInMs: 100 })
    await consumer.connect()
    try {
      await consumer.subscribe({ topic: topicOf(Pay) })
      await consumer.run({ autoCommit: false, eachMessage: () => Promise.resolve() })
      await consumer.commitOffsets([
        { topic: topicOf(Pay), partition: 0, offset: '0', metadata: 'waybill1;at=0;runs=BF' },
      ])
    } finally {
      await consumer.disconnect()
    }
    expect(await position(Pay)).toMatchObject({ metadata: 'waybill1;at=0;runs=BF' })
    await started(handle)
    await eventually(() => expect(seen).toEqual([0]))
    await sender.send(Pay, { n: 1 })
    await eventually(() => expect(seen).toEqual([0, 1]))
  })

  test('a group that retention has passed commits the gap, though no record follows it', async () => {
    const handle = (bus: Bus) => bus.handle(Pay, { delivery }, ignore)
    await (await started(handle)).stop()
    await withProducer((producer) => producer.send({ topic: topicOf(Pay), messages: range(3).map(raw) }))
    const partitions = [{ partition: 0, offset: '3' }]
    await withAdmin(async (admin) => {
      // kafkajs does not load the metadata that it needs for the deletion.
      await admin.fetchTopicOffsets(topicOf(Pay))
      await admin.deleteTopicRecords({ topic: topicOf(Pay), partitions })
    })
    await started(handle)
    await eventually(async () => expect(await position(Pay)).toMatchObject({ offset: '3' }))
  })

  test('a commit counts its owner in before a handler runs, and a clean stop counts it out', async () => {
    const seen: unknown[] = []
    const bus = await started((bus) => bus.handle(Pay, { delivery }, async () => void seen.push(await position(Pay))))
    await bus.send(Pay, { n: 1 })
    await eventually(() => expect(seen).toMatchObject([{ metadata: anchored('waybill1;at=0;runs=;owners=1') }]))
    await bus.stop()
    expect(await position(Pay)).toMatchObject({ metadata: anchored('waybill1;at=1;runs=') })
  })
})

suite('rebalances', () => {
  test('members that come and go under load neither repeat, reorder nor overlap a key', async () => {
    const seen = new Map<string, number[]>()
    const running = new Set<string>()
    const workers = new Set<number>()
    let overlaps = 0
    const join = (worker: number) =>
      started((bus) =>
        bus.handle(Book, { delivery, concurrency: 8 }, async ({ n, key }) => {
          if (running.has(key)) overlaps++
          running.add(key)
          await new Promise((resolve) => setTimeout(resolve, 5))
          running.delete(key)
          workers.add(worker)
          seen.set(key, [...(seen.get(key) ?? []), n])
        }),
      )
    const keys = range(20).map((n) => `key-${n}`)
    const sender = await started()
    const members = [await join(0)]
    let sent = 0
    for (let worker = 1; worker < 4; worker++) {
      const joining = join(worker)
      while (!workers.has(worker) && sent < 5000) {
        await Promise.all(keys.map((key) => sender.send(Book, { n: sent, key })))
        sent++
      }
      members.push(await joining)
      if (worker > 1) await members.shift()?.stop()
    }
    await eventually(() =>
      expect(Object.fromEntries(seen)).toEqual(Object.fromEntries(keys.map((key) => [key, range(sent)]))),
    )
    expect({ overlaps, workers: workers.size }).toEqual({ overlaps: 0, workers: 4 })
  })

  test('a handler keeps its partition and its lease through a rebalance that outlasts the session', async () => {
    const release = deferred()
    const signals: AbortSignal[] = []
    const keys = ['a', 'b', 'c', 'd', 'e', 'f', 'g', 'h']
    const handle = (bus: Bus) =>
      bus.handle(Book, { delivery, concurrency: keys.length }, (_, { signal }) => {
        signals.push(signal)
        return release.promise
      })
    const first = await started(handle, '?leaseMs=5000')
    await Promise.all(keys.map((key) => first.send(Book, { n: 1, key })))
    await eventually(() => expect(signals).toHaveLength(keys.length))
    // It waits for its share for half of requestTimeoutMs.
    const second = await started(handle, '?leaseMs=5000&requestTimeoutMs=14000')
    expect(signals.map(({ aborted }) => aborted)).toEqual(keys.map(() => false))
    release.resolve()
    await first.stop()
    await Promise.all(keys.map((key) => second.send(Book, { n: 2, key })))
    await eventually(() => expect(signals.length).toBeGreaterThanOrEqual(2 * keys.length))
    await second.stop()
    expect(signals).toHaveLength(2 * keys.length)
  })
})

suite('topics', () => {
  test.each([
    ['cleanup.policy', 'compact'],
    ['retention.ms', '60000'],
    ['max.message.bytes', '1000'],
  ])('an existing topic with %s=%s is a conflict', async (name, value) => {
    await existingTopic(Pay, { [name]: value })
    const start = started((bus) => bus.handle(Pay, { delivery }, ignore))
    await expect(start).rejects.toMatchObject({
      code: 'TOPOLOGY_CONFLICT',
      message: expect.stringContaining(name) as string,
    })
  })

  test("a new topic forbids unclean elections, whatever the broker's default", async () => {
    await (await started()).send(Pay, { n: 1 })
    const configNames = ['unclean.leader.election.enable']
    const resources = [{ type: kafkajs.ConfigResourceTypes.TOPIC, name: topicOf(Pay), configNames }]
    const described = await withAdmin((admin) => admin.describeConfigs({ includeSynonyms: false, resources }))
    expect(described.resources[0]?.configEntries).toMatchObject([
      { configValue: 'false', configSource: kafkajs.ConfigSource.TOPIC_CONFIG },
    ])
  })

  test('more replicas than brokers are refused with the reason', async () => {
    await expect(started((bus) => bus.handle(Pay, { delivery }, ignore), '?replicas=3')).rejects.toThrow(
      /replication factor/i,
    )
  })

  test('a message that its topic finds too large fails alone', async () => {
    const bus = await started()
    await bus.send(Pay, { n: 0 })
    const configEntries = [{ name: 'max.message.bytes', value: '2000' }]
    const resources = [{ type: kafkajs.ConfigResourceTypes.TOPIC, name: topicOf(Pay), configEntries }]
    await withAdmin((admin) => admin.alterConfigs({ validateOnly: false, resources }))
    await eventually(async () => {
      const results = await Promise.allSettled(['', 'x'.repeat(3000), ''].map((pad, n) => bus.send(Pay, { n, pad })))
      expect(results).toMatchObject([
        { status: 'fulfilled' },
        { reason: { code: 'SEND_REFUSED' } },
        { status: 'fulfilled' },
      ])
    })
  })

  test('a purged letter stays gone, and its neighbours stay', async () => {
    const bus = await started((bus) =>
      bus.handle(Pay, { delivery, concurrency: 50 }, () => {
        throw new PermanentError('no')
      }),
    )
    await Promise.all(range(1200).map((n) => bus.send(Pay, { n, pad: 'x'.repeat(2000) }, { id: `id-${n}` })))
    await eventually(async () => expect(await position(Pay)).toMatchObject({ offset: '1200' }))
    const letters = bus.deadLetters(Pay)
    await letters.purge({ ids: ['id-0', 'id-700'] })
    const ids = (await listed(letters)).map(({ id }) => id)
    expect(ids.sort()).toEqual(
      range(1200)
        .filter((n) => n !== 0 && n !== 700)
        .map((n) => `id-${n}`)
        .sort(),
    )
  })
})

suite('the client', () => {
  test('an idle consumer sets few timers and prints no warning', async () => {
    const setTimer = vi.spyOn(globalThis, 'setTimeout')
    const setRepeating = vi.spyOn(globalThis, 'setInterval')
    const warn = vi.spyOn(process, 'emitWarning')
    onTestFinished(() => void vi.restoreAllMocks())
    await started((bus) => bus.handle(Pay, { delivery }, ignore))
    let wakeUps = 0
    const hook = createHook({ init: (_, type) => void (wakeUps += Number(type === 'Timeout' || type === 'Immediate')) })
    const since = performance.now()
    hook.enable()
    await new Promise((resolve) => setTimeout(resolve, 2500))
    hook.disable()

    // A busy machine can only lower the rate. An unpatched connection alone makes about 900 a second.
    expect(wakeUps / ((performance.now() - since) / 1000)).toBeLessThan(15)
    expect(setTimer.mock.calls.filter(([, ms = 0]) => ms < 0)).toEqual([])
    expect(setRepeating).not.toHaveBeenCalled()
    expect(warn).not.toHaveBeenCalled()
  })

  test('a dead broker in the list is passed over, and a silent one is hung up on', async () => {
    const sockets = new Set<Socket>()
    const silent = createServer((socket) => {
      sockets.add(socket)
      socket
        .on('error', ignore)
        .on('close', () => sockets.delete(socket))
        .resume()
    })
    await once(silent.listen(0, '127.0.0.1'), 'listening')
    onTestFinished(() => void silent.close())
    const host = `127.0.0.1:${(silent.address() as AddressInfo).port}`

    const transport = await transportFromUrl(`kafka://${host}?connectTimeoutMs=200`)
    await expect(createBus({ service: 'test', logger, transport }).start()).rejects.toMatchObject({
      code: 'BROKER_UNREACHABLE',
    })
    await eventually(() => expect(sockets.size).toBe(0))

    await once(silent.close(), 'close')
    await Promise.all(range(6).map(() => started(ignore, `,${host}`)))
  })

  test('credentials for a listener without SASL are refused without showing them', async () => {
    const transport = await transportFromUrl(url.replace('//', '//me:hunter2@'))
    const error: unknown = await createBus({ service: 'test', logger, transport })
      .start()
      .catch((error: unknown) => error)
    expect(error).toMatchObject({ code: 'AUTHENTICATION_FAILED' })
    expect(inspect(error, { depth: null })).not.toContain('hunter2')
  })
})

suite('a broker of its own', () => {
  test('many subscriptions start while a new cluster has no coordinator, and ride out a crash', async () => {
    const server = await startServer('kafka')
    onTestFinished(() => server.stop())
    const transport = await transportFromUrl(`${server.url}?sendTimeoutMs=100000`)
    const bus = createBus({ service: 'test', logger, transport })
    onTestFinished(() => bus.stop({ timeoutMs: 0 }))
    const crashed = deferred()
    const firstRuns = new Set<number>()
    for (const n of range(5)) bus.handle(command(`idle-${n}`, { schema, partitions: 1 }), { delivery }, ignore)
    bus.handle(Post, { delivery }, async ({ n }) => {
      if (n === 20 && !firstRuns.has(n)) await server.kill().then(crashed.resolve)
      firstRuns.add(n)
    })
    await bus.start()

    const sends = Promise.all(range(200).map((n) => bus.send(Post, { n })))
    await crashed.promise
    await server.restart()
    await sends
    await eventually(() => expect([...firstRuns]).toEqual(range(200)))
  })
})
