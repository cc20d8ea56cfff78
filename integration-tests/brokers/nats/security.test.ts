import { randomUUID } from 'node:crypto'
import { once } from 'node:events'
import { writeFile } from 'node:fs/promises'
import { createServer, type AddressInfo } from 'node:net'
import { dirname, join } from 'node:path'
import { TLSSocket } from 'node:tls'
import { inspect } from 'node:util'
import { applicationOf } from '@waybill/core/operating'
import { channelOf, ignore, parseBrokerUrl, subscriptionOf } from '@waybill/core/internal'
import { createCertificates, freePort, startServer, type Certificates, type Server } from '@waybill/lab'
import { createProbe } from '@waybill/nats/probe'
import { connect, credsAuthenticator } from 'nats'
import * as jwt from 'nats-jwt'
import { afterAll, beforeAll, beforeEach, describe, expect, onTestFinished, test } from 'vitest'
import { command, createBus, event, transportFromUrl, type Bus } from 'waybill'
import { nats, type NatsOptions } from 'waybill/nats'
import { z } from 'zod'
import { eventually, range } from './rig.js'
import { connectionTo } from '../../support/connection.js'
import { need } from '../../support/servers.js'

/** The package's own types for these lead nowhere. */
const keys = jwt as Record<`create${'Operator' | 'Account' | 'User'}`, () => jwt.KeyPair>

const schema = z.object({ n: z.int(), pad: z.string().optional() })
const Pay = command('pay', { schema })
const Posted = event('posted', { schema, orderBy: ({ n }) => String(n), partitions: 4 })
const Seen = event('seen', { schema, durability: 'transient' })
const delivery = 'at-least-once'

const PASSWORD = 'p@ss/w%41:r#d?é密'
const TOKEN = 't@k/e%41:n#?é'
const WRONG = 'wr@ng/secret'

/** As on the broker's page. */
const TO_RUN = {
  publish: [
    'waybill.>',
    '_INBOX.>',
    '$JS.ACK.>',
    '$JS.API.INFO',
    '$JS.API.STREAM.INFO.*',
    '$JS.API.CONSUMER.INFO.*.*',
    '$JS.API.CONSUMER.MSG.NEXT.*.*',
    '$JS.API.STREAM.MSG.GET.*',
    '$JS.API.STREAM.MSG.DELETE.*',
  ],
  subscribe: ['waybill.>', '_INBOX.>'],
}
const TO_APPLY = {
  publish: [
    '$JS.API.INFO',
    '$JS.API.STREAM.INFO.*',
    '$JS.API.CONSUMER.INFO.*.*',
    '$JS.API.STREAM.CREATE.*',
    '$JS.API.CONSUMER.CREATE.*.*',
    '$JS.API.CONSUMER.DELETE.*.*',
    '$JS.API.STREAM.MSG.GET.*',
  ],
  subscribe: ['_INBOX.>'],
}
const PERMISSIONS = {
  admin: undefined,
  runner: TO_RUN,
  deployer: TO_APPLY,
  migrator: { ...TO_RUN, publish: [...TO_RUN.publish, '$JS.API.CONSUMER.NAMES.*'] },
  prefixed: { subscribe: ['waybill.>', 'mine.>'] },
  'no-api': { publish: ['waybill.>'] },
  'no-send': { publish: { deny: ['waybill.>'] } },
  'no-pull': { publish: { deny: ['$JS.API.CONSUMER.MSG.NEXT.>'] } },
  'no-names': TO_RUN,
  'no-listen': { subscribe: ['_INBOX.>'] },
}

// A NATS server has one port for clients and one way of signing in, so each takes a server.
let servers: Record<'users' | 'mutual' | 'operator' | 'first', Server>
let own: Certificates
let untrusted: Certificates
let creds: string
let foreignCreds: string
let credsFile: string
let monitorPort: number
let namespace: string
let logged: unknown[]

async function operatorMode(): Promise<string> {
  const [operator, system, account] = [keys.createOperator(), keys.createAccount(), keys.createAccount()]
  const limits = { conn: -1, subs: -1, data: -1, payload: -1, wildcards: true }
  const storage = { disk_storage: -1, mem_storage: -1, streams: -1, consumer: -1 }
  const issue = async (issuer: typeof account) => {
    const user = keys.createUser()
    return Buffer.from(jwt.fmtCreds(await jwt.encodeUser('app', user, issuer), user)).toString()
  }
  ;[creds, foreignCreds] = await Promise.all([issue(account), issue(keys.createAccount())])
  const signed = { signer: operator }
  const accounts = {
    [system.getPublicKey()]: await jwt.encodeAccount('SYS', system, {}, signed),
    [account.getPublicKey()]: await jwt.encodeAccount('APP', account, { limits: { ...limits, ...storage } }, signed),
  }
  return `operator: ${await jwt.encodeOperator('lab', operator)}
    system_account: ${system.getPublicKey()}
    resolver: MEMORY
    resolver_preload: ${JSON.stringify(accounts)}`
}

const available = (await need('nats')) !== undefined
const suite = describe.runIf(available)

if (available) {
  beforeAll(async () => {
    ;[own, untrusted, monitorPort] = await Promise.all([createCertificates(), createCertificates(), freePort()])
    credsFile = join(dirname(own.client.keyFile), 'app.creds')
    const tls = (more = {}) =>
      `tls: ${JSON.stringify({ cert_file: own.server.certFile, key_file: own.server.keyFile, timeout: 30, ...more })}\n`
    const authorization = (ways: object) => `authorization: ${JSON.stringify({ ...ways, timeout: 30 })}\n`
    const accounts = Object.entries(PERMISSIONS).map(([user, permissions]) => ({
      user,
      password: PASSWORD,
      permissions,
    }))
    const start = (configuration: string) => startServer('nats', { configuration })
    const [users, mutual, operator, first] = await Promise.all([
      start(tls() + authorization({ users: accounts })),
      start(tls({ verify: true, ca_file: own.authority.certFile }) + authorization({ token: TOKEN })),
      start(await operatorMode()),
      // After this wait it greets in plain text, by which the lab knows that it is up.
      start(`${tls({ handshake_first: '2s' })}http: "127.0.0.1:${monitorPort}"`),
    ])
    servers = { users, mutual, operator, first }
  })
  afterAll(() =>
    Promise.all([...Object.values(servers).map((server) => server.stop()), own.remove(), untrusted.remove()]),
  )
  beforeEach(async () => {
    namespace = `n${randomUUID().slice(0, 8)}`
    logged = []
    await writeFile(credsFile, creds)
  })
}

const at = (server: keyof typeof servers) => `127.0.0.1:${servers[server].port}`
const trusting = () => ({ caFile: own.authority.certFile })
const as = (username: keyof typeof PERMISSIONS): NatsOptions => ({
  hosts: [at('users')],
  tls: trusting(),
  username,
  password: PASSWORD,
})
const withToken = (tls: NatsOptions['tls']): NatsOptions => ({ hosts: [at('mutual')], token: TOKEN, tls })
const handshakingFirst = (): NatsOptions => ({
  hosts: [at('first')],
  tls: trusting(),
  clientOptions: { tls: { handshakeFirst: true }, name: namespace },
})
const passwordUrl = () =>
  `natss://admin:${encodeURIComponent(PASSWORD)}@${at('users')}?caFile=${own.authority.certFile}`
const mutualUrl = () =>
  `natss://${encodeURIComponent(TOKEN)}@${at('mutual')}?caFile=${own.authority.certFile}` +
  `&certFile=${own.client.certFile}&keyFile=${own.client.keyFile}&servername=broker.test`
const credsUrl = () => `nats://${at('operator')}?credsFile=${credsFile}`

function expectNoSecret(...values: unknown[]): void {
  const seeds = [creds, foreignCreds].map((text) => /^SU\w+/m.exec(text)?.[0] ?? '')
  const secrets = [PASSWORD, TOKEN, WRONG, ...seeds, own.client.key.split('\n')[1] ?? '']
  const shown = inspect([values, logged], { depth: 12, maxStringLength: null, maxArrayLength: null })
  for (const secret of secrets.flatMap((each) => [each, encodeURIComponent(each)])) expect(shown).not.toContain(secret)
}

async function busOn(way: NatsOptions | string, register: (bus: Bus) => void = ignore, provision = true): Promise<Bus> {
  const log = (...entry: unknown[]) => void logged.push(entry)
  const transport = typeof way === 'string' ? await transportFromUrl(way) : nats(way)
  const logger = { debug: log, info: log, warn: log, error: log }
  const bus = createBus({ service: 'test', namespace, logger, transport, provision })
  onTestFinished(async () => {
    expectNoSecret(transport, bus.health())
    await bus.stop({ timeoutMs: 0 })
  })
  register(bus)
  return bus
}

async function started(...given: Parameters<typeof busOn>): Promise<Bus> {
  const bus = await busOn(...given)
  await bus.start()
  return bus
}

async function refusal(...given: Parameters<typeof busOn>): Promise<unknown> {
  const error = await started(...given).catch((reason: unknown) => reason)
  expect(error).toBeInstanceOf(Error)
  expectNoSecret(error)
  return error
}

const saying = (code: string, words: string) => ({ code, message: expect.stringContaining(words) as string })

/** A handler that fails on -1 until that is redriven, and the traffic that proves a connection. */
function workload() {
  const handled = new Map<number, number>()
  const attempts: number[] = []
  return {
    handled,
    register: (bus: Bus) => {
      bus.handle(Pay, { delivery, retry: { attempts: 2, delayMs: 20 } }, ({ n, pad = '' }, { attempt }) => {
        if (n === -1 && attempts.push(attempt) <= 2) throw new Error('no')
        handled.set(n, pad.length)
      })
    },
    async run(bus: Bus) {
      await bus.send(Pay, { n: -1, pad: 'x'.repeat(900_000) })
      await Promise.all(range(1000).map((n) => bus.send(Pay, { n })))
      await eventually(async () => expect((await bus.stats()).subscriptions[0]?.deadLetters).toBe(1))
      expect(await bus.deadLetters(Pay).redrive()).toBe(1)
      await eventually(() => expect(handled.size).toBe(1001))
      expect([attempts, handled.get(-1)]).toEqual([[1, 2, 1], 900_000])
    },
  }
}

suite('signing in', () => {
  test.each([
    ['TLS and a password', 'users', passwordUrl],
    ['mutual TLS and a token', 'mutual', mutualUrl],
    ['a credentials file', 'operator', credsUrl],
    ['a handshake that comes first', 'first', handshakingFirst],
  ] as const)('%s carry a burst, a retry, a large dead letter and a reconnect', async (_, server, way) => {
    const work = workload()
    const bus = await started(way(), work.register)
    await work.run(bus)
    await servers[server].restart()
    await bus.send(Pay, { n: 5000 })
    await eventually(() => expect(work.handled.has(5000)).toBe(true))
  })

  test.each<[string, () => NatsOptions]>([
    ['PEM in place of files', () => withToken({ ca: own.authority.cert, cert: own.client.cert, key: own.client.key })],
    ['no verification, if that is asked for', () => ({ ...as('admin'), tls: { rejectUnauthorized: false } })],
    [
      'creds with a BOM and CRLF',
      () => ({ hosts: [at('operator')], creds: `\ufeff${creds.replaceAll('\n', '\r\n')}` }),
    ],
    [
      'creds that end with the seed',
      () => ({ hosts: [at('operator')], creds: creds.replace(/(SEED-+)\n[^-]*\*[^]*$|\s+$/, '$1') }),
    ],
    [
      "the client's own authenticator",
      () => ({ hosts: [at('operator')], clientOptions: { authenticator: credsAuthenticator(Buffer.from(creds)) } }),
    ],
    ['an inbox prefix of its own', () => ({ ...as('prefixed'), clientOptions: { inboxPrefix: 'mine' } })],
  ])('works with %s', async (_, way) => {
    const handled: number[] = []
    const bus = await started(way(), (bus) => bus.handle(Pay, { delivery }, ({ n }) => void handled.push(n)))
    await bus.send(Pay, { n: 1 })
    await eventually(() => expect(handled).toEqual([1]))
  })

  test('reads a credentials file anew for each connection', async () => {
    const bus = await started(credsUrl())
    await writeFile(credsFile, foreignCreds)
    await servers.operator.restart()
    await eventually(() => expect(inspect(bus.health(), { depth: 5 })).toContain('refused the credentials'))
    await writeFile(credsFile, `\ufeff${creds.replaceAll('\n', '\r\n')}`)
    await eventually(() => expect(bus.health().status).toBe('healthy'))
  })

  test('shows the server the client options, and leaves no connection at a stop', async () => {
    const connections = async () => {
      const response = await fetch(`http://127.0.0.1:${monitorPort}/connz`)
      const { connections } = (await response.json()) as { connections: { name?: string }[] }
      return connections.filter(({ name }) => name === namespace)
    }
    const bus = await started(handshakingFirst())
    expect(await connections()).toMatchObject([{ tls_first: true }])
    await bus.stop()
    await eventually(async () => expect(await connections()).toEqual([]))
  })

  test.each([
    ['users', passwordUrl],
    ['mutual', mutualUrl],
    ['first', handshakingFirst],
  ] as const)('leaves no error in the log of the server "%s"', async (name, way) => {
    const before = (await servers[name].logs()).length
    await (await started(way())).send(Pay, { n: 1 })
    expect((await servers[name].logs()).slice(before)).not.toContain('[ERR]')
  })

  test.each<[string, string, () => NatsOptions]>([
    ['a wrong password', 'refused the credentials', () => ({ ...as('admin'), password: WRONG })],
    ['no password', 'refused the credentials', () => ({ hosts: [at('users')], tls: trusting() })],
    [
      'a wrong token',
      'refused the credentials',
      () => ({ ...withToken({ ...trusting(), cert: own.client.cert, key: own.client.key }), token: WRONG }),
    ],
    ["another account's creds", 'refused the credentials', () => ({ hosts: [at('operator')], creds: foreignCreds })],
    ['creds given as a path', 'cannot be read', () => ({ hosts: [at('operator')], credsFile: creds })],
    ['a path given as creds', 'use credsFile', () => ({ hosts: [at('operator')], creds: credsFile })],
    ['a damaged seed', 'does not hold', () => ({ hosts: [at('operator')], creds: creds.replace(/^SU\w+/m, '$&AAAA') })],
  ])('%s is AUTHENTICATION_FAILED', async (_, words, way) => {
    expect(await refusal(way())).toMatchObject(saying('AUTHENTICATION_FAILED', words))
  })

  test.each<[string, string, () => NatsOptions]>([
    ['a wrong CA', 'caFile', () => ({ ...as('admin'), tls: { ca: untrusted.authority.cert } })],
    ["the system's CAs", 'caFile', () => ({ ...as('admin'), tls: true })],
    ['a wrong CA in a first handshake', 'caFile', () => ({ ...handshakingFirst(), tls: true })],
    ['a wrong host name', 'servername', () => ({ ...as('admin'), hosts: [`localhost:${servers.users.port}`] })],
    ['a wrong servername', 'servername', () => ({ ...as('admin'), tls: { ...trusting(), servername: 'other.test' } })],
    ['no client certificate', 'client certificate', () => withToken(trusting())],
    [
      'an untrusted client certificate',
      'client certificate',
      () => withToken({ ...trusting(), cert: untrusted.client.cert, key: untrusted.client.key }),
    ],
    ['TLS to a plain port', 'offers no TLS', () => ({ hosts: [at('operator')], creds, tls: trusting() })],
    ['a first handshake with a plain port', 'speaks TLS', () => ({ ...handshakingFirst(), hosts: [at('operator')] })],
    ['plain text to a TLS port', 'natss://', () => ({ ...as('admin'), tls: false })],
  ])('%s is TLS_FAILED', async (_, words, way) => {
    expect(await refusal(way())).toMatchObject(saying('TLS_FAILED', words))
  })

  test('tls:// connects with TLS, and checkServerIdentity replaces the check of the name alone', async () => {
    const hosts = passwordUrl().replace('natss:', 'tls:')
    const tls = { servername: 'other.test', checkServerIdentity: () => undefined }
    await started({ hosts, tls })
    const untrusting = { hosts, tls: { ...tls, caFile: untrusted.authority.certFile } }
    expect(await refusal(untrusting)).toMatchObject({ code: 'TLS_FAILED' })
  })

  test('a refusal of the client whose alert is lost in the hang-up is TLS_FAILED too', async () => {
    const abrupt = createServer((socket) => {
      socket.write('INFO {"version":"2.10.0","tls_required":true}\r\n')
      const secured = new TLSSocket(socket, { isServer: true, cert: own.server.cert, key: own.server.key })
      secured.on('error', ignore).once('data', () => secured.destroy())
    })
    await once(abrupt.listen(0, '127.0.0.1'), 'listening')
    onTestFinished(() => void abrupt.close())
    const hosts = [`127.0.0.1:${(abrupt.address() as AddressInfo).port}`]
    expect(await refusal({ hosts, tls: trusting() })).toMatchObject(
      saying('TLS_FAILED', 'may want a client certificate'),
    )
  })

  test.each<[string, string, () => NatsOptions]>([
    ['a wrong CA', 'TLS_FAILED', () => ({ ...as('admin'), tls: true })],
    ['plain text to a TLS port', 'TLS_FAILED', () => ({ ...as('admin'), tls: false })],
    ['a wrong password', 'AUTHENTICATION_FAILED', () => ({ ...as('admin'), password: WRONG })],
  ])('a host that is down does not hide %s at another', async (_, code, way) => {
    const down = `127.0.0.1:${await freePort()}`
    expect(await refusal({ ...way(), hosts: [at('users'), down] })).toMatchObject({ code })
    expect(await refusal({ ...way(), hosts: [down, at('users')] })).toMatchObject({ code })
  })

  test('a server that waits for the handshake is named as a likely cause of silence', async () => {
    const error = await refusal({ hosts: [at('first')], tls: trusting(), connectTimeoutMs: 100 })
    expect(error).toMatchObject(saying('BROKER_UNREACHABLE', 'handshakeFirst'))
  })

  test.each([passwordUrl, mutualUrl, credsUrl])('the conformance probe gets in too (%#)', async (url) => {
    const handled: number[] = []
    await started(url(), (bus) => bus.handle(Pay, { delivery }, ({ n }) => void handled.push(n)))
    await createProbe(parseBrokerUrl(url())).sendRaw(channelOf(Pay, namespace), Buffer.from('{"n":7}'))
    await eventually(() => expect(handled).toEqual([7]))
  })
})

suite('permissions', () => {
  const handling = (bus: Bus) => bus.handle(Pay, { delivery }, ignore)
  const listening = (bus: Bus) => bus.subscribe(Seen, { delivery: 'at-most-once' }, ignore)

  async function operatorOf(user: keyof typeof PERMISSIONS, register: (bus: Bus) => void) {
    const operator = await applicationOf(await busOn(as(user), register))?.connect()
    if (operator === undefined) throw new Error('not a bus')
    onTestFinished(() => operator.close())
    return operator
  }

  async function bare() {
    const tls = { ca: own.authority.cert, host: '127.0.0.1' }
    const connection = await connect({ servers: at('users'), user: 'admin', pass: PASSWORD, tls })
    onTestFinished(() => connection.close())
    return connection.jetstreamManager()
  }

  /** A command, an ordered event and a transient one. */
  function application() {
    const work = workload()
    const events: number[] = []
    const gaps: unknown[] = []
    return {
      register: (bus: Bus) => {
        work.register(bus)
        bus.subscribe(Posted, { delivery }, ({ n }) => void events.push(n))
        bus.subscribe(Seen, { delivery: 'at-most-once' }, ({ n }) => void events.push(n))
        bus.on('gap', (gap) => gaps.push(gap))
      },
      async run(bus: Bus, earlier: number[] = []) {
        await work.run(bus)
        await Promise.all([bus.publish(Posted, { n: 1 }), bus.publish(Seen, { n: 2 })])
        await bus.send(Pay, { n: 5000 }, { delayMs: 50 })
        await eventually(() => expect([events.toSorted(), work.handled.has(5000)]).toEqual([[...earlier, 1, 2], true]))
        expect([(await bus.stats()).problems, bus.health().status, gaps]).toEqual([[], 'healthy', []])
      },
    }
  }

  test('a user who may create nothing runs on what a user who may only create has applied', async () => {
    const { register, ...app } = application()
    expect(await refusal(as('runner'), register, false)).toMatchObject({ code: 'TOPOLOGY_MISSING' })
    expect(await refusal(as('runner'), register)).toMatchObject(
      saying('BROKER_ERROR', 'may not publish to $JS.API.STREAM.CREATE'),
    )
    await (await operatorOf('deployer', register)).apply(ignore)
    await app.run(await started(as('runner'), register, false))
    expect(await servers.users.logs()).not.toMatch(/Violation.*(deployer|runner(?!.*STREAM\.CREATE))/)
  })

  test("the plan's settings are enough for another tool and skip no event, and drift from them is found", async () => {
    const { register, ...app } = application()
    await (await started(as('admin'))).publish(Posted, { n: 0 })
    const { resourceDiffs } = await (await operatorOf('runner', register)).diff()
    const { streams, consumers } = await bare()
    for (const { resource } of resourceDiffs.filter(({ state }) => state === 'missing')) {
      const settings = JSON.parse(JSON.stringify(resource.settings)) as {
        name?: string
        stream_name: string
        configs?: object[]
      }
      if (resource.kind === 'stream') await streams.add(settings)
      for (const config of settings.configs ?? []) await consumers.add(settings.stream_name, config)
    }
    const bus = await started(as('runner'), register, false)
    await app.run(bus, [0])
    await bus.stop()

    const { name } = channelOf(Pay, namespace)
    await streams.update(`${name}_dead`, { deny_delete: true })
    await consumers.update(name, name, { max_deliver: 5 })
    const error = await refusal(as('runner'), register, false)
    expect(error).toMatchObject(saying('TOPOLOGY_CONFLICT', 'lets no dead letter be deleted'))
    expect(error).toMatchObject(saying('TOPOLOGY_CONFLICT', 'max_deliver set to 5'))
  })

  test.each([
    ['_dead', { max_msg_size: 5000 }, 'max_msg_size of 5000'],
    ['_wait', { max_msg_size: 5000 }, 'max_msg_size of 5000'],
    ['_dead', { persist_mode: 'async' }, 'persist_mode'],
    ['_wait', { persist_mode: 'async' }, 'persist_mode'],
  ])('a stream %s with %o is a conflict', async (suffix, drift, words) => {
    await (await operatorOf('deployer', handling)).apply(ignore)
    const { streams } = await bare()
    const { config } = await streams.info(channelOf(Pay, namespace).name + suffix)
    await streams.delete(config.name)
    await streams.add({ ...config, ...drift })
    expect(await refusal(as('admin'), handling)).toMatchObject(saying('TOPOLOGY_CONFLICT', words))
  })

  test('a max_msg_size that takes all that the server does is no conflict', async () => {
    await (await operatorOf('deployer', handling)).apply(ignore)
    await (await bare()).streams.update(`${channelOf(Pay, namespace).name}_dead`, { max_msg_size: 1024 * 1024 })
    expect((await started(as('runner'), handling, false)).health().status).toBe('healthy')
  })

  test('a rewind without the right to replace consumers is refused, and changes nothing', async () => {
    const handled: number[] = []
    const register = (bus: Bus) => bus.subscribe(Posted, { delivery }, ({ n }) => void handled.push(n))
    await (await operatorOf('deployer', register)).apply(ignore)
    const bus = await started(as('runner'), register, false)
    await bus.publish(Posted, { n: 1 })
    await eventually(() => expect(handled).toEqual([1]))
    await bus.stop()
    const rewinding = (await started(as('runner'), ignore, false)).rewind(Posted, { group: 'test', to: 'beginning' })
    await expect(rewinding).rejects.toThrow('may not publish to $JS.API.CONSUMER.CREATE')
    await (await started(as('runner'), register, false)).publish(Posted, { n: 1 })
    await eventually(() => expect(handled).toEqual([1, 1]))
    expect((await (await bare()).streams.info(channelOf(Posted, namespace).name)).state.consumer_count).toBe(4)
  })

  test.each([
    ['no-api', ignore, 'may not publish to $JS.API.INFO'],
    ['prefixed', ignore, 'may not subscribe to _INBOX.'],
    ['no-listen', handling, 'may not subscribe to waybill.'],
    ['no-listen', listening, 'may not subscribe to waybill.'],
  ] as const)('start() names the subject that the user %s lacks (%#)', async (user, register, words) => {
    expect(await refusal(as(user), register)).toMatchObject(saying('BROKER_ERROR', words))
  })

  test("listing an event's groups takes one more subject, and fails by name without it", async () => {
    await started(as('admin'), (bus) => bus.subscribe(Posted, { delivery, group: 'test' }, ignore))
    const { name, channel } = subscriptionOf(Posted, namespace, 'test')
    const groupsAs = async (user: keyof typeof PERMISSIONS) => (await connectionTo(nats(as(user)))).groups?.(channel)
    await expect(groupsAs('no-names')).rejects.toThrow('may not publish to $JS.API.CONSUMER.NAMES')
    expect(await groupsAs('migrator')).toEqual([name])
  })

  test('a forbidden send is refused by name', async () => {
    const bus = await started(as('no-send'))
    const refused = { ...saying('SEND_REFUSED', 'may not publish to waybill.'), outcome: 'rejected' }
    await expect(bus.send(Pay, { n: 1 })).rejects.toMatchObject(refused)
    await expect(bus.publish(Seen, { n: 1 })).rejects.toMatchObject(refused)
  })

  test('a forbidden pull shows in health() by name', async () => {
    const bus = await started(as('no-pull'), handling)
    await eventually(() =>
      expect(inspect(bus.health(), { depth: 5 })).toContain('may not publish to $JS.API.CONSUMER.MSG.NEXT'),
    )
  })
})
