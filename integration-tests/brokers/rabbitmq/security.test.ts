import { createHash, createPrivateKey, randomUUID } from 'node:crypto'
import { copyFile, writeFile } from 'node:fs/promises'
import { dirname, join } from 'node:path'
import { inspect } from 'node:util'
import { applicationOf } from '@waybill/core/operating'
import { channelOf, ignore, parseBrokerUrl, subscriptionOf, type Transport } from '@waybill/core/internal'
import { createCertificates, freePort, startServer, type Server } from '@waybill/lab'
import { createProbe } from '@waybill/rabbitmq/probe'
import { connect, type ConfirmChannel } from 'amqplib'
import { afterAll, beforeAll, beforeEach, describe, expect, onTestFinished, test, vi } from 'vitest'
import { createBus, event, PermanentError, transportFromUrl, type Bus } from 'waybill'
import { rabbitmq, type RabbitmqOptions } from 'waybill/rabbitmq'
import { eventually } from '../../support/wait.js'
import { delivery, listed, Paid, Pay, range, schema } from './rig.js'

const posted = (partitions: number) => event('posted', { schema, orderBy: ({ n }) => String(n), partitions })
const Quote = event('quote', { schema, durability: 'transient' })

const SECRET = 'hunter2'
const password = `p@/%41:#?é🐇${SECRET}`
const vhost = 'eu/pay%2F'
/** Each user's configure, write and read permissions. */
const USERS = {
  ann: ['.*', '.*', '.*'],
  'waybill-client': ['.*', '.*', '.*'],
  runner: ['^$', '^(shop.*|amq\\.default)$', '^shop'],
  deployer: ['^shop', '^(shop.*|amq\\.default|waybill\\.partitions\\..*)$', '^shop'],
  // It reads queues, and no exchange, so it cannot bind.
  reader: ['^$', '^amq\\.default$', '\\.(dead|scan|wait-\\d+)$|paid.*test'],
}

const [ours, theirs] = await Promise.all([createCertificates(), createCertificates()])
const ca = ours.authority.cert
const client = { ca, cert: ours.client.cert, key: ours.client.key }
let server: Server
let tlsPort: number
let oneWayPort: number
let namespace: string
let log: unknown[]

/** The users, and a second port with mutual TLS. */
async function configuration(port: number): Promise<string> {
  const hashOf = (text: string) => {
    const salt = Buffer.from('salt')
    return Buffer.concat([salt, createHash('sha256').update(salt).update(text).digest()]).toString('base64')
  }
  const definitions = {
    vhosts: [{ name: '/' }, { name: vhost }],
    users: Object.keys(USERS).map((name) => ({
      name,
      password_hash: hashOf(password),
      hashing_algorithm: 'rabbit_password_hashing_sha256',
      tags: [],
    })),
    permissions: Object.entries(USERS).map(([user, [configure, write, read]]) => ({
      user,
      vhost,
      configure,
      write,
      read,
    })),
  }
  const file = join(dirname(ours.server.certFile), 'definitions.json')
  await writeFile(file, JSON.stringify(definitions))
  return `
listeners.ssl.default = 127.0.0.1:${port}
ssl_options.cacertfile = ${ours.authority.certFile}
ssl_options.certfile = ${ours.server.certFile}
ssl_options.keyfile = ${ours.server.keyFile}
ssl_options.verify = verify_peer
ssl_options.fail_if_no_peer_cert = true
auth_mechanisms.1 = PLAIN
auth_mechanisms.2 = EXTERNAL
ssl_cert_login_from = common_name
definitions.import_backend = local_filesystem
definitions.local.path = ${file}`
}

beforeAll(async () => {
  tlsPort = await freePort()
  server = await startServer('rabbitmq', { configuration: await configuration(tlsPort) })
  // The configuration file has one set of TLS options for all listeners.
  oneWayPort = await freePort()
  const options = `[{certfile, "${ours.server.certFile}"}, {keyfile, "${ours.server.keyFile}"}, {verify, verify_none}]`
  await server.admin(
    'eval',
    `rabbit:await_startup(), ok = rabbit_networking:start_ssl_listener({"127.0.0.1", ${oneWayPort}}, ${options}, 1).`,
  )
})
afterAll(async () => {
  await server.stop()
  await Promise.all([ours.remove(), theirs.remove()])
})
beforeEach(() => {
  namespace = `shop${randomUUID().slice(0, 8)}`
  log = []
})

const at = (port: number) => [`127.0.0.1:${port}`]
const as = (username: string, more: Partial<RabbitmqOptions> = {}) =>
  rabbitmq({ hosts: at(server.port), username, password, vhost, ...more })
const urlOf = (port: number, query: Record<string, string>, login = `ann:${encodeURIComponent(password)}@`) =>
  `amqps://${login}127.0.0.1:${port}/${encodeURIComponent(vhost)}?${new URLSearchParams(query).toString()}`
const files = { caFile: ours.authority.certFile, certFile: ours.client.certFile, keyFile: ours.client.keyFile }

type Register = (bus: Bus) => unknown

function busOn(
  transport: Transport,
  register: Register = ignore,
  more: Partial<Parameters<typeof createBus>[0]> = {},
): Bus {
  const record = (...entry: unknown[]) => void log.push(entry)
  const logger = { debug: record, info: record, warn: record, error: record }
  const bus = createBus({ service: 'test', namespace, logger, transport, ...more })
  onTestFinished(() => bus.stop({ timeoutMs: 0 }))
  register(bus)
  return bus
}

async function started(...args: Parameters<typeof busOn>): Promise<Bus> {
  const bus = busOn(...args)
  await bus.start()
  return bus
}

async function bareChannel(): Promise<ConfirmChannel> {
  const target = {
    hostname: '127.0.0.1',
    port: server.port,
    username: 'ann',
    password,
    vhost: encodeURIComponent(vhost),
  }
  const connection = await connect(target, { noDelay: true })
  onTestFinished(() => connection.close())
  return connection.createConfirmChannel()
}

function expectNoSecret(...shown: unknown[]): void {
  const text = inspect([shown, log], { depth: 12, maxStringLength: null, maxArrayLength: null })
  for (const secret of [SECRET, ours.client.key.split('\n')[1] ?? '']) expect(text).not.toContain(secret)
}

describe('each way to connect', () => {
  const encrypted = createPrivateKey(client.key).export({
    type: 'pkcs8',
    format: 'pem',
    cipher: 'aes-128-cbc',
    passphrase: SECRET,
  })

  test.each<[string, () => Transport | Promise<Transport>]>([
    ['TLS and a password in a URL', () => transportFromUrl(urlOf(oneWayPort, { caFile: files.caFile }))],
    [
      'mutual TLS with an encrypted key',
      () => as('ann', { hosts: at(tlsPort), tls: { ...client, key: encrypted, passphrase: SECRET } }),
    ],
    ['a certificate alone', () => transportFromUrl(urlOf(tlsPort, { ...files, saslMechanism: 'external' }, ''))],
  ])('%s carries a burst, a large message, a retry, a dead letter and a reconnect', async (_, create) => {
    const transport = await create()
    const seen = new Map<number, string | undefined>()
    const bus = await started(transport, (bus) =>
      bus.handle(Pay, { delivery }, ({ n, pad }, { attempt }) => {
        if (n === -1) throw new PermanentError('no')
        if (n === -2 && attempt === 1) throw new Error('not yet')
        seen.set(n, pad)
      }),
    )
    const pad = randomUUID().repeat(25_000)
    await Promise.all([bus.send(Pay, { n: -3, pad }), ...[-1, -2, ...range(1000)].map((n) => bus.send(Pay, { n }))])
    await eventually(() => expect(seen.size).toBe(1002))
    expect(seen.get(-3) === pad).toBe(true)
    await eventually(async () => expect(await listed(bus.deadLetters(Pay))).toHaveLength(1))

    await server.admin('close_all_connections', '--vhost', vhost, 'test')
    await bus.send(Pay, { n: 1000 })
    await eventually(() => expect(seen.has(1000)).toBe(true))
    expectNoSecret(bus.health(), transport)
  })

  test('servername stands in for the host, and verification can be turned off', async () => {
    await started(
      as('ann', {
        hosts: [`localhost:${oneWayPort}`],
        tls: { ca, servername: 'broker.test' },
        clientOptions: { family: 4 },
      }),
    )
    const bus = await started(as('ann', { hosts: at(oneWayPort), tls: { rejectUnauthorized: false } }))
    await expect(bus.send(Pay, { n: 1 })).resolves.toMatchObject({ stored: true })
  })

  test("RabbitMQ's own TLS parameters connect with a certificate alone", async () => {
    const { caFile: cacertfile, certFile: certfile, keyFile: keyfile } = files
    const tls = { cacertfile, certfile, keyfile, verify: 'verify_peer', server_name_indication: 'broker.test' }
    const bus = await started(await transportFromUrl(urlOf(tlsPort, { ...tls, auth_mechanism: 'external' }, '')))
    await expect(bus.send(Pay, { n: 1 })).resolves.toMatchObject({ stored: true })
  })

  test('files are read anew for each connection', async () => {
    const caFile = join(dirname(files.caFile), 'rotating.crt')
    const transport = as('ann', { hosts: at(oneWayPort), tls: { caFile } })
    await copyFile(theirs.authority.certFile, caFile)
    await expect(started(transport)).rejects.toMatchObject({ code: 'TLS_FAILED' })
    await copyFile(files.caFile, caFile)
    await started(transport)
  })

  test('client options reach the socket and the handshake', async () => {
    const clientOptions = { frameMax: 16_384, maxVersion: 'TLSv1.2', clientProperties: { team: 'billing' } }
    await started(as('ann', { hosts: at(oneWayPort), tls: { ca }, clientOptions }))
    const connections = await server.admin('list_connections', 'frame_max', 'ssl_protocol', 'client_properties')
    const rows = connections
      .split('\n')
      .filter((row) => /^16384\ttlsv1\.2\t.*billing/.test(row) && row.includes('test (waybill'))
    expect(rows).toHaveLength(2)
  })

  test('the conformance probe connects as the transport does', async () => {
    const url = urlOf(tlsPort, { ...files, saslMechanism: 'external' }, '')
    const probe = createProbe(parseBrokerUrl(url))
    expect(await probe.serverVersion?.()).toBe(server.version)
    const seen: number[] = []
    await started(await transportFromUrl(url), (bus) => bus.handle(Pay, { delivery }, ({ n }) => void seen.push(n)))
    await probe.sendRaw(channelOf(Pay, namespace), Buffer.from('{"n":7}'))
    await eventually(() => expect(seen).toEqual([7]))
  })
})

describe('a failure names its cause, and no secret', () => {
  const untrusted = { ca, cert: theirs.client.cert, key: theirs.client.key }
  const external = { username: undefined, password: undefined, saslMechanism: 'external' } as const

  test.each<[string, () => Partial<RabbitmqOptions>, string, RegExp]>([
    [
      'a wrong password',
      () => ({ hosts: at(tlsPort), tls: client, password: `${SECRET}!` }),
      'AUTHENTICATION_FAILED',
      /password/,
    ],
    [
      'a virtual host that does not exist',
      () => ({ vhost: 'no/where' }),
      'AUTHENTICATION_FAILED',
      /"no\/where": it does not exist/,
    ],
    ['a virtual host that is not permitted', () => ({ vhost: '/' }), 'AUTHENTICATION_FAILED', /"\/": .*no permission/],
    [
      'a certificate that the broker does not ask for',
      () => ({ hosts: at(oneWayPort), tls: client, ...external }),
      'AUTHENTICATION_FAILED',
      /certificate/,
    ],
    ['an unknown authority', () => ({ hosts: at(oneWayPort), tls: true }), 'TLS_FAILED', /caFile/],
    [
      'a wrong authority',
      () => ({ hosts: at(oneWayPort), tls: { ca: theirs.authority.cert } }),
      'TLS_FAILED',
      /caFile/,
    ],
    [
      'a wrong host name',
      () => ({ hosts: [`localhost:${oneWayPort}`], tls: { ca }, clientOptions: { family: 4 } }),
      'TLS_FAILED',
      /servername/,
    ],
    ['no client certificate', () => ({ hosts: at(tlsPort), tls: { ca } }), 'TLS_FAILED', /client certificate/],
    [
      'an untrusted client certificate',
      () => ({ hosts: at(tlsPort), tls: untrusted }),
      'TLS_FAILED',
      /client certificate/,
    ],
    ['TLS to a plain port', () => ({ tls: client }), 'TLS_FAILED', /speaks TLS/],
    ['plain text to a TLS port', () => ({ hosts: at(tlsPort) }), 'BROKER_UNREACHABLE', /use amqps/],
  ])('%s', async (_, options, code, text) => {
    const transport = as('ann', options())
    const bus = busOn(transport)
    const error = await bus.start().catch((error: unknown) => error)
    expect(error).toMatchObject({ code, message: expect.stringMatching(text) as string })
    expectNoSecret(error, bus.health(), transport)
  })

  test("one node's refusal is not hidden by another that is down", async () => {
    const hosts = [...at(oneWayPort), ...at(await freePort())]
    // Each bus starts at a random host.
    for (let round = 0; round < 8; round++) {
      await expect(started(as('ann', { hosts, tls: true }))).rejects.toMatchObject({ code: 'TLS_FAILED' })
      await expect(started(as('nobody', { hosts, tls: { ca } }))).rejects.toMatchObject({
        code: 'AUTHENTICATION_FAILED',
      })
    }
  })
})

describe('a user without the configure permission', () => {
  const provision = false

  async function deploy(register: Register, more = {}): Promise<void> {
    const operator = await applicationOf(busOn(as('deployer'), register, more))?.connect()
    await operator?.apply(ignore)
    await operator?.close()
  }

  test('sends, delays, retries, reads stats and redrives on what another user has created', async () => {
    const Posted = posted(2)
    const seen = new Set<string>()
    let fixed = false
    const register = (bus: Bus) => {
      bus.handle(Pay, { delivery }, ({ n }, { attempt }) => {
        if (n === 1 && attempt === 1) throw new Error('not yet')
        if (n === 2 && !fixed) throw new PermanentError('no')
        seen.add(`pay ${n}`)
      })
      bus.subscribe(Posted, { delivery }, () => void seen.add('posted'))
      bus.subscribe(Quote, { delivery: 'at-most-once' }, () => void seen.add('quote'))
    }
    await expect(started(as('runner'), register)).rejects.toThrow(/ACCESS_REFUSED/)
    await expect(started(as('runner'), register, { provision })).rejects.toMatchObject({ code: 'TOPOLOGY_MISSING' })
    await deploy(register)
    const bus = await started(as('runner'), register, { provision })
    await Promise.all([bus.send(Pay, { n: 1 }), bus.send(Pay, { n: 2 }), bus.send(Pay, { n: 3 }, { delayMs: 600 })])
    await Promise.all([bus.publish(Posted, { n: 1 }), bus.publish(Quote, { n: 1 })])
    await eventually(async () => expect((await bus.stats()).subscriptions[0]).toMatchObject({ deadLetters: 1 }))
    fixed = true
    await eventually(async () => expect(await bus.deadLetters(Pay).redrive()).toBe(1))
    await eventually(() => expect([...seen].sort()).toEqual(['pay 1', 'pay 2', 'pay 3', 'posted', 'quote']))
  })

  test.each([
    ['fewer partitions', posted(2)],
    ['more partitions', posted(4)],
    ['no order', event('posted', { schema })],
  ])('cannot publish with %s than the exchange has', async (_, Changed) => {
    await deploy(ignore, { sends: [posted(3)] })
    await expect(started(as('runner'), ignore, { provision, sends: [Changed] })).rejects.toMatchObject({
      code: 'TOPOLOGY_MISSING',
    })
    await started(as('runner'), ignore, { provision, sends: [posted(3)] })
  })

  test("restores a group's binding when it starts, and a command's when that comes back", async () => {
    const seen: number[] = []
    const subscribe = (bus: Bus) => bus.subscribe(Paid, { delivery }, ({ n }) => void seen.push(n))
    await deploy(subscribe, { sends: [Pay] })
    const bare = await bareChannel()
    const pay = channelOf(Pay, namespace).name
    await bare.unbindQueue(subscriptionOf(Paid, namespace, 'test').name, channelOf(Paid, namespace).name, '')
    await bare.unbindQueue(pay, pay, '')
    const bus = await started(as('runner'), subscribe, { provision, sends: [Pay] })
    await Promise.all([bus.publish(Paid, { n: 1 }), bus.send(Pay, { n: 2 })])
    await eventually(() => expect(seen).toEqual([1]))
    await eventually(async () => expect(await bare.checkQueue(pay)).toMatchObject({ messageCount: 1 }))
  })

  test('misses no event before its first start, once an apply that was cut short has run again', async () => {
    const subscribe = (bus: Bus) => bus.subscribe(Paid, { delivery }, ignore)
    await deploy(subscribe)
    const bare = await bareChannel()
    const queue = subscriptionOf(Paid, namespace, 'test').name
    await bare.unbindQueue(queue, channelOf(Paid, namespace).name, '')
    await deploy(subscribe)
    await (await started(as('runner'), ignore, { provision })).publish(Paid, { n: 1 })
    await eventually(async () => expect(await bare.checkQueue(queue)).toMatchObject({ messageCount: 1 }))
  })

  test('is warned if it may not bind either, and still gets its events', async () => {
    const seen: number[] = []
    const subscribe = (bus: Bus) => bus.subscribe(Paid, { delivery }, ({ n }) => void seen.push(n))
    await deploy(subscribe)
    await started(as('reader'), subscribe, { provision })
    expect(inspect(log)).toContain('may not bind its queues')
    await (await started(as('runner'))).publish(Paid, { n: 1 })
    await eventually(() => expect(seen).toEqual([1]))
  })
})

test('a topology check makes no binding, also for a user who may', async () => {
  const bus = await started(as('ann'))
  await bus.send(Pay, { n: 1 })
  const { name } = channelOf(Pay, namespace)
  const bare = await bareChannel()
  await bare.unbindQueue(name, name, '')
  const operator = await applicationOf(busOn(as('ann'), ignore, { sends: [Pay] }))?.connect()
  expect((await operator?.diff())?.resourceDiffs).not.toHaveLength(0)
  await operator?.close()
  const returned = vi.fn()
  bare.on('return', returned).publish(name, '', Buffer.from('{}'), { mandatory: true })
  await bare.waitForConfirms()
  expect(returned).toHaveBeenCalledOnce()
})
