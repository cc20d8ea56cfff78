import { once } from 'node:events'
import { connect, createServer, type AddressInfo } from 'node:net'
import { channelOf, deferred, ignore, partitionFor, subscriptionOf, type Deferred } from '@waybill/core/transport'
import { nanos } from 'nats'
import { describe, expect, onTestFinished, test } from 'vitest'
import { command, createBus, event, PermanentError, transportFromUrl, type Bus } from 'waybill'
import { z } from 'zod'
import { eventually, range, useScene } from './support.js'
import { need } from '../../support/servers.js'

const url = (await need('nats'))?.nats ?? ''
const WEEK_MS = 7 * 86_400_000
const schema = z.object({ n: z.int(), key: z.string().default('k') })
const Pay = command('pay', { schema })
const Paid = event('paid', { schema })
const Posted = event('posted', { schema, orderBy: ({ key }) => key, partitions: 4 })
const delivery = 'at-least-once'
const sorted = (numbers: number[]) => numbers.toSorted((a, b) => a - b)

/** The URL of a way to the server that closes for good instead of passing on the first request that `fatal` picks. */
async function dyingAt(fatal: (text: string) => boolean): Promise<string> {
  const proxy = createServer((socket) => {
    const { port, hostname } = new URL(url)
    const upstream = connect(Number(port), hostname).on('error', ignore)
    upstream.pipe(socket.on('error', ignore).on('close', () => upstream.destroy()))
    socket.on('data', (bytes) => {
      if (!fatal(bytes.toString())) upstream.write(bytes)
      else {
        proxy.close()
        socket.destroy()
      }
    })
  })
  await once(proxy.listen(0, '127.0.0.1'), 'listening')
  onTestFinished(() => void proxy.close(ignore))
  return `nats://127.0.0.1:${(proxy.address() as AddressInfo).port}`
}

describe.runIf(url)('NATS', () => {
  const scene = useScene(url)

  test('keeps a week’s delay where nothing expires, and asks the server to wait all of it', async () => {
    const naks = new Map<string, number>()
    const rooms = [channelOf(Pay, scene.namespace), subscriptionOf(Paid, scene.namespace, 'test')].map(
      ({ name }) => `${name}_wait`,
    )
    for (const room of rooms) {
      scene.bare.subscribe(`$JS.ACK.${room}.long.>`, {
        callback: (_, nak) => naks.set(room, Date.now() + Number(/\d+/.exec(nak.string())) / nanos(1)),
      })
    }
    await scene.bare.flush()
    const bus = await scene.started((bus) => {
      bus.handle(Pay, { delivery }, ignore)
      bus.subscribe(Paid, { delivery }, ignore)
    })
    const dueAt = Date.now() + WEEK_MS
    await bus.send(Pay, { n: 1 }, { delayMs: WEEK_MS })
    await bus.publish(Paid, { n: 1 }, { delayMs: WEEK_MS })
    await eventually(() => expect(naks.size).toBe(2))
    for (const room of rooms) {
      expect(naks.get(room)).toBeGreaterThanOrEqual(dueAt)
      expect(await scene.manager.streams.info(room)).toMatchObject({
        config: { max_age: 0, max_msgs: -1, max_bytes: -1 },
        state: { messages: 1 },
      })
      const { config } = await scene.manager.consumers.info(room, 'long')
      expect([config.max_deliver, config.max_ack_pending, config.inactive_threshold]).toEqual([-1, -1, undefined])
    }
    expect((await scene.manager.streams.info(channelOf(Pay, scene.namespace).name)).state.last_seq).toBe(0)
  })

  test('drops a delayed command whose id it has just seen with a delay', async () => {
    const bus = await scene.started()
    const send = async (delayMs: number) => (await bus.send(Pay, { n: 1 }, { id: 'same', delayMs })).duplicate
    expect([await send(WEEK_MS), await send(1)]).toEqual([false, true])
  })

  test.each([Paid, Posted])(
    'stuck handlers of $name in most of a small window hold back no other key',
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
      const bus = createBus({ service: 'test', namespace: scene.namespace, transport })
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

  describe.each([Paid, Posted])('a rewind of $name', (contract) => {
    /** Events 0 to 3 were handled before the time that is returned, 4 to 7 after it, and 8 to 11 not at all. */
    async function history(): Promise<Date> {
      const publish = (bus: Bus, from: number) =>
        Promise.all(range(4, from).map((n) => bus.publish(contract, { n, key: `k${n}` })))
      let acknowledged = 0
      const worker = await scene.started((bus) => {
        bus.on('acknowledged', () => acknowledged++)
        bus.subscribe(contract, { delivery }, ignore)
      })
      await publish(worker, 0)
      const between = Date.now() + 1
      await eventually(() => expect(Date.now()).toBeGreaterThan(between))
      await publish(worker, 4)
      await eventually(() => expect(acknowledged).toBe(8))
      await worker.stop()
      await publish(await scene.started(), 8)
      return new Date(between)
    }

    async function handledNext(): Promise<number[]> {
      const handled: number[] = []
      await scene.started((bus) => bus.subscribe(contract, { delivery }, ({ n }) => void handled.push(n)))
      await eventually(async () => {
        const durables = await scene.manager.consumers.list(channelOf(contract, scene.namespace).name).next()
        expect(durables.map((info) => info.num_pending + info.num_ack_pending)).toEqual(
          range(contract === Paid ? 1 : 4).fill(0),
        )
      })
      return sorted(handled)
    }

    test('that dies with the durables deleted is finished by the next start', async () => {
      const to = await history()
      let deleted = false
      const bus = await scene.started(
        ignore,
        await dyingAt((text) => {
          // Only a durable's own creation shows that its deletion is done. Another's bookmark can come sooner.
          const fatal = deleted && /CONSUMER\.CREATE\.\S+(?<!_bookmark) /.test(text)
          deleted ||= text.includes('CONSUMER.DELETE')
          return fatal
        }),
      )
      await expect(bus.rewind(contract, { group: 'test', to })).rejects.toThrow()
      const names = (await scene.manager.consumers.list(channelOf(contract, scene.namespace).name).next()).map(
        ({ name }) => name,
      )
      const marked = names.filter((name) => name.endsWith('_bookmark')).map((name) => name.slice(0, -9))
      expect(marked.filter((name) => !names.includes(name))).not.toEqual([])
      if (contract === Posted) await (await scene.started()).rewind(contract, { group: 'test', to })
      expect(await handledNext()).toEqual(range(8, 4))
    })

    test('is refused while a member’s window is full, and keeps what that member gives back', async () => {
      await history()
      const gate = deferred()
      let received = 0
      const worker = await scene.started((bus) => {
        bus.on('received', () => received++)
        bus.subscribe(contract, { delivery, concurrency: 1 }, () => gate.promise)
      })
      const other = await scene.started()
      const between = Date.now() + 1
      await eventually(() => expect(Date.now()).toBeGreaterThan(between))
      await Promise.all(range(40, 12).map((n) => other.publish(contract, { n, key: `k${n}` })))
      await eventually(() => expect(received).toBeGreaterThanOrEqual(contract === Paid ? 16 : 4))
      const rewind = () => other.rewind(contract, { group: 'test', to: new Date(between) })
      await expect(rewind()).rejects.toMatchObject({ code: 'GROUP_ACTIVE' })
      await worker.stop({ timeoutMs: 0 })
      await rewind()
      expect(await handledNext()).toEqual(range(44, 8))
    })
  })

  test('refuses a message that is larger than its whole cap, and keeps what the stream holds', async () => {
    const options = { schema: z.string(), maxBytes: 10_000 }
    const [Order, Ordered] = [command('order', options), event('ordered', options)]
    const bus = await scene.started()
    await bus.publish(Ordered, 'small')
    const large = 'x'.repeat(9_900)
    const refusal = { reason: { code: 'SEND_REFUSED', outcome: 'rejected' } }
    const results = await Promise.allSettled([bus.send(Order, large), bus.publish(Ordered, large)])
    const { state } = await scene.manager.streams.info(channelOf(Ordered, scene.namespace).name)
    expect([results, state.messages]).toMatchObject([[refusal, refusal], 1])
  })

  test('reports what a cap drops while two workers share the deliveries', async () => {
    const Capped = event('capped', { schema, maxMessages: 5 })
    const gaps: string[] = []
    const gate = deferred()
    const worker = () =>
      scene.started((bus) => {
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
    const bus = await scene.started((bus) => {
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
    const start = scene.started((bus) => bus.subscribe(Capped, { delivery }, ignore))
    await expect(start).rejects.toMatchObject({ code: 'UNSUPPORTED' })
  })

  test('keeps the dead letters of an ordered command whose channel is full', async () => {
    const Capped = command('capped', { schema, orderBy: ({ key }) => key, partitions: 1, maxMessages: 1 })
    let acknowledged = 0
    const worker = await scene.started((bus) => {
      bus.on('acknowledged', () => acknowledged++)
      bus.handle(Capped, { delivery }, () => Promise.reject(new PermanentError('no')))
    })
    await worker.send(Capped, { n: 1 })
    await eventually(() => expect(acknowledged).toBe(1))
    await worker.stop()
    const bus = await scene.started()
    await bus.send(Capped, { n: 2 })
    await expect(bus.deadLetters(Capped).redrive()).rejects.toMatchObject({ code: 'CHANNEL_FULL' })
    expect(await bus.deadLetters(Capped).purge()).toBe(1)
  })

  test('creates nothing for a transient contract, and lets the server expire a broadcast’s durables', async () => {
    const Quoted = event('quoted', { schema, durability: 'transient' })
    await scene.started((bus) => {
      bus.subscribe(Quoted, { delivery: 'at-most-once' }, ignore)
      bus.subscribe(Posted, { delivery, broadcast: true }, ignore)
    })
    const stream = channelOf(Posted, scene.namespace).name
    expect(await scene.streams()).toEqual([stream])
    const durables = await scene.manager.consumers.list(stream).next()
    expect(durables.map(({ config }) => config.inactive_threshold)).toEqual(range(4).fill(nanos(300_000)))
  })
})
