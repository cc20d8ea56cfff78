import { createPrivateKey } from 'node:crypto'
import { connect as connectTcp } from 'node:net'
import { setTimeout } from 'node:timers/promises'
import { connect as connectTls } from 'node:tls'
import { inspect } from 'node:util'
import { applicationOf } from '@waybill/core/operating'
import { channelOf, ignore, lifetime, parseBrokerUrl, subscriptionOf, systemClock } from '@waybill/core/internal'
import type { Transport } from '@waybill/core/internal'
import { createProbe } from '@waybill/kafka/probe'
import { createCertificates, freePort, type Certificates } from '@waybill/lab'
import { afterAll, beforeAll, beforeEach, describe, expect, onTestFinished, test } from 'vitest'
import { command, createBus, event, PermanentError, transportFromUrl, type Bus } from 'waybill'
import { kafka, type KafkaOptions } from 'waybill/kafka'
import { z } from 'zod'
import { connectionTo } from '../../support/connection.js'
import { PASSWORD, SESSION_MS, startSecureKafka, type SecureKafka } from './security-rig.js'
import { need } from '../../support/servers.js'
import { eventually } from '../../support/wait.js'

const schema = z.object({ n: z.int(), pad: z.string().optional() })
const Pay = command('pay', { schema, partitions: 1 })
const Paid = event('paid', { schema, orderBy: () => 'k', partitions: 1, maxBytes: 2 ** 24 })
const delivery = 'at-least-once'
const PASSPHRASE = 'open-sesame'

const available = await need('kafka')
let broker: SecureKafka
let strangers: Certificates

/** All that a test's buses have said. None of it may hold a secret. */
const said: unknown[] = []
const note = (...entry: unknown[]) => void said.push(entry)
const logger = { debug: note, info: note, warn: note, error: note }

const range = (length: number) => Array.from({ length }, (_, n) => n)
const trusting = () => ({ ca: broker.certificates.authority.cert })
const login = (username = 'admin', password = PASSWORD): KafkaOptions => ({
  hosts: [broker.hosts.sasl],
  tls: trusting(),
  username,
  password,
})
const urlOf = (query = '') =>
  `kafkas://admin:${encodeURIComponent(PASSWORD)}@${broker.hosts.sasl}?caFile=${broker.certificates.authority.certFile}${query}`

function bearer(expiresInSeconds: number): KafkaOptions {
  const claims = { sub: 'admin', exp: Math.floor(Date.now() / 1000) + expiresInSeconds }
  const parts = [{ alg: 'none' }, claims].map((part) => Buffer.from(JSON.stringify(part)).toString('base64url'))
  const oauthBearerProvider = () => Promise.resolve({ value: `${parts.join('.')}.` })
  return {
    hosts: [broker.hosts.sasl],
    tls: trusting(),
    clientOptions: { sasl: { mechanism: 'oauthbearer', oauthBearerProvider } },
  }
}

function busOn(transport: Transport, namespace: string, provision = true): Bus {
  const bus = createBus({ service: 'test', namespace, logger, transport, provision })
  onTestFinished(async () => {
    note(transport, bus.health())
    await bus.stop({ timeoutMs: 0 })
  })
  return bus
}

/** Makes a message with `n` -1 fail once, and one with -2 fail until it is redriven. Returns what has succeeded. */
function handleAll(bus: Bus): Set<number> {
  const seen = new Set<number>()
  let doomed = true
  bus.handle(Pay, { delivery, retry: { attempts: 2, delayMs: 100 } }, ({ n }, { attempt }) => {
    if (n === -1 && attempt === 1) throw new Error('not yet')
    if (n === -2 && doomed) {
      doomed = false
      throw new PermanentError('no')
    }
    seen.add(n)
  })
  return seen
}

async function carryTraffic(bus: Bus, seen: Set<number>): Promise<void> {
  const large = { n: -3, pad: 'x'.repeat(900_000) }
  await Promise.all([{ n: -1 }, { n: -2 }, large, ...range(300).map((n) => ({ n }))].map((it) => bus.send(Pay, it)))
  await eventually(async () =>
    expect((await bus.stats()).subscriptions[0]).toMatchObject({ backlog: 0, deadLetters: 1 }),
  )
  expect(await bus.deadLetters(Pay).redrive()).toBe(1)
  await eventually(() => expect(seen.size).toBe(303))
}

async function failureOf(options: KafkaOptions, namespace = 'refused'): Promise<unknown> {
  const bus = busOn(kafka(options), namespace)
  const error = await bus.start().catch((error: unknown) => error)
  note(error)
  return error
}

describe.runIf(available)('a secured broker', () => {
  beforeAll(async () => {
    ;[broker, strangers] = await Promise.all([startSecureKafka(), createCertificates()])
  }, 180_000)
  afterAll(() => Promise.all([broker.stop(), strangers.remove()]))

  // Such hooks run last to first, so this one sees what the buses say as they stop.
  beforeEach(() => {
    onTestFinished(() => {
      const text = inspect(said.splice(0), { depth: 13, maxArrayLength: null, maxStringLength: null })
      expect(text).not.toMatch(new RegExp(`hunter2|${PASSPHRASE}|PRIVATE KEY|eyJhbGci`))
    })
  })

  const ways: Record<string, () => Transport | Promise<Transport>> = {
    tls: () => kafka({ hosts: [broker.hosts.tls], tls: { ...trusting(), servername: 'broker.test' } }),
    'mutual-tls': () => {
      const { cert, key: clear } = broker.certificates.client
      const passphrase = PASSPHRASE
      const key = createPrivateKey(clear).export({ format: 'pem', type: 'pkcs8', cipher: 'aes-256-cbc', passphrase })
      return kafka({ hosts: [broker.hosts.mutual], tls: { ...trusting(), cert, key, passphrase } })
    },
    plain: () => transportFromUrl(urlOf()),
    'plain-without-tls': () => kafka({ ...login(), hosts: [broker.hosts.clear], tls: false }),
    'scram-256': () => kafka({ ...login(), saslMechanism: 'scram-sha-256' }),
    'scram-512': () => transportFromUrl(urlOf('&saslMechanism=scram-sha-512')),
    oauthbearer: () => kafka(bearer(3600)),
  }

  test("a provider's address connects, and checkServerIdentity replaces the check of the name alone", async () => {
    const { cert, key } = broker.certificates.client
    const hosts = `kafka+ssl://${broker.hosts.mutual},kafka+ssl://${broker.hosts.mutual}`
    const tls = { ...trusting(), cert, key, servername: 'other.test', checkServerIdentity: () => undefined }
    expect(await failureOf({ hosts, tls })).toBeUndefined()
    expect(await failureOf({ hosts, tls: { ...tls, ca: strangers.authority.cert } })).toMatchObject({
      code: 'TLS_FAILED',
    })
    expect(await failureOf({ ...login(), hosts: `SASL_SSL://${broker.hosts.sasl}` })).toBeUndefined()
  })

  test.each(Object.entries(ways))(
    '%s carries a burst, a large message, a retry and a dead letter',
    async (way, transport) => {
      const bus = busOn(await transport(), way)
      const seen = handleAll(bus)
      await bus.start()
      await carryTraffic(bus, seen)
    },
  )

  test.each<[string, () => KafkaOptions, string, RegExp]>([
    ['a wrong password', () => login('admin', 'hunter2'), 'AUTHENTICATION_FAILED', /Invalid username or password/],
    [
      'a wrong SCRAM password',
      () => ({ ...login('admin', 'hunter2'), saslMechanism: 'scram-sha-512' }),
      'AUTHENTICATION_FAILED',
      /invalid credentials/,
    ],
    [
      'an unknown SCRAM user',
      () => ({ ...login('nobody'), saslMechanism: 'scram-sha-256' }),
      'AUTHENTICATION_FAILED',
      /invalid credentials/,
    ],
    ['an expired token', () => bearer(-3600), 'AUTHENTICATION_FAILED', /invalid_token/],
    [
      'a mechanism that is not offered',
      () => ({ ...login(), hosts: [broker.hosts.clear], tls: false, saslMechanism: 'scram-sha-256' }),
      'AUTHENTICATION_FAILED',
      /saslMechanism/,
    ],
    [
      'no credentials',
      () => ({ hosts: [broker.hosts.sasl], tls: trusting() }),
      'BROKER_UNREACHABLE',
      /needs SASL credentials/,
    ],
    ["the system's authorities", () => ({ hosts: [broker.hosts.tls], tls: true }), 'TLS_FAILED', /caFile/],
    ['a wrong authority', () => ({ ...login(), tls: { ca: strangers.authority.cert } }), 'TLS_FAILED', /caFile/],
    [
      'a wrong host name',
      () => ({ ...login(), tls: { ...trusting(), servername: 'other.test' } }),
      'TLS_FAILED',
      /servername/,
    ],
    [
      'no client certificate',
      () => ({ hosts: [broker.hosts.mutual], tls: trusting() }),
      'TLS_FAILED',
      /client certificate/,
    ],
    [
      'an untrusted client certificate',
      () => ({
        hosts: [broker.hosts.mutual],
        tls: { ...trusting(), cert: strangers.client.cert, key: strangers.client.key },
      }),
      'TLS_FAILED',
      /client certificate/,
    ],
    [
      'a file that is not there',
      () => ({ ...login(), tls: { caFile: `${strangers.authority.certFile}.gone` } }),
      'TLS_FAILED',
      /caFile cannot be read/,
    ],
    ['TLS to a plain port', () => ({ hosts: [broker.hosts.open], tls: trusting() }), 'TLS_FAILED', /speaks TLS/],
    ['plain text to a TLS port', () => ({ hosts: [broker.hosts.tls] }), 'BROKER_UNREACHABLE', /needs TLS/],
    [
      'a socket factory that leaves out TLS',
      () => ({
        ...login(),
        hosts: [broker.hosts.clear],
        clientOptions: { socketFactory: ({ host, port, onConnect }) => connectTcp({ host, port }, onConnect) },
      }),
      'TLS_FAILED',
      /socketFactory/,
    ],
  ])('%s fails the start, and says so', async (_, options, code, reason) => {
    expect(await failureOf(options())).toMatchObject({ code, message: expect.stringMatching(reason) as unknown })
  })

  test("one broker's refusal is not hidden by another that is down", async () => {
    const down = `127.0.0.1:${await freePort()}`
    const refused = [
      [{ hosts: [broker.hosts.tls], tls: true }, 'TLS_FAILED'],
      [{ hosts: [broker.hosts.open], tls: trusting() }, 'TLS_FAILED'],
      [login('admin', 'wrong'), 'AUTHENTICATION_FAILED'],
    ] as const
    // Each bus starts at a random host.
    for (const [options, code] of range(8).flatMap(() => refused)) {
      expect(await failureOf({ ...options, hosts: [options.hosts, down].flat() })).toMatchObject({ code })
    }
  })

  test("a SASL session is renewed on its socket, which comes from the user's factory and carries their client id", async () => {
    const written: Buffer[] = []
    let sockets = 0
    const transport = kafka({
      ...login(),
      saslMechanism: 'scram-sha-256',
      clientOptions: {
        clientId: 'my-own-id',
        socketFactory({ host, port, ssl, onConnect }) {
          sockets++
          const socket = connectTls({ host, port, ...ssl }, onConnect)
          const write = socket.write.bind(socket)
          socket.write = (request: Buffer) => written.push(request) > 0 && write(request)
          return socket
        },
      },
    })
    const life = lifetime(new AbortController().signal)
    onTestFinished(() => life.abort())
    const connection = await transport.connect({
      service: 'test',
      logger,
      clock: systemClock,
      signal: life.signal,
      lost: ignore,
      report: ignore,
    })
    const saslHandshakes = () => written.filter((request) => request.readInt16BE(4) === 17).length
    while (saslHandshakes() < 2) await Promise.all([setTimeout(20), ...range(3).map(() => connection.ping())])
    // The broker hangs up only when a request comes after the session's end.
    await setTimeout(SESSION_MS)
    await connection.ping()
    expect({ sockets, handshakes: saslHandshakes() }).toEqual({ sockets: 1, handshakes: 3 })
    expect(written.every((request) => request.includes('my-own-id'))).toBe(true)
  })

  test('the conformance probe gets in', async () => {
    const url = urlOf('&saslMechanism=scram-sha-512')
    const bus = busOn(await transportFromUrl(url), 'probe')
    const seen = handleAll(bus)
    await bus.start()
    await createProbe(parseBrokerUrl(url)).sendRaw(channelOf(Pay, 'probe'), Buffer.from('{"n":7}'))
    await eventually(() => expect([...seen]).toEqual([7]))
  })

  test('looking for what is missing creates nothing, though the broker would create any topic on demand', async () => {
    const bus = busOn(kafka(login()), 'absent', false)
    handleAll(bus)
    await expect(bus.start()).rejects.toMatchObject({ code: 'TOPOLOGY_MISSING' })
    const operator = await applicationOf(bus)?.connect()
    onTestFinished(() => operator?.close())
    expect((await operator?.stats())?.problems).toHaveLength(1)
    await expect(operator?.send(Pay, { n: 1 })).rejects.toThrow(channelOf(Pay, 'absent').name)
    // The controller takes requests in order, so it has had any others by the end of this one.
    const later = busOn(kafka(login()), 'later')
    await later.start()
    await later.send(Pay, { n: 1 })
    expect((await broker.topics()).filter((topic) => topic.startsWith('absent'))).toEqual([])
  })

  test('with the documented permissions, one account applies the topology and another, which cannot, runs on it', async () => {
    const namespace = 'least'
    await broker.allow('deployer', namespace, { TOPIC: ['CREATE', 'READ', 'DESCRIBE_CONFIGS'], GROUP: ['READ'] })
    await broker.allow('worker', namespace, { TOPIC: ['READ', 'WRITE'], GROUP: ['READ'] })
    const events: number[] = []
    const application = (user: string, provision: boolean, contract = Paid) => {
      const bus = busOn(kafka(login(user)), namespace, provision)
      const seen = handleAll(bus)
      bus.subscribe(contract, { delivery }, ({ n }) => void events.push(n))
      return { bus, seen }
    }
    await eventually(() =>
      expect(application('worker', false).bus.start()).rejects.toMatchObject({ code: 'TOPOLOGY_MISSING' }),
    )
    await eventually(() => expect(application('worker', true).bus.start()).rejects.toThrow('did not create the topic'))

    const operator = await applicationOf(application('deployer', false).bus)?.connect()
    await operator?.apply(ignore)
    await operator?.close()
    await expect(application('worker', false).bus.start()).rejects.toThrow('DescribeConfigs')
    const uninformed = await connectionTo(kafka(login('worker')))
    expect(await uninformed.replayWindowMs?.(subscriptionOf(Paid, namespace, 'test'))).toBe(Infinity)

    await broker.allow('worker', namespace, { TOPIC: ['DESCRIBE_CONFIGS'] })
    const drifted = event('paid', { schema, orderBy: () => 'k', partitions: 2, maxBytes: 2 ** 24 })
    await eventually(() =>
      expect(application('worker', false, drifted).bus.start()).rejects.toThrow('has 1 partitions, not 2'),
    )
    const { bus, seen } = application('worker', false)
    await bus.start()
    await carryTraffic(bus, seen)
    await bus.publish(Paid, { n: 1 })
    await eventually(() => expect(events).toEqual([1]))
    expect((await bus.stats()).problems).toEqual([])
  })

  test('an account that may see only some groups of an event cannot list them', async () => {
    const { name, channel } = subscriptionOf(Paid, 'partial', 'test')
    const bus = busOn(kafka(login('admin')), 'partial', true)
    bus.subscribe(Paid, { delivery, group: 'test' }, ignore)
    await bus.start()
    const connection = await connectionTo(kafka(login('worker')))
    await broker.allow('worker', 'partial', { TOPIC: ['WRITE'] })
    await broker.allow('worker', name, { GROUP: ['READ'] })
    await eventually(() => expect(connection.groups?.(channel)).rejects.toThrow('names start with partial_paid_.'))
    await broker.allow('worker', 'partial_paid_', { GROUP: ['DESCRIBE'] })
    await eventually(async () => expect(await connection.groups?.(channel)).toEqual([name]))
  })

  test('every way of connecting comes back after the broker has crashed', { timeout: 180_000 }, async () => {
    const running = []
    // One at a time: on a busy machine, the handshakes of seven buses at once outlast the time limit of a join.
    for (const [way, transport] of Object.entries(ways)) {
      const bus = busOn(await transport(), way)
      running.push({ bus, seen: handleAll(bus) })
      await bus.start()
    }
    await broker.server.restart()
    for (const { bus, seen } of running) {
      await eventually(() => bus.send(Pay, { n: 1000 }))
      await eventually(() => expect(seen).toContain(1000))
    }
  })
})
