import { once } from 'node:events'
import { Agent } from 'node:https'
import { Readable } from 'node:stream'
import { SQSClient } from '@aws-sdk/client-sqs'
import { channelOf, systemClock } from '@waybill/core/internal'
import { createCertificates } from '@waybill/lab'
import { describe, expect, test, vi, type TestContext } from 'vitest'
import { command } from 'waybill'
import { sqs, type SqsOptions } from 'waybill/sqs'
import { z } from 'zod'
import { access, atLeastOnce, available, eventually, isolatedEnvironment, emulator, rigFor, roundTrip } from './rig.js'
import { isSignedBy } from './stand-in/signature.js'
import { refusal } from './stand-in/stand-in.js'

const Job = command('job', { schema: z.null() })

describe.runIf(available)('every request goes through the SDK', () => {
  isolatedEnvironment()

  /** Wraps `send` on the prototype of the SDK's client, as tracing libraries do. */
  function instrument({ onTestFinished }: TestContext) {
    const send = vi.spyOn(SQSClient.prototype, 'send')
    onTestFinished(() => send.mockRestore())
    return send.mock
  }

  test('instrumentation sees each send, receive, extension and delete, under default settings', async (t) => {
    const { aws, create } = await rigFor(t)
    const { calls } = instrument(t)
    const bus = create({ pollWaitMs: undefined, leaseMs: 4000 })
    bus.handle(Job, atLeastOnce, async () => {
      await eventually(() => expect(aws.calls('ChangeMessageVisibilityBatch')).not.toEqual([]))
    })
    await bus.start()
    await bus.send(Job, null)
    await eventually(() => expect(aws.calls('DeleteMessageBatch')).not.toEqual([]))
    await bus.stop()
    for (const action of ['SendMessageBatch', 'ReceiveMessage', 'ChangeMessageVisibilityBatch', 'DeleteMessageBatch']) {
      const seen = calls.filter(([command]) => command.constructor.name === `${action}Command`)
      expect(aws.calls(action).length, action).toBeGreaterThan(0)
      expect(seen.length, action).toBe(aws.calls(action).length)
    }
  })

  test("requests follow the SDK's settings in the environment, and carry Lambda's trace id", async (t) => {
    const { aws, create } = await rigFor(t)
    const requests = aws.record()
    vi.stubEnv('AWS_ENDPOINT_URL_SQS', aws.endpoint).stubEnv('AWS_SDK_UA_APP_ID', 'payments')
    vi.stubEnv('AWS_LAMBDA_FUNCTION_NAME', 'payments').stubEnv('_X_AMZN_TRACE_ID', 'Root=1-0-0')
    await roundTrip(create({ endpoint: undefined }))
    expect(requests.map(({ action }) => action)).toEqual(expect.arrayContaining(['SendMessageBatch', 'ReceiveMessage']))
    for (const { request } of requests) {
      expect(request.headers['user-agent']).toContain('app/payments')
      expect(request.headers['x-amzn-trace-id']).toBe('Root=1-0-0')
    }
  })

  test('the environment can turn on neither retries nor the rate limiter of the SDK', async (t) => {
    vi.stubEnv('AWS_MAX_ATTEMPTS', '5').stubEnv('AWS_RETRY_MODE', 'adaptive')
    const { contexts } = instrument(t)
    const { aws, send } = await connect(t)
    aws.intercept.SendMessageBatch = () => refusal('InternalError', 'injected', 500)
    expect([await send(), aws.calls('SendMessageBatch').length]).toEqual(['unknown', 1])
    expect(await (contexts.at(-1) as SQSClient).config.retryStrategy()).toMatchObject({ mode: 'standard' })
  })

  test("an agent, a logger and a user agent get every request, and the agent stays the user's", async (t) => {
    const certificates = await createCertificates()
    t.onTestFinished(() => certificates.remove())
    const { cert, key } = certificates.server
    const { aws, create } = await rigFor(t, { cert, key })
    const requests = aws.record()
    // Nothing else trusts the endpoint's authority.
    const httpsAgent = new Agent({ ca: certificates.authority.cert, keepAlive: true })
    t.onTestFinished(() => httpsAgent.destroy())
    const destroy = vi.spyOn(httpsAgent, 'destroy')
    const logged = new Set<string>()
    const info = ({ commandName }: { commandName: string }) => void logged.add(commandName.replace('Command', ''))
    const logger = { debug() {}, info, warn() {}, error() {} }
    const bus = create({ clientOptions: { requestHandler: { httpsAgent }, logger, customUserAgent: 'ours/1' } })
    await roundTrip(bus)
    await bus.stop()
    for (const { request } of requests) expect(request.headers['user-agent']).toContain('ours/1')
    const withMessages = ['SendMessageBatch', 'ReceiveMessage', 'DeleteMessageBatch', 'PublishBatch']
    expect([...logged]).toEqual(expect.arrayContaining(withMessages))
    expect(destroy).not.toHaveBeenCalled()
  })

  test('FIPS and dual stack choose the hosts that a handler is given', async (t) => {
    const { create } = await rigFor(t)
    vi.stubEnv('AWS_ENDPOINT_URL', undefined)
    const hosts = new Set<string>()
    // The handler records the host, and takes the request to the emulator instead.
    const handle = async (request: { hostname: string; headers: Record<string, string>; body: string }) => {
      hosts.add(request.hostname)
      const headers = Object.entries(request.headers).filter(([name]) => !/^(host|content-length)$/i.test(name))
      const answer = await fetch(emulator, { method: 'POST', headers, body: request.body })
      const body = Readable.from([Buffer.from(await answer.arrayBuffer())])
      return { response: { statusCode: answer.status, headers: Object.fromEntries(answer.headers), body } }
    }
    const clientOptions = { useFipsEndpoint: true, useDualstackEndpoint: true, requestHandler: { handle } }
    await roundTrip(create({ endpoint: undefined, clientOptions }))
    expect(hosts).toEqual(new Set(['sqs-fips.us-east-1.api.aws', 'sns-fips.us-east-1.api.aws']))
  })
})

/** A bare connection, whose `send` makes one try and returns its status. */
async function connect(t: TestContext, options?: Partial<SqsOptions>) {
  const { aws, namespace } = await rigFor(t)
  aws.intercept.GetQueueUrl = () => ({ status: 200, body: JSON.stringify({ QueueUrl: `${aws.endpoint}/0/job` }) })
  const life = new AbortController()
  t.onTestFinished(() => life.abort())
  const logger = { debug() {}, info() {}, warn() {}, error() {} }
  const context = { service: 'test', logger, clock: systemClock, signal: life.signal, lost() {}, report() {} }
  const connection = await sqs({ ...access, endpoint: aws.endpoint, ...options }).connect(context)
  const message = { id: '1', type: 'job', source: 'test', sentAt: 1, headers: {}, body: Buffer.from('null') }
  return { aws, send: async () => (await connection.send(channelOf(Job, namespace), [message]))[0]?.status }
}

describe.runIf(available).concurrent('a request of the SDK', () => {
  test.for<[number, string | undefined, string, string]>([
    [
      400,
      'AWS.SimpleQueueService.NonExistentQueue;Sender',
      '{"__type":"com.amazonaws.sqs#QueueDoesNotExist"}',
      'unavailable',
    ],
    [400, undefined, '{"__type":"com.amazonaws.sqs#RequestThrottled","message":"slow down"}', 'throttled'],
    [400, undefined, '{"__type":"InvalidMessageContents"}', 'invalid'],
    [403, 'AccessDenied;Sender', '{"__type":"com.amazon.coral.service#AccessDeniedException"}', 'refused'],
    [403, 'AccessDenied;Sender', '{}', 'refused'],
    [413, undefined, '<html>', 'invalid'],
    [429, undefined, '<html>', 'throttled'],
    [503, undefined, '<html>', 'unknown'],
    [200, undefined, '<html>', 'unknown'],
    [200, undefined, '', 'unknown'],
    [302, undefined, '', 'unknown'],
  ])('that gets status %i with %s and %s makes a send %s', async ([status, code, body, expected], t) => {
    const { aws, send } = await connect(t)
    aws.intercept.SendMessageBatch = () => ({
      status,
      body,
      headers: code ? { 'x-amzn-query-error': code } : undefined,
    })
    t.expect([await send(), aws.calls('SendMessageBatch').length]).toEqual([expected, 1])
  })

  test('whose response stops after its headers times out, and loses its socket', async (t) => {
    const { aws, send } = await connect(t, { requestTimeoutMs: 2000 })
    const closed: Promise<unknown>[] = []
    aws.server.prependListener('request', ({ headers, socket }, response) => {
      if (headers['x-amz-target'] !== 'AmazonSQS.SendMessageBatch') return
      response.writeHead(200).write('{')
      closed.push(once(socket, 'close').catch(() => undefined))
    })
    aws.intercept.SendMessageBatch = () => new Promise(() => undefined)
    t.expect(await send()).toBe('unknown')
    t.expect(await Promise.all(closed)).toHaveLength(1)
  })

  test('that timed out while it waited for credentials never leaves', async (t) => {
    let wait: Promise<unknown> = Promise.resolve()
    const credentials = async () => (await wait, { ...access.credentials, expiration: new Date(0) })
    const { aws, send } = await connect(t, { requestTimeoutMs: 2000, credentials })
    aws.intercept.SendMessageBatch = () => ({ status: 200, body: '{"Successful":[{"Id":"0"}]}' })
    t.expect(await send()).toBe('stored')
    const late = send()
    wait = late
    t.expect([await late, await send(), aws.calls('SendMessageBatch').length]).toEqual(['unknown', 'stored', 2])
  })

  test('is signed with the present keys, while keys rotate', async (t) => {
    const { aws, create } = await rigFor(t)
    let rotations = 0
    const credentials = () => {
      const sessionToken = `token-${++rotations}`
      const expiration = new Date(Date.now() + 1000)
      return Promise.resolve({ accessKeyId: 'a', secretAccessKey: `secret-${sessionToken}`, sessionToken, expiration })
    }
    const requests = aws.record()
    aws.intercept.SendMessageBatch = (_, pass) =>
      aws.calls('SendMessageBatch').length === 1 ? refusal('SignatureDoesNotMatch', 'injected', 403) : pass()
    const bus = create({ credentials })
    bus.handle(Job, atLeastOnce, () => undefined)
    await bus.start()
    await bus.send(Job, null, { headers: { text: 'ü' } })
    await eventually(() => t.expect(aws.calls('DeleteMessageBatch')).toHaveLength(1))
    const tokens = requests.map(({ action, request, body }) => {
      const token = String(request.headers['x-amz-security-token'])
      t.expect(isSignedBy(`secret-${token}`, '/us-east-1/sqs/aws4_request', request, body), action).toBe(true)
      return action.includes('Message') ? token : undefined
    })
    t.expect(new Set(tokens.filter(Boolean)).size).toBeGreaterThan(1)
  })
})
