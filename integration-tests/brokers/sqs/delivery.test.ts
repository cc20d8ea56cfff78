import { randomUUID } from 'node:crypto'
import { setTimeout as delay } from 'node:timers/promises'
import { paginateListTopics, SNS } from '@aws-sdk/client-sns'
import { SQS } from '@aws-sdk/client-sqs'
import { afterAll, describe, test, vi, type TestContext } from 'vitest'
import { command, createBus, event, PermanentError, type Bus, type ExistingResource } from 'waybill'
import { snsTopic, sqs, sqsQueue, type SqsOptions } from 'waybill/sqs'
import { systemClock, type Transport } from '@waybill/core/transport'
import { z } from 'zod'
import { refusal, reply, StandIn, type Interceptor } from './stand-in/stand-in.js'
import { need } from '../../support/servers.js'

const url = (await need('sqs'))?.sqs
const endpoint = new URL(url ?? 'sqs://none').searchParams.get('endpoint') ?? 'http://127.0.0.1:1'
const access = { region: 'us-east-1', endpoint, credentials: { accessKeyId: 'test', secretAccessKey: 'test' } }
const [queues, topics] = [new SQS(access), new SNS(access)]
afterAll(() => [queues, topics].forEach((client) => client.destroy()))

const DAY_MS = 86_400_000
const schema = z.object({ n: z.int() })
const atLeastOnce = { delivery: 'at-least-once', retry: { attempts: 3, delayMs: 10 } } as const
const quiet = { debug() {}, info() {}, warn() {}, error() {} }
const eventually = (check: () => unknown) => vi.waitFor(check, { timeout: 30_000, interval: 20 })
const attributesOf = async (QueueUrl?: string) =>
  (await queues.getQueueAttributes({ QueueUrl, AttributeNames: ['All'] })).Attributes ?? {}

/** A namespace of one test's own, which also starts the names of the other service's resources. */
async function setUp({ onTestFinished }: TestContext) {
  const namespace = randomUUID().slice(0, 8)
  const aws = await new StandIn(endpoint).listen()
  const buses: Bus[] = []
  const urls = async () => (await queues.listQueues({ QueueNamePrefix: namespace })).QueueUrls ?? []
  async function arns() {
    const all: string[] = []
    for await (const { Topics = [] } of paginateListTopics({ client: topics }, {}))
      all.push(...Topics.map(({ TopicArn = '' }) => TopicArn))
    return all.filter((arn) => arn.includes(namespace))
  }
  onTestFinished(async () => {
    await Promise.all(buses.map((bus) => bus.stop({ timeoutMs: 0 })))
    aws.close()
    for (const TopicArn of await arns()) await topics.deleteTopic({ TopicArn })
    for (const QueueUrl of await urls()) await queues.deleteQueue({ QueueUrl })
  })
  async function start(register?: (bus: Bus) => unknown, options?: Partial<SqsOptions>, adapt = (it: Transport) => it) {
    const transport = adapt(sqs({ ...access, pollWaitMs: 1000, ...options }))
    const bus = createBus({ service: 'test', namespace, transport, logger: quiet })
    buses.push(bus)
    register?.(bus)
    await bus.start()
    return bus
  }
  return { namespace, aws, start, urls, arns }
}

/** Only the adapter's dates move, so the core would still hold back a message that it let through early. */
const ahead =
  (ms: number) =>
  (transport: Transport): Transport => ({
    ...transport,
    connect: (context) => transport.connect({ ...context, clock: { ...systemClock, now: () => Date.now() + ms } }),
  })

const undelayed: Interceptor = (input, pass) =>
  pass({ ...input, Entries: input.Entries?.map((entry) => ({ ...entry, DelaySeconds: 0 })) })

describe.runIf(url).concurrent('long waits', () => {
  const Later = command('later', { schema })

  test('a week is waited out beside the live queue: parked, copied when old, and moved over at the end', async (t) => {
    const { aws, start, urls } = await setUp(t)
    // The emulator's time cannot be moved, so each hop is recorded and then cut short.
    const hops: string[] = []
    aws.intercept.SendMessageBatch = (input, pass) => {
      const { DelaySeconds } = input.Entries?.[0] ?? {}
      hops.push(`${input.QueueUrl?.endsWith('_wait') === true ? 'wait' : 'live'} ${DelaySeconds}`)
      return undelayed(input, pass)
    }
    aws.intercept.ChangeMessageVisibilityBatch = (input, pass) => {
      hops.push('park')
      return pass({ ...input, Entries: input.Entries?.map((entry) => ({ ...entry, VisibilityTimeout: 1 })) })
    }
    const options = { endpoint: aws.endpoint, leaseMs: 4000 }
    const runs: number[] = []
    const work = (bus: Bus) => bus.handle(Later, atLeastOnce, ({ n }) => void runs.push(n))
    const runUntil = async (hop: RegExp, shiftMs: number) => {
      const from = hops.length
      const worker = await start(work, options, ahead(shiftMs))
      await eventually(() => t.expect(hops[from]).toMatch(hop))
      await worker.stop()
      // What was parked meanwhile has to show before the next worker looks.
      await delay(1000)
    }
    await (await start(undefined, options)).send(Later, { n: 1 }, { delayMs: 7 * DAY_MS })
    t.expect(hops).toEqual(['wait 900'])
    await runUntil(/^park$/, 0)
    await runUntil(/^wait 900$/, 2 * DAY_MS)
    await runUntil(/^live 5\d\d$/, 7 * DAY_MS - 600_000)
    t.expect(runs).toEqual([])

    const [live, , wait] = await Promise.all((await urls()).sort().map(attributesOf))
    t.expect(live).toMatchObject({ MessageRetentionPeriod: String(7 * 86_400 + 900) })
    t.expect(wait).toMatchObject({ MessageRetentionPeriod: String(14 * 86_400) })
    t.expect(wait).not.toHaveProperty('RedrivePolicy')
  })

  test('one that came due while no worker ran is handled once, unsuspected, though a move fails', async (t) => {
    const { aws, start, urls } = await setUp(t)
    const sender = await start(undefined, { endpoint: aws.endpoint }, ahead(-DAY_MS))
    aws.intercept.SendMessageBatch = undelayed
    await sender.send(Later, { n: 1 }, { delayMs: 1, headers: { trace: 'ü' } })
    t.expect(aws.calls('SendMessageBatch')).toMatchObject([{ QueueUrl: t.expect.stringMatching(/_wait$/) as string }])
    aws.intercept.SendMessageBatch = (_, pass) =>
      aws.calls('SendMessageBatch').length <= 3 ? refusal('RequestThrottled') : pass()
    const runs: unknown[] = []
    await start(
      (bus) => bus.handle(Later, atLeastOnce, (_, { attempt, headers }) => void runs.push([attempt, headers])),
      {
        endpoint: aws.endpoint,
      },
    )
    await eventually(() => t.expect(aws.calls('DeleteMessageBatch')).toHaveLength(2))
    t.expect(runs).toEqual([[1, { trace: 'ü' }]])
    t.expect((await urls()).filter((it) => it.includes('journal'))).toEqual([])
  })

  test('nothing more is parked in a queue that hides 100,000', async (t) => {
    const { aws, start } = await setUp(t)
    aws.intercept.SendMessageBatch = undelayed
    const sender = await start(undefined, { endpoint: aws.endpoint })
    await sender.send(Later, { n: 1 }, { delayMs: DAY_MS })
    aws.intercept.SendMessageBatch = undefined
    aws.intercept.GetQueueAttributes = async (_, pass) => {
      const answer = await pass()
      const { Attributes } = JSON.parse(answer.body) as { Attributes: object }
      return reply({ Attributes: { ...Attributes, ApproximateNumberOfMessagesNotVisible: '100000' } })
    }
    await start((bus) => bus.handle(Later, atLeastOnce, () => undefined), { endpoint: aws.endpoint, leaseMs: 1000 })
    await eventually(() => t.expect(aws.calls('DeleteMessageBatch')).toHaveLength(1))
    t.expect(aws.calls('SendMessageBatch')[1]).toMatchObject({ Entries: [{ DelaySeconds: 900 }] })
    t.expect(aws.calls('ChangeMessageVisibilityBatch')).toEqual([])
  })
})

describe.runIf(url).concurrent('existing topology', () => {
  const retentionMs = 4 * DAY_MS

  test("a queue's backlog is handled with retries and a redrive that neither it nor its redrive policy sees", async (t) => {
    const { namespace, aws, start } = await setUp(t)
    const theirDead = await attributesOf((await queues.createQueue({ QueueName: `${namespace}-dlq` })).QueueUrl)
    const RedrivePolicy = JSON.stringify({ deadLetterTargetArn: theirDead.QueueArn, maxReceiveCount: 1 })
    const QueueName = `${namespace}-orders`
    const { QueueUrl } = await queues.createQueue({
      QueueName,
      Attributes: { RedrivePolicy, MaximumMessageSize: '262144' },
    })
    const before = await attributesOf(QueueUrl)
    const { MessageId } = await queues.sendMessage({ QueueUrl, MessageBody: '{"n":1}' })

    const Order = command('order', { schema, retentionMs, existing: sqsQueue(QueueName) })
    const runs: unknown[] = []
    let letters = 0
    const bus = await start(
      (it) => {
        it.on('dead-lettered', () => letters++)
        it.handle(Order, atLeastOnce, (_, { id, attempt }) => {
          if (runs.push([id, attempt]) <= 3) throw new Error('not yet')
        })
      },
      { endpoint: aws.endpoint },
    )
    await eventually(() => t.expect(letters).toBe(1))
    t.expect(await bus.deadLetters(Order).redrive()).toBe(1)
    await eventually(() => t.expect(runs).toEqual([1, 2, 3, 1].map((attempt) => [MessageId, attempt])))
    await bus.stop()
    t.expect(aws.calls('SendMessageBatch').filter((call) => call.QueueUrl?.endsWith(QueueName))).toEqual([])
    t.expect(await attributesOf(QueueUrl)).toEqual(before)

    await (await start()).send(Order, { n: 2 })
    t.expect((await queues.receiveMessage({ QueueUrl })).Messages).toMatchObject([{ Body: '{"n":2}' }])
  })

  test('a group takes over a queue that SNS feeds without raw delivery, while a new group gets its own', async (t) => {
    const { namespace, start } = await setUp(t)
    const [topic, queue] = [`${namespace}-paid`, `${namespace}-billing`]
    const { TopicArn } = await topics.createTopic({ Name: topic })
    const { QueueArn } = await attributesOf((await queues.createQueue({ QueueName: queue })).QueueUrl)
    const Paid = event('paid', { schema, retentionMs, existing: snsTopic(topic, { queues: { billing: queue } }) })
    const log: Record<string, unknown[]> = { billing: [], audit: [] }
    const subscribe = (bus: Bus) => {
      for (const [group, seen] of Object.entries(log)) {
        bus.subscribe(Paid, { ...atLeastOnce, group }, ({ n }, { id, headers }) => void seen.push([n, id, headers]))
      }
    }
    await t.expect(start(subscribe)).rejects.toMatchObject({ code: 'TOPOLOGY_MISSING' })

    await topics.subscribe({ TopicArn, Protocol: 'sqs', Endpoint: QueueArn })
    const bus = await start()
    await bus.publish(Paid, { n: 1 }, { id: 'ours', headers: { trace: 'ü' } })
    const MessageAttributes = { tenant: { DataType: 'String', StringValue: 'a' } }
    await start(subscribe)
    const { MessageId } = await topics.publish({ TopicArn, Message: '{"n":2}', MessageAttributes })
    await eventually(() => {
      t.expect(log.billing?.toSorted()).toEqual([
        [1, 'ours', { trace: 'ü' }],
        [2, MessageId, { tenant: 'a' }],
      ])
      t.expect(log.audit).toContainEqual([2, t.expect.any(String), { tenant: 'a' }])
    })
    t.expect((await topics.listSubscriptionsByTopic({ TopicArn })).Subscriptions).toHaveLength(2)
  })

  test('a FIFO queue keeps one order for both kinds of sender, and a redrive that would break it is refused', async (t) => {
    const { namespace, start } = await setUp(t)
    const QueueName = `${namespace}-ledger.fifo`
    const { QueueUrl } = await queues.createQueue({ QueueName, Attributes: { FifoQueue: 'true' } })
    const Post = command('post', { schema, retentionMs, orderBy: () => 'a', existing: sqsQueue(QueueName) })
    const sender = await start()
    for (const n of [0, 2, 4]) {
      await queues.sendMessage({
        QueueUrl,
        MessageBody: `{"n":${n}}`,
        MessageGroupId: 'a',
        MessageDeduplicationId: `${n}`,
      })
      await sender.send(Post, { n: n + 1 })
    }
    const log: number[] = []
    await start((bus) =>
      bus.handle(Post, { ...atLeastOnce, concurrency: 4 }, ({ n }) => {
        if (log.push(n) === 3) throw new PermanentError('no')
      }),
    )
    await eventually(() => t.expect(log).toEqual([0, 1, 2, 3, 4, 5]))
    await t.expect(sender.deadLetters(Post).redrive()).rejects.toMatchObject({ code: 'UNSUPPORTED' })
    t.expect(await sender.deadLetters(Post).purge()).toBe(1)
  })

  test('on a topic of mixed types, filters on both sides see the attributes, and more than ten do not harm', async (t) => {
    const { namespace, start } = await setUp(t)
    const { TopicArn } = await topics.createTopic({ Name: namespace })
    const { QueueUrl } = await queues.createQueue({ QueueName: namespace })
    const Attributes = { RawMessageDelivery: 'true', FilterPolicy: '{"type":["paid"],"tenant":["b"]}' }
    await topics.subscribe({ TopicArn, Protocol: 'sqs', Endpoint: (await attributesOf(QueueUrl)).QueueArn, Attributes })
    const paid = (filterPolicy: Record<string, string[]>) =>
      event('paid', {
        schema,
        existing: snsTopic(namespace, { attributes: { type: 'paid', tenant: 'a' }, filterPolicy }),
      })
    const Paid = paid({ type: ['paid'] })
    const ids = new Map<number, string>()
    const bus = await start((it) => it.subscribe(Paid, atLeastOnce, ({ n }, { id }) => void ids.set(n, id)))
    const publish = (n: number, type: string) => {
      const names = ['type', ...Array.from({ length: 10 }, (_, index) => `extra${index}`)]
      const MessageAttributes = Object.fromEntries(
        names.map((name) => [name, { DataType: 'String', StringValue: type }]),
      )
      return topics.publish({ TopicArn, Message: `{"n":${n}}`, MessageAttributes })
    }
    await publish(0, 'cancelled')
    const { MessageId } = await publish(1, 'paid')
    await bus.publish(Paid, { n: 2 }, { id: 'two' })
    await bus.publish(Paid, { n: 3 }, { id: 'three', headers: { tenant: 'b' } })
    await eventually(() => t.expect(Object.fromEntries(ids)).toEqual({ 1: MessageId, 2: 'two', 3: 'three' }))
    const { Messages } = await queues.receiveMessage({ QueueUrl, MaxNumberOfMessages: 10 })
    t.expect(Messages).toMatchObject([{ Body: '{"n":3}' }])
    await t
      .expect(start((it) => it.subscribe(paid({ type: ['all'] }), atLeastOnce, () => undefined)))
      .rejects.toThrow('filter policy')
  })

  test('a change of `existing` that would strand, double or steal messages is refused', async (t) => {
    const { namespace, start } = await setUp(t)
    const [fifo, other] = [`${namespace}.fifo`, `${namespace}-other`]
    const { TopicArn } = await topics.createTopic({ Name: namespace })
    await topics.createTopic({ Name: other })
    await queues.createQueue({ QueueName: fifo, Attributes: { FifoQueue: 'true' } })
    const { QueueArn } = await attributesOf((await queues.createQueue({ QueueName: namespace })).QueueUrl)
    await topics.subscribe({ TopicArn, Protocol: 'sqs', Endpoint: QueueArn })
    const base = { schema, retentionMs }
    const handle = (existing?: ExistingResource) => (bus: Bus) =>
      bus.handle(command('post', { ...base, orderBy: () => 'k', existing }), atLeastOnce, () => undefined)
    const subscribe = (existing: ExistingResource) => (bus: Bus) =>
      bus.subscribe(event('paid', { ...base, existing }), atLeastOnce, () => undefined)
    await Promise.all([start(handle()), start(subscribe(snsTopic(namespace)))])
    await t.expect(start(handle(sqsQueue(fifo)))).rejects.toThrow('would run beside the queue')
    await t
      .expect(start(subscribe(snsTopic(namespace, { queues: { test: namespace } }))))
      .rejects.toThrow('would run beside the subscription')
    await t.expect(start(subscribe(snsTopic(other)))).rejects.toThrow('has no policy that lets the topic')
    const both = (bus: Bus) =>
      ['a', 'b'].map((name) =>
        bus.handle(command(name, { ...base, existing: sqsQueue(namespace) }), atLeastOnce, () => undefined),
      )
    await t.expect(start(both)).rejects.toThrow('reads it already')
  })

  test("a queue that keeps less than the contract's retention is a conflict", async (t) => {
    const { namespace, start, urls } = await setUp(t)
    await queues.createQueue({ QueueName: namespace })
    const Order = command('order', { schema, existing: sqsQueue(namespace) })
    await t
      .expect(start((bus) => bus.handle(Order, atLeastOnce, () => undefined)))
      .rejects.toMatchObject({ code: 'TOPOLOGY_CONFLICT' })
    t.expect(await urls()).toHaveLength(1)
  })
})

describe.runIf(url).concurrent('broadcast and transient', () => {
  test('a sweep takes an abandoned queue with its subscription, and spares a live one whatever its own clock says', async (t) => {
    const { start, urls, arns } = await setUp(t)
    const Changed = event('changed', { schema })
    const listen = (bus: Bus) => bus.subscribe(Changed, { ...atLeastOnce, broadcast: true }, () => undefined)
    const gaps: unknown[] = []
    const first = await start(listen, { leaseMs: 2000 })
    first.on('gap', (gap) => gaps.push(gap))
    const [[alive = ''], [TopicArn]] = [await urls(), await arns()]
    const QueueName = alive.slice(alive.lastIndexOf('/') + 1, -12) + '0'.repeat(12)
    const tags = { 'waybill-keep-until': new Date(Date.now() - 5000).toISOString() }
    const { QueueUrl: dead } = await queues.createQueue({ QueueName, tags })
    await topics.subscribe({ TopicArn, Protocol: 'sqs', Endpoint: (await attributesOf(dead)).QueueArn })
    await Promise.all([
      start(listen, { leaseMs: 2000 }, ahead(DAY_MS)),
      start(listen, { leaseMs: 2000 }, ahead(DAY_MS)),
    ])
    await eventually(async () => t.expect(await urls()).not.toContain(dead))
    t.expect(await urls()).toContain(alive)
    t.expect(gaps).toEqual([])
    t.expect((await topics.listSubscriptionsByTopic({ TopicArn })).Subscriptions).toHaveLength(3)
  })

  test('a subscriber that finds its topic full sweeps past live queues, and then subscribes', async (t) => {
    const { aws, start, urls } = await setUp(t)
    const Changed = event('changed', { schema })
    const listen = (bus: Bus) => bus.subscribe(Changed, { ...atLeastOnce, broadcast: true }, () => undefined)
    const first = await start(listen)
    const prefix = (await urls()).join().replace(/^.*\/|.{12}$/g, '')
    await first.stop()
    for (const [suffix, fromNowMs] of Object.entries({ x: DAY_MS, y: -DAY_MS, z: DAY_MS })) {
      const tags = { 'waybill-keep-until': new Date(Date.now() + fromNowMs).toISOString() }
      await queues.createQueue({ QueueName: prefix + suffix, tags })
    }
    const body = '<ErrorResponse><Error><Code>SubscriptionLimitExceeded</Code></Error></ErrorResponse>'
    aws.interceptSns.Subscribe = () => (aws.calls('DeleteQueue').length === 0 ? { status: 403, body } : undefined)
    await start(listen, { endpoint: aws.endpoint })
    t.expect(aws.calls('DeleteQueue').map(({ QueueUrl }) => QueueUrl?.at(-1))).toEqual(['y'])
  })

  test('transient messages are deleted a receive at a time, also by a handler that takes them one by one', async (t) => {
    const { aws, start, urls } = await setUp(t)
    const Quote = command('quote', { schema, durability: 'transient' })
    const sender = await start()
    await Promise.all(Array.from({ length: 10 }, (_, n) => sender.send(Quote, { n })))
    const runs: number[] = []
    await start(
      (bus) => bus.handle(Quote, { delivery: 'at-most-once', concurrency: 1 }, ({ n }) => void runs.push(n)),
      {
        endpoint: aws.endpoint,
      },
    )
    await eventually(() => t.expect(runs).toHaveLength(10))
    t.expect(aws.calls('DeleteMessageBatch')).toHaveLength(1)
    t.expect(await urls()).toHaveLength(1)
  })
})
