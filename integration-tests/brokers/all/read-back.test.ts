import { randomUUID } from 'node:crypto'
import { parseBrokerUrl, planOf, subscriptionOf, type Resource } from '@waybill/core/internal'
import { createProbe as kafka } from '@waybill/kafka/probe'
import { createProbe as nats } from '@waybill/nats/probe'
import { createProbe as rabbitmq } from '@waybill/rabbitmq/probe'
import { createProbe as sqs } from '@waybill/sqs/probe'
import { expect, onTestFinished, test } from 'vitest'
import { createBus, event, transportFromUrl } from 'waybill'
import { z } from 'zod'
import { clearedAfterTest, connectionTo, silentLogger } from '../../support/connection.js'
import { need } from '../../support/servers.js'

const urls = await need('kafka', 'rabbitmq', 'nats', 'sqs')
const probes = { kafka, nats, rabbitmq, sqs }
const schema = z.object({ n: z.int() })
const DAY_MS = 86_400_000

// Only a transient contract's queue has a TTL on RabbitMQ, and SQS adds the time of its longest delay.
test.runIf(urls).each([
  ['kafka', 'topic', { retentionMs: 2 * DAY_MS }, 2 * DAY_MS],
  ['nats', 'stream', { retentionMs: 2 * DAY_MS }, 2 * DAY_MS],
  ['sqs', 'queue', { retentionMs: 2 * DAY_MS }, 2 * DAY_MS + 900_000],
  ['rabbitmq', 'queue', { durability: 'transient' }, 60_000],
] as const)(
  "the probe of %s reads a %s's retention from the broker, and not from the plan",
  async (name, kind, options, ms) => {
    const [url, namespace] = [urls?.[name] ?? '', randomUUID().slice(0, 8)]
    const transport = clearedAfterTest(await transportFromUrl(url))
    const Paid = event('paid', { schema, partitions: 1, ...options })
    const bus = createBus({ service: 'worker', namespace, logger: silentLogger, transport })
    onTestFinished(() => bus.stop())
    bus.subscribe(Paid, { delivery: 'at-most-once' }, () => undefined)
    await bus.start()

    const { topology } = await connectionTo(transport)
    const plan = planOf(topology, subscriptionOf(Paid, namespace, 'worker')).filter((each) => each.kind === kind)
    const { name: holder = '', role = 'source' } = plan.find((each) => each.role === 'source') ?? plan[0] ?? {}
    const bare: Resource = { kind, name: holder, role, settings: { durable: true, arguments: {} } }
    expect(await probes[name](parseBrokerUrl(url)).readBack?.(bare)).toMatchObject({ count: 1, retentionMs: ms })
  },
)
