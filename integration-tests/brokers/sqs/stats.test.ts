import { describe, test } from 'vitest'
import { command, PermanentError, type Bus } from 'waybill'
import { sqsQueue } from 'waybill/sqs'
import { atLeastOnce, available, eventually, Job, nothing, operatorOf, Ordered, rigFor, schema } from './rig.js'
import { reply } from './stand-in/stand-in.js'

describe.runIf(available).concurrent('stats', () => {
  const figuresOf = async (source: Pick<Bus, 'stats'>) => (await source.stats()).subscriptions[0]

  test('a timer and a long wait are delayed, also while the long one is hidden, and no age is made up', async (t) => {
    const { create, namespace, queues } = await rigFor(t)
    const bus = create()
    bus.handle(Job, atLeastOnce, nothing)
    const operator = await operatorOf(t, bus)
    for (const delayMs of [undefined, undefined, 600_000, 905_000, 86_400_000])
      await operator.send(Job, { n: 1 }, { delayMs })
    const figures = {
      contract: 'job',
      retentionMs: 7 * 86_400_000,
      backlog: 2,
      inFlight: 0,
      delayed: 3,
      deadLetters: 0,
    }
    t.expect(await figuresOf(operator)).toEqual(figures)
    const QueueUrl = (await queues.listQueues({ QueueNamePrefix: namespace })).QueueUrls?.find((url) =>
      url.endsWith('_wait'),
    )
    await eventually(async () => t.expect((await queues.receiveMessage({ QueueUrl })).Messages).toHaveLength(1))
    t.expect(await figuresOf(operator)).toEqual(figures)
  })

  test('an unordered retry is delayed, and an ordered one is in flight', async (t) => {
    const bus = (await rigFor(t)).create()
    let runs = 0
    const retry = { attempts: 2, delayMs: 600_000, maxDelayMs: 600_000 }
    for (const contract of [Job, Ordered])
      bus.handle(contract, { ...atLeastOnce, retry }, () => Promise.reject(new Error(`run ${++runs}`)))
    await bus.start()
    await Promise.all([bus.send(Job, { n: 1 }), bus.send(Ordered, { n: 1 })])
    await eventually(async () => {
      t.expect(runs).toBe(2)
      t.expect((await bus.stats()).subscriptions).toMatchObject([
        { backlog: 0, inFlight: 0, delayed: 1 },
        { backlog: 0, inFlight: 1, delayed: 0 },
      ])
    })
  })

  test("an existing queue's backlog counts, and so does a letter that a listing hides", async (t) => {
    const { create, namespace, queues } = await rigFor(t)
    const { QueueUrl } = await queues.createQueue({ QueueName: `${namespace}-theirs` })
    const Theirs = command('theirs', { schema, retentionMs: 60_000, existing: sqsQueue(`${namespace}-theirs`) })
    const bus = create()
    bus.handle(Theirs, atLeastOnce, () => Promise.reject(new PermanentError('no')))
    const operator = await operatorOf(t, bus)
    await operator.apply(nothing)
    await queues.sendMessage({ QueueUrl, MessageBody: '{"n":1}' })
    t.expect(await figuresOf(operator)).toMatchObject({ backlog: 1, deadLetters: 0 })
    await bus.start()
    await eventually(async () =>
      t.expect(await figuresOf(bus)).toMatchObject({ backlog: 0, inFlight: 0, deadLetters: 1 }),
    )
    const listing = operator.deadLetters(Theirs).list()[Symbol.asyncIterator]()
    await listing.next()
    t.expect(await figuresOf(operator)).toMatchObject({ inFlight: 0, deadLetters: 1 })
    await listing.return?.()
  })

  test('a count that the answer leaves out is absent', async (t) => {
    const { aws, create } = await rigFor(t)
    const bus = create()
    bus.handle(Job, atLeastOnce, nothing)
    const operator = await operatorOf(t, bus)
    await operator.apply(nothing)
    aws.intercept.GetQueueAttributes = () => reply({ Attributes: { ApproximateNumberOfMessages: '4' } })
    t.expect(await figuresOf(operator)).toEqual({ contract: 'job', retentionMs: 7 * 86_400_000, backlog: 4 })
  })
})
