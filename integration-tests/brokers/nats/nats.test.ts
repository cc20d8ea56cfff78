import { randomBytes, randomUUID } from 'node:crypto'
import { once } from 'node:events'
import { connect as connectTcp, createServer, type AddressInfo, type Socket } from 'node:net'
import { setTimeout as delay } from 'node:timers/promises'
import { channelOf, ignore, subscriptionOf, deferred } from '@waybill/core/transport'
import { startServer, type Server } from '@waybill/lab'
import { AckPolicy, connect, nanos, type JetStreamManager, type NatsConnection } from 'nats'
import { afterAll, afterEach, beforeAll, beforeEach, describe, expect, onTestFinished, test, vi } from 'vitest'
import { command, createBus, event, PermanentError, transportFromUrl, type Bus, type DeadLetters } from 'waybill'
import { natsSubject } from 'waybill/nats'
import { z } from 'zod'
import { publishRaw } from './limits-rig.js'
import { need } from '../../support/servers.js'

const MAX_PAYLOAD = 1024 * 1024
const schema = z.object({ n: z.int(), key: z.string().default('k'), pad: z.string().optional() })
const Pay = command('pay', { schema })
const Paid = event('paid', { schema })
const Post = command('post', { schema, orderBy: ({ key }) => key, partitions: 8 })
const Posted = event('posted', { schema, orderBy: ({ key }) => key, partitions: 8 })
const delivery = 'at-least-once'
const logger = { debug: ignore, info: ignore, warn: ignore, error: ignore }

let server: Server
let bare: NatsConnection
let manager: JetStreamManager
let namespace: string

// The tests use a server of their own, since they kill it and listen in on its acknowledgements.
const available = (await need('nats')) !== undefined
const suite = describe.runIf(available)

if (available) {
  beforeAll(async () => {
    server = await startServer('nats')
  })
  afterAll(() => server.stop())

  beforeEach(async () => {
    namespace = randomUUID().slice(0, 8)
    bare = await connect({ servers: server.url })
    manager = await bare.jetstreamManager()
  })
  afterEach(() => bare.close())
}

async function started(register: (bus: Bus) => void = ignore, url = server.url): Promise<Bus> {
  const bus = createBus({ service: 'test', namespace, logger, transport: await transportFromUrl(url) })
  onTestFinished(() => bus.stop({ timeoutMs: 0 }))
  register(bus)
  await bus.start()
  return bus
}

const eventually = (check: () => unknown) => vi.waitFor(check, { timeout: 30_000, interval: 20 })
const streamOf = (contract: Parameters<typeof channelOf>[0]) => channelOf(contract, namespace).name
const range = (length: number) => Array.from({ length }, (_, n) => n)

async function listed(letters: DeadLetters) {
  const all = []
  for await (const letter of letters.list()) all.push(letter)
  return all
}

/** A loopback server that keeps its sockets in view. */
async function listening(onSocket: (socket: Socket) => void) {
  const sockets = new Set<Socket>()
  const listener = createServer((socket) => {
    sockets.add(socket)
    socket.on('error', ignore).on('close', () => sockets.delete(socket))
    onSocket(socket)
  })
  await once(listener.listen(0, '127.0.0.1'), 'listening')
  onTestFinished(() => {
    for (const socket of sockets) socket.destroy()
    listener.close()
  })
  return { sockets, host: `127.0.0.1:${(listener.address() as AddressInfo).port}` }
}

/** The URL of a proxy on which `address` gives each info request its subject, and the start of its reply subject. */
async function misdirecting(address: (subject: string) => string): Promise<string> {
  const { host } = await listening((socket) => {
    const upstream = connectTcp(server.port, '127.0.0.1').on('error', ignore)
    socket.setEncoding('latin1').on('close', () => upstream.destroy())
    socket.on('data', (text: string) => {
      const changed = text.replace(/(\w+\.INFO\.\S+) _INBOX/g, (_, subject: string) => address(subject))
      upstream.write(changed, 'latin1')
    })
    upstream.pipe(socket)
  })
  return `nats://${host}`
}

suite('deduplication', () => {
  test('drops a repeated id, and tells apart ids that differ in white space or Unicode form', async () => {
    const bus = await started()
    const ids = ['a', ' a', 'a ', 'a\t', 'a\r\n', 'a%20', 'A', '\u00e9', 'e\u0301', 'Nats-', 'Nats%2D']
    const send = async () =>
      (await Promise.all(ids.map((id) => bus.send(Pay, { n: 1 }, { id })))).map((r) => r.duplicate)
    expect(await send()).toEqual(ids.map(() => false))
    expect(await send()).toEqual(ids.map(() => true))
  })

  test.each([Paid, Posted])('swallows no retry, dead letter or redrive of $name', async (contract) => {
    const runs = { failing: 0, other: 0 }
    const bus = await started((bus) => {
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
      await eventually(async () => expect(await listed(bus.deadLetters(contract))).toHaveLength(1))
      expect(runs).toEqual({ failing: 3 * round, other: 1 })
      if (round < 3) await bus.deadLetters(contract).redrive()
    }
  })
})

suite('waiting copies', () => {
  test('hold back neither live messages nor a short wait, however many they are', async () => {
    const handled: number[] = []
    const bus = await started((bus) =>
      bus.handle(
        Pay,
        { delivery, concurrency: 64, retry: { attempts: 2, delayMs: 600_000, maxDelayMs: 600_000 } },
        () => {
          throw new Error('later')
        },
      ),
    )
    await Promise.all(range(2500).map((n) => bus.send(Pay, { n })))
    const room = `${streamOf(Pay)}_wait`
    await eventually(async () => expect((await manager.consumers.info(room, 'long')).num_ack_pending).toBe(2500))
    await bus.stop()

    const next = await started((bus) =>
      bus.handle(Pay, { delivery, retry: { attempts: 2, delayMs: 50 } }, ({ n }, { attempt }) => {
        if (attempt === 1) throw new Error('soon')
        handled.push(n)
      }),
    )
    await next.send(Pay, { n: -1 })
    await eventually(() => expect(handled).toEqual([-1]))
  })
})

suite('leases', () => {
  test("follow the durable's ack_wait, also for messages that wait for a slot", async () => {
    await (await started((bus) => bus.handle(Pay, { delivery }, ignore), `${server.url}?leaseMs=5000`)).stop()
    const gate = deferred()
    const handled: number[] = []
    const bus = await started((bus) =>
      bus.handle(Pay, { delivery, concurrency: 1 }, ({ n }) => gate.promise.then(() => void handled.push(n))),
    )
    const stream = streamOf(Pay)
    const renewals = bare.subscribe('$JS.ACK.>', { max: 5 * 12 })
    await Promise.all(range(5).map((n) => bus.send(Pay, { n })))
    for await (const renewal of renewals) expect(renewal.string()).toBe('+WPI')
    const { config, delivered } = await manager.consumers.info(stream, stream)
    expect([config.ack_wait, delivered.consumer_seq]).toEqual([nanos(5000), 5])
    gate.resolve()
    await eventually(() => expect(handled).toEqual(range(5)))
  })

  test('abort in a black hole before another worker gets the message', async () => {
    let open = true
    const proxy = await listening((socket) => {
      const upstream = connectTcp(server.port, '127.0.0.1').on('error', ignore)
      // The server's side ends, or the first redelivery would go to the pull that this worker left open.
      socket.on('data', (bytes) => (open ? upstream.write(bytes) : upstream.destroy()))
      socket.on('close', () => upstream.destroy())
      upstream.on('data', (bytes) => open && socket.write(bytes))
    })
    const story: string[] = []
    await started((bus) => {
      bus.handle(Post, { delivery }, async (_, { signal }) => {
        open = false
        story.push('first')
        await once(signal, 'abort')
        story.push('aborted')
      })
    }, `nats://${proxy.host}?leaseMs=2000`)
    await (await started()).send(Post, { n: 1 })
    await eventually(() => expect(story).toContain('first'))
    await started((bus) =>
      bus.handle(Post, { delivery }, async () => {
        // Both workers are in this process, which after a stall reads its sockets before it runs an overdue timer.
        await delay(0)
        story.push('second')
      }),
    )
    await eventually(() => expect(story).toEqual(['first', 'aborted', 'second']))
  })

  test.each([Pay, Post])('strand no message of $name when workers stop under load', async (contract) => {
    const handled: number[] = []
    const worker = () =>
      started(
        (bus) => bus.handle(contract, { delivery }, ({ n }) => void handled.push(n)),
        `${server.url}?leaseMs=600000`,
      )
    const sender = await started()
    for (const round of range(10)) {
      const bus = await worker()
      const sends = range(100).map((n) => sender.send(contract, { n: 100 * round + n, key: `k${n}` }))
      await sends[10 * round]
      await Promise.all([bus.stop(), ...sends])
    }
    await worker()
    await eventually(() => expect(handled.toSorted((a, b) => a - b)).toEqual(range(1000)))
  })
})

suite('foreign messages', () => {
  test('are handled whatever their headers', async () => {
    const handled: number[] = []
    await started((bus) => bus.handle(Pay, { delivery }, ({ n }) => void handled.push(n)))
    const odd = ['\r\nbad name: 1', '\r\nnäme: 1', '\r\nno colon', '\r\nnote: a\nb', ' 408 Request Timeout', '\r\n: 1']
    for (const [n, headers] of odd.entries()) {
      await publishRaw(server, `waybill.${streamOf(Pay)}.unordered`, headers, JSON.stringify({ n }))
    }
    await eventually(() => expect(handled.toSorted()).toEqual(range(odd.length)))
  })

  const INVALID = '\r\nce-specversion: 1.0\r\nce-id: order-1\r\nbad name: 1\r\ntenant: acme'

  test.each([
    [Pay, 'unordered'],
    [Post, '8.0'],
  ])(
    'keep their id and their valid headers beside a header that the client refuses (%#)',
    async (contract, subject) => {
      const seen: unknown[] = []
      await started((bus) =>
        bus.handle(contract, { delivery }, (_, { id, headers }) => void seen.push({ id, headers })),
      )
      await publishRaw(server, `waybill.${streamOf(contract)}.${subject}`, INVALID, '{"n":1}')
      await eventually(() => expect(seen).toEqual([{ id: 'order-1', headers: { tenant: 'acme' } }]))
    },
  )

  test('with such a header do not stop their partition if they cannot be read again', async () => {
    const { host } = await listening((socket) => {
      const upstream = connectTcp(server.port, '127.0.0.1').on('error', ignore)
      socket.setEncoding('latin1').on('close', () => upstream.destroy())
      socket.on('data', (text: string) =>
        upstream.write(text.replaceAll(`$JS.API.STREAM.MSG.GET.${streamOf(Post)} `, 'VOID '), 'latin1'),
      )
      upstream.pipe(socket)
    })
    const seen: unknown[] = []
    await started(
      (bus) => bus.handle(Post, { delivery }, ({ n }, { headers }) => void seen.push([n, headers])),
      `nats://${host}`,
    )
    await publishRaw(server, `waybill.${streamOf(Post)}.8.0`, INVALID, '{"n":1}')
    await publishRaw(server, `waybill.${streamOf(Post)}.8.0`, '\r\ntenant: acme', '{"n":2}')
    await eventually(() =>
      expect(seen).toEqual([
        [1, {}],
        [2, { tenant: 'acme' }],
      ]),
    )
  })

  test('with such a header are handled if they are transient, and so are those that follow', async () => {
    const Seen = event('seen', { schema, durability: 'transient' })
    const handled: number[] = []
    const bus = await started((bus) =>
      bus.subscribe(Seen, { delivery: 'at-most-once' }, ({ n }) => void handled.push(n)),
    )
    await publishRaw(server, `waybill.${streamOf(Seen)}.unordered`, INVALID, '{"n":1}')
    await bus.publish(Seen, { n: 2 })
    await eventually(() => expect(handled).toEqual([1, 2]))
  })

  test('that answer a send with such a header do not stop the connection', async () => {
    const subject = `${namespace}.pay`
    await manager.streams.add({ name: namespace, subjects: [subject] })
    // The proxy makes the stream's first answer one that another subscriber could have sent.
    const head = `NATS/1.0${INVALID}\r\n\r\n`
    let replaced = 0
    const { host, sockets } = await listening((socket) => {
      const upstream = connectTcp(server.port, '127.0.0.1').on('error', ignore).setEncoding('latin1')
      socket.on('close', () => upstream.destroy()).pipe(upstream)
      upstream.on('data', (text: string) => {
        const changed = text.replace(/MSG (\S+ \d+) \d+\r\n{"stream":[^}]*}/, (whole, address: string) =>
          replaced++ > 0 ? whole : `HMSG ${address} ${head.length} ${head.length}\r\n${head}`,
        )
        socket.write(changed, 'latin1')
      })
    })
    const bus = await started(ignore, `nats://${host}`)
    const socket = [...sockets].at(-1)
    await bus.publish(event('paid', { schema, existing: natsSubject(subject) }), { n: 1 })
    expect([replaced, socket?.destroyed]).toEqual([2, false])
  })

  const pad = randomBytes(MAX_PAYLOAD).toString('base64')
  test.each([
    ['the whole max_payload', '', JSON.stringify({ n: 1, pad: pad.slice(0, MAX_PAYLOAD - 28) })],
    ['the largest headers', `\r\nnote: ${'é'.repeat(30_000)}`, '{"n":1}'],
  ])('that take %s are retried, dead-lettered and redriven', async (_, headers, body) => {
    const attempts: number[] = []
    const bus = await started((bus) =>
      bus.handle(Pay, { delivery, retry: { attempts: 2, delayMs: 20 } }, (_, { attempt }) => {
        if (attempts.push(attempt) <= 2) throw new Error('no')
      }),
    )
    await publishRaw(server, `waybill.${streamOf(Pay)}.unordered`, headers, body)
    await eventually(async () => expect(await listed(bus.deadLetters(Pay))).toHaveLength(1))
    const [letter] = await listed(bus.deadLetters(Pay))
    expect(Buffer.from(letter?.body ?? []).equals(Buffer.from(body))).toBe(true)
    expect(await bus.deadLetters(Pay).redrive()).toBe(1)
    await eventually(() => expect(attempts).toEqual([1, 2, 1]))
    expect((await manager.streams.info(`${streamOf(Pay)}_dead`)).state.messages).toBe(0)
  })

  test.each([
    [Pay, 'unordered'],
    [Post, '8.0'],
  ])('that cannot be redriven hold back no other dead letter (%#)', async (contract, subject) => {
    let broken = true
    let acknowledged = 0
    const handled: number[] = []
    const bus = await started((bus) => {
      bus.on('acknowledged', () => acknowledged++)
      bus.handle(contract, { delivery }, ({ n }) => {
        if (broken) throw new PermanentError('no')
        handled.push(n)
      })
    })
    await bare.request(`waybill.${streamOf(contract)}.${subject}`, randomBytes(MAX_PAYLOAD), { timeout: 30_000 })
    await eventually(() => expect(acknowledged).toBe(1))
    const letters = bus.deadLetters(contract)
    const [stuck] = await listed(letters)
    await Promise.all(range(40).map((n) => bus.send(contract, { n })))
    await eventually(() => expect(acknowledged).toBe(41))
    broken = false
    const error: unknown = await letters.redrive().catch((reason: unknown) => reason)
    expect((await listed(letters)).map(({ ref }) => ref)).toEqual([stuck?.ref])
    expect(error).toMatchObject({ code: 'BROKER_ERROR' })
    expect(String(error)).toContain(stuck?.ref)
    await eventually(() => expect(handled.toSorted((a, b) => a - b)).toEqual(range(40)))
  })

  test('that cannot be redriven keep back the later letters of their own key alone', async () => {
    const bus = await started((bus) =>
      bus.handle(Post, { delivery }, () => {
        throw new PermanentError('no')
      }),
    )
    await bus.send(Post, { n: 0, pad: 'x'.repeat(10_000) }, { id: 'large' })
    await bus.send(Post, { n: 1 }, { id: 'behind' })
    await bus.send(Post, { n: 2, key: 'other' }, { id: 'other' })
    await eventually(async () => expect(await listed(bus.deadLetters(Post))).toHaveLength(3))
    await bus.stop()
    await manager.streams.update(streamOf(Post), { max_msg_size: 5000 })
    const letters = (await started()).deadLetters(Post)
    await expect(letters.redrive()).rejects.toThrow('Redrove 1 and left 2')
    expect((await listed(letters)).map(({ id }) => id)).toEqual(['large', 'behind'])
  })
})

suite('what others do to the server', () => {
  test('a scan of dead letters steps over those that were removed', async () => {
    const bus = await started((bus) =>
      bus.handle(Post, { delivery }, () => {
        throw new PermanentError('no')
      }),
    )
    const ids = range(80).map(String)
    await Promise.all(ids.map((id) => bus.send(Post, { n: 1 }, { id })))
    await eventually(async () => expect(await listed(bus.deadLetters(Post))).toHaveLength(80))
    const kept = ['1', '2', '40', '78']
    const others = { ids: ids.filter((id) => !kept.includes(id)) }
    await Promise.all([bus.deadLetters(Post).purge(others), bus.deadLetters(Post).purge(others)])
    expect((await listed(bus.deadLetters(Post))).map(({ id }) => id)).toEqual(kept)
  })

  test('a group that retention overtakes while it runs reports the gap', async () => {
    const gate = deferred()
    const gaps: string[] = []
    const bus = await started((bus) => {
      bus.subscribe(Paid, { delivery, concurrency: 1 }, () => gate.promise)
      bus.on('gap', ({ detail }) => gaps.push(detail))
    })
    await Promise.all(range(100).map((n) => bus.publish(Paid, { n })))
    await manager.streams.purge(streamOf(Paid), { seq: 91 })
    gate.resolve()
    await eventually(() => expect(gaps).toEqual([expect.stringContaining('to 90 of the stream')]))
  })

  test('a partition whose durable is deleted resumes with what it had not handled', async () => {
    const handled = new Set<number>()
    const bus = await started((bus) => bus.subscribe(Posted, { delivery }, ({ n }) => void handled.add(n)))
    await manager.consumers.delete(streamOf(Posted), `${subscriptionOf(Posted, namespace, 'test').name}_3`)
    await Promise.all(range(100).map((n) => bus.publish(Posted, { n, key: `k${n}` })))
    await eventually(() => expect(handled.size).toBe(100))
  })

  test('a durable that could reorder or drop messages is a conflict', async () => {
    await (await started()).send(Post, { n: 1 })
    const stream = streamOf(Post)
    const filter_subject = `waybill.${stream}.8.0`
    await manager.consumers.add(stream, { durable_name: `${stream}_0`, filter_subject, ack_policy: AckPolicy.Explicit })
    await expect(started((bus) => bus.handle(Post, { delivery }, ignore))).rejects.toThrow(
      'max_ack_pending set to 1000',
    )
  })

  // A cluster does both of these while a rival creates the stream or consumer, but only by chance.
  test('a question about a stream or a consumer that goes unanswered is put again', async () => {
    const unanswered = new Set<string>()
    const url = await misdirecting((subject) =>
      unanswered.has(subject) ? `${subject} _INBOX` : (unanswered.add(subject), `${subject} _VOID`),
    )
    await started((bus) => bus.handle(Post, { delivery }, ignore), url)
    expect(new Set([...unanswered].map((subject) => subject.split('.')[0]))).toEqual(new Set(['STREAM', 'CONSUMER']))
  })

  test.for(['STREAM', 'CONSUMER'])('one "not found" for a %s that was just seen is not believed', async (kind) => {
    let denials = 0
    const url = await misdirecting(
      (subject) => `${subject}${subject.startsWith(kind) && denials-- > 0 ? 'x' : ''} _INBOX`,
    )
    const bus = await started((bus) => bus.handle(Post, { delivery }, ignore).pause(), url)
    denials = 1
    expect(await bus.stats()).toMatchObject({ problems: [], subscriptions: [{ backlog: 0 }] })
    expect(denials).toBeLessThan(0)
    denials = Infinity
    expect((await bus.stats()).problems).toMatchObject([{ message: expect.stringMatching(/does not exist/) as string }])
  })

  test('of two contracts that race, one is refused', async () => {
    const contracts = [Post, command('post', { schema, orderBy: ({ key }) => key, partitions: 4 })]
    const results = await Promise.allSettled(
      contracts.map((c) => started((bus) => bus.handle(c, { delivery }, ignore))),
    )
    expect(results.filter(({ status }) => status === 'rejected')).toMatchObject([
      { reason: { code: 'TOPOLOGY_CONFLICT' } },
    ])
  })

  test('a kill loses and reorders nothing that was accepted', async () => {
    const firstRuns = new Set<number>()
    const bus = await started(
      (bus) => bus.handle(Post, { delivery, concurrency: 8 }, ({ n }) => void firstRuns.add(n)),
      `${server.url}?leaseMs=2000`,
    )
    const sends = Promise.all(range(3000).map((n) => bus.send(Post, { n, key: `k${n % 20}` })))
    await eventually(() => expect(firstRuns.size).toBeGreaterThan(100))
    await server.restart()
    await sends
    await eventually(() => expect(firstRuns.size).toBe(3000))
    for (const key of range(20)) {
      expect([...firstRuns].filter((n) => n % 20 === key)).toEqual(range(150).map((n) => 20 * n + key))
    }
  })
})

suite('connecting', () => {
  test('refuses a server whose max_payload is too low', async () => {
    const start = started(ignore, `${server.url}?maxMessageBytes=${2 * MAX_PAYLOAD}`)
    await expect(start).rejects.toMatchObject({ code: 'UNSUPPORTED' })
  })

  test('refuses a server without TLS when the URL asks for it', async () => {
    await expect(started(ignore, server.url.replace('nats:', 'natss:'))).rejects.toThrow('offers no TLS')
  })

  test('goes past a silent server, and leaves no socket to it', async () => {
    const silent = await listening((socket) => socket.resume())
    await Promise.all(range(6).map(() => started(ignore, `${server.url},${silent.host}?connectTimeoutMs=10000`)))
    await eventually(() => expect(silent.sockets.size).toBe(0))
  })

  test.each([
    ['its TLS handshake', 'natss', '"tls_required":true'],
    ['signing in', 'nats', '"headers":true'],
  ])('leaves no socket to a server that greets, and is silent during %s', async (_, scheme, info) => {
    const stalled = await listening((socket) => socket.resume().write(`INFO {"version":"2.10.0",${info}}\r\n`))
    await expect(started(ignore, `${scheme}://${stalled.host}?connectTimeoutMs=1000`)).rejects.toThrow('in time')
    await eventually(() => expect(stalled.sockets.size).toBe(0))
  })

  test('does not hold up a stop while it signs in, and closes the connection that comes about later', async () => {
    const signingIn = deferred<Socket>()
    const slow = await listening((socket) => {
      socket.once('data', () => signingIn.resolve(socket)).write('INFO {"version":"2.10.0"}\r\n')
    })
    const transport = await transportFromUrl(`nats://${slow.host}?connectTimeoutMs=600000`)
    const bus = createBus({ service: 'test', logger, transport })
    const start = bus.start().catch(ignore)
    const socket = await signingIn.promise
    await Promise.all([bus.stop({ timeoutMs: 0 }), start])
    socket.write('PONG\r\n')
    await eventually(() => expect(slow.sockets.size).toBe(0))
  })

  test('ends in the middle of a handshake when the bus stops, and harms no other bus', async () => {
    const silent = await listening((socket) => socket.resume())
    const transport = await transportFromUrl(`nats://${silent.host}?connectTimeoutMs=600000`)
    const bus = createBus({ service: 'test', logger, transport })
    const start = bus.start().catch(ignore)
    const other = await started()
    await eventually(() => expect(silent.sockets.size).toBe(1))
    await Promise.all([bus.stop({ timeoutMs: 0 }), start])
    await eventually(() => expect(silent.sockets.size).toBe(0))
    expect(other.health().status).toBe('healthy')
  })
})
