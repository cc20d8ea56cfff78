/** The addresses and settings that queues and topics of other teams commonly have. */
import { describe, test } from 'vitest'
import { command, event } from 'waybill'
import { snsTopic, sqsQueue } from 'waybill/sqs'
import { atLeastOnce, available, DAY_MS, emulator, eventually, nothing, rigFor, schema, sorted } from './rig.js'
import { reply, xmlRefusal } from './stand-in/stand-in.js'

const retentionMs = 4 * DAY_MS

describe.runIf(available).concurrent('an existing queue or topic', () => {
  test.for([
    ['URL', { DelaySeconds: '1', VisibilityTimeout: '0', ReceiveMessageWaitTimeSeconds: '20' }],
    ['ARN', { FifoQueue: 'true', ContentBasedDeduplication: 'true' }],
    ['URL', { FifoQueue: 'true', DeduplicationScope: 'messageGroup', FifoThroughputLimit: 'perMessageGroupId' }],
  ] as const)('named by its %s, with %j, gives each of two equal commands once', async ([form, Attributes], t) => {
    const { namespace, start, attributesOf, queues } = await rigFor(t)
    const fifo = 'FifoQueue' in Attributes
    const { QueueUrl } = await queues.createQueue({ QueueName: namespace + (fifo ? '.fifo' : ''), Attributes })
    const existing = sqsQueue(String(form === 'URL' ? QueueUrl : (await attributesOf(QueueUrl)).QueueArn))
    const Pay = command('pay', { schema, retentionMs, existing, ...(fifo && { orderBy: () => 'k' }) })
    const ids: string[] = []
    const bus = await start((it) => it.handle(Pay, atLeastOnce, (_, { id }) => void ids.push(id)), {
      endpoint: emulator,
    })
    for (const id of ['a', 'b']) await bus.send(Pay, { n: 1 }, { id })
    await eventually(() => t.expect(ids.toSorted()).toEqual(['a', 'b']))
  })

  test('named by ARN and URL serves a group that takes over a queue, and a new one', async (t) => {
    const { namespace, start, attributesOf, queues, topics } = await rigFor(t)
    const { TopicArn = '' } = await topics.createTopic({ Name: `${namespace}-paid` })
    const { QueueUrl = '' } = await queues.createQueue({ QueueName: `${namespace}-billing` })
    await topics.subscribe({ TopicArn, Protocol: 'sqs', Endpoint: (await attributesOf(QueueUrl)).QueueArn })
    const Paid = event('paid', { schema, retentionMs, existing: snsTopic(TopicArn, { queues: { billing: QueueUrl } }) })
    const seen = { billing: [] as number[], audit: [] as number[] }
    const bus = await start((it) => {
      for (const group of ['billing', 'audit'] as const) {
        it.subscribe(Paid, { ...atLeastOnce, group }, ({ n }) => void seen[group].push(n))
      }
    })
    await topics.publish({ TopicArn, Message: '{"n":1}' })
    await bus.publish(Paid, { n: 2 })
    await eventually(() => t.expect([seen.billing, seen.audit].flatMap(sorted)).toEqual([1, 2, 1, 2]))
  })

  // The emulator has one account, so the stand-in answers for the other.
  test("of another account is not mistaken for this account's of the same name", async (t) => {
    const { namespace, aws, start, queues } = await rigFor(t)
    const own = await queues.createQueue({ QueueName: namespace })
    const theirs = await queues.createQueue({ QueueName: `${namespace}-theirs` })
    aws.intercept.GetQueueUrl = (input, pass) =>
      'QueueOwnerAWSAccountId' in input && input.QueueOwnerAWSAccountId === '111122223333' ? reply(theirs) : pass()
    const existing = sqsQueue(`https://sqs.us-east-1.amazonaws.com/111122223333/${namespace}`)
    await (await start()).send(command('pay', { schema, retentionMs, existing }), { n: 1 })
    const received = await Promise.all([own, theirs].map(({ QueueUrl }) => queues.receiveMessage({ QueueUrl })))
    t.expect(received.map(({ Messages = [] }) => Messages.length)).toEqual([0, 1])
  })

  test("of another account, a topic is subscribed to with this account's queues, which admit only that topic", async (t) => {
    const { namespace, aws, start, urls, attributesOf } = await rigFor(t)
    const topic = `arn:aws:sns:us-east-1:111122223333:${namespace}`
    const requests: URLSearchParams[] = []
    aws.gate = (_, body) => {
      const request = new URLSearchParams(body)
      if (request.get('TopicArn') !== topic) return undefined
      requests.push(request)
      const action = String(request.get('Action'))
      if (action === 'Subscribe') return xmlRefusal('AuthorizationError')
      return { status: 200, body: `<${action}Response><${action}Result></${action}Result></${action}Response>` }
    }
    const Paid = event('paid', { schema, existing: snsTopic(topic) })
    await t.expect(start((it) => it.subscribe(Paid, atLeastOnce, nothing))).rejects.toThrow('AuthorizationError')
    const [live, dead] = await Promise.all((await urls()).toSorted().map(attributesOf))
    const subscribe = requests.find((request) => request.get('Action') === 'Subscribe')
    t.expect(subscribe?.get('Endpoint')).toBe(live?.QueueArn)
    t.expect([...(subscribe?.values() ?? [])]).toContain(JSON.stringify({ deadLetterTargetArn: dead?.QueueArn }))
    const Resource = live?.QueueArn?.replace(/:\d{12}:/, ':*:')
    const Statement = [{ Resource, Condition: { ArnEquals: { 'aws:SourceArn': topic } } }]
    t.expect(JSON.parse(String(live?.Policy))).toMatchObject({ Statement })
  })

  test('of another region is refused with the way out', async (t) => {
    const { start } = await rigFor(t)
    const existing = sqsQueue('arn:aws-cn:sqs:cn-north-1:111122223333:orders')
    const started = start((it) => it.handle(command('pay', { schema, existing }), atLeastOnce, nothing))
    const message = t.expect.stringContaining("sqs({ region: 'cn-north-1' })") as string
    await t.expect(started).rejects.toMatchObject({ code: 'UNSUPPORTED', message })
  })
})
