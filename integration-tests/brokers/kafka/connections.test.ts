/** Quotas, metadata, errors, logins and sockets. On the private broker, each test has a client id of its own. */
import { createHook } from 'node:async_hooks'
import { once } from 'node:events'
import { connect, createServer, type AddressInfo, type Socket } from 'node:net'
import { setTimeout } from 'node:timers/promises'
import { inspect } from 'node:util'
import { channelOf, deferred, ignore, systemClock, type Clock, type Transport } from '@waybill/core/internal'
import { freePort, startServer, type Server } from '@waybill/lab'
import { afterAll, beforeAll, expect, test, vi, type TestContext } from 'vitest'
import { command, createBus, event, transportFromUrl, type Bus } from 'waybill'
import { kafka, type KafkaOptions } from 'waybill/kafka'
import { z } from 'zod'
import { silentLogger } from '../../support/connection.js'
import { eventually } from '../../support/wait.js'
import { Api, kafkaProxy, offerVersions, type Exchange } from './proxy.js'
import { setQuotas } from './quota-rig.js'
import { range, started, suite, url } from './rig.js'

const schema = z.object({ n: z.int(), pad: z.string().optional() })
const Pay = command('pay', { schema, partitions: 1 })
const Ship = command('ship', { schema, partitions: 1 })
const Paid = event('paid', { schema, partitions: 1 })
const delivery = 'at-least-once'
const login = { username: 'worker', password: 'secret' }

let server: Server
let saslPort: number

const commands = (count: number) => range(count).map((n) => command(`job-${n}`, { schema }))
const hostsOf = (...servers: { port: number }[]) => servers.map(({ port }) => `127.0.0.1:${port}`)
const never = () => deferred().promise

interface Setup extends Partial<KafkaOptions> {
  /** Every socket goes to this proxy. */
  via?: { port: number }
  /** For the adapter alone. */
  clock?: Clock
}

/** A bus whose client id and namespace are `name`, with every socket that it has opened and every warning. */
function client({ onTestFinished }: TestContext, name: string, { via, clock = systemClock, ...options }: Setup = {}) {
  const sockets: Socket[] = []
  const warnings: string[] = []
  const open = () => sockets.filter(({ destroyed }) => !destroyed).length
  const real = kafka({
    hosts: hostsOf(server),
    clientOptions: {
      socketFactory({ host, port, onConnect }) {
        const socket = connect({ host, port: via?.port ?? port, noDelay: true }, onConnect)
        sockets.push(socket)
        return socket
      },
    },
    ...options,
  })
  const transport: Transport = { ...real, connect: (context) => real.connect({ ...context, clock }) }
  const warn = (fields: { err?: unknown }, text?: string) => void warnings.push(`${text}: ${String(fields.err)}`)
  const logger = { debug: ignore, info: ignore, warn, error: warn }
  const bus = createBus({ service: name, namespace: name, logger, transport })
  onTestFinished(() => bus.stop({ timeoutMs: 0 }))
  const problems = () => bus.health().problems.map(({ component, message }) => `${component}: ${message}`)
  return { bus, sockets, open, warnings, problems }
}

/** Notes the numbers that arrive for these commands. */
function handle(bus: Bus, ...contracts: (typeof Pay)[]): number[] {
  const seen: number[] = []
  for (const contract of contracts) bus.handle(contract, { delivery }, ({ n }) => void seen.push(n))
  return seen
}

/** Changes the metadata of a topic with one partition and one replica, which end the answer. */
function setLeader({ api, request, response }: Exchange, topic: string, leader: number, epoch: number): boolean {
  const isAboutTopic = api === Api.Metadata && request.subarray(0, -1).toString('latin1').endsWith(topic)
  if (!isAboutTopic) return false
  response.writeInt32BE(leader, response.length - 28)
  response.writeInt32BE(epoch, response.length - 24)
  return true
}

/** An answer to SaslAuthenticate. */
function refusal(reason: string): Buffer {
  return Buffer.concat([Buffer.of(0, 58, 0, reason.length), Buffer.from(reason), Buffer.alloc(12)])
}

suite('on a private broker', { concurrent: true, timeout: 180_000 }, () => {
  beforeAll(async () => {
    saslPort = await freePort()
    const module = 'org.apache.kafka.common.security.plain.PlainLoginModule'
    const configuration = [
      `listeners=SASL://127.0.0.1:${saslPort}`,
      `advertised.listeners=SASL://127.0.0.1:${saslPort}`,
      'listener.security.protocol.map=SASL:SASL_PLAINTEXT',
      'listener.name.sasl.sasl.enabled.mechanisms=PLAIN',
      `listener.name.sasl.plain.sasl.jaas.config=${module} required user_worker="secret";`,
    ]
    server = await startServer('kafka', { configuration: configuration.join('\n') })
  }, 180_000)
  afterAll(() => server.stop())

  test('a message that is too large for the quota is named in health(), holds up no other subscription, and comes once it fits', async (t) => {
    await setQuotas(server.port, 'reader', { consumer_byte_rate: 20_000 })
    const { bus, problems } = client(t, 'reader')
    const seen = handle(bus, Pay, Ship)
    await bus.start()
    await bus.send(Pay, { n: 1, pad: 'x'.repeat(280_000) })
    await eventually(() => expect(problems()).toContainEqual(expect.stringMatching(/quota on fetches.*"reader"/)))
    await bus.send(Ship, { n: 2 })
    await eventually(() => expect(seen).toEqual([2]))
    await eventually(() => expect(problems()).toContainEqual(expect.stringMatching(/no fetch of reader.pay.*whole/)))
    await setQuotas(server.port, 'reader', { consumer_byte_rate: null })
    await eventually(() => expect({ seen, problems: problems() }).toEqual({ seen: [2, 1], problems: [] }))
  })

  test('a throttle that outlasts the time limit costs no socket, and shows in health() until it is over', async (t) => {
    await setQuotas(server.port, 'sender', { producer_byte_rate: 20_000 })
    const { bus, sockets, warnings, problems } = client(t, 'sender', { requestTimeoutMs: 6000, sendTimeoutMs: 60_000 })
    await bus.start()
    await bus.send(Pay, { n: 0 })
    // The broker allows ten seconds' worth at once, so this is nine seconds too much.
    await bus.send(Pay, { n: 1, pad: 'x'.repeat(380_000) })
    expect(problems()).toEqual([expect.stringMatching(/quota on sends.*"sender".*producer_byte_rate/)])
    const muted = sockets.find(({ bytesWritten }) => bytesWritten > 380_000)
    await setQuotas(server.port, 'sender', { producer_byte_rate: null })
    await bus.send(Pay, { n: 2 })
    expect(muted?.destroyed).toBe(false)
    await eventually(() => expect(problems()).toEqual([]))
    expect(warnings.filter((text) => text.includes('quota'))).toHaveLength(1)
  })

  test('a backlog is read in smaller parts when another subscription uses some of the quota', async (t) => {
    await setQuotas(server.port, 'backlog', { consumer_byte_rate: 20_000 })
    const other = client(t, 'backlog').bus
    const shipped = handle(other, Ship)
    await other.start()
    for (const n of range(24)) await other.send(Pay, { n, pad: 'x'.repeat(10_000) })
    const ship = () => other.send(Ship, { n: 0, pad: 'x'.repeat(4000) })
    await Promise.all(range(8).map(ship))
    await eventually(() => expect(shipped).toHaveLength(8))
    // The broker offers a whole window's worth at once, which does not pass while anything else is read.
    const timer = setInterval(() => void ship().catch(ignore), 1000)
    t.onTestFinished(() => clearInterval(timer))
    const { bus } = client(t, 'backlog')
    const seen = handle(bus, Pay)
    await bus.start()
    await eventually(() => expect(seen.length).toBeGreaterThan(2))
  })

  test('a quota on requests, which mutes a socket after each heartbeat, costs no lease', async (t) => {
    const proxy = await kafkaProxy(t, server.port)
    const { bus, warnings, problems } = client(t, 'beats', { via: proxy, leaseMs: 8000 })
    handle(bus, ...range(12).map((n) => command(`job-${n}`, { schema, partitions: 1 })))
    await bus.start()
    await setQuotas(server.port, 'beats', { request_percentage: 0.001 })
    await eventually(() => expect(problems()).toContainEqual(expect.stringContaining('quota on requests')))
    // On one socket, a round of heartbeats would take 12 seconds.
    const before = proxy.count(Api.Heartbeat)
    await eventually(() => expect(proxy.count(Api.Heartbeat)).toBeGreaterThan(before + 60))
    expect(warnings.filter((text) => text.includes('membership'))).toEqual([])
  })

  test('idle subscriptions share a few sockets, and each gets its messages', async (t) => {
    const { bus, open } = client(t, 'idle', { requestTimeoutMs: 30_000 })
    const contracts = commands(24)
    const seen = handle(bus, ...contracts)
    for (const n of range(6)) bus.subscribe(Paid, { delivery, group: `g${n}` }, () => void seen.push(24 + n))
    await bus.start()
    await eventually(() => expect(open()).toBeLessThanOrEqual(10))
    await Promise.all([...contracts.map((contract, n) => bus.send(contract, { n })), bus.publish(Paid, { n: 0 })])
    await eventually(() => expect(seen.toSorted((a, b) => a - b)).toEqual(range(30)))
    await eventually(() => expect(open()).toBeLessThanOrEqual(10))
    await bus.stop()
    expect(open()).toBe(0)
  })

  test("a subscription that starts again waits for no other's poll, commit or heartbeat", async (t) => {
    const proxy = await kafkaProxy(t, server.port)
    const { bus } = client(t, 'apart', { via: proxy, requestTimeoutMs: 120_000, leaseMs: 120_000 })
    const seen = handle(bus, Pay, Ship)
    await bus.start()
    const held = new Set<number>()
    let evicted = false
    proxy.onResponse = ({ api, request, response }) => {
      if (api !== Api.Metadata && request.includes(channelOf(Ship, 'apart').name) && seen.includes(1)) {
        held.add(api)
        return never()
      }
      if (held.size < 3 || evicted || api !== Api.Heartbeat) return
      evicted = true
      return response.writeInt16BE(25, 4) // UNKNOWN_MEMBER_ID
    }
    await bus.send(Ship, { n: 1 })
    await eventually(() => expect(evicted).toBe(true))
    expect(held).toEqual(new Set([Api.Fetch, Api.OffsetCommit, Api.Heartbeat]))
    await bus.send(Pay, { n: 2 })
    await eventually(() => expect(seen).toEqual([1, 2]))
  })

  test('a member that the coordinator drops while it joins does not fail the start', async (t) => {
    const proxy = await kafkaProxy(t, server.port)
    let joins = 0
    // The first answer gives the member its id.
    proxy.onResponse = ({ api, response }) => api === Api.JoinGroup && ++joins === 2 && response.writeInt16BE(25, 4)
    const { bus } = client(t, 'dropped', { via: proxy })
    const seen = handle(bus, Pay)
    await bus.start()
    await bus.send(Pay, { n: 1 })
    await eventually(() => expect(seen).toEqual([1]))
    expect(joins).toBeGreaterThanOrEqual(4)
  })

  test('a seed that knows no leader is not asked for ever', async (t) => {
    const seeds = [await kafkaProxy(t, server.port), await kafkaProxy(t, server.port)]
    const creator = client(t, 'stale').bus
    await creator.start()
    await creator.send(Pay, { n: 0 })
    const { bus } = client(t, 'stale', { hosts: hostsOf(...seeds) })
    await bus.start()
    const first = seeds.find(({ requests }) => requests.length > 0) ?? expect.unreachable()
    let lies = 0
    first.onResponse = (exchange) => (lies += Number(setLeader(exchange, channelOf(Pay, 'stale').name, -1, 0)))
    await bus.send(Pay, { n: 1 })
    expect(lies).toBeGreaterThan(0)
  })

  test('a consumer leaves a former leader that answers with nothing, and old metadata do not bring it back', async (t) => {
    const seeds = [await kafkaProxy(t, server.port), await kafkaProxy(t, server.port)]
    const topic = channelOf(Paid, 'pinned').name
    const sender = client(t, 'pinned').bus
    await sender.start()
    await sender.publish(Paid, { n: 0 })
    let skippedMs = 0
    const clock = { ...systemClock, monotonic: () => systemClock.monotonic() + skippedMs }
    const { bus } = client(t, 'pinned', { hosts: hostsOf(...seeds), clock })
    const seen: number[] = []
    bus.subscribe(Paid, { delivery: 'at-most-once', broadcast: true }, ({ n }) => void seen.push(n))
    // The first seed to be asked poses as broker 99, which led the partition in an earlier epoch.
    let former: (typeof seeds)[number] | undefined
    let lies = 0
    for (const seed of seeds) {
      seed.onResponse = (exchange) => {
        const { api, request, response } = exchange
        if ((former ??= seed) !== seed) return
        // Its log ends with the first record. The offset is 26 bytes from the end of a fetch of one partition.
        if (api === Api.Fetch && request.readBigInt64BE(request.length - 26) > 0)
          return setTimeout(50, Buffer.alloc(14))
        if (!setLeader(exchange, topic, 99, -1)) return
        lies++
        response.writeInt32BE(99, 8)
        return response.writeInt32BE(seed.port, 14 + response.readInt16BE(12))
      }
    }
    await bus.start()
    await eventually(() => expect(former?.count(Api.Fetch)).toBeGreaterThan(5))
    await sender.publish(Paid, { n: 1 })
    await eventually(() => {
      skippedMs += 3000
      expect(seen).toEqual([1])
    })
    const [fetches, liesBefore] = [former?.count(Api.Fetch), lies]
    let n = 1
    while (lies < liesBefore + 2) {
      // A message ends the poll, and the next round looks at the age of the metadata.
      await sender.publish(Paid, { n: ++n })
      await eventually(() => expect(seen).toContain(n))
      skippedMs += 15_000
    }
    expect(former?.count(Api.Fetch)).toBe(fetches)
  })

  test('errors that may pass show in health() by name, and end no consumer', async (t) => {
    const proxy = await kafkaProxy(t, server.port)
    const { bus, problems } = client(t, 'errors', { via: proxy })
    const seen = handle(bus, Pay)
    await bus.start()
    const joins = proxy.count(Api.JoinGroup)
    const cases = [
      [Api.Fetch, -1, 'unexpected error'],
      [Api.Fetch, 8, 'broker is not available'],
      [Api.Fetch, 3, 'does not host this topic'],
      [Api.Fetch, 100, 'UNKNOWN_TOPIC_ID'],
      [Api.Heartbeat, 89, 'THROTTLING_QUOTA_EXCEEDED'],
      [Api.Heartbeat, 999, 'error 999'],
    ] as const
    for (const [n, [failing, code, text]] of cases.entries()) {
      // Both answers begin with the throttle time and an error code.
      proxy.onResponse = ({ api, response }) => api === failing && response.writeInt16BE(code, 4)
      await bus.send(Pay, { n })
      await eventually(() => expect(problems()).toEqual([expect.stringContaining(text)]))
      proxy.onResponse = ignore
      await eventually(() => expect(seen).toEqual(range(n + 1)))
    }
    expect(proxy.count(Api.JoinGroup)).toBe(joins)
  })

  test.for([
    ['only old fetches, as Event Hubs', Api.Fetch, 4, 6, /version 11 of Kafka's Fetch .* 4 to 6.*Event Hubs/],
    ['only newer joins', Api.JoinGroup, 8, 9, /version 5 of Kafka's JoinGroup .* 8 to 9.*dropped/],
  ] as const)('a broker that offers %s fails the start with what is missing', async ([, key, min, max, message], t) => {
    const proxy = await kafkaProxy(t, server.port)
    offerVersions(proxy, key, min, max)
    const { bus } = client(t, `versions-${key}`, { via: proxy })
    handle(bus, Pay)
    const expected = { code: 'UNSUPPORTED', message: expect.stringMatching(message) as unknown }
    await expect(bus.start()).rejects.toMatchObject(expected)
  })

  test('a broker without topic ids, as before Kafka 2.8, still delivers', async (t) => {
    const proxy = await kafkaProxy(t, server.port)
    offerVersions(proxy, Api.Metadata, 0, 9)
    const { bus } = client(t, 'no-ids', { via: proxy })
    const seen = handle(bus, Pay)
    await bus.start()
    await bus.send(Pay, { n: 1 })
    await eventually(() => expect(seen).toEqual([1]))
  })

  test('a bus starts and works under a limit of four logins a second', async (t) => {
    const proxy = await kafkaProxy(t, saslPort)
    const logins: number[] = []
    let refused = 0
    proxy.onResponse = ({ api }) => {
      if (api !== Api.SaslAuthenticate) return
      // However slow the machine, the first and the fourth are refused.
      const isOver = [1, 4].includes(logins.length + refused + 1) || performance.now() - (logins.at(-4) ?? -1000) < 1000
      return isOver ? ++refused && refusal('Too many connects') : logins.push(performance.now())
    }
    const { bus } = client(t, 'paced', { via: proxy, requestTimeoutMs: 30_000, ...login })
    const contracts = commands(5)
    const seen = handle(bus, ...contracts)
    await bus.start()
    await Promise.all(contracts.map((contract, n) => bus.send(contract, { n })))
    await eventually(() => expect(seen).toHaveLength(5))
    expect(refused).toBeLessThan(logins.length)
  })

  test('credentials that have worked count as wrong only when they are refused for leaseMs', async (t) => {
    const proxy = await kafkaProxy(t, saslPort)
    const { bus, sockets, problems } = client(t, 'revoked', { via: proxy, leaseMs: 12_000, ...login })
    const seen = handle(bus, Pay)
    await bus.start()
    const joins = proxy.count(Api.JoinGroup)
    const refuse = (times: number) => {
      proxy.onResponse = ({ api }) => api === Api.SaslAuthenticate && times-- > 0 && refusal('Not now')
      for (const socket of sockets) socket.destroy(new Error('cut'))
    }
    refuse(4)
    await bus.send(Pay, { n: 1 })
    await eventually(() => expect({ seen, problems: problems() }).toEqual({ seen: [1], problems: [] }))
    expect(proxy.count(Api.JoinGroup)).toBe(joins)
    refuse(Infinity)
    await eventually(() => expect(problems()).toContainEqual(expect.stringMatching(/refused the credentials.*Not now/)))
  })
})

// Not concurrent: the first test counts all timers in the process.
suite('the client', () => {
  test('an idle consumer sets few timers and prints no warning', async (t) => {
    const setTimer = vi.spyOn(globalThis, 'setTimeout')
    const setRepeating = vi.spyOn(globalThis, 'setInterval')
    const warn = vi.spyOn(process, 'emitWarning')
    t.onTestFinished(() => void vi.restoreAllMocks())
    await started(t, (bus) => bus.handle(Pay, { delivery }, ignore))
    let wakeUps = 0
    const hook = createHook({ init: (_, type) => void (wakeUps += Number(type === 'Timeout' || type === 'Immediate')) })
    const since = performance.now()
    hook.enable()
    // A consumer sets about 20 extra timers in its first two seconds, which would decide the rate of a short count.
    await setTimeout(10_000)
    hook.disable()

    // A busy machine can only lower the rate. An unpatched connection alone makes about 900 a second.
    expect(wakeUps / ((performance.now() - since) / 1000)).toBeLessThan(15)
    expect(setTimer.mock.calls.filter(([, ms = 0]) => ms < 0)).toEqual([])
    expect(setRepeating).not.toHaveBeenCalled()
    expect(warn).not.toHaveBeenCalled()
  })

  test('a dead broker in the list is passed over, and a silent one is disconnected', async (t) => {
    const sockets = new Set<Socket>()
    const silent = createServer((socket) => {
      sockets.add(socket)
      socket
        .on('error', ignore)
        .on('close', () => sockets.delete(socket))
        .resume()
    })
    await once(silent.listen(0, '127.0.0.1'), 'listening')
    t.onTestFinished(() => void silent.close())
    const host = `127.0.0.1:${(silent.address() as AddressInfo).port}`

    const transport = await transportFromUrl(`kafka://${host}?connectTimeoutMs=200`)
    await expect(createBus({ service: 'test', logger: silentLogger, transport }).start()).rejects.toMatchObject({
      code: 'BROKER_UNREACHABLE',
    })
    await eventually(() => expect(sockets.size).toBe(0))

    await once(silent.close(), 'close')
    await Promise.all(range(6).map(() => started(t, ignore, transportFromUrl(`${url},${host}`))))
  })

  test('credentials for a listener without SASL are refused without showing them', async () => {
    const transport = await transportFromUrl(url.replace('//', '//me:hunter2@'))
    const error: unknown = await createBus({ service: 'test', logger: silentLogger, transport })
      .start()
      .catch((error: unknown) => error)
    expect(error).toMatchObject({ code: 'AUTHENTICATION_FAILED' })
    expect(inspect(error, { depth: null })).not.toContain('hunter2')
  })
})
