import { copyFile, mkdtemp, rm, writeFile } from 'node:fs/promises'
import type { IncomingMessage } from 'node:http'
import { Agent, type ServerOptions } from 'node:https'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { Readable } from 'node:stream'
import { TLSSocket } from 'node:tls'
import { inspect } from 'node:util'
import { createCertificates, type Certificates } from '@waybill/lab'
import { afterAll, beforeAll, beforeEach, describe, expect, test, vi } from 'vitest'
import { command, event, PermanentError, transportFromUrl, type Bus } from 'waybill'
import { sqs, type SqsOptions } from 'waybill/sqs'
import { systemClock } from '@waybill/core/transport'
import { z } from 'zod'
import { Aws } from '../../../packages/sqs/src/client/aws-client.js'
import { Directory } from '../../../packages/sqs/src/client/resolver.js'
import { parseSettings } from '../../../packages/sqs/src/options.js'
import { Queue } from '../../../packages/sqs/src/client/queue-client.js'
import { Sender } from '../../../packages/sqs/src/sending/sender.js'
import { isSignedBy } from './stand-in/signature.js'
import { refusal, xmlRefusal, type StandIn } from './stand-in/stand-in.js'
import { atLeastOnce, available, eventually, lettersOf, privateEmulator, rigFor, type Rig } from './rig.js'

const emulator = privateEmulator()
const schema = z.object({ text: z.string() })
const Job = command('job', { schema })
const Done = event('done', { schema })
const SECRET = 'hunter2@/%:#?ü'
const chain = { credentials: undefined }

let ours: Certificates
let theirs: Certificates
let directory: string

beforeAll(async () => {
  ;[ours, theirs] = await Promise.all([createCertificates(), createCertificates()])
})
afterAll(() => Promise.all([ours.remove(), theirs.remove()]))

// The SDK must find only what a test gives it, and reach only loopback.
beforeEach(async ({ onTestFinished }) => {
  directory = await mkdtemp(join(tmpdir(), 'waybill-aws-'))
  // The first to be registered runs last, when the buses have stopped. `afterEach` would run before that.
  onTestFinished(async () => {
    vi.unstubAllEnvs()
    await rm(directory, { recursive: true })
  })
  for (const name of Object.keys(process.env))
    if (/^AWS_(?!EC2_METADATA_DISABLED|SDK_JS_)/.test(name)) vi.stubEnv(name, undefined)
  vi.stubEnv('AWS_EC2_METADATA_DISABLED', 'true')
  vi.stubEnv('AWS_ENDPOINT_URL', emulator())
  vi.stubEnv('AWS_SHARED_CREDENTIALS_FILE', await file('credentials', ''))
  vi.stubEnv('AWS_CONFIG_FILE', await file('config', ''))
})

async function file(name: string, content: string) {
  await writeFile(join(directory, name), content)
  return join(directory, name)
}

const oneWay = (): ServerOptions => ({ cert: ours.server.cert, key: ours.server.key })
const mutual = (): ServerOptions => ({ ...oneWay(), ca: ours.authority.cert, requestCert: true })
const trust = () => ({ ca: ours.authority.cert })
const actionOf = ({ headers }: IncomingMessage, body: string) =>
  String(headers['x-amz-target'] ?? new URLSearchParams(body).get('Action')).replace('AmazonSQS.', '')
const bySdk = ({ headers }: IncomingMessage) => 'amz-sdk-invocation-id' in headers

function record(aws: StandIn) {
  const requests: { action: string; request: IncomingMessage; body: string }[] = []
  aws.gate = (request, body) => void requests.push({ action: actionOf(request, body), request, body })
  return requests
}

/** Refuses what is not signed with this secret as AWS does, by quoting the request. */
function demandSignature(secret: string) {
  return (request: IncomingMessage, body: string) => {
    const service = 'x-amz-target' in request.headers ? 'sqs' : 'sns'
    if (isSignedBy(secret, `/us-east-1/${service}/aws4_request`, request, body)) return
    const quote = `expected x-amz-security-token:${String(request.headers['x-amz-security-token'])}`
    return (service === 'sqs' ? refusal : xmlRefusal)('SignatureDoesNotMatch', quote, 403)
  }
}

/** A command that is handled, and an event that follows from it. */
async function roundTrip(bus: Bus) {
  const seen: string[] = []
  bus.handle(Job, atLeastOnce, async (job) => {
    await bus.publish(Done, job)
  })
  bus.subscribe(Done, atLeastOnce, ({ text }) => void seen.push(text))
  await bus.start()
  await bus.send(Job, { text: 'there and back' })
  await eventually(() => expect(seen).toContain('there and back'))
}

function expectNoSecret(...values: unknown[]) {
  expect(inspect(values, { depth: 10, maxStringLength: null, maxArrayLength: null })).not.toMatch(/hunter2|PRIVATE KEY/)
}

async function failureOf({ create, log }: Rig, options: Partial<SqsOptions>) {
  const bus = create(options)
  const error: unknown = await bus.start().catch((reason: unknown) => reason)
  expectNoSecret(error, log, bus.health())
  return error as Error & { code: string }
}

describe.runIf(available)('a private endpoint over TLS', () => {
  test.for(['one-way', 'mutual'])('carries retries, dead letters, large messages and a burst: %s', async (kind, t) => {
    const { aws, create, log } = await rigFor(t, emulator(), kind === 'mutual' ? mutual() : oneWay())
    aws.gate = demandSignature(SECRET)
    const identity = kind === 'mutual' ? `&certFile=${ours.client.certFile}&keyFile=${ours.client.keyFile}` : ''
    const query = `endpoint=${aws.endpoint}&pollWaitMs=1000&caFile=${ours.authority.certFile}${identity}`
    const transport = await transportFromUrl(`sqs://KEY:${encodeURIComponent(SECRET)}@us-east-1?${query}`)
    const bus = create({}, { transport })
    const seen = new Set<string>()
    let letters = 0
    bus.on('dead-lettered', () => letters++)
    bus.subscribe(Done, atLeastOnce, ({ text }) => void seen.add(text))
    bus.handle(Job, atLeastOnce, ({ text }, { attempt }) => {
      if (text === 'dead') throw new PermanentError('no')
      if (text === 'retried' && attempt === 1) throw new Error('once')
      seen.add(text)
    })
    await bus.start()
    const texts = ['retried', 'ü'.repeat(400_000), ...Array.from({ length: 200 }, (_, n) => `burst ${n}`)]
    await Promise.all([...texts, 'dead'].map((text) => bus.send(Job, { text })))
    await eventually(() => expect([seen.size, letters]).toEqual([texts.length, 1]))
    expect(texts.every((text) => seen.has(text))).toBe(true)
    expect(await lettersOf(bus, Job)).toMatchObject([{ error: 'no' }])

    aws.server.closeAllConnections()
    // A poll that lost its socket may still take one, and hide it for a lease.
    await eventually(async () => {
      await bus.publish(Done, { text: 'on new sockets' })
      expect(seen.has('on new sockets')).toBe(true)
    })
    expectNoSecret(log, bus.health(), transport)
  })

  const identityOf = ({ client: { cert, key } }: Certificates) => ({ ...trust(), cert, key })
  test.for<[string, () => ServerOptions | undefined, () => SqsOptions['tls'], RegExp]>([
    ['an authority that is not given', oneWay, () => undefined, /caFile/],
    ['a wrong authority', oneWay, () => ({ ca: theirs.authority.cert }), /caFile/],
    ['a wrong host name', oneWay, () => ({ ...trust(), servername: 'other.test' }), /servername/],
    ['no client certificate', mutual, trust, /client certificate/],
    [
      'no client certificate under TLS 1.2',
      () => ({ ...mutual(), maxVersion: 'TLSv1.2' }),
      trust,
      /client certificate/,
    ],
    ['an untrusted client certificate', mutual, () => identityOf(theirs), /client certificate/],
    ['a plain port', () => undefined, trust, /speaks TLS/],
    ['a file that is not there', oneWay, () => ({ caFile: join(directory, 'absent') }), /caFile cannot be read/],
  ])('%s is TLS_FAILED at the first try', async ([, server, tls, advice], t) => {
    const rig = await rigFor(t, emulator(), server())
    const requests = record(rig.aws)
    let sockets = 0
    rig.aws.server.on('connection', () => sockets++)
    const error = await failureOf(rig, { endpoint: rig.aws.endpoint.replace('http:', 'https:'), tls: tls() })
    expect([error.code, error.message]).toEqual(['TLS_FAILED', expect.stringMatching(advice)])
    expect(requests).toEqual([])
    expect(sockets).toBeLessThanOrEqual(1)
  })

  test('plain text to a TLS port fails with a pointer to TLS', async (t) => {
    const rig = await rigFor(t, emulator(), oneWay())
    const error = await failureOf(rig, { endpoint: rig.aws.endpoint.replace('https:', 'http:') })
    expect([error.code, error.message]).toEqual(['BROKER_UNREACHABLE', expect.stringContaining('expects TLS')])
  })

  test('a certificate that is replaced on disk is used from the next socket on', async (t) => {
    const ca = [ours.authority.cert, theirs.authority.cert]
    const { aws, create } = await rigFor(t, emulator(), { ...mutual(), ca })
    const [certFile, keyFile] = [await file('crt', ours.client.cert), await file('key', ours.client.key)]
    const issuers: unknown[] = []
    aws.watch = (_, { socket }) => {
      if (socket instanceof TLSSocket) issuers.push(socket.getPeerCertificate().issuer.CN)
    }
    const bus = create({ tls: { ...trust(), certFile, keyFile, servername: 'broker.test' } })
    await bus.start()
    await bus.send(Job, { text: 'before' })
    await Promise.all([copyFile(theirs.client.certFile, certFile), copyFile(theirs.client.keyFile, keyFile)])
    aws.server.closeAllConnections()
    await bus.send(Job, { text: 'after' })
    expect(new Set(issuers).size).toBe(2)
  })
})

describe.runIf(available)('the requests that bypass the SDK', () => {
  test("have the SDK's bytes, but for its two headers that number retries", async (t) => {
    const { aws, namespace } = await rigFor(t, emulator(), oneWay())
    const life = new AbortController()
    t.onTestFinished(() => life.abort())
    const requests: { request: IncomingMessage; body: string }[] = []
    aws.gate = (request, body) => {
      if (actionOf(request, body) === 'GetQueueUrl')
        return { status: 200, body: '{"QueueUrl":"https://127.0.0.1/0/q"}' }
      requests.push({ request, body })
      return { status: 200, body: '{"Successful":[{"Id":"0"}]}' }
    }
    const credentials = { accessKeyId: 'KEY', secretAccessKey: SECRET, sessionToken: 'token' }
    for (const clientOptions of [undefined, {}]) {
      const settings = parseSettings({
        region: 'us-east-1',
        endpoint: `${aws.endpoint}/a path`,
        credentials,
        tls: trust(),
        clientOptions,
      })
      const client = new Aws(settings, { clock: systemClock, signal: life.signal, report: () => undefined })
      const lookUp = new Directory(client)
      const channel = {
        kind: 'command',
        contract: 'job',
        name: namespace,
        ordered: false,
        partitions: undefined,
        retentionMs: 1,
      } as const
      const queue = new Queue(client, 'q', await lookUp.queueUrl('q'), channel)
      const attributes = { waybill: { DataType: 'String', StringValue: '{"a":"\\u00fc"}' } } as const
      const entry = { text: '"ü€\u2028\t\\ </>', attributes, bytes: 1, group: 'g', deduplication: 'd', delaySeconds: 0 }
      await new Sender(client, lookUp).store('q', entry)
      await queue.receive(10, 1000, 30)
      await queue.hide(['a+/='], 0)
      await queue.delete(['a+/='])
    }
    expect(requests.map(({ request }) => bySdk(request))).toEqual([false, false, false, false, true, true, true, true])
    const comparable = requests.map(({ request: { method, url, httpVersion, headers }, body }) => {
      const authorization = headers.authorization?.replace(/amz-sdk-[\w-]+;|\/\d{8}\/|Signature=\w+/g, '')
      const rest = Object.entries(headers).filter(([name]) => !/^(amz-sdk-|x-amz-date$)/.test(name))
      return { method, url, httpVersion, body, headers: { ...Object.fromEntries(rest), authorization } }
    })
    expect(comparable.slice(0, 4)).toEqual(comparable.slice(4))
  })

  test("follow the SDK's settings in the environment", async (t) => {
    const { aws, create } = await rigFor(t, emulator())
    const requests = record(aws)
    vi.stubEnv('AWS_ENDPOINT_URL_SQS', aws.endpoint)
    vi.stubEnv('AWS_SDK_UA_APP_ID', 'payments')
    await roundTrip(create({ endpoint: undefined }))
    const direct = requests.filter(({ request }) => !bySdk(request))
    expect(direct.map(({ action }) => action)).toEqual(expect.arrayContaining(['SendMessageBatch', 'ReceiveMessage']))
    for (const { request } of direct) expect(request.headers['user-agent']).toContain('app/payments')
  })

  test('are left to the SDK on Lambda, where it adds the trace id', async (t) => {
    vi.stubEnv('AWS_LAMBDA_FUNCTION_NAME', 'payments')
    vi.stubEnv('_X_AMZN_TRACE_ID', 'Root=1-0-0')
    const { aws, create } = await rigFor(t, emulator())
    const requests = record(aws)
    await roundTrip(create())
    expect(new Set(requests.map(({ request }) => request.headers['x-amzn-trace-id']))).toEqual(new Set(['Root=1-0-0']))
  })
})

describe.runIf(available)('clientOptions', () => {
  test("an agent, a logger and a user agent get every request, and the agent stays the user's", async (t) => {
    const { aws, create } = await rigFor(t, emulator(), oneWay())
    const requests = record(aws)
    // Nothing else trusts the endpoint's authority.
    const httpsAgent = new Agent({ ...trust(), keepAlive: true })
    t.onTestFinished(() => httpsAgent.destroy())
    const destroy = vi.spyOn(httpsAgent, 'destroy')
    const logged = new Set<string>()
    const info = ({ commandName }: { commandName: string }) => void logged.add(commandName.replace('Command', ''))
    const logger = { debug() {}, info, warn() {}, error() {} }
    const bus = create({ clientOptions: { requestHandler: { httpsAgent }, logger, customUserAgent: 'ours/1' } })
    await roundTrip(bus)
    await bus.stop()
    for (const { request } of requests) expect(request.headers['user-agent']).toContain('ours/1')
    const hot = ['SendMessageBatch', 'ReceiveMessage', 'DeleteMessageBatch', 'PublishBatch']
    expect([...logged]).toEqual(expect.arrayContaining(hot))
    expect(destroy).not.toHaveBeenCalled()
  })

  test('FIPS and dual stack choose the hosts that a handler is given', async (t) => {
    const { create } = await rigFor(t, emulator())
    vi.stubEnv('AWS_ENDPOINT_URL', undefined)
    const hosts = new Set<string>()
    // It notes the host, and takes the request to the emulator in its place.
    const handle = async (request: { hostname: string; headers: Record<string, string>; body: string }) => {
      hosts.add(request.hostname)
      const headers = Object.entries(request.headers).filter(([name]) => !/^(host|content-length)$/i.test(name))
      const answer = await fetch(emulator(), { method: 'POST', headers, body: request.body })
      const body = Readable.from([Buffer.from(await answer.arrayBuffer())])
      return { response: { statusCode: answer.status, headers: Object.fromEntries(answer.headers), body } }
    }
    const clientOptions = { useFipsEndpoint: true, useDualstackEndpoint: true, requestHandler: { handle } }
    await roundTrip(create({ endpoint: undefined, clientOptions }))
    expect(hosts).toEqual(new Set(['sqs-fips.us-east-1.api.aws', 'sns-fips.us-east-1.api.aws']))
  })
})

describe.runIf(available)("the SDK's credential chain", () => {
  const keys = (profile: string, secret: string) =>
    `[${profile}]\naws_access_key_id = KEY\naws_secret_access_key = ${secret}\n`
  const role = '[default]\nrole_arn = arn:aws:iam::000000000000:role/worker\nsource_profile = base\n'

  test.for<[string, () => unknown, Partial<SqsOptions>?]>([
    ['the environment', () => vi.stubEnv('AWS_ACCESS_KEY_ID', 'KEY').stubEnv('AWS_SECRET_ACCESS_KEY', 'hunter2')],
    ['the shared credentials file', () => file('credentials', keys('default', 'hunter2'))],
    [
      'a profile of the config file',
      () => file('config', keys('default', 'wrong') + keys('profile worker', 'hunter2')),
      { clientOptions: { profile: 'worker' } },
    ],
  ])('signs every request with keys from %s', async ([, prepare, options], t) => {
    const { aws, create, log } = await rigFor(t, emulator())
    aws.gate = demandSignature('hunter2')
    await prepare()
    const bus = create({ ...chain, ...options })
    await roundTrip(bus)
    expectNoSecret(log, bus.health())
  })

  test('renews keys that expire, while the bus runs', async (t) => {
    const { aws, create } = await rigFor(t, emulator())
    const issue = (SecretAccessKey: string, lifeMs: number) => {
      const Expiration = new Date(Date.now() + lifeMs).toISOString()
      return file(
        'issued',
        JSON.stringify({ Version: 1, AccessKeyId: SecretAccessKey, SecretAccessKey, SessionToken: 't', Expiration }),
      )
    }
    await file('config', `[default]\ncredential_process = cat "${await issue('old', 3_600_000)}"\n`)
    const signers: unknown[] = []
    aws.watch = (action, request, body) => {
      if (action === 'SendMessageBatch') signers.push(['old', 'new'].find((it) => !demandSignature(it)(request, body)))
    }
    const bus = create(chain)
    await bus.start()
    await bus.send(Job, { text: 'before' })
    await issue('new', 3 * 3_600_000)
    t.onTestFinished(() => void vi.useRealTimers())
    vi.setSystemTime(Date.now() + 2 * 3_600_000)
    await bus.send(Job, { text: 'after' })
    expect(signers).toEqual(['old', 'new'])
  })

  test('with no keys at all, the start fails before any request', async (t) => {
    const rig = await rigFor(t, emulator())
    const requests = record(rig.aws)
    const error = await failureOf(rig, chain)
    expect([error.code, error.message]).toEqual(['AUTHENTICATION_FAILED', expect.stringContaining('no credentials')])
    expect(requests).toEqual([])
  })

  test('keys that AWS refuses fail the start at the first request', async (t) => {
    const rig = await rigFor(t, emulator())
    await file('credentials', `${keys('default', 'hunter2')}aws_session_token = hunter2\n`)
    let requests = 0
    rig.aws.gate = (request, body) => (requests++, demandSignature('another')(request, body))
    expect((await failureOf(rig, chain)).code).toBe('AUTHENTICATION_FAILED')
    expect(requests).toBe(1)
  })

  test('a role that STS denies fails the start, though a denial by SQS would not', async (t) => {
    const rig = await rigFor(t, emulator())
    vi.stubEnv('AWS_ENDPOINT_URL_STS', rig.aws.endpoint)
    await file('config', role + keys('profile base', 'hunter2'))
    rig.aws.interceptSns.AssumeRole = () => xmlRefusal('AccessDenied', 'may not assume the role')
    const error = await failureOf(rig, chain)
    expect([error.code, error.message]).toEqual(['AUTHENTICATION_FAILED', expect.stringContaining('may not assume')])
  })

  test("STS is not called with the private endpoint's TLS options", async (t) => {
    const rig = await rigFor(t, emulator(), oneWay())
    const requests = record(rig.aws)
    vi.stubEnv('AWS_ENDPOINT_URL_STS', rig.aws.endpoint)
    await file('config', role + keys('profile base', 'hunter2'))
    expect((await failureOf(rig, { ...chain, tls: trust() })).message).toMatch(/no credentials.*certificate/)
    expect(requests).toEqual([])
  })

  test('a send outlasts a provider that fails for a while, whatever its error is called', async (t) => {
    const { aws, create } = await rigFor(t, emulator())
    let failures = 0
    const credentials = () =>
      failures-- > 0
        ? Promise.reject(Object.assign(new Error('by STS'), { name: 'AccessDenied' }))
        : Promise.resolve({ accessKeyId: 'KEY', secretAccessKey: SECRET, expiration: new Date(Date.now() - 1) })
    const bus = create({ credentials })
    await bus.start()
    await bus.send(Job, { text: 'before' })
    failures = 3
    await bus.send(Job, { text: 'after' })
    expect([failures < 0, aws.calls('SendMessageBatch').length]).toEqual([true, 2])
    expectNoSecret(sqs({ region: 'us-east-1', endpoint: aws.endpoint, credentials: await credentials() }))
  })

  test('a machine whose clock is an hour behind starts and sends', async (t) => {
    const { aws, create } = await rigFor(t, emulator())
    let refused = 0
    const serverTime = () => new Date(Date.now() + 3_600_000)
    aws.server.prependListener('request', (_, response) => response.setHeader('date', serverTime().toUTCString()))
    aws.gate = ({ headers }) => {
      const signedAt = Date.parse(String(headers['x-amz-date']).replace(/(....)(..)(..T..)(..)/, '$1-$2-$3:$4:'))
      if (serverTime().getTime() - signedAt < 900_000) return
      refused++
      return refusal('SignatureDoesNotMatch', 'Signature expired', 403)
    }
    const bus = create()
    await bus.start()
    await bus.send(Job, { text: 'on time' })
    expect(refused).toBe(1)
  })
})
