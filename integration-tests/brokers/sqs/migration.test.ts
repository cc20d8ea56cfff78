/** What a migration asks of SQS, beyond the tests in `../migration-hooks.test.ts` that all brokers run. */
import { ignore, planOf, subscriptionOf, type Delivery, type Message } from '@waybill/core/internal'
import { describe, test, type TestContext } from 'vitest'
import { command, type Contract } from 'waybill'
import { sqs, sqsQueue } from 'waybill/sqs'
import { connectionTo } from '../../support/connection.js'
import { access, available, Done, eventually, Job, Ordered, rigFor, schema, upTo, type Rig } from './rig.js'
import { xmlRefusal, type Reply } from './stand-in/stand-in.js'

const base: Message = { id: 'a', type: 't', source: 's', sentAt: 1, headers: {}, body: Buffer.from('{}') }

async function provision(t: TestContext, { aws, namespace }: Rig, contract: Contract, as?: 'sender') {
  const transport = sqs({ ...access, endpoint: aws.endpoint, pollWaitMs: 1000, connectTimeoutMs: 30_000 })
  const connection = await connectionTo(transport, t)
  const { topology } = connection
  const subscription = subscriptionOf(contract, namespace, 'test')
  const plan = as === 'sender' ? topology.planChannel(subscription.channel) : planOf(topology, subscription)
  for (const resource of plan) if (resource.existing !== true) await topology.apply(resource)
  async function consume(): Promise<Delivery[]> {
    const got: Delivery[] = []
    const consumer = await connection.consume(subscription, {
      window: { messages: 16, bytes: 1024 * 1024 },
      acksFirst: false,
      takesWaiting: true,
      deliver: (delivery) => got.push(delivery),
      recall: () => Promise.resolve(),
      report: ignore,
      fail: ignore,
      gap: ignore,
    })
    t.onTestFinished(() => consumer.close())
    return got
  }
  return { connection, subscription, consume }
}

/** One page of SNS's answer. The emulator neither pages nor takes such endpoints. */
function pageOf(subscriptions: [arn: string, endpoint: string][], next?: string): Reply {
  const members = subscriptions.map(
    ([arn, endpoint]) => `<member><SubscriptionArn>${arn}</SubscriptionArn><Endpoint>${endpoint}</Endpoint></member>`,
  )
  const list = `<Subscriptions>${members.join('')}</Subscriptions>${next ? `<NextToken>${next}</NextToken>` : ''}`
  const tag = 'ListSubscriptionsByTopic'
  return { status: 200, body: `<${tag}Response><${tag}Result>${list}</${tag}Result></${tag}Response>` }
}

describe.runIf(available).concurrent('a migration', () => {
  test("hears of the subscribers on every page, without a URL's secrets, or of none if a page fails", async (t) => {
    const rig = await rigFor(t)
    const { connection, subscription } = await provision(t, rig, Done, 'sender')
    const [topic = ''] = await rig.arns()
    const ownQueue = topic.replace(':sns:', ':sqs:').replace(/[^:]+$/, 'legacy')
    const otherQueue = 'arn:aws:sqs:us-east-1:111111111111:legacy'
    let second = pageOf([
      [`${topic}:2`, otherQueue],
      [`${topic}:3`, 'https://ann:secret@hooks.invalid/secret?token=secret'],
      ['PendingConfirmation', 'https://pending.invalid'],
    ])
    rig.aws.gate = (_, body) => {
      if (!body.includes('ListSubscriptionsByTopic')) return undefined
      return body.includes('NextToken=next') ? second : pageOf([[`${topic}:1`, ownQueue]], 'next')
    }
    t.expect(await connection.groups?.(subscription.channel)).toEqual(['legacy', otherQueue, 'https://hooks.invalid'])
    second = xmlRefusal('AuthorizationError')
    await t.expect(connection.groups?.(subscription.channel)).rejects.toThrow('AuthorizationError')
  })

  test('shares one listing among those who ask together, and slows down after a burst', async (t) => {
    const rig = await rigFor(t)
    const { connection, subscription } = await provision(t, rig, Done, 'sender')
    const list = async () => connection.groups?.(subscription.channel)
    const requests = rig.aws.record()
    const startedAt = performance.now()
    await Promise.all(upTo(50).map(list))
    t.expect(requests.map(({ action }) => action)).toEqual(['SNS.ListSubscriptionsByTopic'])
    while (requests.length < 24) await list()
    t.expect(performance.now() - startedAt).toBeGreaterThan(900)
  })

  test('counts a command on an existing queue that has had no handler', async (t) => {
    const rig = await rigFor(t)
    const name = `${rig.namespace}-legacy`
    const { QueueUrl } = await rig.queues.createQueue({ QueueName: name })
    const contract = command('old', { schema, existing: sqsQueue(name) })
    const { connection, subscription } = await provision(t, rig, contract, 'sender')
    await rig.queues.sendMessage({ QueueUrl, MessageBody: '{}' })
    t.expect(await connection.unfinished?.(subscription)).toBe(1)
    await rig.queues.deleteQueue({ QueueUrl })
    await t.expect(connection.unfinished?.(subscription)).rejects.toThrow()
  })

  test("takes another broker's message from the wait queue as soon as it shows, with its time and text", async (t) => {
    const rig = await rigFor(t)
    const { connection, subscription, consume } = await provision(t, rig, Job)
    const dueAt = Date.now() + 86_400_000
    const message = { ...base, dueAt, headers: { h: '😀' }, body: Buffer.from('"😀\uffff\u007f"') }
    // This delay is a second more than SQS's timer, so the copy shows in the wait queue after a second.
    await connection.defer(subscription, message, 901_000)
    const got = await consume()
    await eventually(() => t.expect(got).toMatchObject([{ message }]))
    await got[0]?.ack()
    t.expect(await connection.unfinished?.(subscription)).toBe(0)
  })

  test.for([Job, Ordered])('keeps and requeues a dead letter of $name that is not UTF-8', async (contract, t) => {
    const { connection, subscription, consume } = await provision(t, await rigFor(t), contract)
    const message = { ...base, id: '😀 1', key: 'ключ 😀', body: Buffer.from([0, 0xff, 0xfe, 0xc3]) }
    const failure = { ref: 'r', reason: 'invalid-payload', error: '\0😀', attempts: 0, failedAt: 5 } as const
    const queue = connection.deadLetters(subscription)
    await queue.write({ ...message, failure })
    const letters = []
    for await (const page of queue.scan()) letters.push(...page)
    t.expect(letters).toMatchObject([{ message: { ...message, failure } }])
    await queue.requeue(message)
    const got = await consume()
    await eventually(() => t.expect(got).toMatchObject([{ message }]))
  })
})
