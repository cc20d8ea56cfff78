/** What a group commits, how partitions change hands, and what happens when Kafka forgets a group's offsets. */
import { deferred, ignore } from '@waybill/core/internal'
import { expect, test } from 'vitest'
import {
  command,
  event,
  PermanentError,
  transportFromUrl,
  type Bus,
  type Contract,
  type SubscriptionControl,
} from 'waybill'
import { eventually } from '../../support/wait.js'
import { Api, kafkaProxy, type KafkaProxy } from './proxy.js'
import {
  commitOf,
  deadLettersOf,
  fresh,
  groupOf,
  kafkajsClient,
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
  url,
  withAdmin,
  workers,
} from './rig.js'

const [delivery, atMostOnce] = ['at-least-once', 'at-most-once'] as const
const MIB = 2 ** 20
const TOPIC_AUTHORIZATION_FAILED = 29

const withFingerprints = (fields: string): unknown => expect.stringMatching(new RegExp(`^${fields};read=[\\w-]+$`))
const forget = (contract: Contract) => withAdmin((admin) => eventually(() => admin.deleteGroups([groupOf(contract)])))

/** Answers DeleteRecords as for an account without the right. */
function forbidDeletion(proxy: KafkaProxy): void {
  proxy.onRequest = ({ api, request }) => {
    // Offset 0 deletes nothing. The request ends with its one partition's offset, and a timeout.
    if (api === Api.DeleteRecords) request.writeBigInt64BE(0n, request.length - 12)
    return undefined
  }
  proxy.onResponse = ({ api, response }) =>
    api === Api.DeleteRecords && response.writeInt16BE(TOPIC_AUTHORIZATION_FAILED, response.length - 2)
}

suite('rebalances', { concurrent: true }, () => {
  test('members that come and go under load neither repeat, reorder nor overlap a key', async (t) => {
    const Book = orderedCommand(4)
    const seen = new Map<string, number[]>()
    const running = new Set<string>()
    const active = new Set<number>()
    let overlaps = 0
    const join = (worker: number) =>
      started(t, (bus) =>
        bus.handle(Book, { delivery, concurrency: 8 }, async ({ n, key }) => {
          if (running.has(key)) overlaps++
          running.add(key)
          await new Promise((resolve) => setTimeout(resolve, 5))
          running.delete(key)
          active.add(worker)
          seen.set(key, [...(seen.get(key) ?? []), n])
        }),
      )
    const keys = range(20).map((n) => `key-${n}`)
    const sender = await started(t)
    const members = [await join(0)]
    let sent = 0
    for (let worker = 1; worker < 4; worker++) {
      const joining = join(worker)
      while (!active.has(worker) && sent < 5000) {
        await Promise.all(keys.map((key) => sender.send(Book, { n: sent, key })))
        sent++
      }
      members.push(await joining)
      if (worker > 1) await members.shift()?.stop()
    }
    await eventually(() =>
      expect(Object.fromEntries(seen)).toEqual(Object.fromEntries(keys.map((key) => [key, range(sent)]))),
    )
    expect({ overlaps, workers: active.size }).toEqual({ overlaps: 0, workers: 4 })
  })

  test('a handler keeps its partition and its lease through a rebalance that outlasts the session', async (t) => {
    const Book = orderedCommand(4)
    const release = deferred()
    const signals: AbortSignal[] = []
    const keys = ['a', 'b', 'c', 'd', 'e', 'f', 'g', 'h']
    const handle = (bus: Bus) =>
      bus.handle(Book, { delivery, concurrency: keys.length }, (_, { signal }) => {
        signals.push(signal)
        return release.promise
      })
    const first = await started(t, handle, transportFromUrl(`${url}?leaseMs=5000`))
    await Promise.all(keys.map((key) => first.send(Book, { n: 1, key })))
    await eventually(() => expect(signals).toHaveLength(keys.length))
    // It waits for its share for half of requestTimeoutMs.
    const second = await started(t, handle, transportFromUrl(`${url}?leaseMs=5000&requestTimeoutMs=14000`))
    expect(signals.map(({ aborted }) => aborted)).toEqual(keys.map(() => false))
    release.resolve()
    await first.stop()
    await Promise.all(keys.map((key) => second.send(Book, { n: 2, key })))
    await eventually(() => expect(signals.length).toBeGreaterThanOrEqual(2 * keys.length))
    await second.stop()
    expect(signals).toHaveLength(2 * keys.length)
  })
})

suite('offsets', { concurrent: true }, () => {
  test('a stuck key holds the commit but not its partition, and the next owner repeats nothing', async (t) => {
    const Post = orderedCommand()
    const backlog = 3000
    const seen: Record<string, number[]> = { stuck: [], other: [] }
    const first = await started(t, (bus) =>
      bus.handle(Post, { delivery, retry: { attempts: 2, delayMs: 600_000, maxDelayMs: 600_000 } }, ({ n, key }) => {
        if (key !== 'other') throw new Error('stuck')
        seen.other?.push(n)
      }),
    )
    const record = (key: string) => (n: number) => ({ key, value: JSON.stringify({ n, key }) })
    const messages = [record('other')(0), ...range(backlog).map(record('stuck')), ...[1, 2, 3].map(record('other'))]
    await produce(topicOf(Post), messages)
    await eventually(() => expect(seen.other).toEqual([0, 1, 2, 3]))
    await first.stop()
    expect(await commitOf(Post)).toMatchObject({ offset: '1', metadata: withFingerprints('waybill1;at=1;runs=49CD') })

    await started(t, (bus) => bus.handle(Post, { delivery }, ({ n, key }) => void seen[key]?.push(n)))
    await eventually(async () => expect(await commitOf(Post)).toMatchObject({ offset: String(messages.length) }))
    expect(seen).toEqual({ stuck: range(backlog), other: [0, 1, 2, 3] })
  })

  test('a key that was passed over catches up in order', async (t) => {
    const Post = orderedCommand()
    const unstuck = deferred()
    const seen: number[] = []
    await started(t, (bus) =>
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
    await produce(topicOf(Post), messages)
    await eventually(() => expect(seen).toHaveLength(3000))
    expect(seen).toEqual(range(3000))
  })

  test('a group whose offsets have expired resumes at the oldest record, and a new one at the end', async (t) => {
    const Paid = event(fresh(), { schema, partitions: 1 })
    const seen: Record<string, number[]> = { test: [], young: [] }
    const join = (group: string) =>
      started(t, (bus) => bus.subscribe(Paid, { delivery, group }, ({ n }) => void seen[group]?.push(n)))
    await (await join('test')).stop()
    const publisher = await started(t)
    await publisher.publish(Paid, { n: 1 })
    await withAdmin((admin) => admin.deleteGroups([groupOf(Paid)]))
    await Promise.all([join('test'), join('young')])
    await publisher.publish(Paid, { n: 2 })
    await eventually(() => expect(seen).toEqual({ test: [1, 2], young: [2] }))
  })

  test('a position beyond the end of the log starts it over', async (t) => {
    const Pay = unorderedCommand()
    const seen: number[] = []
    const handle = (bus: Bus) => bus.handle(Pay, { delivery }, ({ n }) => void seen.push(n))
    await (await started(t, handle)).stop()
    await (await started(t)).send(Pay, { n: 1 })
    const partitions = [{ partition: 0, offset: '1000' }]
    await withAdmin((admin) => admin.setOffsets({ groupId: groupOf(Pay), topic: topicOf(Pay), partitions }))
    await started(t, handle)
    await eventually(() => expect(seen).toEqual([1]))
  })

  test('finished ranges beyond the end of the log do not hide what is written there next', async (t) => {
    const Pay = unorderedCommand()
    const seen: number[] = []
    const handle = (bus: Bus) => bus.handle(Pay, { delivery }, ({ n }) => void seen.push(n))
    await (await started(t, handle)).stop()
    const sender = await started(t)
    await sender.send(Pay, { n: 0 })
    // As if offsets 1 to 5 had been finished, and then cut off the log.
    const consumer = kafkajsClient.consumer({ groupId: groupOf(Pay), maxWaitTimeInMs: 100 })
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
    expect(await commitOf(Pay)).toMatchObject({ metadata: 'waybill1;at=0;runs=BF' })
    await started(t, handle)
    await eventually(() => expect(seen).toEqual([0]))
    await sender.send(Pay, { n: 1 })
    await eventually(() => expect(seen).toEqual([0, 1]))
  })

  test('a group that retention has passed commits the gap, though no record follows it', async (t) => {
    const Pay = unorderedCommand()
    const handle = (bus: Bus) => bus.handle(Pay, { delivery }, ignore)
    await (await started(t, handle)).stop()
    await produce(topicOf(Pay), range(3).map(raw))
    const partitions = [{ partition: 0, offset: '3' }]
    await withAdmin(async (admin) => {
      // kafkajs does not load the metadata that it needs for the deletion.
      await admin.fetchTopicOffsets(topicOf(Pay))
      await admin.deleteTopicRecords({ topic: topicOf(Pay), partitions })
    })
    await started(t, handle)
    await eventually(async () => expect(await commitOf(Pay)).toMatchObject({ offset: '3' }))
  })

  test('a commit counts its owner in before a handler runs, and a clean stop counts it out', async (t) => {
    const Pay = unorderedCommand()
    const seen: unknown[] = []
    const bus = await started(t, (bus) =>
      bus.handle(Pay, { delivery }, async () => void seen.push(await commitOf(Pay))),
    )
    await bus.send(Pay, { n: 1 })
    await eventually(() => expect(seen).toMatchObject([{ metadata: withFingerprints('waybill1;at=0;runs=;owners=1') }]))
    await bus.stop()
    expect(await commitOf(Pay)).toMatchObject({ metadata: withFingerprints('waybill1;at=1;runs=') })
  })
})

suite('a group whose offsets are forgotten', { concurrent: true }, () => {
  test('repeats no old retry, and keeps what waits', async (t) => {
    const start = workers(t, url)
    const Pay = command('forgotten-retries', { schema, partitions: 1 })
    const runs: string[] = []
    const handle = (bus: Bus) =>
      bus.handle(Pay, { delivery, retry: { attempts: 2, delayMs: 600 } }, ({ n }, { attempt }) => {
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

  test('is not taken for one that has read a waiting message, and committed nothing yet', async (t) => {
    const start = workers(t, url)
    const Pay = command('waiting-uncommitted', { schema, partitions: 1 })
    const seen: number[] = []
    let control: SubscriptionControl | undefined
    const { bus, gaps } = await start((bus) => (control = bus.handle(Pay, { delivery }, ({ n }) => void seen.push(n))))
    await bus.send(Pay, { n: 0 }, { delayMs: 3_600_000 })
    // The worker has fetched the first message by the time that this one is due.
    await bus.send(Pay, { n: 1 }, { delayMs: 1500 })
    await sees(seen, [1])
    control?.pause()
    await control?.drained()
    control?.resume()
    await bus.send(Pay, { n: 2 })
    await sees(seen, [1, 2])
    expect(gaps).toEqual([])
  })

  test('repeats no old redrive', async (t) => {
    const start = workers(t, url)
    const Paid = event('forgotten-redrives', { schema, partitions: 1, orderBy: () => 'key', maxBytes: 16 * MIB })
    const seen: number[] = []
    const handle = (bus: Bus) =>
      bus.subscribe(Paid, { delivery }, ({ n }) => {
        if (seen.push(n) === 1) throw new PermanentError('once')
      })
    const { bus } = await start(handle)
    await bus.publish(Paid, { n: 0 })
    await eventually(async () => expect(await deadLettersOf(bus, Paid)).toHaveLength(1))
    await bus.deadLetters(Paid).redrive()
    await sees(seen, [0, 0])
    await bus.stop()
    await forget(Paid)
    const second = await start(handle)
    await eventually(async () => expect((await second.bus.stats()).subscriptions).toMatchObject([{ backlog: 0 }]))
    expect(seen).toEqual([0, 0, 0])
  })

  test('repeats nothing at most once, says what it skips, and keeps delayed commands', async (t) => {
    const start = workers(t, url)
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

  test('repeats nothing at most once where the account may not delete records', async (t) => {
    const [start, proxy] = [workers(t, url), await kafkaProxy(t, url)]
    forbidDeletion(proxy)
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
