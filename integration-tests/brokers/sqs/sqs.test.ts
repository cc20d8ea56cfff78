import { randomUUID } from 'node:crypto'
import { once } from 'node:events'
import { setTimeout as delay } from 'node:timers/promises'
import { inspect, promisify } from 'node:util'
import { ListSubscriptionsByTopicCommand, GetSubscriptionAttributesCommand, SNSClient } from '@aws-sdk/client-sns'
import {
  ChangeMessageVisibilityCommand,
  DeleteMessageCommand,
  GetQueueAttributesCommand,
  ListQueuesCommand,
  ReceiveMessageCommand,
  SendMessageCommand,
  SQSClient,
} from '@aws-sdk/client-sqs'
import { startServer, type Server } from '@waybill/lab'
import { afterAll, beforeAll, describe, test, vi, type TestContext } from 'vitest'
import { command, createBus, event, PermanentError, type Bus, type Contract, type DeadLetter } from 'waybill'
import { sqs, type SqsOptions } from 'waybill/sqs'
import { z } from 'zod'
import { failing, refusal, reply, silence, StandIn, type Reply } from './stand-in/stand-in.js'
import { need } from '../../support/servers.js'

const available = (await need('sqs')) !== undefined

const schema = z.object({ n: z.int() })
const Plain = command('plain', { schema })
const Ordered = command('ordered', { schema, orderBy: () => 'one key' })
const atLeastOnce = { delivery: 'at-least-once', retry: { attempts: 3, delayMs: 10 } } as const
const access = { region: 'us-east-1', credentials: { accessKeyId: 'test', secretAccessKey: 'test' } }
const quiet = { debug() {}, info() {}, warn() {}, error() {} }
const upTo = (count: number) => [...Array(count).keys()]
const eventually = (check: () => unknown) => vi.waitFor(check, { timeout: 40_000, interval: 20 })

let emulator: Server
let endpoint: string
let queues: SQSClient
let topics: SNSClient

beforeAll(async () => {
  if (!available) return
  emulator = await startServer('sqs')
  endpoint = `http://127.0.0.1:${emulator.port}`
  queues = new SQSClient({ ...access, endpoint })
  topics = new SNSClient({ ...access, endpoint })
})

afterAll(async () => {
  if (!available) return
  queues.destroy()
  topics.destroy()
  await emulator.stop()
})

/** A namespace and a stand-in of one test's own. */
async function setUp({ onTestFinished }: TestContext) {
  const namespace = randomUUID().slice(0, 8)
  const aws = await new StandIn(endpoint).listen()
  const buses: Bus[] = []
  onTestFinished(async () => {
    await Promise.all(buses.map((bus) => bus.stop({ timeoutMs: 0 })))
    aws.close()
  })
  async function start(register: (bus: Bus) => void = () => undefined, options: Partial<SqsOptions> = {}) {
    const transport = sqs({ ...access, endpoint: aws.endpoint, pollWaitMs: 1000, ...options })
    const bus = createBus({ service: 'test', namespace, transport, logger: quiet })
    buses.push(bus)
    register(bus)
    await bus.start()
    return bus
  }
  const sender = await start()
  const send = (contract: typeof Plain, count: number) =>
    Promise.all(upTo(count).map((n) => sender.send(contract, { n })))
  const urls = async () => (await queues.send(new ListQueuesCommand({ QueueNamePrefix: namespace }))).QueueUrls ?? []
  return { aws, start, sender, send, urls }
}

async function lettersOf(bus: Bus, contract: Contract) {
  const letters: DeadLetter[] = []
  for await (const letter of bus.deadLetters(contract).list()) letters.push(letter)
  return letters
}

const numbersOf = (letters: DeadLetter[]) =>
  letters.map(({ body }) => schema.parse(JSON.parse(Buffer.from(body).toString())).n)
const sorted = (numbers: number[]) => numbers.toSorted((a, b) => a - b)

describe.runIf(available).concurrent('ten messages of one key in one receive', () => {
  test('run in order and are all kept hidden, though the first outlasts its lease and fails once', async (t) => {
    const { aws, start, send } = await setUp(t)
    await send(Ordered, 12)
    const log: string[] = []
    const worker = (bus: Bus) =>
      bus.handle(Ordered, atLeastOnce, async ({ n }, { attempt }) => {
        log.push(`start ${n}`)
        await delay(n === 0 && attempt === 1 ? 6500 : 5)
        log.push(`end ${n}`)
        if (n === 0 && attempt === 1) throw new Error('once')
      })
    await Promise.all([start(worker, { leaseMs: 4000 }), start(worker, { leaseMs: 4000 })])
    await eventually(() => t.expect(aws.fifo('source').size).toBe(0))
    t.expect(log).toEqual([0, ...upTo(12)].flatMap((n) => [`start ${n}`, `end ${n}`]))
    t.expect(aws.calls('ChangeMessageVisibilityBatch')[0]?.Entries).toHaveLength(10)
    t.expect(aws.fifo('dead-letters').size).toBe(0)
  })

  test.for([
    ['no extension is answered', silence],
    ['one extension is refused', failing(({ Id }) => Id === '7', 'ReceiptHandleIsInvalid', true)],
  ] as const)('lose their lease together when %s', async ([, fault], t) => {
    const { aws, start, send } = await setUp(t)
    await send(Ordered, 10)
    aws.intercept.ChangeMessageVisibilityBatch = fault
    const log: (number | string)[] = []
    await start(
      (bus) =>
        bus.handle(Ordered, atLeastOnce, async ({ n }, { signal }) => {
          if (log.push(n) > 1) return
          await once(signal, 'abort')
          log.push(`lost after ${aws.calls('DeleteMessageBatch').length} deletes`)
          aws.intercept.ChangeMessageVisibilityBatch = undefined
        }),
      { leaseMs: 3000 },
    )
    await eventually(() => t.expect(aws.fifo('source').size).toBe(0))
    t.expect(log).toEqual([0, 'lost after 0 deletes', ...upTo(10)])
  })

  test('go back together at a stop, once the running one is deleted', async (t) => {
    const { aws, start, send } = await setUp(t)
    await send(Ordered, 10)
    const log: number[] = []
    const first = await start((bus) =>
      bus.handle(Ordered, atLeastOnce, async ({ n }) => {
        log.push(n)
        await eventually(() => t.expect(bus.health().status).toBe('stopping'))
      }),
    )
    await eventually(() => t.expect(log).toEqual([0]))
    await first.stop()
    t.expect(aws.fifo('source')).toMatchObject({ size: 9, hidden: 0 })
    const releases = aws.calls('ChangeMessageVisibilityBatch').filter((it) => it.Entries?.[0]?.VisibilityTimeout === 0)
    t.expect(new Set(releases.map(({ Entries }) => Entries?.length))).toEqual(new Set([9]))
    await start((bus) => bus.handle(Ordered, atLeastOnce, ({ n }) => void log.push(n)))
    await eventually(() => t.expect(log).toEqual(upTo(10)))
  })

  test('are not deleted past one whose delete fails, and none runs twice', async (t) => {
    const { aws, start, send } = await setUp(t)
    await send(Ordered, 10)
    const log: number[] = []
    const handles = new Set<string | undefined>()
    aws.intercept.DeleteMessageBatch = ({ Entries = [] }) => {
      for (const { ReceiptHandle } of Entries) handles.add(ReceiptHandle)
      return refusal('InternalError', 'injected', 500)
    }
    await start((bus) =>
      bus.handle(Ordered, atLeastOnce, async ({ n }) => {
        if (n === 1) await eventually(() => t.expect(handles.size).toBe(1))
        log.push(n)
      }),
    )
    await eventually(() => t.expect(log.length === 10 && aws.calls('DeleteMessageBatch').length > 2).toBe(true))
    t.expect(handles.size).toBe(1)
    aws.intercept.DeleteMessageBatch = undefined
    await eventually(() => t.expect(aws.fifo('source').size).toBe(0))
    t.expect(log).toEqual(upTo(10))
  })
})

describe.runIf(available).concurrent('requests that fail', () => {
  test('a FIFO send whose answer is lost is resent, and stored once', async (t) => {
    const { aws, send } = await setUp(t)
    aws.intercept.SendMessageBatch = async (_, pass) => {
      const answer = await pass()
      return aws.calls('SendMessageBatch').length === 2 ? refusal('InternalError', 'injected', 500) : answer
    }
    await send(Ordered, 3)
    t.expect(aws.calls('SendMessageBatch')).toHaveLength(4)
    t.expect(aws.fifo('source').size).toBe(3)
  })

  test('only the failed entries of a send or a delete are repeated', async (t) => {
    const { aws, start, send } = await setUp(t)
    const onceEach = (seen: Set<unknown>) =>
      failing(
        ({ Id, MessageBody, ReceiptHandle = MessageBody }) =>
          Number(Id) % 2 === 0 && !seen.has(ReceiptHandle) && Boolean(seen.add(ReceiptHandle)),
        'InternalError',
        false,
      )
    const [sends, deletes] = [new Set(), new Set()]
    aws.intercept.SendMessageBatch = onceEach(sends)
    aws.intercept.DeleteMessageBatch = onceEach(deletes)
    await send(Plain, 30)
    const log: number[] = []
    let acknowledged = 0
    await start((bus) => {
      bus.on('acknowledged', () => acknowledged++)
      bus.handle(Plain, atLeastOnce, ({ n }) => void log.push(n))
    })
    await eventually(() => t.expect(acknowledged).toBe(30))
    t.expect(sorted(log)).toEqual(upTo(30))
    t.expect(Math.min(sends.size, deletes.size)).toBeGreaterThan(0)
    t.expect(aws.calls('DeleteMessageBatch').flatMap(({ Entries = [] }) => Entries)).toHaveLength(30 + deletes.size)
  })

  test('a message that makes AWS refuse its whole batch fails alone', async (t) => {
    const { aws, sender } = await setUp(t)
    aws.intercept.SendMessageBatch = ({ Entries }, pass) =>
      Entries?.some(({ MessageBody }) => MessageBody === '{"n":1}') ? refusal('InvalidMessageContents') : pass()
    const results = await Promise.allSettled(upTo(3).map((n) => sender.send(Plain, { n })))
    t.expect(results).toMatchObject([
      { status: 'fulfilled' },
      { reason: { code: 'SEND_REFUSED', outcome: 'rejected' } },
      { status: 'fulfilled' },
    ])
  })

  test('a receive that is never answered times out, shows in health and is made again', async (t) => {
    const { aws, start, send } = await setUp(t)
    aws.intercept.ReceiveMessage = silence
    const log: number[] = []
    const bus = await start((it) => it.handle(Plain, atLeastOnce, ({ n }) => void log.push(n)), {
      requestTimeoutMs: 3000,
    })
    await eventually(() => t.expect(JSON.stringify(bus.health().problems)).toContain('no answer within 4000 ms'))
    aws.intercept.ReceiveMessage = undefined
    await send(Plain, 1)
    await eventually(() => t.expect([log, bus.health().status]).toEqual([[0], 'healthy']))
  })

  test('polls that come back empty at once do not spin', async (t) => {
    const { aws, start } = await setUp(t)
    aws.intercept.ReceiveMessage = () => reply({})
    const startedAt = performance.now()
    await start((bus) => bus.handle(Plain, atLeastOnce, () => undefined))
    await eventually(() => t.expect(aws.calls('ReceiveMessage').length).toBeGreaterThan(20))
    t.expect(performance.now() - startedAt).toBeGreaterThan(900)
  })

  test('a stop leaves no socket open, though a poll is never answered', async (t) => {
    const { aws, start, sender } = await setUp(t)
    aws.intercept.ReceiveMessage = silence
    const bus = await start((it) => it.handle(Plain, atLeastOnce, () => undefined))
    await eventually(() => t.expect(new Set(aws.calls('ReceiveMessage').map((it) => it.QueueUrl)).size).toBe(2))
    await Promise.all([bus.stop({ timeoutMs: 0 }), sender.stop()])
    await eventually(async () => t.expect(await promisify(aws.server.getConnections.bind(aws.server))()).toBe(0))
  })

  test('a delete outlasts a credential provider that fails for a while, and its message runs once', async (t) => {
    const { start, send } = await setUp(t)
    await send(Ordered, 3)
    let failures = 0
    const credentials = () =>
      failures-- > 0
        ? Promise.reject(Object.assign(new Error('by STS'), { code: 'ECONNRESET' }))
        : Promise.resolve({ ...access.credentials, expiration: new Date(Date.now() - 1) })
    const log: number[] = []
    let acknowledged = 0
    const worker = (bus: Bus) => {
      bus.on('acknowledged', () => acknowledged++)
      bus.handle(Ordered, atLeastOnce, ({ n }) => {
        if (log.push(n) === 1) failures = 4
      })
    }
    await start(worker, { credentials })
    await eventually(() => t.expect(acknowledged).toBe(3))
    t.expect([log, failures < 0]).toEqual([upTo(3), true])
  })

  test('wrong keys fail the start without showing a secret, and narrow permissions do not', async (t) => {
    const { aws, start } = await setUp(t)
    aws.intercept.GetQueueUrl = () => refusal('SignatureDoesNotMatch', 'x-amz-security-token:hunter2', 403)
    const credentials = () => Promise.resolve({ accessKeyId: 'a', secretAccessKey: 'hunter2', sessionToken: 'hunter2' })
    const error: unknown = await start(undefined, { credentials }).catch((reason: unknown) => reason)
    t.expect(error).toMatchObject({ code: 'AUTHENTICATION_FAILED' })
    t.expect(inspect(error, { depth: null })).not.toContain('hunter2')
    aws.intercept.GetQueueUrl = () => refusal('AccessDenied', 'injected', 403)
    t.expect((await start()).health().status).toBe('healthy')
  })
})

describe.runIf(available).concurrent('dead letters', () => {
  async function withLetters(t: TestContext, count: number) {
    const world = await setUp(t)
    await world.send(Plain, count)
    let acknowledged = 0
    const worker = await world.start((bus) => {
      bus.on('acknowledged', () => acknowledged++)
      bus.handle(Plain, atLeastOnce, () => Promise.reject(new PermanentError('no')))
    })
    await eventually(() => t.expect(acknowledged).toBe(count))
    await worker.stop()
    const counts = async () => {
      const QueueUrl = (await world.urls()).find((url) => url.endsWith('_dead'))
      const { Attributes } = await queues.send(new GetQueueAttributesCommand({ QueueUrl, AttributeNames: ['All'] }))
      const { ApproximateNumberOfMessages: visible, ApproximateNumberOfMessagesNotVisible: hidden } = Attributes ?? {}
      return { visible: Number(visible), hidden: Number(hidden) }
    }
    return { ...world, counts }
  }

  test('a scan sees each once though receives come back empty or repeat, and gives all back', async (t) => {
    const { aws, sender, counts } = await withLetters(t, 25)
    const emptyUntil = performance.now() + 3500
    let receives = 0
    aws.intercept.ReceiveMessage = (input, pass) => {
      if (performance.now() < emptyUntil || ++receives % 2 === 0) return reply({})
      return pass(receives < 4 ? { ...input, VisibilityTimeout: 0 } : input)
    }
    t.expect(sorted(numbersOf(await lettersOf(sender, Plain)))).toEqual(upTo(25))
    t.expect(await counts()).toEqual({ visible: 25, hidden: 0 })
  })

  test('a scan that outlasts the lease keeps its letters hidden, until it is left', async (t) => {
    const { start, counts, aws } = await withLetters(t, 5)
    const bus = await start(undefined, { leaseMs: 3000 })
    const letters = bus.deadLetters(Plain).list()[Symbol.asyncIterator]()
    await letters.next()
    await delay(5000)
    const QueueUrl = aws.calls('ReceiveMessage').at(-1)?.QueueUrl
    t.expect(await queues.send(new ReceiveMessageCommand({ QueueUrl }))).not.toHaveProperty('Messages')
    await letters.return?.()
    t.expect(await counts()).toEqual({ visible: 5, hidden: 0 })
  })

  test('letters that come back to a scan are not shown twice, and do not hide the rest while the count lags', async (t) => {
    const { aws, sender } = await withLetters(t, 15)
    aws.intercept.GetQueueAttributes = async (_, pass) => {
      const { Attributes } = JSON.parse((await pass()).body) as { Attributes: object }
      return reply({ Attributes: { ...Attributes, ApproximateNumberOfMessages: '10' } })
    }
    let first: Reply | undefined
    let repeats = 0
    aws.intercept.ReceiveMessage = async (_, pass) => {
      if (first === undefined) return (first = await pass())
      return ++repeats <= 4 ? delay(500, first) : pass()
    }
    t.expect(sorted(numbersOf(await lettersOf(sender, Plain)))).toEqual(upTo(15))
  })

  test('a scan waits for hidden letters though another reader has deleted those that it lost hold of', async (t) => {
    const { aws, start, urls } = await withLetters(t, 15)
    const QueueUrl = (await urls()).find((url) => url.endsWith('_dead'))
    const take = async () =>
      (await queues.send(new ReceiveMessageCommand({ QueueUrl, MaxNumberOfMessages: 10 }))).Messages ?? []
    aws.intercept.ChangeMessageVisibilityBatch = () => refusal('RequestThrottled')
    const shown = new Set<unknown>()
    aws.intercept.ReceiveMessage = async (_, pass) => {
      const answer = await pass()
      const { Messages = [] } = JSON.parse(answer.body) as { Messages?: { MessageId: string }[] }
      for (const { MessageId } of Messages) shown.add(MessageId)
      return answer
    }
    const bus = await start(undefined, { leaseMs: 2000 })
    const letters: DeadLetter[] = []
    for await (const letter of bus.deadLetters(Plain).list()) {
      if (letters.push(letter) > 1) continue
      // The other five stay out of sight until the scan has counted the queue again.
      const censuses = aws.calls('GetQueueAttributes').length
      aws.intercept.ReceiveMessage = (_, pass) =>
        aws.calls('GetQueueAttributes').length > censuses ? pass() : reply({})
      const taken: Awaited<ReturnType<typeof take>> = []
      await eventually(async () => t.expect(taken.push(...(await take()))).toBe(15))
      for (const { MessageId, ReceiptHandle } of taken) {
        const input = { QueueUrl, ReceiptHandle }
        if (shown.has(MessageId)) await queues.send(new DeleteMessageCommand(input))
        else await queues.send(new ChangeMessageVisibilityCommand({ ...input, VisibilityTimeout: 0 }))
      }
    }
    t.expect(sorted(numbersOf(letters))).toEqual(upTo(15))
  })

  test('two scans at once each see every letter', async (t) => {
    const { sender } = await withLetters(t, 30)
    const lists = await Promise.all([lettersOf(sender, Plain), lettersOf(sender, Plain)])
    t.expect(lists.map((letters) => sorted(numbersOf(letters)))).toEqual([upTo(30), upTo(30)])
  })

  test('those that AWS moved in one FIFO group are all listed, with the same refs each time', async (t) => {
    const { aws, sender } = await setUp(t)
    for (const n of upTo(25)) {
      const entry = { Id: '0', MessageBody: `{"n":${n}}`, MessageGroupId: 'key', MessageDeduplicationId: String(n) }
      aws.fifo('dead-letters').send(entry)
    }
    const letters = await lettersOf(sender, Ordered)
    t.expect(numbersOf(letters)).toEqual(upTo(25))
    t.expect(letters[24]).toMatchObject({ reason: 'moved-by-broker', key: 'key' })
    t.expect(await lettersOf(sender, Ordered)).toEqual(letters)
    t.expect(aws.fifo('dead-letters')).toMatchObject({ size: 25, hidden: 0 })
  })

  test('a foreign message of the full 1 MiB counts its attempts, and keeps its bytes and its reason', async (t) => {
    const { start, urls } = await setUp(t)
    let letters = 0
    const bus = await start((it) => {
      it.on('dead-lettered', () => letters++)
      it.handle(Plain, atLeastOnce, () => Promise.reject(new Error('no')))
    })
    const MessageBody = '{"n":1}'.padEnd(1024 * 1024)
    await queues.send(
      new SendMessageCommand({ QueueUrl: (await urls()).find((url) => !/_(dead|wait)$/.test(url)), MessageBody }),
    )
    await eventually(() => t.expect(letters).toBe(1))
    const [letter] = await lettersOf(bus, Plain)
    t.expect(letter).toMatchObject({ reason: 'attempts-exhausted', attempts: 3, error: 'no' })
    t.expect(Buffer.from(MessageBody).equals(letter?.body ?? Buffer.of())).toBe(true)
  })
})

describe.runIf(available).concurrent('topology', () => {
  test('a group has raw delivery, both redrive policies, and queues that only its topic may send to', async (t) => {
    const { start, urls } = await setUp(t)
    const Happened = event('happened', { schema, orderBy: () => 'k', retentionMs: 90_500 })
    await start((bus) => bus.subscribe(Happened, atLeastOnce, () => undefined))
    const attributesOf = async (QueueUrl: string) =>
      (await queues.send(new GetQueueAttributesCommand({ QueueUrl, AttributeNames: ['All'] }))).Attributes
    const [live, dead] = await Promise.all((await urls()).sort().map(attributesOf))
    const deadLetterTargetArn = dead?.QueueArn
    t.expect(live).toMatchObject({ MessageRetentionPeriod: '91', FifoThroughputLimit: 'perMessageGroupId' })
    t.expect(dead).toMatchObject({ MessageRetentionPeriod: '1209600', FifoQueue: 'true' })
    t.expect(JSON.parse(live?.RedrivePolicy ?? '')).toEqual({ deadLetterTargetArn, maxReceiveCount: 1000 })

    const TopicArn = /arn:aws:sns:[^"]+/.exec(live?.Policy ?? '')?.[0]
    for (const { Policy = '', QueueArn } of [live ?? {}, dead ?? {}]) {
      const Condition = { ArnEquals: { 'aws:SourceArn': TopicArn } }
      t.expect(JSON.parse(Policy)).toMatchObject({ Statement: [{ Resource: QueueArn, Condition }] })
    }
    const { Subscriptions = [] } = await topics.send(new ListSubscriptionsByTopicCommand({ TopicArn }))
    t.expect(Subscriptions).toMatchObject([{ Endpoint: live?.QueueArn }])
    const SubscriptionArn = Subscriptions[0]?.SubscriptionArn
    t.expect((await topics.send(new GetSubscriptionAttributesCommand({ SubscriptionArn }))).Attributes).toMatchObject({
      RawMessageDelivery: 'true',
      RedrivePolicy: JSON.stringify({ deadLetterTargetArn }),
    })
  })

  const unlisted =
    '<ListSubscriptionsByTopicResponse><ListSubscriptionsByTopicResult><Subscriptions/></ListSubscriptionsByTopicResult></ListSubscriptionsByTopicResponse>'
  const throttled =
    '<ErrorResponse><Error><Code>Throttling</Code><Message>Rate exceeded</Message></Error></ErrorResponse>'
  test.for([
    ['a new subscription is slow to be listed', 'ListSubscriptionsByTopic', { status: 200, body: unlisted }],
    ['the list of subscriptions is throttled', 'ListSubscriptionsByTopic', { status: 400, body: throttled }],
    ['the list of topics is throttled', 'ListTopics', { status: 400, body: throttled }],
  ] as const)('a group starts though %s', async ([, action, answer], t) => {
    const { aws, start } = await setUp(t)
    const Happened = event('happened', { schema })
    let calls = 0
    aws.interceptSns[action] = () => (++calls <= 7 ? answer : undefined)
    const log: number[] = []
    const bus = await start((it) => it.subscribe(Happened, atLeastOnce, ({ n }) => void log.push(n)))
    t.expect(calls).toBeGreaterThan(7)
    await bus.publish(Happened, { n: 1 })
    await eventually(() => t.expect(log).toEqual([1]))
  })

  test('orderBy added is refused before anything is created, and so is a retention over 14 days', async (t) => {
    const { sender, send, urls } = await setUp(t)
    await send(Plain, 1)
    await t.expect(sender.send(command('plain', { schema, orderBy: () => 'k' }), { n: 1 })).rejects.toMatchObject({
      code: 'TOPOLOGY_CONFLICT',
    })
    await t
      .expect(sender.send(command('long', { schema, retentionMs: 15 * 86_400_000 }), { n: 1 }))
      .rejects.toMatchObject({
        code: 'UNSUPPORTED',
      })
    t.expect(await urls()).toHaveLength(3)
  })
})
