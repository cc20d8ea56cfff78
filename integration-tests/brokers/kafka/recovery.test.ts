/** A broker that crashes, and logs that no longer hold what was read of them, on a private broker whose files the tests cut. */
import { existsSync } from 'node:fs'
import { readdir, rm, stat, truncate } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { deferred, ignore } from '@waybill/core/internal'
import { startServer, type Server } from '@waybill/lab'
import kafkajs, { type Admin } from 'kafkajs'
import { afterAll, beforeAll, expect, test, vi, type TestContext } from 'vitest'
import { command, createBus, event, PermanentError, transportFromUrl, type Bus, type Contract } from 'waybill'
import { kafka } from 'waybill/kafka'
import { z } from 'zod'
import { TIERS_MS } from '../../../packages/kafka/src/delays/tiers.js'
import { silentLogger } from '../../support/connection.js'
import { SkippableClock } from '../../support/skippable-clock.js'
import { Api, holdFetches, kafkaProxy, offerVersions, type KafkaProxy, type ProxiedRequest } from './proxy.js'
import { busOf, groupOf, orderedCommand, range, suite, topicOf, workers } from './rig.js'

const schema = z.object({ n: z.int() })
const [atLeastOnce, atMostOnce] = ['at-least-once', 'at-most-once'] as const
const SEGMENT = `${'0'.repeat(20)}.log`
const slow = { timeout: 300_000 }
/** A fetch that a test holds must not time out, or the next would find the topic missing. */
const holdable = { requestTimeoutMs: 240_000 }

const eventually = <T>(check: () => T | Promise<T>) => vi.waitFor(check, { timeout: 90_000, interval: 50 })
const holds = (seen: number[], expected: number[]) =>
  eventually(() => expect(expected.filter((n) => !seen.includes(n))).toEqual([]))
const repeatsIn = (seen: number[]) => seen.length - new Set(seen).size

async function inTurn(numbers: number[], send: (n: number) => Promise<unknown>): Promise<void> {
  for (const n of numbers) await send(n)
}

/** As `holdFetches`, and resolves when the topic's last fetch has left the broker and its next is held. */
async function holdNextFetch(proxy: KafkaProxy, topic: string): Promise<() => void> {
  const [release, before] = [holdFetches(proxy), proxy.requests.length]
  // The name of the wait topic begins with this name, so the length that precedes it in a request must match too.
  const name = Buffer.concat([Buffer.of(topic.length), Buffer.from(topic)])
  const isNextFetch = ({ api, request }: ProxiedRequest) => api === Api.Fetch && request.includes(name)
  await eventually(() => expect(proxy.requests.slice(before).some(isNextFetch)).toBe(true))
  return release
}

suite('a private broker', () => {
  let server: Server
  beforeAll(async () => {
    // A configuration makes it a native process, whose files are at hand.
    server = await startServer('kafka', { configuration: 'log.cleaner.threads=1' })
  }, slow.timeout)
  afterAll(() => server.stop())

  async function withAdmin<T>(work: (admin: Admin) => Promise<T>): Promise<T> {
    const options = { connectionTimeout: 30_000, logLevel: kafkajs.logLevel.NOTHING }
    const admin = new kafkajs.Kafka({ brokers: [new URL(server.url).host], ...options }).admin()
    await admin.connect()
    return work(admin).finally(() => admin.disconnect())
  }

  const committed = (contract: Contract, offset: number, topic = topicOf(contract)) =>
    withAdmin((admin) =>
      eventually(async () => {
        const [found] = await admin.fetchOffsets({ groupId: groupOf(contract), topics: [topic] })
        expect(found?.partitions.find(({ partition }) => partition === 0)?.offset).toBe(String(offset))
      }),
    )

  const remove = (topic: string) =>
    withAdmin(async (admin) => {
      await admin.deleteTopics({ topics: [topic], timeout: 30_000 })
      await eventually(async () => expect(await admin.listTopics()).not.toContain(topic))
    })

  const recreate = (topic: string, numPartitions = 1) =>
    withAdmin(async (admin) => {
      await admin.deleteTopics({ topics: [topic], timeout: 30_000 })
      const configEntries = [
        { name: 'retention.ms', value: '-1' },
        { name: 'max.message.bytes', value: '4000000' },
      ]
      const topics = [{ topic, numPartitions, configEntries }]
      await eventually(async () => expect(await admin.createTopics({ topics, waitForLeaders: false })).toBe(true))
      // The controller has answered, and the broker may still have the old log.
      const empty = range(numPartitions).map(() => ({ high: '0' }))
      await eventually(async () => expect(await admin.fetchTopicOffsets(topic)).toMatchObject(empty))
    })

  // It must come first, while no group has made the cluster set up its coordinators.
  test('many subscriptions start while a new cluster has no coordinator, and ride out a crash', slow, async (t) => {
    const Post = orderedCommand()
    const transport = await transportFromUrl(`${server.url}?sendTimeoutMs=100000`)
    const bus = createBus({ service: 'test', logger: silentLogger, transport })
    t.onTestFinished(() => bus.stop({ timeoutMs: 0 }))
    const crashed = deferred()
    const firstRuns = new Set<number>()
    for (const n of range(5))
      bus.handle(command(`idle-${n}`, { schema, partitions: 1 }), { delivery: atLeastOnce }, ignore)
    bus.handle(Post, { delivery: atLeastOnce }, async ({ n }) => {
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

  for (const delivery of [atLeastOnce, atMostOnce]) {
    test.concurrent(`all of a topic that was made again and regrew runs once, ${delivery}`, slow, async (t) => {
      const [start, proxy] = [workers(t, server.url), await kafkaProxy(t, server.url)]
      const Pay = command(`again-${delivery}`, { schema, partitions: 1 })
      const seen: number[] = []
      const handle = (bus: Bus) => bus.handle(Pay, { delivery }, ({ n }) => void seen.push(n))
      const worker = await start(handle, { ...proxy.options, ...holdable })
      const { bus } = await start()
      await inTurn(range(20), (n) => bus.send(Pay, { n }))
      await committed(Pay, 20)
      // A fetch or a commit that reached the broker now would find the topic missing, which the next test covers.
      const release = await holdNextFetch(proxy, topicOf(Pay))
      await recreate(topicOf(Pay))
      const after = await start()
      await inTurn(range(100, 140), (n) => after.bus.send(Pay, { n }))
      release()
      await holds(seen, range(100, 140))
      expect(repeatsIn(seen)).toBe(0)
      expect(worker.gaps).toEqual([expect.stringContaining('no longer holds')])
    })
  }

  for (const [meets, gap] of [
    ['no topic', 'Kafka has no position for the group'],
    ['a new topic', 'no longer holds'],
  ] as const) {
    test.concurrent(`a late commit that meets ${meets} hides no new record`, slow, async (t) => {
      const [start, proxy] = [workers(t, server.url), await kafkaProxy(t, server.url)]
      const Pay = command(`again-commit-${meets.replaceAll(' ', '-')}`, { schema, partitions: 1 })
      const [seen, finish] = [[] as number[], deferred()]
      const handle = (bus: Bus) => bus.handle(Pay, { delivery: atLeastOnce }, ({ n }) => (seen.push(n), finish.promise))
      const worker = await start(handle, { ...proxy.options, ...holdable })
      await worker.bus.send(Pay, { n: 0 })
      await holds(seen, [0])
      const release = await holdNextFetch(proxy, topicOf(Pay))
      if (meets === 'no topic') {
        await remove(topicOf(Pay))
        finish.resolve()
        await eventually(() => expect(worker.gaps).not.toEqual([]))
      } else {
        await recreate(topicOf(Pay))
        finish.resolve()
        await committed(Pay, 1)
      }
      const { bus } = await start()
      await inTurn(range(100, 105), (n) => bus.send(Pay, { n }))
      release()
      await holds(seen, range(100, 105))
      expect(repeatsIn(seen)).toBe(0)
      expect(worker.gaps).toEqual([expect.stringContaining(gap)])
    })
  }

  for (const delivery of [atLeastOnce, atMostOnce]) {
    test.concurrent(
      `a worker that has read nothing hears that its topic was made again, ${delivery}`,
      slow,
      async (t) => {
        const [start, proxy] = [workers(t, server.url), await kafkaProxy(t, server.url)]
        const Pay = command(`again-held-${delivery}`, { schema, partitions: 1 })
        const seen: number[] = []
        const handle = (bus: Bus) => bus.handle(Pay, { delivery }, ({ n }) => void seen.push(n))
        const release = holdFetches(proxy)
        const worker = await start(handle, { ...proxy.options, ...holdable })
        await (await start()).bus.send(Pay, { n: 0 })
        await recreate(topicOf(Pay))
        const { bus } = await start()
        await inTurn(range(100, 105), (n) => bus.send(Pay, { n }))
        release()
        await committed(Pay, 5)
        await holds(seen, range(100, 105))
        expect(seen).toHaveLength(5)
        expect(worker.gaps).toEqual([expect.stringContaining('the topic was made again')])
      },
    )
  }

  test.concurrent('a worker hears of each time that its unread transient topic was made again', slow, async (t) => {
    const [start, proxy] = [workers(t, server.url), await kafkaProxy(t, server.url)]
    const Tick = command('again-transient', { schema, partitions: 1, durability: 'transient' })
    const seen: number[] = []
    const releaseFirst = holdFetches(proxy)
    const handle = (bus: Bus) => bus.handle(Tick, { delivery: atMostOnce }, ({ n }) => void seen.push(n))
    const worker = await start(handle, { ...proxy.options, ...holdable })
    await eventually(() => expect(proxy.count(Api.Fetch)).toBe(1))
    await (await start()).bus.send(Tick, { n: 0 })
    await recreate(topicOf(Tick))
    const releaseSecond = holdFetches(proxy)
    releaseFirst()
    await eventually(() => expect(worker.gaps).toHaveLength(1))
    await (await start()).bus.send(Tick, { n: 1 })
    await recreate(topicOf(Tick))
    await (await start()).bus.send(Tick, { n: 2 })
    releaseSecond()
    await holds(seen, [2])
    expect(seen).toEqual([2])
    expect(worker.gaps).toEqual(range(2).map(() => expect.stringContaining('the topic was made again') as unknown))
  })

  test.concurrent('a worker hears once that its unread wait topic was made again', slow, async (t) => {
    const [start, proxy] = [workers(t, server.url), await kafkaProxy(t, server.url)]
    const Pay = command('again-wait', { schema, partitions: 1 })
    const waitTopic = `${groupOf(Pay)}-wait`
    const seen: number[] = []
    const release = holdFetches(proxy)
    const handle = (bus: Bus) => bus.handle(Pay, { delivery: atLeastOnce }, ({ n }) => void seen.push(n))
    const worker = await start(handle, { ...proxy.options, ...holdable })
    const { bus } = await start()
    await bus.send(Pay, { n: 0 }, { delayMs: 60_000 })
    await recreate(waitTopic, TIERS_MS.length)
    await (await start()).bus.send(Pay, { n: 1 }, { delayMs: 500 })
    release()
    await holds(seen, [1])
    expect(worker.gaps).toEqual([expect.stringContaining(`a new id for ${waitTopic}`)])
  })

  for (const read of [0, 1]) {
    const title = `an idle broadcast that has read ${read} notices after a minute a new topic of the same length`
    test.concurrent(title, slow, async (t) => {
      const [start, proxy] = [workers(t, server.url), await kafkaProxy(t, server.url)]
      const News = event(`again-idle-${read}`, { schema, partitions: 1 })
      const [clock, seen] = [new SkippableClock(), [] as number[]]
      const options = { hosts: [new URL(server.url).host], ...proxy.options, ...holdable }
      const { bus, gaps } = await busOf(t, { transport: clock.on(kafka(options)) })
      bus.subscribe(News, { delivery: atLeastOnce, broadcast: true }, ({ n }) => void seen.push(n))
      await bus.start()
      const before = await start()
      await inTurn(range(read), (n) => before.bus.publish(News, { n }))
      await holds(seen, range(read))
      // The response to a first fetch is always checked, so a later fetch is the one to hold.
      await eventually(() => expect(proxy.count(Api.Fetch)).toBeGreaterThan(0))
      const release = await holdNextFetch(proxy, topicOf(News))
      await recreate(topicOf(News))
      const after = await start()
      await inTurn(range(100, 100 + read), (n) => after.bus.publish(News, { n }))
      clock.skip(60_000)
      release()
      await eventually(() => expect(gaps).toContainEqual(expect.stringContaining('topic was made again')))
      await holds(seen, range(100, 100 + read))
    })
  }

  // These run one at a time, so that the topic is made again as quickly as the broker can.
  for (const [ids, read] of [
    ['with', 0],
    ['with', 1],
    ['without', 0],
  ] as const) {
    test(`a late response from the old topic hides no new record, ${ids} topic ids, after ${read}`, slow, async (t) => {
      const [start, proxy] = [workers(t, server.url), await kafkaProxy(t, server.url)]
      const Pay = command(`again-late-${ids}-${read}`, { schema, partitions: 1 })
      const [seen, held, released] = [[] as number[], deferred(), deferred()]
      if (ids === 'without') offerVersions(proxy, Api.Metadata, 0, 9)
      const { onResponse } = proxy
      proxy.onResponse = (exchange) => {
        if (exchange.api !== Api.Fetch || !exchange.response.includes('{"n":0}')) return onResponse(exchange)
        held.resolve()
        return released.promise
      }
      const handle = (bus: Bus) => bus.handle(Pay, { delivery: atLeastOnce }, ({ n }) => void seen.push(n))
      const worker = await start(handle, { ...proxy.options, ...holdable })
      const before = await start()
      await inTurn(range(read), () => before.bus.send(Pay, { n: 1 }))
      await eventually(() => expect(seen).toHaveLength(read))
      // A commit that found the topic missing would make the worker create the topic itself.
      proxy.onRequest = ({ api }) => (api === Api.OffsetCommit ? released.promise.then(() => undefined) : undefined)
      await before.bus.send(Pay, { n: 0 })
      await held.promise
      await recreate(topicOf(Pay))
      const { bus } = await start()
      await inTurn([100, 101, 102], (n) => bus.send(Pay, { n }))
      released.resolve()
      await holds(seen, [100, 101, 102])
      expect(repeatsIn(seen)).toBe(0)
      expect(worker.gaps).toEqual([expect.stringContaining('topic was made again')])
    })
  }

  test.concurrent('a paused worker hears that its transient topic was made again', slow, async (t) => {
    const start = workers(t, server.url)
    const Tick = command('again-paused', { schema, partitions: 1, durability: 'transient' })
    let subscription!: ReturnType<Bus['handle']>
    const worker = await start((bus) => (subscription = bus.handle(Tick, { delivery: atMostOnce }, ignore)))
    subscription.pause()
    await withAdmin((admin) =>
      eventually(async () => expect((await admin.describeGroups([groupOf(Tick)])).groups[0]?.members).toEqual([])),
    )
    await recreate(topicOf(Tick))
    await (await start()).bus.send(Tick, { n: 0 })
    subscription.resume()
    await eventually(() => expect(worker.gaps).toEqual([expect.stringContaining('topic was made again')]))
  })

  test.concurrent('a broadcast that was paused gets all of a topic that was made again', slow, async (t) => {
    const start = workers(t, server.url)
    const News = event('again-news', { schema, partitions: 1 })
    const seen: number[] = []
    const before = await start()
    await inTurn(range(5), (n) => before.bus.publish(News, { n }))
    let subscription!: ReturnType<Bus['subscribe']>
    const worker = await start((bus) => {
      subscription = bus.subscribe(News, { delivery: atLeastOnce, broadcast: true }, ({ n }) => void seen.push(n))
    })
    subscription.pause()
    await recreate(topicOf(News))
    const { bus } = await start()
    await inTurn(range(100, 110), (n) => bus.publish(News, { n }))
    subscription.resume()
    await holds(seen, range(100, 110))
    expect(worker.gaps).toHaveLength(1)
  })

  for (const delivery of [atLeastOnce, atMostOnce]) {
    test.concurrent(`a stopped group hears that its topic was made again, ${delivery}`, slow, async (t) => {
      const start = workers(t, server.url)
      const Pay = command(`again-stopped-${delivery}`, { schema, partitions: 1 })
      const seen: number[] = []
      const handle = (bus: Bus) => bus.handle(Pay, { delivery }, ({ n }) => void seen.push(n))
      const first = await start(handle)
      await first.bus.send(Pay, { n: 0 })
      await committed(Pay, 1)
      await first.bus.stop()
      await recreate(topicOf(Pay))
      const { bus } = await start()
      await inTurn(range(100, 105), (n) => bus.send(Pay, { n }))
      const second = await start(handle)
      await holds(seen, range(100, 105))
      expect([first.gaps.length, second.gaps.length]).toEqual([0, 1])
    })
  }

  test.concurrent('a worker whose topic is deleted under it misses nothing, at most once', slow, async (t) => {
    const start = workers(t, server.url)
    const Pay = command('again-unread', { schema, partitions: 1 })
    const seen: number[] = []
    const worker = await start((bus) => bus.handle(Pay, { delivery: atMostOnce }, ({ n }) => void seen.push(n)))
    await withAdmin(async (admin) => {
      await admin.deleteTopics({ topics: [topicOf(Pay)], timeout: 30_000 })
      await eventually(async () =>
        expect(worker.gaps.length > 0 || !(await admin.listTopics()).includes(topicOf(Pay))).toBe(true),
      )
    })
    const { bus } = await start()
    await inTurn(range(5), (n) => bus.send(Pay, { n }))
    await holds(seen, range(5))
    await eventually(() => expect(worker.gaps).not.toEqual([]))
  })

  /** Notes how long a partition's log is now. The result cuts it back to that, as a power cut would. */
  async function mark(topic: string): Promise<() => Promise<void>> {
    const state = process.env.WAYBILL_LAB_STATE || join(tmpdir(), `waybill-lab-${process.getuid?.() ?? 0}`)
    const directories = (await readdir(state)).map((name) => join(state, name, 'data', `${topic}-0`))
    const directory = directories.find((it) => existsSync(it)) ?? expect.unreachable(`no files of ${topic}`)
    const { size } = await stat(join(directory, SEGMENT))
    return async () => {
      await truncate(join(directory, SEGMENT), size)
      for (const name of await readdir(directory)) if (/index$|snapshot$/.test(name)) await rm(join(directory, name))
    }
  }

  /** A case prepares, has its log cut while the broker is down, and then checks. All share one restart. */
  type Case = (t: TestContext) => Promise<{ cut(): Promise<void>; check(): Promise<void> }>

  /** Of 150 commands that ran, the last 100 are cut off, and `regrown` new ones take their offsets. */
  const lostTail =
    (delivery: typeof atLeastOnce | typeof atMostOnce, running: boolean, regrown: number): Case =>
    async (t) => {
      const [start, proxy] = [workers(t, server.url), await kafkaProxy(t, server.url)]
      const Pay = command(`cut-${delivery}-${String(running)}-${regrown}`, { schema, partitions: 1 })
      const seen: number[] = []
      const handle = (bus: Bus) => bus.handle(Pay, { delivery }, ({ n }) => void seen.push(n))
      const sendTens = (bus: Bus, from: number, to: number) =>
        inTurn(range(from / 10, to / 10), (ten) =>
          Promise.all(range(10 * ten, 10 * ten + 10).map((n) => bus.send(Pay, { n }))),
        )
      let worker = await start(handle, { ...proxy.options, leaseMs: 240_000 })
      await sendTens(worker.bus, 0, 50)
      const cut = await mark(topicOf(Pay))
      await sendTens(worker.bus, 50, 150)
      await committed(Pay, 150)
      await holds(seen, range(150))
      if (!running) await worker.bus.stop()
      const release = holdFetches(proxy)
      const check = async (): Promise<void> => {
        await sendTens((await start()).bus, 1000, 1000 + regrown)
        if (!running) {
          const operator = await start((bus) => handle(bus).pause())
          const [figures] = (await operator.bus.stats()).subscriptions
          expect.soft(figures?.backlog, Pay.name).toBeGreaterThanOrEqual(regrown)
          worker = await start(handle)
        }
        release()
        await holds(seen, range(1000, 1000 + regrown))
        await committed(Pay, 50 + regrown)
        expect(worker.gaps).toEqual([expect.stringContaining('no longer holds')])
        expect(repeatsIn(seen)).toBe(0)
      }
      return { cut, check }
    }

  /** The first lost copy is still in a handler, so the copies that ran after it are a finished range. */
  const lostCopies =
    (ordered: boolean): Case =>
    async (t) => {
      const start = workers(t, server.url)
      const name = `cut-copies-${String(ordered)}`
      const Paid = ordered
        ? event(name, { schema, partitions: 1, orderBy: ({ n }) => String(n), maxBytes: 2 ** 24 })
        : event(name, { schema, partitions: 1 })
      const topic = `${groupOf(Paid)}-${ordered ? 'redrive' : 'wait'}`
      const [seen, failed, never] = [[] as number[], new Set<number>(), deferred()]
      const handle = (bus: Bus) =>
        bus.subscribe(Paid, { delivery: atLeastOnce }, async ({ n }) => {
          if (failed.size < failed.add(n).size) throw new PermanentError('not yet')
          if (n === 0) await never.promise
          seen.push(n)
        })
      const { bus } = await start(handle)
      const cut = await mark(topic)
      await inTurn(range(10), (n) => bus.publish(Paid, { n }, { id: `id-${n}` }))
      await committed(Paid, 10)
      await inTurn(range(4), (n) => bus.deadLetters(Paid).redrive({ ids: [`id-${n}`] }))
      await holds(seen, [1, 2, 3])
      await bus.stop({ timeoutMs: 500 })
      const check = async (): Promise<void> => {
        await (await start((bus) => handle(bus).pause())).bus.deadLetters(Paid).redrive()
        const worker = await start(handle)
        await holds(seen, range(4, 10))
        expect(worker.gaps).toEqual([expect.stringContaining(topic)])
      }
      return { cut, check }
    }

  const lostBeforeFirstRead: Case = async (t) => {
    const start = workers(t, server.url)
    const Paid = event('cut-unread', { schema, partitions: 1 })
    const seen: number[] = []
    const handle = (bus: Bus) => bus.subscribe(Paid, { delivery: atLeastOnce }, ({ n }) => void seen.push(n))
    const { bus } = await start()
    await bus.publish(Paid, { n: 0 })
    const cut = await mark(topicOf(Paid))
    await inTurn(range(1, 4), (n) => bus.publish(Paid, { n }))
    await (await start(handle)).bus.stop()
    const check = async (): Promise<void> => {
      const after = await start(ignore)
      await inTurn(range(100, 105), (n) => after.bus.publish(Paid, { n }))
      await after.bus.rewind(Paid, { group: 'test', to: new Date() })
      await start(handle)
      await holds(seen, range(100, 105))
    }
    return { cut, check }
  }

  test('what is written where a lost tail was runs, and the user hears of the loss', slow, async (t) => {
    const cases = {
      'stopped, and regrown past the position': lostTail(atLeastOnce, false, 150),
      'running, and regrown to the position': lostTail(atLeastOnce, true, 100),
      'at most once, running, and regrown past the position': lostTail(atMostOnce, true, 150),
      'at most once, stopped, and shorter': lostTail(atMostOnce, false, 20),
      'a wait topic, with finished ranges': lostCopies(false),
      'a redrive topic, with finished ranges': lostCopies(true),
      'a group that has read nothing yet, and is rewound': lostBeforeFirstRead,
    }
    const prepared = await Promise.all(Object.values(cases).map((prepare) => prepare(t)))
    await server.kill()
    await Promise.all(prepared.map((it) => it.cut()))
    await server.restart()
    await withAdmin(async (admin) => {
      const topics = (await admin.listTopics()).filter((topic) => topic.includes('cut-'))
      await Promise.all(topics.map((topic) => eventually(() => admin.fetchTopicOffsets(topic))))
    })
    const failures = await Promise.all(prepared.map((it) => it.check().catch(String)))
    expect(Object.keys(cases).flatMap((name, index) => (failures[index] ? `${name}: ${failures[index]}` : []))).toEqual(
      [],
    )
  })
})
