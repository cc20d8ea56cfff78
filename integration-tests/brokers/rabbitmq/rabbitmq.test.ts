import { randomUUID } from 'node:crypto'
import { once } from 'node:events'
import { connect as connectTcp, createServer, type AddressInfo, type Socket } from 'node:net'
import { setTimeout as delay } from 'node:timers/promises'
import { inspect } from 'node:util'
import { applicationOf } from '@waybill/core/operating'
import { channelOf, deferred, ignore, subscriptionOf } from '@waybill/core/transport'
import { startServer, type Server } from '@waybill/lab'
import { connect, type ConfirmChannel } from 'amqplib'
import { afterAll, beforeAll, beforeEach, describe, expect, onTestFinished, test, vi } from 'vitest'
import { command, createBus, event, PermanentError, transportFromUrl, type Bus, type DeadLetters } from 'waybill'
import { z } from 'zod'

const schema = z.object({ n: z.int(), key: z.string().default('k'), pad: z.string().optional() })
const Pay = command('pay', { schema })
const Paid = event('paid', { schema })
const Post = command('post', { schema, orderBy: ({ key }) => key })
const delivery = 'at-least-once'
const logger = { debug: ignore, info: ignore, warn: ignore, error: ignore }

let server: Server
let namespace: string

beforeAll(async () => {
  server = await startServer('rabbitmq')
})
afterAll(() => server.stop())
beforeEach(() => {
  namespace = randomUUID().slice(0, 8)
})

async function started(register: (bus: Bus) => void = ignore, url = server.url): Promise<Bus> {
  const bus = createBus({ service: 'test', namespace, logger, transport: await transportFromUrl(url) })
  onTestFinished(() => bus.stop({ timeoutMs: 0 }))
  register(bus)
  await bus.start()
  return bus
}

async function bareChannel(): Promise<ConfirmChannel> {
  const connection = await connect(server.url, { noDelay: true })
  onTestFinished(() => connection.close())
  return connection.createConfirmChannel()
}

const eventually = (check: () => unknown) => vi.waitFor(check, { timeout: 60_000, interval: 20 })
const nameOf = (contract: Parameters<typeof channelOf>[0]) => channelOf(contract, namespace).name
const range = (length: number) => Array.from({ length }, (_, n) => n)
const failing = (bus: Bus) =>
  bus.handle(Pay, { delivery, concurrency: 1 }, () => Promise.reject(new PermanentError('no')))

async function listed(letters: DeadLetters) {
  const all = []
  for await (const letter of letters.list()) all.push(letter)
  return all
}

/** A loopback proxy to the server that can fall silent. Each reply waits for `beforeReply`. */
async function proxy(beforeReply: (data: Buffer) => unknown = ignore) {
  const clients = new Set<Socket>()
  const state = { silent: false }
  const listener = createServer((client) => {
    const upstream = connectTcp(server.port, '127.0.0.1')
    clients.add(client)
    let replies = Promise.resolve()
    client.on('error', ignore).on('data', (data) => state.silent || upstream.write(data))
    upstream.on('error', ignore).on('data', (data: Buffer) => {
      if (!state.silent) replies = replies.then(() => beforeReply(data)).then(() => void client.write(data))
    })
    client.on('close', () => {
      clients.delete(client)
      upstream.destroy()
    })
  })
  await once(listener.listen(0, '127.0.0.1'), 'listening')
  onTestFinished(() => {
    for (const client of clients) client.destroy()
    listener.close()
  })
  return { state, clients, url: server.url.replace(`:${server.port}`, `:${(listener.address() as AddressInfo).port}`) }
}

describe('connecting', () => {
  test('a wrong password says so, and shows nowhere', async () => {
    const error: unknown = await started(ignore, server.url.replace(/:\w+@/, ':s3cret@')).catch((e: unknown) => e)
    expect(error).toMatchObject({ code: 'AUTHENTICATION_FAILED' })
    expect(inspect(error, { depth: 9 })).not.toContain('s3cret')
  })

  test('a silent host is given up, with its sockets, and the next one is used', async () => {
    const { state, clients, url } = await proxy()
    state.silent = true
    await expect(started(ignore, `${url}?connectTimeoutMs=200`)).rejects.toMatchObject({ code: 'BROKER_UNREACHABLE' })
    await started(ignore, `${url},127.0.0.1:${server.port}?connectTimeoutMs=8000`)
    await eventually(() => expect(clients.size).toBe(0))
  })

  test('a bus publishes through the node on which it declared its bindings', async () => {
    const [a, b] = [await proxy(), await proxy()]
    for (let round = 0; round < 16; round++) {
      const bus = await started(ignore, `${a.url},${new URL(b.url).host}?connectTimeoutMs=60000`)
      expect([a.clients.size, b.clients.size].sort()).toEqual([0, 2])
      await bus.stop()
      await eventually(() => expect(a.clients.size + b.clients.size).toBe(0))
    }
  })

  test('in a black hole the lease is lost, and afterwards the message comes again', async () => {
    const { state, url } = await proxy()
    const signals: AbortSignal[] = []
    const bus = await started((bus) => {
      bus.handle(Pay, { delivery }, async (_, { signal }) => {
        if (signals.push(signal) === 1) await once(signal, 'abort')
      })
    }, `${url}?leaseMs=4000`)
    await bus.send(Pay, { n: 1 })
    await eventually(() => expect(signals).toHaveLength(1))
    state.silent = true
    await eventually(() => expect(signals[0]?.aborted).toBe(true))
    state.silent = false
    await eventually(() => expect(signals).toHaveLength(2))
  })
})

describe('topology', () => {
  test('a process with another replicas setting uses the queues as they are', async () => {
    await (await started(ignore, `${server.url}?replicas=1`)).send(Pay, { n: 1 })
    await (await started()).send(Pay, { n: 2 })
  })

  test('a dead-letter queue with the default delivery limit is refused', async () => {
    await (await bareChannel()).assertQueue(`${nameOf(Pay)}.dead`, { arguments: { 'x-queue-type': 'quorum' } })
    await expect(started(failing)).rejects.toThrow(/\.dead has another x-delivery-limit/)
  })

  test('of two contracts that race, one wins, and the other leaves nothing', async () => {
    const Wider = command('post', { schema, orderBy: ({ key }) => key, partitions: 9 })
    const [a, b] = [await started(), await started()]
    const [narrow, wide] = await Promise.allSettled([a.send(Post, { n: 1 }), b.send(Wider, { n: 1 })])
    expect([narrow, wide].filter(({ status }) => status === 'rejected')).toMatchObject([
      { reason: { code: 'TOPOLOGY_CONFLICT', message: expect.stringMatching(/has \d partitions, not \d/) as string } },
    ])
    const ninth = (await bareChannel()).on('error', ignore).checkQueue(`${nameOf(Post)}.p8`)
    expect((await Promise.allSettled([ninth]))[0].status).toBe(wide.status)
  })

  // A queue that a rival creates between two of the broker's lookups gets the same kind of answer, but only by chance.
  test('a queue that the broker calls unavailable is asked for again, and never taken for missing', async () => {
    await (await started(failing)).stop()
    const queue = `rabbit_misc:r(<<"/">>, queue, <<"${nameOf(Pay)}.wait-4000">>)`
    const mark = (state: string) =>
      server.admin('eval', `rabbit_amqqueue:update(${queue}, fun(Q) -> amqqueue:set_state(Q, ${state}) end), ok.`)
    await mark('stopped')
    const transport = await transportFromUrl(server.url)
    const checker = createBus({ service: 'test', namespace, logger, transport, sends: [Pay], provision: false })
    await expect(checker.start()).rejects.toMatchObject({
      code: 'BROKER_ERROR',
      message: expect.stringContaining('stopped by supervisor') as string,
    })

    let refusals = 0
    const { url } = await proxy((data) => data.includes('stopped by supervisor') && ++refusals === 2 && mark('live'))
    await started(failing, `${url}?requestTimeoutMs=60000`)
    expect(refusals).toBe(2)
  })

  test('a worker starts while a rival is still creating one of its queues', async () => {
    await (await started(failing)).stop()
    await (await bareChannel()).deleteQueue(nameOf(Pay))
    // The broker lists a quorum queue before this supervisor has started it.
    await server.admin('eval', 'sys:suspend(ra_server_sup_sup).')
    let resumed: Promise<unknown> | undefined
    const resume = () => (resumed ??= server.admin('eval', 'sys:resume(ra_server_sup_sup).'))
    onTestFinished(() => resume().then(ignore))
    const { url } = await proxy((data) => data.includes('noproc') && resume())
    const [rival, seen] = [await started(ignore, `${server.url}?requestTimeoutMs=60000`), new Set<number>()]
    const sent = rival.send(Pay, { n: 1 })
    await eventually(async () => (await bareChannel()).on('error', ignore).checkQueue(nameOf(Pay)))

    await started((bus) => bus.handle(Pay, { delivery }, ({ n }) => void seen.add(n)), `${url}?requestTimeoutMs=60000`)
    expect(resumed).toBeDefined()
    await sent
    await eventually(() => expect(seen).toEqual(new Set([1])))
  })

  test('the queues that an operator has just applied outlive a kill of the broker, and no other is left', async () => {
    const transport = await transportFromUrl(server.url)
    const operator = await applicationOf(
      createBus({ service: 'test', namespace, logger, transport, sends: [Post] }),
    )?.connect()
    onTestFinished(() => operator?.close())
    await operator?.apply(ignore)
    await Promise.all(range(100).map(async (n) => operator?.send(Post, { n, key: `k${n}` })))
    await server.restart()

    const seen = new Set<number>()
    await started((bus) => bus.handle(Post, { delivery }, ({ n }) => void seen.add(n)))
    await eventually(() => expect(seen.size).toBe(100))
    const queues = await server.admin('list_queues', 'name')
    expect(queues).toContain(nameOf(Post))
    expect(queues).not.toMatch(new RegExp(`^${namespace}.*flush`, 'm'))
  })

  test('a virtual host with no room for the queue that flushes the others gives a warning, and works', async () => {
    await server.admin('add_vhost', namespace)
    await server.admin('set_permissions', '-p', namespace, new URL(server.url).username, '.*', '.*', '.*')
    await server.admin('set_vhost_limits', '-p', namespace, '{"max-queues": 8}')
    const warn = vi.fn()
    const transport = await transportFromUrl(new URL(`/${namespace}`, server.url).href)
    const bus = createBus({ service: 'test', namespace, logger: { ...logger, warn }, transport, sends: [Post] })
    onTestFinished(() => bus.stop())
    await bus.start()
    expect(await bus.send(Post, { n: 1 })).toMatchObject({ stored: true })
    expect(warn).toHaveBeenCalledExactlyOnceWith(
      { service: 'test', queue: `${nameOf(Post)}.p7`, err: expect.stringContaining('queue limit') as string },
      expect.stringContaining('may not have saved a new queue'),
    )
  })

  test("a group's lost binding is restored when it starts", async () => {
    const seen: number[] = []
    const subscribe = (bus: Bus) => bus.subscribe(Paid, { delivery }, ({ n }) => void seen.push(n))
    await (await started(subscribe)).stop()
    await (await bareChannel()).unbindQueue(subscriptionOf(Paid, namespace, 'test').name, nameOf(Paid), '')
    await (await started(subscribe)).publish(Paid, { n: 1 })
    await eventually(() => expect(seen).toEqual([1]))
  })
})

describe('sending', () => {
  test.each(['deleteQueue', 'deleteExchange'] as const)('a command sent after %s is stored', async (remove) => {
    const [bus, bare] = [await started(), await bareChannel()]
    await bus.send(Pay, { n: 1 })
    await bare.purgeQueue(nameOf(Pay))
    await bare[remove](nameOf(Pay))
    await Promise.all(range(3).map((n) => bus.send(Pay, { n }, { id: 'same' })))
    await eventually(async () => expect((await bare.checkQueue(nameOf(Pay))).messageCount).toBe(3))
  })

  test("a message over the broker's own limit is refused, and its neighbours are stored", async () => {
    const bus = await started(ignore, `${server.url}?maxMessageBytes=${2 ** 25}`)
    const results = await Promise.allSettled([
      bus.send(Pay, { n: 0 }),
      bus.send(Pay, { n: 1, pad: 'x'.repeat(2 ** 24) }),
      bus.send(Pay, { n: 2 }),
      bus.publish(Paid, { n: 3 }),
    ])
    const stored = { status: 'fulfilled' }
    expect(results).toMatchObject([stored, { reason: { code: 'SEND_REFUSED', outcome: 'rejected' } }, stored, stored])
  })
})

describe('consuming', () => {
  test('a worker that joins takes partitions from one that is never idle', async () => {
    const sender = await started()
    await Promise.all(range(4000).map((n) => sender.send(Post, { n, key: `k${n % 100}` })))
    const runs: { worker: string; n: number }[] = []
    const work = (worker: string) => (bus: Bus) =>
      bus.handle(Post, { delivery, concurrency: 4 }, async ({ n }) => {
        runs.push({ worker, n })
        if (!runs.some((run) => run.worker === 'second')) await delay(10)
      })
    await started(work('first'))
    await eventually(() => expect(runs).not.toHaveLength(0))
    await started(work('second'))
    await eventually(() => expect(runs).toHaveLength(4000))
    expect(new Set(runs.map(({ worker }) => worker)).size).toBe(2)
    const byKey = (a: number, b: number) => (a % 100) - (b % 100)
    expect(runs.map(({ n }) => n).sort(byKey)).toEqual(range(4000).sort(byKey))
  })

  test('a key keeps its order through workers that each leave with most of what came back unhandled', async () => {
    const sender = await started()
    await Promise.all(range(100).map((n) => sender.send(Post, { n })))
    const handled: number[] = []
    // `graceful` lets the last handler finish. Otherwise the worker leaves in the middle of it.
    for (const [share, graceful] of [
      [0, false],
      [1, true],
      [3, false],
      [0, true],
      [33, false],
      [2, true],
    ] as const) {
      const [reached, gate] = [deferred(), deferred()]
      let left: number = share
      const worker = await started((bus) => {
        bus.handle(Post, { delivery }, async ({ n }) => {
          if (left-- === 0) {
            reached.resolve()
            await gate.promise
            if (!graceful) return
          }
          handled.push(n)
        })
      })
      await reached.promise
      const stopped = worker.stop(graceful ? {} : { timeoutMs: 0 })
      if (!graceful) await stopped
      gate.resolve()
      await stopped
    }
    await started((bus) => bus.handle(Post, { delivery }, ({ n }) => void handled.push(n)))
    await eventually(() => expect(new Set(handled).size).toBe(100))
    expect([...new Set(handled)]).toEqual(range(100))
  })

  test('a burst of acknowledgements just before stop() is not dropped with the channel', async () => {
    const burst = deferred()
    let running = 0
    const bus = await started((bus) => {
      // With the first one open, each of the others takes a frame and a log entry of its own.
      bus.handle(Pay, { delivery, concurrency: 1000 }, async () => {
        const first = running++ === 0
        await burst.promise
        if (first) await delay(1)
      })
    })
    await Promise.all(range(1000).map((n) => bus.send(Pay, { n })))
    await eventually(() => expect(running).toBe(1000))
    const stopped = bus.stop()
    burst.resolve()
    await stopped
    const again: number[] = []
    await (await started((bus) => bus.handle(Pay, { delivery }, ({ n }) => void again.push(n)))).send(Pay, { n: -1 })
    await eventually(() => expect(again).toContain(-1))
    expect(again).toEqual([-1])
  })

  test('large messages are held within the bytes of the window, and all are handled once', async () => {
    const [sender, bare] = [await started(), await bareChannel()]
    await Promise.all(range(60).map((n) => sender.send(Pay, { n, pad: 'x'.repeat(900_000) })))
    const gate = deferred()
    const seen: number[] = []
    await started((bus) => {
      bus.handle(Pay, { delivery, concurrency: 100 }, async ({ n }) => {
        seen.push(n)
        await gate.promise
      })
    })
    await eventually(() => expect(seen).toHaveLength(38))
    await eventually(async () => expect((await bare.checkQueue(nameOf(Pay))).messageCount).toBe(22))
    gate.resolve()
    await eventually(() => expect(seen.toSorted((a, b) => a - b)).toEqual(range(60)))
  })

  test('a copy passes through the same waiting queue many times', async () => {
    const attempts: number[] = []
    const bus = await started((bus) => {
      bus.handle(Pay, { delivery, retry: { attempts: 3, delayMs: 1200, maxDelayMs: 1200 } }, (_, { attempt }) => {
        if (attempts.push(attempt) < 3) throw new Error('not yet')
      })
    })
    await bus.send(Pay, { n: 1 })
    await eventually(() => expect(attempts).toEqual([1, 2, 3]))
  })
})

describe('dead letters', () => {
  test('30 listings, some at once, each show every letter in order', async () => {
    const bus = await started(failing)
    const ids = range(70).map(String)
    for (const id of ids) await bus.send(Pay, { n: 1 }, { id })
    const list = async () => (await listed(bus.deadLetters(Pay))).map(({ id }) => id)
    await eventually(async () => expect(await list()).toEqual(ids))
    for (let round = 0; round < 10; round++) expect(await Promise.all(range(3).map(list))).toEqual([ids, ids, ids])
  })

  test('a listing or a purge that stops early leaves the letters in their order', async () => {
    const bus = await started(failing)
    const letters = bus.deadLetters(Pay)
    const ids = range(200).map(String)
    for (const id of ids) await bus.send(Pay, { n: 1 }, { id })
    const list = async () => (await listed(letters)).map(({ id }) => id)
    await eventually(async () => expect(await list()).toEqual(ids))

    for await (const { id } of letters.list()) if (id === '5') break
    expect(await list()).toEqual(ids)

    const stop = new AbortController()
    const purged = await letters.purge({ signal: stop.signal, onProgress: () => stop.abort() })
    expect(purged).toBe(64)
    expect(await list()).toEqual(ids.slice(64))

    expect(await letters.purge({ ids: ['70', '130', '199'] })).toBe(3)
    expect(await list()).toEqual(ids.slice(64).filter((id) => !['70', '130', '199'].includes(id)))
  })

  test('a queue that is too slow to count is not taken for empty, and its letters keep their order', async () => {
    const bus = await started(failing, `${server.url}?requestTimeoutMs=60000`)
    const ids = ['a', 'b', 'c']
    for (const id of ids) await bus.send(Pay, { n: 1 }, { id })
    const list = async () => (await listed(bus.deadLetters(Pay))).map(({ id }) => id)
    const stats = async () => (await bus.stats()).subscriptions[0]
    await eventually(async () => expect(await list()).toEqual(ids))
    await eventually(async () => expect(await stats()).toMatchObject({ deadLetters: 3 }))

    const queue = `'%2F_${nameOf(Pay)}.dead'`
    await server.admin('eval', `sys:suspend(${queue}).`)
    const meanwhile = await stats()
    const [listing] = await Promise.all([list(), server.admin('eval', `timer:sleep(1500), sys:resume(${queue}).`)])
    expect(meanwhile).toMatchObject({ backlog: 0 })
    expect(meanwhile).not.toHaveProperty('deadLetters')
    expect(listing).toEqual(ids)
  })

  test("a purge in the middle of another bus's listing fails, and does not pretend that there are no letters", async () => {
    const bus = await started(failing, `${server.url}?requestTimeoutMs=5000`)
    const letters = bus.deadLetters(Pay)
    await bus.send(Pay, { n: 1 })
    await eventually(async () => expect(await listed(letters)).toHaveLength(1))
    const reader = await started(failing)
    for await (const { ref } of reader.deadLetters(Pay).list()) {
      await expect(letters.purge({ refs: [ref] })).rejects.toThrow(/one list, redrive or purge at a time/)
    }
    expect(await letters.purge()).toBe(1)
  })

  test('past the delivery limit the broker moves messages there, and they can be listed and redriven', async () => {
    await (await started(failing)).stop()
    const [bus, bare] = [await started(), await bareChannel()]
    for (const id of ['twin', 'twin']) await bus.send(Pay, { n: 1 }, { id })
    const { consumerTag } = await bare.consume(nameOf(Pay), (message) => message && bare.reject(message, true))
    await eventually(async () => expect((await bare.checkQueue(`${nameOf(Pay)}.dead`)).messageCount).toBe(2))
    await bare.cancel(consumerTag)

    const letters = await listed(bus.deadLetters(Pay))
    const moved = { id: 'twin', reason: 'moved-by-broker', error: expect.stringMatching(/delivery_limit/) as string }
    expect(letters).toMatchObject([moved, moved])
    expect(letters[0]?.headers).toEqual({})
    expect(await listed(bus.deadLetters(Pay))).toEqual(letters)
    expect(await bus.deadLetters(Pay).redrive({ refs: [letters[1]?.ref ?? ''] })).toBe(1)
    await eventually(async () => expect((await bare.checkQueue(nameOf(Pay))).messageCount).toBe(1))
  })
})

describe('trouble at the broker', () => {
  test('a worker does not take a queue without a leader for an empty one', async () => {
    const bus = await started((bus) => {
      bus.handle(Pay, { delivery }, ignore)
      bus.handle(Post, { delivery }, ignore)
    })
    const backlogs = async () => (await bus.stats()).subscriptions.map(({ backlog }) => backlog)
    const members = [nameOf(Pay), `${nameOf(Post)}.p3`].map((queue) => `{'%2F_${queue}', node()}`).join()
    const onEach = (action: string) =>
      server.admin('eval', `[ok = ra:${action}(quorum_queues, M) || M <- [${members}]].`)
    await eventually(async () => expect(await backlogs()).toEqual([0, 0]))

    await onEach('stop_server')
    const meanwhile = await bus.stats()
    await onEach('restart_server')
    expect(meanwhile).toMatchObject({ problems: [], subscriptions: [{ contract: 'pay' }, { contract: 'post' }] })
    for (const figures of meanwhile.subscriptions) {
      expect(figures).not.toHaveProperty('backlog')
      expect(figures).not.toHaveProperty('partitions')
    }
    await eventually(async () => expect(await backlogs()).toEqual([0, 0]))
  })

  test('in a resource alarm sends reject, consumers go on, health() tells and stop() returns', async () => {
    const url = `${server.url}?sendTimeoutMs=1500&requestTimeoutMs=3000`
    const sender = await started()
    await Promise.all(range(100).map((n) => sender.send(Pay, { n })))
    const gate = deferred()
    let acknowledged = 0
    const bus = await started((bus) => {
      bus.handle(Pay, { delivery }, () => gate.promise)
      bus.on('acknowledged', () => {
        acknowledged++
      })
    }, url)
    const survivor = await started(ignore, url)

    await server.admin('set_vm_memory_high_watermark', '0')
    try {
      const blocked = { outcome: 'rejected', message: expect.stringMatching(/resource alarm/) as string }
      for (const each of [bus, survivor]) {
        await eventually(() => expect(each.publish(Paid, { n: 1 })).rejects.toMatchObject(blocked))
      }
      await expect(bus.publish(Paid, { n: 2 })).rejects.toThrow(/resource alarm.*not stored/)
      await eventually(() => expect(JSON.stringify(bus.health())).toMatch(/resource alarm/))
      gate.resolve()
      await eventually(() => expect(acknowledged).toBe(100))
      await bus.stop()
    } finally {
      await server.admin('set_vm_memory_high_watermark', '0.6')
    }
    await eventually(() => survivor.publish(Paid, { n: 3 }))
  })

  test(
    'killed and restarted under load, it loses nothing and keeps the order of each key',
    { timeout: 180_000 },
    async () => {
      const url = `${server.url}?sendTimeoutMs=110000`
      const firstRuns = new Set<number>()
      const retried = new Set<number>()
      const work = (bus: Bus) => {
        bus.handle(Post, { delivery }, async ({ n }) => {
          await delay(2)
          firstRuns.add(n)
        })
        bus.handle(Pay, { delivery, retry: { delayMs: 1000 } }, ({ n }, { attempt }) => {
          if (attempt === 1) throw new Error('once more')
          retried.add(n)
        })
      }
      const [sender] = [await started(work, url), await started(work, url)]
      const sends = Promise.all([
        ...range(200).map((n) => sender.send(Pay, { n })),
        ...range(3000).map((n) => sender.send(Post, { n, key: `k${n % 20}` })),
      ])
      await eventually(() => expect(firstRuns.size).toBeGreaterThan(100))
      expect(firstRuns.size).toBeLessThan(3000)
      await server.restart()
      await sends
      await eventually(() => expect(firstRuns.size).toBe(3000))
      await eventually(() => expect(retried.size).toBe(200))
      const byKey = (a: number, b: number) => (a % 20) - (b % 20)
      expect([...firstRuns].sort(byKey)).toEqual(range(3000).sort(byKey))
    },
  )
})
