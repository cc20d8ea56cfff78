import type { Socket } from 'node:net'
import { setTimeout as sleep } from 'node:timers/promises'
import { channelOf, ignore, partitionFor } from '@waybill/core/internal'
import { startServer, type Server } from '@waybill/lab'
import { connect } from 'nats'
import { afterAll, beforeAll, describe, expect, test, type TestContext } from 'vitest'
import { command, event, PermanentError, RetryAfterError, transportFromUrl, type Bus } from 'waybill'
import { z } from 'zod'
import { busesOf, eventually, lettersIn, range, socketTo, tcpServer } from './rig.js'
import { need } from '../../support/servers.js'

const KIB = 1024
const MIB = 1024 * KIB
const schema = z.object({ n: z.int(), key: z.string().default('k'), pad: z.string().default('') })
const Pay = command('pay', { schema })
const Paid = event('paid', { schema })
const Posted = event('posted', { schema, orderBy: ({ key }) => key, partitions: 4 })
const delivery = 'at-least-once'
const pad = 'x'.repeat(600 * 1024)

const CONFIGURATION = `
jetstream { limits { max_request_batch: 3, duplicate_window: "40s", max_ack_pending: 2 } }
accounts {
  PLAIN { users: [{ user: plain, password: p }], jetstream { max_ack_pending: 2 } }
  SIZED { users: [{ user: sized, password: p }], jetstream { max_bytes_required: true, max_file: 256MB, disk_max_stream_bytes: 8MB } }
  SMALL { users: [{ user: small, password: p }], jetstream { max_bytes_required: true, max_file: 5MB } }
  STREAMS { users: [{ user: streams, password: p }], jetstream { max_streams: 2 } }
  CONSUMERS { users: [{ user: consumers, password: p }], jetstream { max_consumers: 3 } }
}`

describe.runIf(await need('nats')).concurrent('a NATS server with limits', () => {
  let server: Server
  beforeAll(async () => {
    server = await startServer('nats', { configuration: CONFIGURATION })
  })
  afterAll(() => server.stop())

  const urlOf = (user: string, query = '') =>
    `nats://${user}:p@127.0.0.1:${server.port}?duplicateWindowMs=40000${query}`
  const sized = () => urlOf('sized', `&streamMaxBytes=${2 * MIB}`)
  const handlePay = (bus: Bus) => bus.handle(Pay, { delivery }, ignore)

  async function resize(stream: string, bytes: number): Promise<void> {
    const bare = await connect({ servers: `127.0.0.1:${server.port}`, user: 'sized', pass: 'p' })
    await (await bare.jetstreamManager()).streams.update(stream, { max_bytes: bytes }).finally(() => bare.close())
  }

  test('on batches and pending acknowledgements delivers all, delayed messages too', async (context) => {
    const handled: number[] = []
    const bus = await busesOf(context).start(urlOf('plain'), (bus) => {
      bus.handle(Pay, { delivery }, ({ n }) => void handled.push(n))
      bus.subscribe(Posted, { delivery }, ({ n }) => void handled.push(n))
    })
    await Promise.all(range(5).map((n) => bus.send(Pay, { n: -n }, { delayMs: 3_600_000 })))
    await Promise.all(range(20).map((n) => bus.send(Pay, { n }, { delayMs: n % 2 === 0 ? 0 : 50 })))
    await Promise.all(range(20, 20).map((n) => bus.publish(Posted, { n, key: `k${n}` })))
    await eventually(() => expect(handled.toSorted((a, b) => a - b)).toEqual(range(40)))
    expect(bus.health().problems).toEqual([])
  })

  test('on the duplicate window names the option, which the capability then follows', async (context) => {
    const { start } = busesOf(context)
    const unaware = `nats://plain:p@127.0.0.1:${server.port}`
    await expect(start(unaware, handlePay)).rejects.toThrow(/window to 40s: set .* duplicateWindowMs/)
    const bus = await start(urlOf('plain'), handlePay)
    const send = async () => (await bus.send(Pay, { n: 1 }, { id: 'same' })).duplicate
    expect([await send(), await send()]).toEqual([false, true])
    expect((await transportFromUrl(urlOf('plain'))).capabilities.dedup?.windowMs).toBe(40_000)
    await expect(start(unaware, handlePay)).rejects.toThrow('has a duplicate window of 40000 ms, not 120000')
  })

  test('warns once of a sendTimeoutMs above the default window', async (context) => {
    const { start, warnings } = busesOf(context)
    await start(`nats://plain:p@127.0.0.1:${server.port}?sendTimeoutMs=200000`)
    expect(warnings).toEqual([expect.stringContaining('a resend can store a message twice')])
  })

  test.for([
    ['sized', '', /set the transport option streamMaxBytes.* 268435456 bytes.* 8388608 bytes a stream/],
    ['sized', `&streamMaxBytes=${9 * MIB}`, /lower the transport option streamMaxBytes.* 8388608 bytes a stream/],
    ['small', `&streamMaxBytes=${2 * MIB}`, /lower the transport option streamMaxBytes.* 4194304 are reserved/],
    ['streams', '', /raise its max_streams/],
    ['consumers', '', /Raise max_consumers/],
  ] as const)('tells the account %s%s what to change', async ([user, query, advice], context) => {
    await expect(busesOf(context).start(urlOf(user, query), handlePay)).rejects.toThrow(advice)
  })

  test('asks a capped event for maxBytes, since its stream would drop at any size', async (context) => {
    const Capped = event('capped', { schema, maxMessages: 10 })
    const started = busesOf(context).start(sized(), (bus) => bus.subscribe(Capped, { delivery }, ignore))
    await expect(started).rejects.toThrow('set maxBytes of "capped"')
  })

  test('refuses commands, delays and events at streamMaxBytes, and drops none', async (context) => {
    const { start } = busesOf(context)
    const handled: number[] = []
    const register = (bus: Bus) => {
      bus.handle(Pay, { delivery }, ({ n }) => void handled.push(n))
      bus.subscribe(Posted, { delivery }, ({ n }) => void handled.push(n))
    }
    await (await start(sized(), register)).stop()
    const bus = await start(sized())
    const sends = [
      (n: number) => bus.send(Pay, { n, pad }),
      (n: number) => bus.send(Pay, { n: n + 3, pad }, { delayMs: 100 }),
      (n: number) => bus.publish(Posted, { n: n + 6, pad }),
    ]
    for (const send of sends) {
      for (const n of range(3)) await send(n)
      await expect(send(100)).rejects.toMatchObject({ code: 'CHANNEL_FULL' })
    }
    // A bus without the option takes the streams as they are.
    await start(urlOf('sized'), register)
    await eventually(() => expect(handled.toSorted()).toEqual(range(9)))
  })

  test('keeps a message whose dead-letter stream is full, until there is room', async (context) => {
    let letters = 0
    const bus = await busesOf(context).start(sized(), (bus) => {
      bus.on('dead-lettered', () => letters++)
      bus.subscribe(Paid, { delivery, group: 'a' }, ignore)
      bus.handle(Pay, { delivery }, () => Promise.reject(new PermanentError('no')))
    })
    for (const n of range(4)) {
      await eventually(() => expect(letters).toBe(n))
      await bus.send(Pay, { n, pad })
    }
    await eventually(() => expect(bus.health().problems[0]?.message).toMatch(/_dead is full.* purge/))
    await bus.deadLetters(Pay).purge()
    await eventually(async () => expect(await lettersIn(bus.deadLetters(Pay))).toHaveLength(1))
  })

  test('runs a retry in place while its delay stream is full, and stores a long one when that is made larger', async (context) => {
    const { start, namespace } = busesOf(context)
    const attempts: number[] = []
    const bus = await start(sized(), (bus) =>
      bus.handle(Pay, { delivery, retry: { delayMs: 50 } }, (_, { attempt }) => {
        throw attempts.push(attempt) === 1 ? new Error('again') : new RetryAfterError('later', { delayMs: 3_600_000 })
      }),
    )
    for (const n of range(3)) await bus.send(Pay, { n, pad }, { delayMs: 3_600_000 })
    await bus.send(Pay, { n: 3, pad })
    await eventually(() => expect(attempts).toEqual([1, 2]))
    await eventually(() => expect(bus.health().problems[0]?.message).toMatch(/_wait is full.* max_bytes/))
    await resize(`${channelOf(Pay, namespace).name}_wait`, 4 * MIB)
    await eventually(() => expect([attempts, bus.health().status]).toEqual([[1, 2], 'healthy']))
  })
})

const LONG_TIMEOUTS = 'requestTimeoutMs=90000&leaseMs=180000'

const ordered = (name: string, partitions: number) => command(name, { schema, orderBy: ({ key }) => key, partitions })
const keysOf = (partitions: number) =>
  range(partitions).map((partition) =>
    String(range(2000).find((n) => partitionFor(String(n), partitions) === partition)),
  )

async function serverWith({ onTestFinished }: TestContext, limits = ''): Promise<Server> {
  const server = await startServer('nats', { configuration: `write_deadline: "90s"\n${limits}` })
  onTestFinished(() => server.stop())
  return server
}

/** A proxy that can be made to stop reading from the server, as on a slow network. */
async function slowLink(context: TestContext, server: Server) {
  const upstreams: Socket[] = []
  const proxy = await tcpServer(context, (socket) => {
    const upstream = socketTo(server.url).on('error', ignore)
    upstreams.push(upstream)
    upstream.on('data', (bytes) => socket.write(bytes)).on('close', () => socket.end())
    socket.on('close', () => upstream.destroy()).pipe(upstream)
  })
  return {
    url: `nats://${proxy.host}`,
    async stalledDuring(work: () => Promise<unknown>) {
      for (const upstream of upstreams) upstream.pause()
      await work()
      for (const upstream of upstreams) upstream.resume()
    },
  }
}

describe.runIf(await need('nats'))('a NATS bus that reads slowly', () => {
  test('is not cut off by 200 KiB in each partition of eight ordered contracts', async (context) => {
    const server = await serverWith(context)
    const link = await slowLink(context, server)
    const { start } = busesOf(context)
    const contracts = range(8).map((n) => ordered(`post${n}`, 64))
    let handled = 0
    await start(`${link.url}?${LONG_TIMEOUTS}`, (bus) => {
      for (const contract of contracts)
        bus.handle(contract, { delivery }, () => {
          handled++
        })
    })
    const sender = await start(server.url)
    const pad = 'x'.repeat(200 * KIB)
    await link.stalledDuring(async () => {
      for (const contract of contracts)
        await Promise.all(keysOf(64).map((key) => sender.send(contract, { n: 0, key, pad })))
    })
    expect(await server.logs()).not.toContain('Slow Consumer')
    await eventually(() => expect(handled).toBe(512))
  })

  test('keeps backlogs, retries and scans within maxPendingBytes, in order and with one run each', async (context) => {
    const server = await serverWith(context, 'max_pending: 2MB')
    const { start } = busesOf(context)
    const Post = ordered('post', 8)
    const sizes = [0, 900, 3, 70, 0, 300].map((kib) => 'x'.repeat(kib * KIB))
    const url = `${server.url}?maxPendingBytes=${2048 * KIB}`
    const sender = await start(url)
    for (const [n, pad] of sizes.entries()) {
      await Promise.all(keysOf(8).flatMap((key) => [sender.send(Post, { n, key, pad }), sender.send(Pay, { n, pad })]))
    }
    const posted = new Map(keysOf(8).map((key) => [key, new Array<number>()]))
    let runs = 0
    let letters = 0
    const worker = await start(url, (bus) => {
      bus.on('dead-lettered', () => letters++)
      bus.handle(Post, { delivery }, ({ key, n }) => void posted.get(key)?.push(n))
      bus.handle(Pay, { delivery, retry: { attempts: 2, delayMs: 50 } }, (_, { attempt }) => {
        runs++
        throw attempt === 1 ? new Error('again') : new PermanentError('no')
      })
    })
    await eventually(() => expect([letters, [...posted.values()]]).toEqual([48, range(8).map(() => range(6))]))
    const scans = await Promise.all(range(3).map(() => lettersIn(worker.deadLetters(Pay))))
    expect([runs, ...scans.map((scan) => scan.length)]).toEqual([96, 48, 48, 48])
    expect(await server.logs()).not.toContain('Slow Consumer')
  })

  test('acknowledges a backlog of large messages that takes its network several leases to carry', async (context) => {
    const server = await serverWith(context)
    const bytesPerMs = 2000
    const proxy = await tcpServer(context, (socket) => {
      const upstream = socketTo(server.url).on('error', ignore)
      upstream.on('close', () => socket.end())
      upstream.on('data', (bytes) => {
        socket.write(bytes)
        upstream.pause()
        setTimeout(() => upstream.resume(), bytes.length / bytesPerMs)
      })
      socket.on('close', () => upstream.destroy()).pipe(upstream)
    })
    const { start } = busesOf(context)
    const sender = await start(`${server.url}?leaseMs=3000`)
    for (const n of range(14)) await sender.send(Pay, { n, pad: 'x'.repeat(900_000) })
    const acknowledged = new Set<string>()
    await start(`nats://${proxy.host}?leaseMs=3000`, (bus) => {
      bus.on('acknowledged', ({ id }) => acknowledged.add(id))
      bus.handle(Pay, { delivery }, () => sleep(4000))
    })
    await eventually(() => expect(acknowledged.size).toBe(14))
  })

  test('asks for less after a cut-off by a max_pending that it was not told of', async (context) => {
    const server = await serverWith(context, 'max_pending: 2MB')
    const link = await slowLink(context, server)
    const { start, warnings } = busesOf(context)
    const contracts = [Pay, ...range(3).map((n) => command(`pay${n}`, { schema }))]
    const pad = 'x'.repeat(500 * KIB)
    const sender = await start(server.url)
    const handled = new Set<number>()
    for (const n of range(160)) await sender.send(contracts[n % 4] ?? Pay, { n, pad })
    let stalled: Promise<void> | undefined
    const cutOff = () => eventually(async () => expect(await server.logs()).toContain('Slow Consumer'))
    await start(`${link.url}?leaseMs=3000`, (bus) => {
      for (const contract of contracts) {
        bus.handle(contract, { delivery }, ({ n }) => {
          if (handled.add(n).size === 20) stalled ??= link.stalledDuring(cutOff)
        })
      }
    })
    await eventually(() => expect(handled.size).toBe(160))
    await stalled
    expect(warnings.join()).toContain('set maxPendingBytes')
  })
})
