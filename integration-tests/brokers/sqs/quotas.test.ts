import { setTimeout as delay } from 'node:timers/promises'
import { SNS } from '@aws-sdk/client-sns'
import { SQS } from '@aws-sdk/client-sqs'
import { applicationOf } from '@waybill/core/operating'
import { deferred, type Transport } from '@waybill/core/transport'
import { describe, test, vi, type TestContext } from 'vitest'
import { command, event, type Bus } from 'waybill'
import { sqsQueue } from 'waybill/sqs'
import { z } from 'zod'
import { failing, refusal, reply, xmlRefusal, type StandIn } from './stand-in/stand-in.js'
import { tampered } from '../../bus/rig.js'
import { access, atLeastOnce, available, eventually, privateEmulator, rigFor } from './rig.js'

vi.setConfig({ maxConcurrency: 10 })

const emulator = privateEmulator()
const schema = z.object({ n: z.int() })
const Job = command('job', { schema })
const Ordered = command('ordered', { schema, orderBy: () => 'one key' })
const Done = event('done', { schema })
const nothing = () => undefined
const upTo = (count: number) => [...Array(count).keys()]
const throttled = xmlRefusal('Throttling', 'Rate exceeded', 400)

function clientsFor({ onTestFinished }: TestContext) {
  const config = { ...access, endpoint: emulator() }
  const [queues, topics] = [new SQS(config), new SNS(config)]
  onTestFinished(() => [queues, topics].forEach((client) => client.destroy()))
  return { queues, topics }
}

/** The action of each request to either service, from now on. */
function record(aws: StandIn): string[] {
  const actions: string[] = []
  aws.gate = ({ headers }, body) =>
    void actions.push(String(headers['x-amz-target'] ?? `SNS.${String(new URLSearchParams(body).get('Action'))}`))
  return actions
}

const idlePolls = (aws: StandIn) => aws.calls('ReceiveMessage').filter((it) => it.WaitTimeSeconds === 20)

describe.runIf(available).concurrent('an idle worker', () => {
  test('with default options makes under ten requests a minute for each contract, and stops with its polls open', async (t) => {
    const { aws, create } = await rigFor(t, emulator())
    const bus = create({ pollWaitMs: undefined })
    for (const n of upTo(4)) bus.handle(command(`job${n}`, { schema }), atLeastOnce, nothing)
    let open = 0
    aws.intercept.ReceiveMessage = (input, pass) => {
      if (input.WaitTimeSeconds !== 20) return pass()
      open++
      return pass().finally(() => open--)
    }
    await bus.start()
    await eventually(() => t.expect(open).toBe(4))
    const [actions, since] = [record(aws), performance.now()]
    await delay(9000)
    const ofContracts = actions.filter((action) => !action.endsWith('GetQueueUrl'))
    t.expect(ofContracts.length / 4 / ((performance.now() - since) / 60_000)).toBeLessThan(10)
    await bus.stop()
    t.expect(open).toBe(4)
  })

  test("leaves a poll that hides the next worker's messages only briefly, and keeps their order", async (t) => {
    const { aws, create } = await rigFor(t, emulator())
    const options = { leaseMs: 600_000 }
    const first = create(options)
    first.handle(Ordered, atLeastOnce, nothing)
    await first.start()
    await eventually(() => t.expect(idlePolls(aws)).toHaveLength(1))
    await first.stop()
    const sender = create()
    await sender.start()
    await sender.send(Ordered, { n: 0 })
    await eventually(() => t.expect(aws.fifo('source').hidden).toBe(1))
    for (const n of [1, 2]) await sender.send(Ordered, { n })
    const runs: number[][] = []
    const second = create(options)
    second.handle(Ordered, atLeastOnce, ({ n }, { attempt }) => void runs.push([n, attempt]))
    await second.start()
    await eventually(() => t.expect(runs).toEqual(upTo(3).map((n) => [n, 1])))
  })

  test('starts a handler only under a whole lease, and none of a key whose first message may have gone back', async (t) => {
    const { aws, create } = await rigFor(t, emulator())
    const bus = create()
    const runs: number[] = []
    bus.handle(Ordered, atLeastOnce, ({ n }) => void runs.push(n))
    await bus.start()
    await eventually(() => t.expect(idlePolls(aws)).toHaveLength(1))
    const extensions: unknown[] = []
    aws.intercept.ChangeMessageVisibilityBatch = (input, pass) => {
      extensions.push([runs.length, input.Entries?.map((it) => it.VisibilityTimeout)])
      const stale = extensions.length === 1
      return failing(({ Id }) => stale && Id === '0', 'ReceiptHandleIsInvalid', true)(input, pass)
    }
    const store = (n: number) =>
      aws
        .fifo('source')
        .send({ Id: '0', MessageBody: `{"n":${n}}`, MessageGroupId: 'k', MessageDeduplicationId: `${n}` })
    upTo(3).forEach(store)
    await eventually(() => t.expect(runs).toEqual(upTo(3)))
    await eventually(() => t.expect(idlePolls(aws)).toHaveLength(2))
    store(3)
    await eventually(() => t.expect(runs).toEqual(upTo(4)))
    t.expect(extensions).toEqual([
      [0, [30, 30, 30]],
      [0, [0, 0]],
      [3, [30]],
    ])
  })

  test("leaves no poll on someone else's queue, whose redrive policy may allow few receives", async (t) => {
    const { aws, create, namespace } = await rigFor(t, emulator())
    const { QueueUrl } = await clientsFor(t).queues.createQueue({ QueueName: namespace })
    const bus = create()
    bus.handle(command('theirs', { schema, retentionMs: 60_000, existing: sqsQueue(namespace) }), atLeastOnce, nothing)
    await bus.start()
    const theirs = () => aws.calls('ReceiveMessage').filter((it) => it.QueueUrl === QueueUrl)
    await eventually(() => t.expect(theirs().length).toBeGreaterThan(7))
    t.expect(new Set(theirs().map((it) => it.WaitTimeSeconds))).toEqual(new Set([1]))
  })
})

describe.runIf(available).concurrent('quotas', () => {
  test('an idle publisher asks nothing of SNS, and a throttled ping is an answer', async (t) => {
    const { aws, create } = await rigFor(t, emulator())
    const bus = create({ requestTimeoutMs: 4000 })
    await bus.start()
    await bus.publish(Done, { n: 1 })
    const actions = record(aws)
    aws.intercept.GetQueueUrl = () => refusal('RequestThrottled')
    await eventually(() => t.expect(actions.length).toBeGreaterThan(1))
    t.expect([new Set(actions), bus.health().status]).toEqual([new Set(['AmazonSQS.GetQueueUrl']), 'healthy'])
  })

  test('a throttled publish is resent with no look-up, and shows in health until it is over', async (t) => {
    const { aws, create } = await rigFor(t, emulator())
    const bus = create()
    await bus.start()
    await bus.publish(Done, { n: 1 })
    const actions = record(aws)
    let [tries, problems] = [0, '']
    aws.interceptSns.PublishBatch = () => {
      problems = JSON.stringify(bus.health().problems)
      return ++tries <= 4 ? throttled : undefined
    }
    await bus.publish(Done, { n: 2 })
    t.expect(actions.filter((it) => it.startsWith('SNS'))).toEqual(upTo(5).map(() => 'SNS.PublishBatch'))
    t.expect(problems).toMatch(/request quota.*Rate exceeded/)
    await eventually(() => t.expect(bus.health().status).toBe('healthy'))
  })

  test('a start outlasts throttled look-ups, and repeats them one at a time', async (t) => {
    const { aws, create } = await rigFor(t, emulator())
    const bus = create()
    for (const n of upTo(8)) bus.subscribe(event(`done${n}`, { schema }), atLeastOnce, nothing)
    // With no topic at all there would be nothing to look up.
    await clientsFor(t).topics.createTopic({ Name: 'some' })
    let [refused, until] = [0, 0]
    aws.interceptSns.GetTopicAttributes = () => {
      until ||= performance.now() + 5000
      return performance.now() < until && ++refused > 0 ? throttled : undefined
    }
    await bus.start()
    // Each topic is looked up with and without `.fifo`.
    t.expect(refused).toBeGreaterThan(0)
    t.expect(refused).toBeLessThanOrEqual(2 * 8 + 6)
  })

  test('a start with many contracts has at most 32 look-ups open', async (t) => {
    const { aws, create } = await rigFor(t, emulator())
    const bus = create({}, { sends: upTo(15).map((n) => command(`job${n}`, { schema })) })
    let [open, most] = [0, 0]
    aws.intercept.GetQueueUrl = async (_, pass) => {
      most = Math.max(most, ++open)
      if (aws.calls('CreateQueue').length === 0) await delay(500)
      return pass().finally(() => open--)
    }
    await bus.start()
    t.expect(aws.calls('CreateQueue')).toHaveLength(45)
    // A ping may run beside them.
    t.expect(most).toBeLessThanOrEqual(33)
  })

  test('throttled receives and deletes slow down, show in health, and lose or repeat nothing', async (t) => {
    const { aws, create } = await rigFor(t, emulator())
    const bus = create()
    const runs: number[] = []
    bus.handle(Ordered, atLeastOnce, ({ n }) => void runs.push(n))
    const times: Record<string, number[]> = { ReceiveMessage: [], DeleteMessageBatch: [] }
    for (const [action, tries] of Object.entries(times)) {
      aws.intercept[action] = (_, pass) => (tries.push(performance.now()) <= 3 ? refusal('RequestThrottled') : pass())
    }
    await bus.start()
    await bus.send(Ordered, { n: 1 })
    await eventually(() => t.expect(JSON.stringify(bus.health().problems)).toContain('request quota'))
    await eventually(() => t.expect(aws.fifo('source').size).toBe(0))
    const [receiving, deleting] = Object.values(times).map(([first = 0, , , fourth = 0]) => fourth - first)
    t.expect(receiving).toBeGreaterThan(3400)
    t.expect(deleting).toBeGreaterThan(1300)
    t.expect(runs).toEqual([1])
  })

  test("a KMS denial refuses a send at once, and a proxy's 400 does not", async (t) => {
    const { aws, create } = await rigFor(t, emulator())
    const bus = create()
    await bus.start()
    aws.intercept.SendMessageBatch = () => refusal('KmsAccessDenied')
    await t.expect(bus.send(Job, { n: 1 })).rejects.toMatchObject({ code: 'SEND_REFUSED' })
    aws.intercept.SendMessageBatch = (_, pass) =>
      aws.calls('SendMessageBatch').length === 2 ? { status: 400, body: '<h1>Bad gateway state</h1>' } : pass()
    await t.expect(bus.send(Job, { n: 2 })).resolves.toMatchObject({ stored: true })
  })
})

describe.runIf(available).concurrent('a new queue', () => {
  test('whose attributes lag is no conflict, for the process that made it or for another', async (t) => {
    const { aws, create } = await rigFor(t, emulator())
    let lagging = true
    const lagged = new Set<unknown>()
    aws.intercept.GetQueueAttributes = async (input, pass) => {
      const { Attributes } = JSON.parse((await pass()).body) as { Attributes: object }
      if (!lagging || /_(dead|wait)$/.test(input.QueueUrl ?? '')) return reply({ Attributes })
      lagged.add(input)
      return reply({ Attributes: { ...Attributes, Policy: undefined, RedrivePolicy: undefined } })
    }
    const start = () => {
      const bus = create()
      bus.subscribe(Done, atLeastOnce, nothing)
      return bus.start()
    }
    const starts = Promise.all([start(), eventually(() => t.expect(lagged.size).toBeGreaterThan(0)).then(start)])
    await Promise.race([starts, eventually(() => t.expect(lagged.size).toBeGreaterThan(6))])
    lagging = false
    await t.expect(starts).resolves.toHaveLength(2)
  })

  test('gets its size limit, the KMS key and the tags, and so does a topic', async (t) => {
    const { aws, create, namespace } = await rigFor(t, emulator())
    const bus = create({ kmsKeyId: 'alias/ours', tags: { team: 'payments' } })
    bus.subscribe(Done, atLeastOnce, nothing)
    await bus.start()
    const Attributes = { MaximumMessageSize: '1048576', KmsMasterKeyId: 'alias/ours' }
    t.expect(aws.calls('CreateQueue')).toMatchObject(upTo(3).map(() => ({ Attributes, tags: { team: 'payments' } })))
    const { topics } = clientsFor(t)
    const TopicArn = (await topics.listTopics({})).Topics?.find((it) => it.TopicArn?.includes(namespace))?.TopicArn
    t.expect((await topics.getTopicAttributes({ TopicArn })).Attributes).toMatchObject({ KmsMasterKeyId: 'alias/ours' })
    t.expect((await topics.listTagsForResource({ ResourceArn: TopicArn })).Tags).toEqual([
      { Key: 'team', Value: 'payments' },
    ])
  })
})

test.runIf(available)('a failed poll leaves health() when any other succeeds', async (t) => {
  const { aws, create } = await rigFor(t, emulator())
  const [sender, worker] = [create(), create()]
  await sender.start()
  await Promise.all(Array.from({ length: 10 }, (_, n) => sender.send(Job, { n })))
  // A full first answer starts an extra poll. The steady one then fails, and its repeat is never answered.
  const [unhealthy, never] = [deferred(), deferred()]
  let polls = 0
  aws.intercept.ReceiveMessage = async ({ QueueUrl = '' }, pass) => {
    if (QueueUrl.endsWith('_wait') || ++polls === 1) return pass()
    if (polls === 3) return refusal('InternalError', 'injected', 500)
    await (polls === 2 ? unhealthy : never).promise
    return reply({})
  }
  const statuses: string[] = []
  worker.on('health', ({ status }) => {
    if (status !== 'unhealthy') return
    statuses.push(status)
    unhealthy.resolve()
  })
  worker.handle(Job, atLeastOnce, () => undefined)
  await worker.start()
  await eventually(() => t.expect([statuses[0], worker.health().status]).toEqual(['unhealthy', 'healthy']))
  never.resolve()
})

describe.runIf(available).concurrent('under a running worker', () => {
  const watchful = (real: Transport) =>
    tampered(({ topology }) => {
      Object.assign(topology.watch ?? {}, { intervalMs: 400, spacingMs: 0 })
      return {}
    }, real)

  async function setUp(t: TestContext, provision = true) {
    const { aws, create, namespace } = await rigFor(t, emulator())
    const { queues, topics } = clientsFor(t)
    const [runs, gaps]: [number[], unknown[]] = [[], []]
    const bus = create({}, { provision }, watchful)
    bus.on('gap', (gap) => gaps.push(gap))
    bus.subscribe(Done, atLeastOnce, ({ n }) => void runs.push(n))
    if (!provision) await applyAsAdmin(bus)
    await bus.start()
    const TopicArn = (await topics.listTopics({})).Topics?.find((it) => it.TopicArn?.includes(namespace))?.TopicArn
    const urls = (await queues.listQueues({ QueueNamePrefix: namespace })).QueueUrls ?? []
    const fed = urls.filter((url) => !/_wait$|_journal/.test(url))
    return { aws, create, bus, queues, topics, runs, gaps, TopicArn, fed }
  }

  async function applyAsAdmin(bus: Bus) {
    const operator = await applicationOf(bus)?.connect()
    await operator?.apply(nothing)
    await operator?.close()
  }

  const theirs = { Effect: 'Allow', Principal: { AWS: 'arn:aws:iam::000000000000:role/audit' }, Action: 'sqs:*' }
  const Attributes = { Policy: JSON.stringify({ Version: '2012-10-17', Statement: [theirs] }) }

  test('a deleted subscription is restored and reported as a gap, and a throttled check is neither', async (t) => {
    const { aws, bus, topics, runs, gaps, TopicArn } = await setUp(t)
    let checks = 0
    aws.interceptSns.GetSubscriptionAttributes = () => (++checks <= 3 ? throttled : undefined)
    await eventually(() => t.expect(checks).toBeGreaterThan(4))
    t.expect([gaps, bus.health().status]).toEqual([[], 'healthy'])
    await topics.unsubscribe((await topics.listSubscriptionsByTopic({ TopicArn })).Subscriptions?.[0] as never)
    await eventually(() => t.expect(gaps).toHaveLength(1))
    await bus.publish(Done, { n: 1 })
    await eventually(() => t.expect(runs).toEqual([1]))
  })

  test.for([
    [3600, 1],
    [0, 0],
  ])('a start that subscribes a queue of %i seconds tells of %i gaps', async ([ageSeconds = 0, count], t) => {
    const { aws, create, bus, topics, TopicArn } = await setUp(t)
    await bus.stop()
    await topics.unsubscribe((await topics.listSubscriptionsByTopic({ TopicArn })).Subscriptions?.[0] as never)
    aws.intercept.GetQueueAttributes = async (_, pass) => {
      const answer = await pass()
      const { Attributes } = JSON.parse(answer.body) as { Attributes?: object }
      const CreatedTimestamp = String(Math.floor(Date.now() / 1000) - ageSeconds)
      return Attributes === undefined ? answer : reply({ Attributes: { ...Attributes, CreatedTimestamp } })
    }
    const [next, gaps] = [create(), [] as unknown[]]
    next.on('gap', (gap) => gaps.push(gap))
    next.subscribe(Done, atLeastOnce, () => undefined)
    await next.start()
    t.expect(gaps.length).toBe(count)
  })

  test("a replaced queue policy gets the topic's statement back, and keeps the new ones", async (t) => {
    const { bus, queues, gaps, TopicArn, fed } = await setUp(t)
    for (const QueueUrl of fed.toSorted().toReversed()) await queues.setQueueAttributes({ QueueUrl, Attributes })
    await eventually(() => t.expect([gaps.length, bus.health().status]).toEqual([1, 'healthy']))
    t.expect(fed).toHaveLength(2)
    for (const QueueUrl of fed) {
      const { Policy = '' } =
        (await queues.getQueueAttributes({ QueueUrl, AttributeNames: ['Policy'] })).Attributes ?? {}
      const ours = { Condition: { ArnEquals: { 'aws:SourceArn': TopicArn } } }
      t.expect(JSON.parse(Policy)).toMatchObject({ Statement: [theirs, ours] })
    }
  })

  test('with provision: false a replaced policy shows in health, and is left as it is', async (t) => {
    const { aws, bus, queues, fed } = await setUp(t, false)
    await queues.setQueueAttributes({ QueueUrl: fed.toSorted()[0], Attributes })
    await eventually(() =>
      t.expect(JSON.stringify(bus.health().problems)).toMatch(/no longer lets the topic.*The resources of/),
    )
    t.expect(aws.calls('SetQueueAttributes')).toEqual([])
  })
})
