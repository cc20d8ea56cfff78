/** Senders and workers whose clocks are wrong, on a private broker that applies retention at once. */
import { ignore, systemClock, type Transport } from '@waybill/core/internal'
import { startServer, versions, type Server } from '@waybill/lab'
import kafkajs, { type Admin } from 'kafkajs'
import { beforeAll, expect, test } from 'vitest'
import { command, transportFromUrl } from 'waybill'
import { kafkaTopic } from 'waybill/kafka'
import { z } from 'zod'
import { eventually } from '../../support/wait.js'
import { endsOf, sees, started, suite, topicOf, url } from './rig.js'

const DAY_MS = 86_400_000
const schema = z.object({ n: z.int() })
const delivery = 'at-least-once'

async function shifted(url: string, ms: number): Promise<Transport> {
  const clock = { ...systemClock, now: () => Date.now() + ms }
  return { ...(await transportFromUrl(url)), harness: { clock, register: ignore, track: ignore, entered: ignore } }
}

suite('a clock that is wrong', { concurrent: true }, () => {
  let server: Server
  let client: kafkajs.Kafka
  let admin: Admin

  beforeAll(async () => {
    server = await startServer('kafka', {
      configuration: 'log.retention.check.interval.ms=200\nlog.initial.task.delay.ms=0',
    })
    client = new kafkajs.Kafka({ brokers: [new URL(server.url).host], logLevel: kafkajs.logLevel.NOTHING })
    admin = client.admin()
    return () => admin.disconnect().finally(() => server.stop())
  }, 180_000)

  async function createTopic(topic: string): Promise<string> {
    await admin.createTopics({ topics: [{ topic, numPartitions: 1 }], waitForLeaders: false })
    await eventually(() => admin.fetchTopicOffsets(topic))
    return topic
  }

  /** Sees retention remove two old records in turn, so it has looked at every topic in between. */
  async function retentionPasses(name: string): Promise<void> {
    const topic = await createTopic(name)
    const producer = client.producer({ createPartitioner: kafkajs.Partitioners.DefaultPartitioner })
    await producer.connect()
    for (const low of ['1', '2']) {
      await producer.send({ topic, messages: [{ value: 'old', timestamp: String(Date.now() - 30 * DAY_MS) }] })
      await eventually(async () => expect(await admin.fetchTopicOffsets(topic)).toMatchObject([{ low }]))
    }
    await producer.disconnect()
  }

  test('a sender 30 days behind loses no command and no delay on new topics', async (t) => {
    const Pay = command('new', { schema, partitions: 1 })
    const sender = await started(t, ignore, await shifted(server.url, -30 * DAY_MS))
    await sender.send(Pay, { n: 1 })
    await sender.send(Pay, { n: 2 }, { delayMs: 1000 })
    await retentionPasses('first')
    const seen: number[] = []
    await started(t, (bus) => bus.handle(Pay, { delivery }, ({ n }) => void seen.push(n)), await shifted(server.url, 0))
    await sees(seen, [1, 2])
  })

  test("nor on an existing topic with the senders' timestamps, once any group has committed", async (t) => {
    const existing = kafkaTopic(await createTopic('legacy'), { consumerGroup: false })
    const Pay = command('old', { schema, existing })
    const seen: number[] = []
    const handle = async () =>
      started(t, (bus) => bus.handle(Pay, { delivery }, ({ n }) => void seen.push(n)), await shifted(server.url, 0))
    await (await handle()).stop()
    await (await started(t, ignore, await shifted(server.url, -30 * DAY_MS))).send(Pay, { n: 1 })
    await retentionPasses('second')
    await handle()
    await sees(seen, [1])
  })

  // Earlier brokers take a timestamp however far ahead it is.
  test.runIf(parseInt(versions.kafka) >= 4)('a sender two hours ahead is refused on such a topic', async (t) => {
    const Pay = command('ahead', {
      schema,
      existing: kafkaTopic(await createTopic('strict'), { consumerGroup: false }),
    })
    const sender = await started(t, ignore, await shifted(server.url, DAY_MS / 12))
    await expect(sender.send(Pay, { n: 1 })).rejects.toMatchObject({ outcome: 'rejected' })
  })

  test('a worker ahead of the broker lets a retry wait, and does not write it again and again', async (t) => {
    const Pay = command('ahead', { schema, partitions: 1 })
    const seen: number[] = []
    const retry = { attempts: 2, delayMs: 2000 }
    const bus = await started(
      t,
      (bus) =>
        bus.handle(Pay, { delivery, retry }, (_, { attempt }) => {
          if (seen.push(attempt) === 1) throw new Error('again')
        }),
      await shifted(url, 600_000),
    )
    await bus.send(Pay, { n: 1 })
    await sees(seen, [1, 2])
    const ends = await endsOf(`${topicOf(Pay)}-wait`)
    // Two seconds take at most three hops of 500 ms and five of 100 ms.
    expect(ends.reduce((sum, end) => sum + end)).toBeLessThanOrEqual(10)
  })
})
