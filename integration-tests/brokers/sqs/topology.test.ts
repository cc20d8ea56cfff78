import type { Transport } from '@waybill/core/internal'
import { describe, test, vi, type TestContext } from 'vitest'
import { command, event, type Bus } from 'waybill'
import { tampered } from '../../bus/rig.js'
import {
  atLeastOnce,
  available,
  DAY_MS,
  Done,
  eventually,
  Job,
  nothing,
  operatorOf,
  Ordered,
  emulator,
  rigFor,
  rigWithSender,
  schema,
  shiftedBy,
  upTo,
} from './rig.js'
import { reply, xmlRefusal } from './stand-in/stand-in.js'

vi.setConfig({ maxConcurrency: 6 })

const throttled = xmlRefusal('Throttling', 'Rate exceeded', 400)

describe.runIf(available).concurrent('topology', () => {
  test('a group has raw delivery, both redrive policies, and queues that only its topic may send to', async (t) => {
    const { start, urls, attributesOf, topics } = await rigFor(t)
    const Happened = event('happened', { schema, orderBy: () => 'k', retentionMs: 90_500 })
    await start((bus) => bus.subscribe(Happened, atLeastOnce, nothing))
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
    const { Subscriptions = [] } = await topics.listSubscriptionsByTopic({ TopicArn })
    t.expect(Subscriptions).toMatchObject([{ Endpoint: live?.QueueArn }])
    const SubscriptionArn = Subscriptions[0]?.SubscriptionArn
    t.expect((await topics.getSubscriptionAttributes({ SubscriptionArn })).Attributes).toMatchObject({
      RawMessageDelivery: 'true',
      RedrivePolicy: JSON.stringify({ deadLetterTargetArn }),
    })
  })

  const unlisted =
    '<ListSubscriptionsByTopicResponse><ListSubscriptionsByTopicResult><Subscriptions/></ListSubscriptionsByTopicResult></ListSubscriptionsByTopicResponse>'
  test.for([
    ['a new subscription is slow to be listed', 'ListSubscriptionsByTopic', { status: 200, body: unlisted }],
    ['the list of subscriptions is throttled', 'ListSubscriptionsByTopic', throttled],
    ['the list of topics is throttled', 'ListTopics', throttled],
  ] as const)('a group starts though %s', async ([, action, answer], t) => {
    const { aws, start } = await rigFor(t)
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
    const { sender, send, urls } = await rigWithSender(t)
    await send(Job, 1)
    await t.expect(sender.send(command('job', { schema, orderBy: () => 'k' }), { n: 1 })).rejects.toMatchObject({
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

describe.runIf(available).concurrent('a new queue', () => {
  test('whose attributes lag is no conflict, for the process that made it or for another', async (t) => {
    const { aws, create } = await rigFor(t)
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
    const { aws, create, arns, topics } = await rigFor(t)
    const bus = create({ kmsKeyId: 'alias/ours', tags: { team: 'payments' } })
    bus.subscribe(Done, atLeastOnce, nothing)
    await bus.start()
    const Attributes = { MaximumMessageSize: '1048576', KmsMasterKeyId: 'alias/ours' }
    t.expect(aws.calls('CreateQueue')).toMatchObject(upTo(3).map(() => ({ Attributes, tags: { team: 'payments' } })))
    const TopicArn = (await arns())[0]
    t.expect((await topics.getTopicAttributes({ TopicArn })).Attributes).toMatchObject({ KmsMasterKeyId: 'alias/ours' })
    t.expect((await topics.listTagsForResource({ ResourceArn: TopicArn })).Tags).toEqual([
      { Key: 'team', Value: 'payments' },
    ])
  })
})

describe.runIf(available).concurrent('a plan', () => {
  test('needs no account, and its settings make queues that a bus accepts, until one drifts', async (t) => {
    const { create, queues } = await rigFor(t)
    const service = () => {
      const bus = create({}, { provision: false })
      for (const contract of [Job, Ordered]) bus.handle(contract, atLeastOnce, nothing)
      return bus
    }
    const { resourceDiffs } = await (await operatorOf(t, service())).diff()
    const created = []
    for (const { resource } of resourceDiffs) {
      const json = JSON.stringify(resource.settings).replaceAll(
        /PARTITION:(\w+):REGION:ACCOUNT/g,
        'aws:$1:us-east-1:000000000000',
      )
      const Attributes = JSON.parse(json) as Record<string, string>
      created.push({ Attributes, ...(await queues.createQueue({ QueueName: resource.name, Attributes })) })
    }
    await service().start()

    const { QueueUrl, Attributes } = created.find((it) => 'RedrivePolicy' in it.Attributes) ?? {}
    const RedrivePolicy = Attributes?.RedrivePolicy?.replace('1000}', '5}')
    await queues.setQueueAttributes({ QueueUrl, Attributes: { RedrivePolicy } })
    await t.expect(service().start()).rejects.toThrow('has a maxReceiveCount of 5, not 1000')
  })
})

describe.runIf(available).concurrent('under a running worker', () => {
  const checkingOften = (real: Transport) =>
    tampered(({ topology }) => {
      Object.assign(topology.watch ?? {}, { intervalMs: 400, spacingMs: 0 })
      return {}
    }, real)

  async function setUp(t: TestContext, provision = true) {
    const { aws, create, arns, urls, queues, topics } = await rigFor(t)
    const [runs, gaps]: [number[], unknown[]] = [[], []]
    const bus = create({}, { provision }, checkingOften)
    bus.on('gap', (gap) => gaps.push(gap))
    bus.subscribe(Done, atLeastOnce, ({ n }) => void runs.push(n))
    if (!provision) await (await operatorOf(t, bus)).apply(nothing)
    await bus.start()
    const TopicArn = (await arns())[0]
    const withGrant = (await urls()).filter((url) => !/_wait$|_journal/.test(url))
    return { aws, create, bus, queues, topics, runs, gaps, TopicArn, withGrant }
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
    next.subscribe(Done, atLeastOnce, nothing)
    await next.start()
    t.expect(gaps.length).toBe(count)
  })

  test("a replaced queue policy gets the topic's statement back, and keeps the new ones", async (t) => {
    const { bus, queues, gaps, TopicArn, withGrant } = await setUp(t)
    for (const QueueUrl of withGrant.toSorted().toReversed()) await queues.setQueueAttributes({ QueueUrl, Attributes })
    await eventually(() => t.expect([gaps.length, bus.health().status]).toEqual([1, 'healthy']))
    t.expect(withGrant).toHaveLength(2)
    for (const QueueUrl of withGrant) {
      const { Policy = '' } =
        (await queues.getQueueAttributes({ QueueUrl, AttributeNames: ['Policy'] })).Attributes ?? {}
      const ours = { Condition: { ArnEquals: { 'aws:SourceArn': TopicArn } } }
      t.expect(JSON.parse(Policy)).toMatchObject({ Statement: [theirs, ours] })
    }
  })

  test('with provision: false a replaced policy shows in health, and is left as it is', async (t) => {
    const { aws, bus, queues, withGrant } = await setUp(t, false)
    await queues.setQueueAttributes({ QueueUrl: withGrant.toSorted()[0], Attributes })
    await eventually(() =>
      t.expect(JSON.stringify(bus.health().problems)).toMatch(/no longer lets the topic.*The resources of/),
    )
    t.expect(aws.calls('SetQueueAttributes')).toEqual([])
  })
})

describe.runIf(available).concurrent('broadcast', () => {
  test('an orphaned queue is deleted with its subscription, and a live one is spared on any clock of the worker', async (t) => {
    const { start, urls, arns, attributesOf, queues, topics } = await rigFor(t)
    const Changed = event('changed', { schema })
    const listen = (bus: Bus) => bus.subscribe(Changed, { ...atLeastOnce, broadcast: true }, nothing)
    const gaps: unknown[] = []
    const first = await start(listen, { leaseMs: 2000 })
    first.on('gap', (gap) => gaps.push(gap))
    const [[alive = ''], [TopicArn]] = [await urls(), await arns()]
    const QueueName = alive.slice(alive.lastIndexOf('/') + 1, -12) + '0'.repeat(12)
    const tags = { 'waybill-keep-until': new Date(Date.now() - 5000).toISOString() }
    const { QueueUrl: dead } = await queues.createQueue({ QueueName, tags })
    await topics.subscribe({ TopicArn, Protocol: 'sqs', Endpoint: (await attributesOf(dead)).QueueArn })
    await Promise.all([
      start(listen, { leaseMs: 2000 }, shiftedBy(DAY_MS)),
      start(listen, { leaseMs: 2000 }, shiftedBy(DAY_MS)),
    ])
    await eventually(async () => t.expect(await urls()).not.toContain(dead))
    t.expect(await urls()).toContain(alive)
    t.expect(gaps).toEqual([])
    t.expect((await topics.listSubscriptionsByTopic({ TopicArn })).Subscriptions).toHaveLength(3)
  })

  test('a subscriber that finds its topic full deletes the orphans behind live queues too, and then subscribes', async (t) => {
    const { aws, start, urls, queues } = await rigFor(t)
    const Changed = event('changed', { schema })
    const listen = (bus: Bus) => bus.subscribe(Changed, { ...atLeastOnce, broadcast: true }, nothing)
    const first = await start(listen, { endpoint: emulator })
    const prefix = (await urls()).join().replace(/^.*\/|.{12}$/g, '')
    await first.stop()
    for (const [suffix, fromNowMs] of Object.entries({ x: DAY_MS, y: -DAY_MS, z: DAY_MS })) {
      const tags = { 'waybill-keep-until': new Date(Date.now() + fromNowMs).toISOString() }
      await queues.createQueue({ QueueName: prefix + suffix, tags })
    }
    const body = '<ErrorResponse><Error><Code>SubscriptionLimitExceeded</Code></Error></ErrorResponse>'
    aws.interceptSns.Subscribe = () => (aws.calls('DeleteQueue').length === 0 ? { status: 403, body } : undefined)
    await start(listen)
    t.expect(aws.calls('DeleteQueue').map(({ QueueUrl }) => QueueUrl?.at(-1))).toEqual(['y'])
  })
})
