import { describe, test } from 'vitest'
import { channel, command, event, PermanentError, type Bus, type ExistingResource } from 'waybill'
import { snsTopic, sqsQueue } from 'waybill/sqs'
import { atLeastOnce, available, DAY_MS, eventually, nothing, emulator, rigFor, schema, upTo } from './rig.js'

describe.runIf(available).concurrent('existing topology', () => {
  const retentionMs = 4 * DAY_MS

  test("a queue's backlog is handled with retries and a redrive that neither it nor its redrive policy sees", async (t) => {
    const { namespace, aws, start, attributesOf, queues } = await rigFor(t)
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
    const bus = await start((it) => {
      it.on('dead-lettered', () => letters++)
      it.handle(Order, atLeastOnce, (_, { id, attempt }) => {
        if (runs.push([id, attempt]) <= 3) throw new Error('not yet')
      })
    })
    await eventually(() => t.expect(letters).toBe(1))
    t.expect(await bus.deadLetters(Order).redrive()).toBe(1)
    await eventually(() => t.expect(runs).toEqual([1, 2, 3, 1].map((attempt) => [MessageId, attempt])))
    await bus.stop()
    t.expect(aws.calls('SendMessageBatch').filter((call) => call.QueueUrl?.endsWith(QueueName))).toEqual([])
    t.expect(await attributesOf(QueueUrl)).toEqual(before)

    await (await start()).send(Order, { n: 2 })
    t.expect((await queues.receiveMessage({ QueueUrl })).Messages).toMatchObject([{ Body: '{"n":2}' }])
  })

  test('a group takes over a queue to which SNS delivers without raw delivery, while a new group gets its own', async (t) => {
    const { namespace, start, attributesOf, queues, topics } = await rigFor(t)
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
    const { namespace, start, queues } = await rigFor(t)
    const QueueName = `${namespace}-ledger.fifo`
    const { QueueUrl } = await queues.createQueue({ QueueName, Attributes: { FifoQueue: 'true' } })
    const Post = command('post', { schema, retentionMs, orderBy: () => 'a', existing: sqsQueue(QueueName) })
    // The stand-in keeps FIFO messages itself, where the other producer's would not be.
    const direct = { endpoint: emulator }
    const sender = await start(undefined, direct)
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
    await start(
      (bus) =>
        bus.handle(Post, { ...atLeastOnce, concurrency: 4 }, ({ n }) => {
          if (log.push(n) === 3) throw new PermanentError('no')
        }),
      direct,
    )
    await eventually(() => t.expect(log).toEqual([0, 1, 2, 3, 4, 5]))
    await t.expect(sender.deadLetters(Post).redrive()).rejects.toMatchObject({ code: 'UNSUPPORTED' })
    t.expect(await sender.deadLetters(Post).purge()).toBe(1)
  })

  test('on a topic of mixed types, filters on both sides see the attributes, and more than ten do not harm', async (t) => {
    const { namespace, start, attributesOf, queues, topics } = await rigFor(t)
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
      .expect(start((it) => it.subscribe(paid({ type: ['all'] }), atLeastOnce, nothing)))
      .rejects.toThrow('filter policy')
  })

  test('a change of `existing` that would strand, double or steal messages is refused', async (t) => {
    const { namespace, start, attributesOf, queues, topics } = await rigFor(t)
    const [fifo, other] = [`${namespace}.fifo`, `${namespace}-other`]
    const { TopicArn } = await topics.createTopic({ Name: namespace })
    await topics.createTopic({ Name: other })
    await queues.createQueue({ QueueName: fifo, Attributes: { FifoQueue: 'true' } })
    const { QueueArn } = await attributesOf((await queues.createQueue({ QueueName: namespace })).QueueUrl)
    await topics.subscribe({ TopicArn, Protocol: 'sqs', Endpoint: QueueArn })
    const base = { schema, retentionMs }
    const handle = (existing?: ExistingResource) => (bus: Bus) =>
      bus.handle(command('post', { ...base, orderBy: () => 'k', existing }), atLeastOnce, nothing)
    const subscribe = (existing: ExistingResource) => (bus: Bus) =>
      bus.subscribe(event('paid', { ...base, existing }), atLeastOnce, nothing)
    await Promise.all([start(handle()), start(subscribe(snsTopic(namespace)))])
    await t.expect(start(handle(sqsQueue(fifo)))).rejects.toThrow('would run beside the queue')
    await t
      .expect(start(subscribe(snsTopic(namespace, { queues: { test: namespace } }))))
      .rejects.toThrow('would run beside the subscription')
    await t.expect(start(subscribe(snsTopic(other)))).rejects.toThrow('has no policy that lets the topic')
    const both = (bus: Bus) =>
      ['a', 'b'].map((name) =>
        bus.handle(command(name, { ...base, existing: sqsQueue(namespace) }), atLeastOnce, nothing),
      )
    await t.expect(start(both)).rejects.toThrow('both read from')
  })

  test("a queue that keeps less than the contract's retention is a conflict", async (t) => {
    const { namespace, start, urls, queues } = await rigFor(t)
    await queues.createQueue({ QueueName: namespace })
    const Order = command('order', { schema, existing: sqsQueue(namespace) })
    await t
      .expect(start((bus) => bus.handle(Order, atLeastOnce, nothing)))
      .rejects.toMatchObject({ code: 'TOPOLOGY_CONFLICT' })
    t.expect(await urls()).toHaveLength(1)
  })
})

describe.runIf(available).concurrent("another producer's types", () => {
  const types = { placed: { type: 'com.acme.Placed', schema }, paid: { type: 'com.acme.Paid', schema } }
  const shared = { retentionMs: 4 * DAY_MS, typeHeader: '__TypeId__' }
  const attribute = (name: string, StringValue: string) => ({ [name]: { DataType: 'String', StringValue } })

  test.for(['queue', 'topic'])(
    'on a %s an attribute picks the handler, also after a retry and a redrive, and a send has that attribute',
    async (kind, t) => {
      const { namespace, start, attributesOf, queues, topics } = await rigFor(t)
      const Name = `${namespace}-orders`
      const { QueueUrl } = await queues.createQueue({ QueueName: Name })
      const { TopicArn } = await topics.createTopic({ Name })
      const Commands = channel('orders', { ...shared, existing: sqsQueue(Name), commands: types })
      const Events = channel('orders', { ...shared, existing: snsTopic(Name), events: types })
      const runs: string[] = []
      let [failing, dead] = [true, 0]
      const handler =
        (type: string) =>
        ({ n }: { n: number }) => {
          runs.push(`${type} ${n}`)
          if (failing) throw new Error('not yet')
        }
      const handlers = { placed: handler('placed'), paid: handler('paid') }
      const options = { ...atLeastOnce, retry: { attempts: 2, delayMs: 1000 } }
      const bus = await start((it) => {
        it.on('dead-lettered', () => dead++)
        if (kind === 'queue') it.handle(Commands, options, handlers)
        else it.subscribe(Events, options, handlers)
      })
      for (const [n, name] of ['ce-type', '__TypeId__'].entries()) {
        for (const { type } of Object.values(types)) {
          const [body, MessageAttributes] = [`{"n":${n}}`, attribute(name, type)]
          if (kind === 'queue') await queues.sendMessage({ QueueUrl, MessageBody: body, MessageAttributes })
          else await topics.publish({ TopicArn, Message: body, MessageAttributes })
        }
      }
      await eventually(() => t.expect(dead).toBe(4))
      failing = false
      t.expect(await bus.deadLetters(kind === 'queue' ? Commands : Events).redrive()).toBe(4)
      const all = ['paid 0', 'paid 1', 'placed 0', 'placed 1']
      await eventually(() => t.expect(runs.toSorted()).toEqual(all.flatMap((run) => [run, run, run])))
      await bus.stop()

      const { QueueArn: Endpoint } = await attributesOf(QueueUrl)
      await topics.subscribe({ TopicArn, Protocol: 'sqs', Endpoint, Attributes: { RawMessageDelivery: 'true' } })
      const sender = await start()
      await (kind === 'queue'
        ? sender.send(Commands.commands.paid, { n: 2 })
        : sender.publish(Events.events.paid, { n: 2 }))
      const { Messages } = await queues.receiveMessage({
        QueueUrl,
        MessageAttributeNames: ['All'],
        WaitTimeSeconds: 20,
      })
      t.expect(Messages).toMatchObject([
        { Body: '{"n":2}', MessageAttributes: attribute('__TypeId__', 'com.acme.Paid') },
      ])
    },
  )

  test('a typeHeader that SQS could not carry is refused', async (t) => {
    const { start } = await rigFor(t)
    const attributes = Object.fromEntries(upTo(9).map((n) => [`a${n}`, 'x']))
    for (const options of [{ typeHeader: 'AWS.type' }, { ...shared, existing: sqsQueue('full', { attributes }) }]) {
      const Orders = channel('orders', { ...options, commands: types })
      const refusal = { code: 'UNSUPPORTED', message: t.expect.stringContaining('typeHeader') as unknown }
      await t
        .expect(start((bus) => bus.handle(Orders, atLeastOnce, { placed: nothing, paid: nothing })))
        .rejects.toMatchObject(refusal)
      await t.expect((await start()).send(Orders.commands.paid, { n: 1 })).rejects.toMatchObject(refusal)
    }
  })
})
