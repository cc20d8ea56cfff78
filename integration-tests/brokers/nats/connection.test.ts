import { once } from 'node:events'
import type { Socket } from 'node:net'
import { setTimeout as delay } from 'node:timers/promises'
import { deferred, ignore } from '@waybill/core/internal'
import { startServer } from '@waybill/lab'
import { nanos } from 'nats'
import { describe, expect, test } from 'vitest'
import { command, createBus, transportFromUrl } from 'waybill'
import { z } from 'zod'
import { need } from '../../support/servers.js'
import { busesOf, createRig, enterLameDuckMode, eventually, proxyTo, range, tcpServer } from './rig.js'

const MAX_PAYLOAD = 1024 * 1024
const url = (await need('nats'))?.nats ?? ''
const schema = z.object({ n: z.int(), key: z.string().default('k'), pad: z.string().optional() })
const Pay = command('pay', { schema })
const Post = command('post', { schema, orderBy: ({ key }) => key, partitions: 8 })
const delivery = 'at-least-once'
const logger = { debug: ignore, info: ignore, warn: ignore, error: ignore }

describe.runIf(url).concurrent('leases', () => {
  test("follow the durable's ack_wait, also for messages that wait for a slot", async (context) => {
    const { started, bare, manager, streamOf } = await createRig(context, url)
    await (await started((bus) => bus.handle(Pay, { delivery }, ignore), `${url}?leaseMs=5000`)).stop()
    const gate = deferred()
    const handled: number[] = []
    const bus = await started((bus) =>
      bus.handle(Pay, { delivery, concurrency: 1 }, ({ n }) => gate.promise.then(() => void handled.push(n))),
    )
    const stream = streamOf(Pay)
    // Seven rounds of renewals take longer than ack_wait.
    const renewals = bare.subscribe(`$JS.ACK.${stream}.>`, { max: 5 * 7 })
    await bare.flush()
    await Promise.all(range(5).map((n) => bus.send(Pay, { n })))
    for await (const renewal of renewals) expect(renewal.string()).toBe('+WPI')
    const { config, delivered } = await manager.consumers.info(stream, stream)
    expect([config.ack_wait, delivered.consumer_seq]).toEqual([nanos(5000), 5])
    gate.resolve()
    await eventually(() => expect(handled).toEqual(range(5)))
  })

  test('abort in a black hole before another worker gets the message', async (context) => {
    const { started } = await createRig(context, url)
    let open = true
    const proxy = await proxyTo(context, url, {
      toServer(text, upstream) {
        // The server's side ends, or the first redelivery would go to the pull that this worker left open.
        if (!open) upstream.destroy()
        return open ? text : ''
      },
      toClient: (text) => (open ? text : ''),
    })
    const story: string[] = []
    await started((bus) => {
      bus.handle(Post, { delivery }, async (_, { signal }) => {
        open = false
        story.push('first')
        await once(signal, 'abort')
        story.push('aborted')
      })
    }, `${proxy.url}?leaseMs=2000`)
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

  test('outlive a single server’s lame duck restart, whether a handler ends during it or after', async (context) => {
    const server = await startServer('nats', { configuration: 'lame_duck_grace_period: "1s"' })
    context.onTestFinished(() => server.stop())
    const gates = { early: deferred(), late: deferred() }
    const runs = { early: new Array<number>(), late: new Array<number>() }
    const signals: AbortSignal[] = []
    // The lease outlasts the test, so no partition goes on by a redelivery.
    const bus = await busesOf(context).start(`${server.url}?leaseMs=600000`, (bus) =>
      bus.handle(Post, { delivery: 'at-least-once', timeoutMs: 120_000 }, async ({ key, n }, { signal }) => {
        const name = key === 'early' ? 'early' : 'late'
        runs[name].push(n)
        signals.push(signal)
        await gates[name].promise
      }),
    )
    await Promise.all(range(3).flatMap((n) => ['early', 'late'].map((key) => bus.send(Post, { key, n }))))
    await eventually(() => expect(signals).toHaveLength(2))
    await enterLameDuckMode(server)
    await eventually(async () => expect(await server.logs()).toContain('Server Exiting'))
    await eventually(() => expect(bus.health().status).toBe('unhealthy'))
    expect(signals.map(({ aborted }) => aborted)).toEqual([false, false])
    gates.early.resolve()
    const sent = bus.send(Post, { key: 'early', n: 3 })
    await server.restart()
    await sent
    await eventually(() => expect(runs.early).toEqual(range(4)))
    gates.late.resolve()
    await eventually(() => expect([runs.late, bus.health().status]).toEqual([range(3), 'healthy']))
  })
})

// These keep the process busy, so they run one at a time.
describe.runIf(url)('under load', () => {
  test.for([Pay, Post])('workers that stop strand no message of $name', async (contract, context) => {
    const { started } = await createRig(context, url)
    const handled: number[] = []
    const worker = () =>
      started((bus) => bus.handle(contract, { delivery }, ({ n }) => void handled.push(n)), `${url}?leaseMs=600000`)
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

  test('a kill of the server loses and reorders nothing that was accepted', async (context) => {
    const server = await startServer('nats')
    context.onTestFinished(() => server.stop())
    const firstRuns = new Set<number>()
    const bus = await busesOf(context).start(`${server.url}?leaseMs=2000`, (bus) =>
      bus.handle(Post, { delivery, concurrency: 8 }, ({ n }) => void firstRuns.add(n)),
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

describe.runIf(url).concurrent('connecting', () => {
  test('refuses a server whose max_payload is too low', async (context) => {
    const { started } = await createRig(context, url)
    const start = started(ignore, `${url}?maxMessageBytes=${2 * MAX_PAYLOAD}`)
    await expect(start).rejects.toMatchObject({ code: 'UNSUPPORTED' })
  })

  test('refuses a server without TLS when the URL asks for it', async (context) => {
    const { started } = await createRig(context, url)
    await expect(started(ignore, url.replace('nats:', 'natss:'))).rejects.toThrow('offers no TLS')
  })

  test('goes past a silent server, and leaves no socket to it', async (context) => {
    const { started } = await createRig(context, url)
    const silent = await tcpServer(context, (socket) => socket.resume())
    await Promise.all(range(6).map(() => started(ignore, `${url},${silent.host}?connectTimeoutMs=10000`)))
    await eventually(() => expect(silent.sockets.size).toBe(0))
  })

  test.for([
    ['its TLS handshake', 'natss', '"tls_required":true'],
    ['signing in', 'nats', '"headers":true'],
  ])('leaves no socket to a server that greets, and is silent during %s', async ([, scheme, info], context) => {
    const { started } = await createRig(context, url)
    const stalled = await tcpServer(context, (socket) => socket.resume().write(`INFO {"version":"2.10.0",${info}}\r\n`))
    await expect(started(ignore, `${scheme}://${stalled.host}?connectTimeoutMs=1000`)).rejects.toThrow('in time')
    await eventually(() => expect(stalled.sockets.size).toBe(0))
  })

  test('does not hold up a stop while it signs in, and closes the connection that comes about later', async (context) => {
    const signingIn = deferred<Socket>()
    const slow = await tcpServer(context, (socket) => {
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

  test('ends in the middle of a handshake when the bus stops, and harms no other bus', async (context) => {
    const { started } = await createRig(context, url)
    const silent = await tcpServer(context, (socket) => socket.resume())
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
