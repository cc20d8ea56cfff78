/** RabbitMQ as operators run it: with Amazon MQ's limits, with length policies, and with bindings that get deleted. */
import { randomUUID } from 'node:crypto'
import {
  channelOf,
  deferred,
  ignore,
  planOf,
  subscriptionOf,
  type Resource,
  type Transport,
} from '@waybill/core/transport'
import { amazonMqLimits, startServer, type Server } from '@waybill/lab'
import { connect, type ConfirmChannel } from 'amqplib'
import { afterAll, beforeAll, describe, test, vi, type TestContext } from 'vitest'
import { command, createBus, event, PermanentError, transportFromUrl } from 'waybill'
import type { Bus, BusEvents, Contract } from 'waybill'
import { z } from 'zod'

const schema = z.object({ n: z.int(), key: z.string().default('k'), pad: z.string().optional() })
const Pay = command('pay', { schema })
const Paid = event('paid', { schema })
const Posted = event('posted', { schema, orderBy: ({ key }) => key })
const Ticked = event('ticked', { schema, durability: 'transient' })
const delivery = 'at-least-once'
const logger = { debug: ignore, info: ignore, warn: ignore, error: ignore }

/** The queues of a namespace that starts with this hold five messages, by policy. */
const SHORT = 'short'
/** The same, and the policy that the docs give for queues from 0.1.0. */
const PROTECTED = 'protected'

let server: Server

beforeAll(async () => {
  server = await startServer('rabbitmq', { configuration: amazonMqLimits })
  await server.admin('set_policy', '--apply-to', 'queues', 'short', `^${SHORT}`, '{"max-length":5}')
  const pattern = `^${PROTECTED}.*[0-9a-f]\\.(dead|wait-[0-9]+)$`
  const definition = '{"overflow":"reject-publish","max-length":5}'
  await server.admin('set_policy', '--apply-to', 'quorum_queues', 'protected', pattern, definition)
})
afterAll(() => server.stop())

const eventually = (check: () => unknown) => vi.waitFor(check, { timeout: 60_000, interval: 20 })
const range = (length: number) => Array.from({ length }, (_, n) => n)
const sorted = (numbers: Iterable<number>) => [...numbers].sort((a, b) => a - b)

interface Worker {
  readonly bus: Bus
  readonly gaps: BusEvents['gap'][]
  /** Why the bus's connections were lost. */
  readonly losses: unknown[]
  /** Each message that `health()` has shown. */
  readonly problems: Set<string>
}

interface Planned extends Resource {
  readonly settings: {
    readonly arguments: Record<string, unknown>
    readonly bindings?: { exchange: string; routingKey: string }[]
  }
}

/** One test's namespace, buses and bare client. Its buses check their bindings often. */
async function scene({ onTestFinished }: TestContext, prefix = 'n') {
  const namespace = prefix + randomUUID().slice(0, 8)
  const connection = await connect(server.url, { noDelay: true })
  onTestFinished(() => connection.close())
  const bare: ConfirmChannel = await connection.createConfirmChannel()
  /** What the buses have created. */
  const made: Planned[] = []
  let plan: (contract: Contract) => Planned[] = () => []

  async function start(
    register: (bus: Bus) => unknown = ignore,
    { query = '', provision = true, checkEveryMs = 1000 } = {},
  ) {
    const real = await transportFromUrl(server.url + query)
    const losses: unknown[] = []
    const transport: Transport = {
      ...real,
      async connect(context) {
        const lost = (error: unknown): void => context.lost(losses[losses.push(error) - 1])
        const connection = await real.connect({ ...context, lost })
        const { topology } = connection
        plan = (contract) => planOf(topology, subscriptionOf(contract, namespace, 'test')) as Planned[]
        const watch = topology.watch && { ...topology.watch, intervalMs: checkEveryMs, spacingMs: 0 }
        const apply = (resource: Resource): Promise<void> => {
          made.push(resource as Planned)
          return topology.apply(resource)
        }
        return { ...connection, topology: { ...topology, watch, apply } }
      },
    }
    const bus = createBus({ service: 'test', namespace, logger, transport, provision })
    onTestFinished(() => bus.stop({ timeoutMs: 0 }))
    const worker: Worker = { bus, losses, gaps: [], problems: new Set() }
    bus.on('gap', (gap) => worker.gaps.push(gap))
    bus.on('health', ({ problems }) => problems.forEach(({ message }) => worker.problems.add(message)))
    register(bus)
    await bus.start()
    return worker
  }

  const nameOf = (contract: Contract) => channelOf(contract, namespace).name
  const readyIn = async (queue: string) => (await bare.checkQueue(queue)).messageCount
  return { start, bare, made, nameOf, readyIn, plan: (contract: Contract) => plan(contract) }
}

/** Creates the contract's queues with changed arguments. */
async function recreate(context: TestContext, contract: Contract, change: (queue: string) => object, prefix?: string) {
  const stage = await scene(context, prefix)
  await stage.start()
  for (const { kind, name, settings } of stage.plan(contract)) {
    if (kind !== 'queue') continue
    await stage.bare.assertQueue(name, { arguments: { ...settings.arguments, ...change(name) } })
  }
  return stage
}

function asInFirstRelease(queue: string): object {
  return {
    'x-quorum-initial-group-size': 1,
    'x-consumer-disconnected-timeout': undefined,
    ...(/\.(dead|wait-\d+)$/.test(queue) && { 'x-overflow': undefined }),
  }
}

describe.concurrent('with ten consumers a channel', () => {
  test.for([8, 10, 21])('%i partitions start, pause, change hands and stop, in order', async (partitions, context) => {
    const { expect } = context
    const { start } = await scene(context)
    const Post = command('post', { schema, orderBy: ({ key }) => key, partitions })
    const keys = range(150).map(String)
    const runs = new Map(keys.map((key) => [key, [] as number[]]))
    const handles: ReturnType<Bus['handle']>[] = []
    const join = () =>
      start((bus) => handles.push(bus.handle(Post, { delivery }, ({ key, n }) => void runs.get(key)?.push(n))))
    const round = async ({ bus }: Worker, n: number, meanwhile: () => unknown = ignore) => {
      await Promise.all([...keys.map((key) => bus.send(Post, { key, n })), meanwhile()])
      await eventually(() => expect([...runs.values()]).toEqual(keys.map(() => range(n + 1))))
    }

    const first = await join()
    await round(first, 0)
    handles[0]?.pause()
    await round(first, 1, () => handles[0]?.resume())
    const second = await join()
    await round(second, 2)
    await round(second, 3, () => first.bus.stop())
    await second.bus.stop()
    expect([first.losses, second.losses]).toEqual([[], []])
  })

  test('a worker that has moved messages out of all six waiting queues stops cleanly', async (context) => {
    const { start, bare, plan } = await scene(context)
    let handled = 0
    const { bus, losses } = await start((bus) =>
      bus.handle(Pay, { delivery }, () => {
        handled++
      }),
    )
    for (const { name } of plan(Pay).filter(({ name }) => name.includes('.wait-'))) {
      bare.sendToQueue(name, Buffer.from('{"n":1}'))
    }
    await eventually(() => context.expect(handled).toBe(6))
    await bus.stop()
    context.expect(losses).toEqual([])
  })
})

describe.concurrent("a body over the broker's max_message_size", () => {
  test.for([Paid, Ticked])('is refused alone, and its neighbours arrive once ($name)', async (contract, context) => {
    const { expect } = context
    const { start } = await scene(context)
    const seen: number[] = []
    const options = contract === Ticked ? ({ delivery: 'at-most-once' } as const) : ({ delivery } as const)
    const { bus } = await start((bus) => bus.subscribe(contract, options, ({ n }) => void seen.push(n)))
    const pads = new Map([
      [20, 400_000],
      [30, 600_000],
      [31, 400_000],
      [50, 530_000],
    ])
    const results = await Promise.allSettled(
      range(60).map((n) => bus.publish(contract, { n, pad: 'x'.repeat(pads.get(n) ?? 0) })),
    )
    const refusal = { status: 'rejected', reason: { code: 'SEND_REFUSED', outcome: 'rejected' } }
    expect(results).toMatchObject(range(60).map((n) => (n === 30 || n === 50 ? refusal : { status: 'fulfilled' })))
    await bus.publish(contract, { n: 60 })
    await eventually(() => expect(new Set(seen).size).toBe(59))
    await bus.stop()
    expect(sorted(seen)).toEqual(range(61).filter((n) => n !== 30 && n !== 50))
  })
})

describe.concurrent('under a length policy', () => {
  test('each delayed send that is confirmed arrives, and the others reject', async (context) => {
    const { expect } = context
    const { start } = await scene(context, SHORT)
    const { bus } = await start(ignore, { query: '?sendTimeoutMs=4000' })
    await eventually(() => bus.send(Pay, { n: 0 }, { delayMs: 600 }))
    const confirmed = [0]
    await expect(async () => {
      for (const n of range(40).slice(1)) await bus.send(Pay, { n }, { delayMs: 600 }).then(() => confirmed.push(n))
    }).rejects.toThrow('it is full or unavailable')
    const seen = new Set<number>()
    await start((bus) => bus.handle(Pay, { delivery }, ({ n }) => void seen.add(n)))
    await eventually(() => expect(sorted(seen)).toEqual(confirmed))
  })

  test.for([SHORT, PROTECTED])('dead letters wait for room, as health() shows (%s)', async (prefix, context) => {
    const { expect } = context
    const { start } = await (prefix === SHORT
      ? scene(context, SHORT)
      : recreate(context, Paid, asInFirstRelease, prefix))
    const seen = new Set<number>()
    let failing = true
    const { bus, problems } = await start((bus) =>
      bus.subscribe(Paid, { delivery, concurrency: 20 }, ({ n }) => {
        if (failing) throw new PermanentError('no')
        seen.add(n)
      }),
    )
    for (const n of range(20)) await bus.publish(Paid, { n })
    await eventually(() => expect([...problems].join()).toMatch(/\.dead" refused the message/))
    failing = false
    await eventually(async () => {
      await bus.deadLetters(Paid).redrive()
      expect(sorted(seen)).toEqual(range(20))
    })
  })

  test('a worker goes on when its queue and its waiting queue are both full', async (context) => {
    const { expect } = context
    const { start } = await scene(context, SHORT)
    const seen = new Set<number>()
    let failing = true
    const retry = { attempts: 1000, delayMs: 600, maxDelayMs: 600 }
    const { bus, problems } = await start((bus) =>
      bus.handle(Pay, { delivery, retry }, ({ n }) => {
        if (failing) throw new Error('down')
        seen.add(n)
      }),
    )
    const sender = await start(ignore, { query: '?sendTimeoutMs=5000' })
    const confirmed: number[] = []
    await expect(async () => {
      for (const n of range(1000)) await sender.bus.send(Pay, { n }).then(() => confirmed.push(n))
    }).rejects.toMatchObject({ code: 'SEND_TIMEOUT' })
    await eventually(() => expect([...problems].join()).toMatch(/\.wait-500" refused the message/))
    failing = false
    await eventually(() => expect(sorted(seen)).toEqual(expect.arrayContaining(confirmed)))
    await eventually(() => expect(bus.health().status).toBe('healthy'))
  })

  test.for([
    ['broadcast', Paid, { delivery, broadcast: true }],
    ['transient', Ticked, { delivery: 'at-most-once' }],
  ] as const)("a %s subscription's drops are a gap, and fail no publisher", async ([, contract, options], context) => {
    const { expect } = context
    const { start, made, bare, readyIn } = await scene(context, SHORT)
    const seen: number[] = []
    const handles: ReturnType<Bus['subscribe']>[] = []
    const { bus, gaps } = await start((bus) =>
      handles.push(bus.subscribe(contract, options, ({ n }) => void seen.push(n))),
    )
    const queue = made.find(({ role }) => role === 'source')?.name ?? ''
    handles[0]?.pause()
    for (const name of [queue, `${queue}.drops`]) {
      await eventually(async () => expect((await bare.checkQueue(name)).consumerCount).toBe(0))
    }
    for (const n of range(20)) await bus.publish(contract, { n })
    await eventually(async () => expect(await readyIn(`${queue}.drops`)).toBe(1))
    expect(gaps).toEqual([])
    handles[0]?.resume()
    await eventually(() => expect(sorted(seen)).toEqual([15, 16, 17, 18, 19]))
    await eventually(() => expect(gaps[0]?.detail).toContain('its queue dropped messages'))
    await bus.stop()
    if (contract === Ticked) return
    await expect(bare.on('error', ignore).checkQueue(`${queue}.drops`)).rejects.toThrow('NOT_FOUND')
  })
})

describe.concurrent('queues that exist already', () => {
  test('work as Waybill 0.1.0 made them', async (context) => {
    const { start } = await recreate(context, Paid, asInFirstRelease)
    const dead = deferred()
    const { bus } = await start((bus) => {
      bus.on('dead-lettered', () => dead.resolve())
      const retry = { attempts: 2, delayMs: 600 }
      bus.subscribe(Paid, { delivery, retry }, () => Promise.reject(new Error('no')))
    })
    await bus.publish(Paid, { n: 1 })
    await dead.promise
    context.expect(await bus.deadLetters(Paid).purge()).toBe(1)
  })

  test('work for a transient group that has no queue for its drops', async (context) => {
    const none = { 'x-dead-letter-exchange': undefined, 'x-dead-letter-routing-key': undefined }
    const { start } = await recreate(context, Ticked, () => none)
    const seen: number[] = []
    const { bus } = await start((bus) =>
      bus.subscribe(Ticked, { delivery: 'at-most-once' }, ({ n }) => void seen.push(n)),
    )
    await bus.publish(Ticked, { n: 1 })
    await eventually(() => context.expect(seen).toEqual([1]))
  })

  test.for([
    ['a waiting queue is set to drop', /\.wait-500$/, 'drop-head'],
    ["a handler's queue is not set to refuse", /^[^.]+$/, undefined],
  ] as const)('conflict if %s', async ([, which, overflow], context) => {
    const { start } = await recreate(context, Paid, (queue) => (which.test(queue) ? { 'x-overflow': overflow } : {}))
    await context.expect(start((bus) => bus.subscribe(Paid, { delivery }, ignore))).rejects.toMatchObject({
      code: 'TOPOLOGY_CONFLICT',
      message: context.expect.stringContaining('x-overflow') as string,
    })
  })
})

describe.concurrent('under a running worker', () => {
  test.for([
    ['a group', Paid, { delivery }],
    ['an ordered group', Posted, { delivery }],
    ['a broadcast', Paid, { delivery, broadcast: true }],
    ['a transient group', Ticked, { delivery: 'at-most-once' }],
  ] as const)('every deleted binding of %s comes back', async ([, contract, options], context) => {
    const { start, made, bare } = await scene(context)
    const seen = new Set<string>()
    const { losses } = await start((bus) => bus.subscribe(contract, options, ({ key }) => void seen.add(key)))
    const bindings = made.flatMap(({ name, settings }) => (settings.bindings ?? []).map((each) => ({ name, ...each })))
    context.expect(bindings).toHaveLength(contract === Paid ? 7 : contract === Posted ? 8 : 1)
    for (const { name, exchange, routingKey } of bindings) await bare.unbindQueue(name, exchange, routingKey)
    await eventually(() => {
      for (const [index, { exchange, routingKey }] of bindings.entries()) {
        const key = String(index)
        if (!seen.has(key)) bare.publish(exchange, routingKey, Buffer.from(JSON.stringify({ n: 1, key })))
      }
      context.expect(seen.size).toBe(bindings.length)
    })
    context.expect(losses).toEqual([])
  })

  test('a deleted exchange comes back with its bindings, and is a gap', async (context) => {
    const { start, bare, nameOf } = await scene(context)
    const seen = new Set<string>()
    const { bus, gaps } = await start((bus) => bus.subscribe(Posted, { delivery }, ({ key }) => void seen.add(key)))
    await bare.deleteExchange(nameOf(Posted))
    await eventually(() => context.expect(gaps).toMatchObject([{ contract: 'posted', group: 'test' }]))
    await Promise.all(range(50).map((n) => bus.publish(Posted, { n, key: String(n) })))
    await eventually(() => context.expect(seen.size).toBe(50))
  })

  test('with provision: false a deleted exchange shows in health() until it is back', async (context) => {
    const { expect } = context
    const { start, bare, nameOf } = await scene(context)
    const seen: number[] = []
    const subscribe = (bus: Bus) => bus.subscribe(Paid, { delivery: 'at-most-once' }, ({ n }) => void seen.push(n))
    await (await start(subscribe)).bus.stop()
    const { bus, gaps } = await start(subscribe, { provision: false })
    await bare.deleteExchange(nameOf(Paid))
    await eventually(() => expect(bus.health().problems[0]?.message).toContain(`exchange ${nameOf(Paid)} is missing`))
    await bare.assertExchange(nameOf(Paid), 'fanout')
    await eventually(() => expect([bus.health().status, gaps.length]).toEqual(['healthy', 1]))
    await bus.publish(Paid, { n: 1 })
    await eventually(() => expect(seen).toEqual([1]))
  })

  test('retries, dead letters and redrives need no binding', async (context) => {
    const { start, bare, made } = await scene(context)
    const [running, unbound] = [deferred(), deferred()]
    const attempts: number[] = []
    let dead = 0
    const subscribe = (bus: Bus) =>
      bus.subscribe(Paid, { delivery: 'at-least-once', retry: { attempts: 2, delayMs: 600 } }, async (_, ctx) => {
        running.resolve()
        await unbound.promise
        if (attempts.push(ctx.attempt) < 3) throw new Error('no')
      })
    const { bus } = await start(subscribe, { checkEveryMs: 3_600_000 })
    bus.on('dead-lettered', () => dead++)
    await bus.publish(Paid, { n: 1 })
    await running.promise
    for (const { name, settings } of made) {
      for (const { exchange, routingKey } of settings.bindings ?? []) await bare.unbindQueue(name, exchange, routingKey)
    }
    unbound.resolve()
    await eventually(() => context.expect(dead).toBe(1))
    await bus.deadLetters(Paid).redrive()
    await eventually(() => context.expect(attempts).toEqual([1, 2, 1]))
  })
})

test('maxPrefetch bounds what a worker leaves unacknowledged', async (context) => {
  const { start, nameOf, readyIn } = await scene(context)
  const sender = await start()
  await Promise.all(range(50).map((n) => sender.bus.send(Pay, { n })))
  const held = deferred()
  let running = 0
  const handle = (bus: Bus) => bus.handle(Pay, { delivery, concurrency: 20 }, () => (running++, held.promise))
  await start(handle, { query: '?maxPrefetch=7' })
  await eventually(async () => context.expect([running, await readyIn(nameOf(Pay))]).toEqual([7, 43]))
  held.resolve()
  await eventually(() => context.expect(running).toBe(50))
})
