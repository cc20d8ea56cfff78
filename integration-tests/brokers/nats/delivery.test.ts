import { channelOf, deferred, ignore, partitionFor, subscriptionOf, type Deferred } from '@waybill/core/internal'
import { nanos } from 'nats'
import { describe, expect, test } from 'vitest'
import { command, createBus, event, PermanentError, transportFromUrl, type Bus } from 'waybill'
import { z } from 'zod'
import { need } from '../../support/servers.js'
import { eventually, lettersIn, range, useRig } from './rig.js'

const WEEK_MS = 7 * 86_400_000
const url = (await need('nats'))?.nats ?? ''
const schema = z.object({ n: z.int(), key: z.string().default('k'), pad: z.string().optional() })
const Pay = command('pay', { schema })
const Paid = event('paid', { schema })
const Post = command('post', { schema, orderBy: ({ key }) => key, partitions: 8 })
const Posted = event('posted', { schema, orderBy: ({ key }) => key, partitions: 4 })
const delivery = 'at-least-once'
const sorted = (numbers: number[]) => numbers.toSorted((a, b) => a - b)

describe.runIf(url)('deduplication', () => {
  const rig = useRig(url)

  test('drops a repeated id, and tells apart ids that differ in white space or Unicode form', async () => {
    const bus = await rig.started()
    const ids = ['a', ' a', 'a ', 'a\t', 'a\r\n', 'a%20', 'A', '\u00e9', 'e\u0301', 'Nats-', 'Nats%2D']
    const send = async () =>
      (await Promise.all(ids.map((id) => bus.send(Pay, { n: 1 }, { id })))).map((r) => r.duplicate)
    expect(await send()).toEqual(ids.map(() => false))
    expect(await send()).toEqual(ids.map(() => true))
  })

  test.each([Paid, Posted])('swallows no retry, dead letter or redrive of $name', async (contract) => {
    const runs = { failing: 0, other: 0 }
    const bus = await rig.started((bus) => {
      bus.subscribe(contract, { delivery, group: 'other' }, () => {
        runs.other++
      })
      bus.subscribe(contract, { delivery, retry: { attempts: 3, delayMs: 20 } }, () => {
        throw new Error(`Nats-Expected-Stream:${++runs.failing}`)
      })
    })
    await bus.publish(contract, { n: 1 }, { id: 'same' })
    await eventually(() => expect(runs.other).toBe(1))
    for (const round of [1, 2, 3]) {
      await eventually(async () => expect(await lettersIn(bus.deadLetters(contract))).toHaveLength(1))
      expect(runs).toEqual({ failing: 3 * round, other: 1 })
      if (round < 3) await bus.deadLetters(contract).redrive()
    }
  })

  test('drops a delayed command whose id it has just seen with a delay', async () => {
    const bus = await rig.started()
    const send = async (delayMs: number) => (await bus.send(Pay, { n: 1 }, { id: 'same', delayMs })).duplicate
    expect([await send(WEEK_MS), await send(1)]).toEqual([false, true])
  })
})

describe.runIf(url)('delays', () => {
  const rig = useRig(url)

  test('of a week wait where nothing expires, and the server is asked to wait all of it', async () => {
    const naks = new Map<string, number>()
    const delayStreams = [channelOf(Pay, rig.namespace), subscriptionOf(Paid, rig.namespace, 'test')].map(
      ({ name }) => `${name}_wait`,
    )
    for (const stream of delayStreams) {
      rig.bare.subscribe(`$JS.ACK.${stream}.long.>`, {
        callback: (_, nak) => naks.set(stream, Date.now() + Number(/\d+/.exec(nak.string())) / nanos(1)),
      })
    }
    await rig.bare.flush()
    const bus = await rig.started((bus) => {
      bus.handle(Pay, { delivery }, ignore)
      bus.subscribe(Paid, { delivery }, ignore)
    })
    const dueAt = Date.now() + WEEK_MS
    await bus.send(Pay, { n: 1 }, { delayMs: WEEK_MS })
    await bus.publish(Paid, { n: 1 }, { delayMs: WEEK_MS })
    await eventually(() => expect(naks.size).toBe(2))
    for (const stream of delayStreams) {
      expect(naks.get(stream)).toBeGreaterThanOrEqual(dueAt)
      expect(await rig.manager.streams.info(stream)).toMatchObject({
        config: { max_age: 0, max_msgs: -1, max_bytes: -1 },
        state: { messages: 1 },
      })
      const { config } = await rig.manager.consumers.info(stream, 'long')
      expect([config.max_deliver, config.max_ack_pending, config.inactive_threshold]).toEqual([-1, -1, undefined])
    }
    expect((await rig.manager.streams.info(channelOf(Pay, rig.namespace).name)).state.last_seq).toBe(0)
  })

  test('hold back neither live messages nor a short wait, however many they are', async () => {
    const handled: number[] = []
    const bus = await rig.started((bus) =>
      bus.handle(
        Pay,
        { delivery, concurrency: 64, retry: { attempts: 2, delayMs: 600_000, maxDelayMs: 600_000 } },
        () => {
          throw new Error('later')
        },
      ),
    )
    await Promise.all(range(2500).map((n) => bus.send(Pay, { n })))
    const stream = `${rig.streamOf(Pay)}_wait`
    await eventually(async () => expect((await rig.manager.consumers.info(stream, 'long')).num_ack_pending).toBe(2500))
    await bus.stop()

    const next = await rig.started((bus) =>
      bus.handle(Pay, { delivery, retry: { attempts: 2, delayMs: 50 } }, ({ n }, { attempt }) => {
        if (attempt === 1) throw new Error('soon')
        handled.push(n)
      }),
    )
    await next.send(Pay, { n: -1 })
    await eventually(() => expect(handled).toEqual([-1]))
  })
})

describe.runIf(url)('a worker', () => {
  const rig = useRig(url)

  test.each([Paid, Posted])(
    'whose stuck handlers of $name fill most of a small window holds back no other key',
    async (contract) => {
      // A small rate limit gives such a window, and takes a minute to fill it.
      const real = await transportFromUrl(url)
      const transport: typeof real = {
        ...real,
        async connect(context) {
          const connection = await real.connect(context)
          const window = { messages: 4, bytes: 1024 * 1024 }
          return { ...connection, consume: (source, intake) => connection.consume(source, { ...intake, window }) }
        },
      }
      const bus = createBus({ service: 'test', namespace: rig.namespace, transport })
      const gate = deferred()
      const begun: number[] = []
      bus.subscribe(contract, { delivery, concurrency: 4 }, async ({ n }) => {
        begun.push(n)
        if (n < 3) await gate.promise
      })
      await bus.start()
      try {
        const keyIn = (partition: number) =>
          range(100)
            .map(String)
            .find((key) => partitionFor(key, 4) === partition)
        for (const n of range(10)) await bus.publish(contract, { n, key: keyIn(Math.min(n, 3)) })
        await eventually(() => expect(sorted(begun)).toEqual(range(10)))
      } finally {
        gate.resolve()
        await bus.stop()
      }
    },
  )

  test('steps over removed dead letters in a scan', async () => {
    const bus = await rig.started((bus) =>
      bus.handle(Post, { delivery }, () => {
        throw new PermanentError('no')
      }),
    )
    const ids = range(80).map(String)
    await Promise.all(ids.map((id) => bus.send(Post, { n: 1 }, { id })))
    await eventually(async () => expect(await lettersIn(bus.deadLetters(Post))).toHaveLength(80))
    const kept = ['1', '2', '40', '78']
    const others = { ids: ids.filter((id) => !kept.includes(id)) }
    await Promise.all([bus.deadLetters(Post).purge(others), bus.deadLetters(Post).purge(others)])
    expect((await lettersIn(bus.deadLetters(Post))).map(({ id }) => id)).toEqual(kept)
  })

  test('reports the gap when retention overtakes its group', async () => {
    const gate = deferred()
    const gaps: string[] = []
    const bus = await rig.started((bus) => {
      bus.subscribe(Paid, { delivery, concurrency: 1 }, () => gate.promise)
      bus.on('gap', ({ detail }) => gaps.push(detail))
    })
    await Promise.all(range(100).map((n) => bus.publish(Paid, { n })))
    await rig.manager.streams.purge(rig.streamOf(Paid), { seq: 91 })
    gate.resolve()
    await eventually(() => expect(gaps).toEqual([expect.stringContaining('to 90 of the stream')]))
  })
})

describe.runIf(url)('a bus with a capped contract', () => {
  const rig = useRig(url)

  test('refuses a message that is larger than its whole cap, and keeps what the stream holds', async () => {
    const options = { schema: z.string(), maxBytes: 10_000 }
    const [Order, Ordered] = [command('order', options), event('ordered', options)]
    const bus = await rig.started()
    await bus.publish(Ordered, 'small')
    const large = 'x'.repeat(9_900)
    const refusal = { reason: { code: 'SEND_REFUSED', outcome: 'rejected' } }
    const results = await Promise.allSettled([bus.send(Order, large), bus.publish(Ordered, large)])
    const { state } = await rig.manager.streams.info(channelOf(Ordered, rig.namespace).name)
    expect([results, state.messages]).toMatchObject([[refusal, refusal], 1])
  })

  test('reports what a cap drops while two workers share the deliveries', async () => {
    const Capped = event('capped', { schema, maxMessages: 5 })
    const gaps: string[] = []
    const gate = deferred()
    const worker = () =>
      rig.started((bus) => {
        bus.on('gap', ({ detail }) => gaps.push(detail))
        bus.subscribe(Capped, { delivery, concurrency: 1 }, () => gate.promise)
      })
    const [bus] = await Promise.all([worker(), worker()])
    for (const n of range(100)) await bus.publish(Capped, { n })
    gate.resolve()
    await eventually(() => expect(gaps).toContainEqual(expect.stringContaining('to 95 of the stream')))
  })

  test('reports what a cap drops of the events that a pause gave back', async () => {
    const Capped = event('capped', { schema, maxMessages: 6 })
    const [gaps, gate]: [string[], Deferred<void>] = [[], deferred()]
    let received = 0
    let control: ReturnType<Bus['subscribe']> | undefined
    const bus = await rig.started((bus) => {
      bus.on('gap', ({ detail }) => gaps.push(detail))
      bus.on('received', () => received++)
      control = bus.subscribe(Capped, { delivery, concurrency: 1 }, () => gate.promise)
    })
    for (const n of range(6)) await bus.publish(Capped, { n })
    await eventually(() => expect(received).toBe(6))
    control?.pause()
    gate.resolve()
    await control?.drained()
    for (const n of range(3)) await bus.publish(Capped, { n })
    control?.resume()
    await eventually(() => expect(gaps).toEqual([expect.stringContaining('2 to 3 of the stream')]))
  })

  test('refuses a cap on an ordered event, which could let two workers run one key', async () => {
    const Capped = event('capped', { schema, orderBy: ({ key }) => key, maxMessages: 5 })
    const start = rig.started((bus) => bus.subscribe(Capped, { delivery }, ignore))
    await expect(start).rejects.toMatchObject({ code: 'UNSUPPORTED' })
  })

  test('keeps the dead letters of an ordered command whose channel is full', async () => {
    const Capped = command('capped', { schema, orderBy: ({ key }) => key, partitions: 1, maxMessages: 1 })
    let acknowledged = 0
    const worker = await rig.started((bus) => {
      bus.on('acknowledged', () => acknowledged++)
      bus.handle(Capped, { delivery }, () => Promise.reject(new PermanentError('no')))
    })
    await worker.send(Capped, { n: 1 })
    await eventually(() => expect(acknowledged).toBe(1))
    await worker.stop()
    const bus = await rig.started()
    await bus.send(Capped, { n: 2 })
    await expect(bus.deadLetters(Capped).redrive()).rejects.toMatchObject({ code: 'CHANNEL_FULL' })
    expect(await bus.deadLetters(Capped).purge()).toBe(1)
  })
})
