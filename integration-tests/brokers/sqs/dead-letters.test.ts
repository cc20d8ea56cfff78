import { setTimeout as delay } from 'node:timers/promises'
import { describe, test, vi, type TestContext } from 'vitest'
import { PermanentError, type DeadLetter } from 'waybill'
import {
  atLeastOnce,
  available,
  deadLettersOf,
  eventually,
  Job,
  Ordered,
  rigFor,
  rigWithSender,
  schema,
  sorted,
  upTo,
} from './rig.js'
import { refusal, reply, type Reply } from './stand-in/stand-in.js'

vi.setConfig({ maxConcurrency: 6 })

const numbersOf = (letters: DeadLetter[]) =>
  letters.map(({ body }) => schema.parse(JSON.parse(Buffer.from(body).toString())).n)

describe.runIf(available).concurrent('dead letters', () => {
  async function withDeadLetters(t: TestContext, count: number) {
    const rig = await rigWithSender(t)
    await rig.send(Job, count)
    let acknowledged = 0
    const worker = await rig.start((bus) => {
      bus.on('acknowledged', () => acknowledged++)
      bus.handle(Job, atLeastOnce, () => Promise.reject(new PermanentError('no')))
    })
    await eventually(() => t.expect(acknowledged).toBe(count))
    await worker.stop()
    const counts = async () => {
      const QueueUrl = (await rig.urls()).find((url) => url.endsWith('_dead'))
      const { Attributes } = await rig.queues.getQueueAttributes({ QueueUrl, AttributeNames: ['All'] })
      const { ApproximateNumberOfMessages: visible, ApproximateNumberOfMessagesNotVisible: hidden } = Attributes ?? {}
      return { visible: Number(visible), hidden: Number(hidden) }
    }
    return { ...rig, counts }
  }

  test('a scan sees each once though receives come back empty or repeat, and gives all back', async (t) => {
    const { aws, sender, counts } = await withDeadLetters(t, 25)
    const emptyUntil = performance.now() + 3500
    let receives = 0
    aws.intercept.ReceiveMessage = (input, pass) => {
      if (performance.now() < emptyUntil || ++receives % 2 === 0) return reply({})
      return pass(receives < 4 ? { ...input, VisibilityTimeout: 0 } : input)
    }
    t.expect(sorted(numbersOf(await deadLettersOf(sender, Job)))).toEqual(upTo(25))
    t.expect(await counts()).toEqual({ visible: 25, hidden: 0 })
  })

  test('a scan that outlasts the lease keeps its letters hidden, until it is left', async (t) => {
    const { start, counts, aws, queues } = await withDeadLetters(t, 5)
    const bus = await start(undefined, { leaseMs: 3000 })
    const letters = bus.deadLetters(Job).list()[Symbol.asyncIterator]()
    await letters.next()
    // The first visibility timeout, of four seconds, has run out by the third extension.
    const extensions = aws.calls('ChangeMessageVisibilityBatch').length
    await eventually(() => t.expect(aws.calls('ChangeMessageVisibilityBatch').length).toBeGreaterThan(extensions + 2))
    const QueueUrl = aws.calls('ReceiveMessage').at(-1)?.QueueUrl
    t.expect(await queues.receiveMessage({ QueueUrl })).not.toHaveProperty('Messages')
    await letters.return?.()
    t.expect(await counts()).toEqual({ visible: 5, hidden: 0 })
  })

  test('letters that come back to a scan are not shown twice, and do not hide the rest while the count lags', async (t) => {
    const { aws, sender } = await withDeadLetters(t, 15)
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
    t.expect(sorted(numbersOf(await deadLettersOf(sender, Job)))).toEqual(upTo(15))
  })

  test('a scan waits for hidden letters though another reader has deleted those that it lost hold of', async (t) => {
    const { aws, start, urls, queues } = await withDeadLetters(t, 15)
    const QueueUrl = (await urls()).find((url) => url.endsWith('_dead'))
    const take = async () => (await queues.receiveMessage({ QueueUrl, MaxNumberOfMessages: 10 })).Messages ?? []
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
    for await (const letter of bus.deadLetters(Job).list()) {
      if (letters.push(letter) > 1) continue
      // The other five stay out of sight until the scan has counted the queue again.
      const countings = aws.calls('GetQueueAttributes').length
      aws.intercept.ReceiveMessage = (_, pass) =>
        aws.calls('GetQueueAttributes').length > countings ? pass() : reply({})
      const taken: Awaited<ReturnType<typeof take>> = []
      await eventually(async () => t.expect(taken.push(...(await take()))).toBe(15))
      for (const { MessageId, ReceiptHandle } of taken) {
        const input = { QueueUrl, ReceiptHandle }
        if (shown.has(MessageId)) await queues.deleteMessage(input)
        else await queues.changeMessageVisibility({ ...input, VisibilityTimeout: 0 })
      }
    }
    t.expect(sorted(numbersOf(letters))).toEqual(upTo(15))
  })

  test('two scans at once each see every letter', async (t) => {
    const { sender } = await withDeadLetters(t, 30)
    const lists = await Promise.all([deadLettersOf(sender, Job), deadLettersOf(sender, Job)])
    t.expect(lists.map((letters) => sorted(numbersOf(letters)))).toEqual([upTo(30), upTo(30)])
  })

  test('those that AWS moved in one FIFO group are all listed, with the same refs each time', async (t) => {
    const { aws, sender } = await rigWithSender(t)
    for (const n of upTo(25)) {
      const entry = { Id: '0', MessageBody: `{"n":${n}}`, MessageGroupId: 'key', MessageDeduplicationId: String(n) }
      aws.fifo('dead-letters').send(entry)
    }
    const letters = await deadLettersOf(sender, Ordered)
    t.expect(numbersOf(letters)).toEqual(upTo(25))
    t.expect(letters[24]).toMatchObject({ reason: 'moved-by-broker', key: 'key' })
    t.expect(await deadLettersOf(sender, Ordered)).toEqual(letters)
    t.expect(aws.fifo('dead-letters')).toMatchObject({ size: 25, hidden: 0 })
  })

  test('a foreign message of the full 1 MiB counts its attempts, and keeps its bytes and its reason', async (t) => {
    const { start, urls, queues } = await rigFor(t)
    let letters = 0
    const bus = await start((it) => {
      it.on('dead-lettered', () => letters++)
      it.handle(Job, atLeastOnce, () => Promise.reject(new Error('no')))
    })
    const MessageBody = '{"n":1}'.padEnd(1024 * 1024)
    await queues.sendMessage({ QueueUrl: (await urls()).find((url) => !/_(dead|wait)$/.test(url)), MessageBody })
    await eventually(() => t.expect(letters).toBe(1))
    const [letter] = await deadLettersOf(bus, Job)
    t.expect(letter).toMatchObject({ reason: 'attempts-exhausted', attempts: 3, error: 'no' })
    t.expect(Buffer.from(MessageBody).equals(letter?.body ?? Buffer.of())).toBe(true)
  })

  test("a listing that meets SQS's limit on hidden messages says so", async (t) => {
    const { aws, create } = await rigFor(t)
    const bus = create()
    await bus.start()
    await bus.send(Job, { n: 1 })
    const counts = { ApproximateNumberOfMessages: '7', ApproximateNumberOfMessagesNotVisible: '120000' }
    aws.intercept.GetQueueAttributes = async (_, pass) => {
      const { Attributes } = JSON.parse((await pass()).body) as { Attributes: object }
      return reply({ Attributes: { ...Attributes, ...counts } })
    }
    await t.expect(deadLettersOf(bus, Job)).rejects.toThrow('about 7 letters are out of reach')
  })
})
