import { copyFile } from 'node:fs/promises'
import type { IncomingMessage } from 'node:http'
import type { ServerOptions } from 'node:https'
import { TLSSocket } from 'node:tls'
import { inspect } from 'node:util'
import { createCertificates, type Certificates } from '@waybill/lab'
import { afterAll, beforeAll, describe, expect, test, vi } from 'vitest'
import { command, event, PermanentError, transportFromUrl } from 'waybill'
import { sqs, type SqsOptions } from 'waybill/sqs'
import { z } from 'zod'
import {
  atLeastOnce,
  available,
  deadLettersOf,
  eventually,
  isolatedEnvironment,
  nothing,
  rigFor,
  roundTrip,
  type Rig,
} from './rig.js'
import { isSignedBy } from './stand-in/signature.js'
import { refusal, xmlRefusal } from './stand-in/stand-in.js'

const schema = z.object({ text: z.string() })
const Job = command('job', { schema })
const Done = event('done', { schema })
const SECRET = 'hunter2@/%:#?ü'
const chain = { credentials: undefined }

let ours: Certificates
let theirs: Certificates

beforeAll(async () => {
  ;[ours, theirs] = await Promise.all([createCertificates(), createCertificates()])
})
afterAll(() => Promise.all([ours.remove(), theirs.remove()]))

const oneWay = (): ServerOptions => ({ cert: ours.server.cert, key: ours.server.key })
const mutual = (): ServerOptions => ({ ...oneWay(), ca: ours.authority.cert, requestCert: true })
const trust = () => ({ ca: ours.authority.cert })

/** Refuses what is not signed with this secret as AWS does, by quoting the request. */
function demandSignature(secret: string) {
  return (request: IncomingMessage, body: string) => {
    const service = 'x-amz-target' in request.headers ? 'sqs' : 'sns'
    if (isSignedBy(secret, `/us-east-1/${service}/aws4_request`, request, body)) return
    const quote = `expected x-amz-security-token:${String(request.headers['x-amz-security-token'])}`
    return (service === 'sqs' ? refusal : xmlRefusal)('SignatureDoesNotMatch', quote, 403)
  }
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

describe.runIf(available).concurrent('a private endpoint over TLS', () => {
  test.for(['one-way', 'mutual'])('carries retries, dead letters, large messages and a burst: %s', async (kind, t) => {
    const { aws, create, log } = await rigFor(t, kind === 'mutual' ? mutual() : oneWay())
    aws.gate = demandSignature(SECRET)
    const identity = kind === 'mutual' ? `&certFile=${ours.client.certFile}&keyFile=${ours.client.keyFile}` : ''
    const query = `endpoint=${aws.endpoint}&pollWaitMs=1000&connectTimeoutMs=30000&sendTimeoutMs=90000&caFile=${ours.authority.certFile}${identity}`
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
    await eventually(() => t.expect([seen.size, letters]).toEqual([texts.length, 1]))
    t.expect(texts.every((text) => seen.has(text))).toBe(true)
    t.expect(await deadLettersOf(bus, Job)).toMatchObject([{ error: 'no' }])

    aws.server.closeAllConnections()
    // A poll that lost its socket may still take one, and hide it for a lease.
    await eventually(async () => {
      await bus.publish(Done, { text: 'on new sockets' })
      t.expect(seen.has('on new sockets')).toBe(true)
    })
    expectNoSecret(log, bus.health(), transport)
  })

  const identityOf = ({ client: { cert, key } }: Certificates) => ({ ...trust(), cert, key })
  test.for<[string, () => ServerOptions | undefined, () => SqsOptions['tls'], RegExp]>([
    ['an authority that is not given', oneWay, nothing, /caFile/],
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
    ['a plain port', nothing, trust, /speaks TLS/],
    [
      'a file that is not there',
      oneWay,
      () => ({ caFile: `${ours.authority.certFile}.absent` }),
      /caFile cannot be read/,
    ],
  ])('%s is TLS_FAILED at the first try', async ([, server, tls, advice], t) => {
    const rig = await rigFor(t, server())
    const requests = rig.aws.record()
    let sockets = 0
    rig.aws.server.on('connection', () => sockets++)
    const error = await failureOf(rig, { endpoint: rig.aws.endpoint.replace('http:', 'https:'), tls: tls() })
    t.expect([error.code, error.message]).toEqual(['TLS_FAILED', t.expect.stringMatching(advice)])
    t.expect(requests).toEqual([])
    t.expect(sockets).toBeLessThanOrEqual(1)
  })

  test('plain text to a TLS port fails with a pointer to TLS', async (t) => {
    const rig = await rigFor(t, oneWay())
    const error = await failureOf(rig, { endpoint: rig.aws.endpoint.replace('https:', 'http:') })
    t.expect([error.code, error.message]).toEqual(['BROKER_UNREACHABLE', t.expect.stringContaining('expects TLS')])
  })

  test('a certificate that is replaced on disk is used from the next socket on', async (t) => {
    const ca = [ours.authority.cert, theirs.authority.cert]
    const { aws, create } = await rigFor(t, { ...mutual(), ca })
    const [certFile, keyFile] = [`${ours.client.certFile}.rotated`, `${ours.client.keyFile}.rotated`]
    await Promise.all([copyFile(ours.client.certFile, certFile), copyFile(ours.client.keyFile, keyFile)])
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
    t.expect(new Set(issuers).size).toBe(2)
  })
})

describe.runIf(available).concurrent('keys', () => {
  test('wrong keys fail the start without showing a secret, and narrow permissions do not', async (t) => {
    const { aws, start } = await rigFor(t)
    aws.intercept.GetQueueUrl = () => refusal('SignatureDoesNotMatch', 'x-amz-security-token:hunter2', 403)
    const credentials = () => Promise.resolve({ accessKeyId: 'a', secretAccessKey: 'hunter2', sessionToken: 'hunter2' })
    const error: unknown = await start(undefined, { credentials }).catch((reason: unknown) => reason)
    t.expect(error).toMatchObject({ code: 'AUTHENTICATION_FAILED' })
    t.expect(inspect(error, { depth: null })).not.toContain('hunter2')
    aws.intercept.GetQueueUrl = () => refusal('AccessDenied', 'injected', 403)
    t.expect((await start()).health().status).toBe('healthy')
  })
})

describe.runIf(available)("the SDK's credential chain", () => {
  const file = isolatedEnvironment()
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
    const { aws, create, log } = await rigFor(t)
    aws.gate = demandSignature('hunter2')
    await prepare()
    const bus = create({ ...chain, ...options })
    await roundTrip(bus)
    expectNoSecret(log, bus.health())
  })

  test('renews keys that expire, while the bus runs', async (t) => {
    const { aws, create } = await rigFor(t)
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
    const rig = await rigFor(t)
    const requests = rig.aws.record()
    const error = await failureOf(rig, chain)
    expect([error.code, error.message]).toEqual(['AUTHENTICATION_FAILED', expect.stringContaining('no credentials')])
    expect(requests).toEqual([])
  })

  test('keys that AWS refuses fail the start at the first request', async (t) => {
    const rig = await rigFor(t)
    await file('credentials', `${keys('default', 'hunter2')}aws_session_token = hunter2\n`)
    let requests = 0
    rig.aws.gate = (request, body) => (requests++, demandSignature('another')(request, body))
    expect((await failureOf(rig, chain)).code).toBe('AUTHENTICATION_FAILED')
    expect(requests).toBe(1)
  })

  test('a role that STS denies fails the start, though a denial by SQS would not', async (t) => {
    const rig = await rigFor(t)
    vi.stubEnv('AWS_ENDPOINT_URL_STS', rig.aws.endpoint)
    await file('config', role + keys('profile base', 'hunter2'))
    rig.aws.interceptSns.AssumeRole = () => xmlRefusal('AccessDenied', 'may not assume the role')
    const error = await failureOf(rig, chain)
    expect([error.code, error.message]).toEqual(['AUTHENTICATION_FAILED', expect.stringContaining('may not assume')])
  })

  test("STS is not called with the private endpoint's TLS options", async (t) => {
    const rig = await rigFor(t, oneWay())
    const requests = rig.aws.record()
    vi.stubEnv('AWS_ENDPOINT_URL_STS', rig.aws.endpoint)
    await file('config', role + keys('profile base', 'hunter2'))
    expect((await failureOf(rig, { ...chain, tls: trust() })).message).toMatch(/no credentials.*certificate/)
    expect(requests).toEqual([])
  })

  test('a send outlasts a provider that fails for a while, whatever its error is called', async (t) => {
    const { aws, create } = await rigFor(t)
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
    const { aws, create } = await rigFor(t)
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
