/** What a migration asks of each adapter, on the real servers. A hook that an adapter lacks is skipped. */
import { randomUUID } from 'node:crypto'
import {
  crashLogOf,
  ignore,
  lifetime,
  planOf,
  subscriptionOf,
  systemClock,
  type Connection,
  type Consumer,
  type Delivery,
  type Message,
  type Resource,
  type Subscription,
  type Transport,
} from '@waybill/core/internal'
import { AckPolicy } from 'nats'
import { describe, test, type TestContext } from 'vitest'
import { command, event, transportFromUrl, type Contract } from 'waybill'
import { partitionFor } from 'waybill/transport'
import { z } from 'zod'
import { broadcastOf } from '../../packages/core/src/contracts/channel.js'
import { withKafka, withNats } from '../support/broker-admin.js'
import { silentLogger } from '../support/connection.js'
import { need, withLongTimeouts } from '../support/servers.js'
import { eventually, quiet } from '../support/wait.js'

const servers = await need('kafka', 'rabbitmq', 'nats', 'sqs')
const urls = { memory: 'memory://', ...servers }

const HOUR_MS = 3_600_000
const schema = z.object({ key: z.string() })
const Job = command('job', { schema, partitions: 1 })
const Paid = event('paid', { schema, partitions: 1 })
const Moved = event('moved', { schema, partitions: 2, orderBy: ({ key }) => key })

/** One test's namespace on a broker. It closes its consumers and deletes its resources after the test. */
class Rig {
  readonly namespace = randomUUID().slice(0, 8)
  private readonly life = lifetime()
  private readonly created: Resource[] = []
  private readonly consumers = new Set<Consumer>()
  connection!: Connection

  private constructor(readonly transport: Transport) {}

  static async on(url: string, { onTestFinished }: TestContext): Promise<Rig> {
    const rig = new Rig(await transportFromUrl(withLongTimeouts(url)))
    onTestFinished(() => rig.clear())
    rig.connection = await rig.connect()
    return rig
  }

  connect(): Promise<Connection> {
    const { signal } = this.life
    const context = { service: 'test', logger: silentLogger, clock: systemClock, signal, lost: ignore, report: ignore }
    return this.transport.connect(context)
  }

  async create(plan: readonly Resource[]): Promise<void> {
    const { topology } = this.connection
    for (const resource of plan) {
      if ((await topology.inspect(resource)).state !== 'missing') continue
      this.created.push(resource)
      await topology.apply(resource)
    }
  }

  async subscribe(contract: Contract, group = 'worker'): Promise<Subscription> {
    const subscription = subscriptionOf(contract, this.namespace, group)
    await this.create(planOf(this.connection.topology, subscription))
    return subscription
  }

  /** Sends one at a time, since a batch may hold only one message of a key. */
  async send({ channel }: Subscription, ...messages: Message[]): Promise<void> {
    for (const message of messages) {
      const [result] = await this.connection.send(channel, [message])
      if (result?.status !== 'stored') throw new Error(`not stored: ${result?.status}`, { cause: result })
    }
  }

  /** Opens a consumer on a connection of its own. Without `deliver`, it holds all that it gets. */
  async consume(
    subscription: Subscription,
    { takesWaiting = false, deliver = ignore }: { takesWaiting?: boolean; deliver?: (delivery: Delivery) => void } = {},
  ): Promise<{ got: Delivery[]; close: () => Promise<void> }> {
    const got: Delivery[] = []
    const connection = await this.connect()
    const consumer = await connection.consume(subscription, {
      window: { messages: 16, bytes: 1024 * 1024 },
      acksFirst: false,
      takesWaiting,
      deliver(delivery) {
        got.push(delivery)
        deliver(delivery)
      },
      recall: () => Promise.resolve(),
      report: ignore,
      fail: ignore,
      gap: ignore,
    })
    this.consumers.add(consumer)
    const close = async (): Promise<void> => {
      this.consumers.delete(consumer)
      consumer.pause()
      await consumer.close()
    }
    return { got, close }
  }

  /** The count that a migration goes by. */
  async unfinished(subscription: Subscription): Promise<number | undefined> {
    if (this.connection.unfinished) return this.connection.unfinished(subscription)
    const { backlog, inFlight, delayed = 0 } = await this.connection.stats(subscription)
    return backlog === undefined || inFlight === undefined ? undefined : backlog + inFlight + delayed
  }

  private async clear(): Promise<void> {
    await Promise.allSettled([...this.consumers].map((consumer) => consumer.close()))
    for (const resource of this.created.toReversed()) await this.connection.topology.destroy(resource).catch(ignore)
    this.life.abort()
  }
}

function messageFor({ channel }: Subscription, id: string, fields: Partial<Message> = {}): Message {
  const body = Buffer.from('{"key":"k"}')
  return { id, type: channel.contract, source: 'test', sentAt: Date.now(), headers: {}, body, ...fields }
}

function idsOf(deliveries: readonly Delivery[]): (string | undefined)[] {
  return deliveries.map(({ message }) => message.id).sort()
}

describe.concurrent.each(Object.entries(urls))('on %s', (name, url) => {
  /** RabbitMQ does not tell what a consumer holds. */
  const whileConsuming = (count: number): number | undefined => (name === 'rabbitmq' ? undefined : count)
  /** SQS hides a message for what its wait has beyond 15 minutes, and cannot show one early that waits for less. */
  const [longDelayMs, ...otherDelaysMs] = name === 'sqs' ? [905_000] : [HOUR_MS, 240_000, 24 * HOUR_MS]

  test('groups lists the durable groups of one event, with no worker running', async (context) => {
    const { expect } = context
    const rig = await Rig.on(url, context)
    const { connection, namespace } = rig
    if (connection.groups === undefined) return context.skip('the broker cannot list groups')
    const groupsOf = async ({ channel }: Subscription) => (await connection.groups?.(channel))?.toSorted()
    expect(await groupsOf(subscriptionOf(Moved, namespace, 'none'))).toEqual([])

    // The second group's name has the shape of a broadcast's.
    const [billing, hex] = [await rig.subscribe(Moved, 'billing'), await rig.subscribe(Moved, 'abcdef012345')]
    const crashLog = planOf(connection.topology, crashLogOf(billing))
    await rig.create(crashLog.filter(({ role }) => role === 'dead-letters'))
    if (rig.transport.capabilities.broadcast) {
      await rig.create(planOf(connection.topology, broadcastOf(Moved, namespace, HOUR_MS)))
    }
    // This contract's resource names differ from those of the first only in their hash.
    const twin = await rig.subscribe(event('Moved', { schema, partitions: 1, orderBy: ({ key }) => key }), 'billing')
    expect(await groupsOf(billing)).toEqual([billing.name, hex.name].sort())
    expect(await groupsOf(twin)).toEqual([twin.name])

    const late = await rig.subscribe(Moved, 'a-group-whose-name-is-too-long-to-fit-into-a-resource-name')
    expect(await groupsOf(billing)).toEqual([billing.name, hex.name, late.name].sort())
    for (const resource of connection.topology.planSubscription(hex).toReversed()) {
      await connection.topology.destroy(resource)
    }
    await eventually(async () => expect(await groupsOf(billing)).toEqual([billing.name, late.name].sort()))
  })

  test('unfinished counts the commands that have never had a handler', async (context) => {
    const rig = await Rig.on(url, context)
    const job = subscriptionOf(Job, rig.namespace, 'worker')
    await rig.create(rig.connection.topology.planChannel(job.channel))
    context.expect(await rig.unfinished(job)).toBe(0)
    await rig.send(job, messageFor(job, 'now'), messageFor(job, 'later', { dueAt: Date.now() + HOUR_MS }))
    await eventually(async () => context.expect(await rig.unfinished(job)).toBe(2))
  })

  test('unfinished counts what is ready, held or deferred, until it is acknowledged', async (context) => {
    const { expect } = context
    const rig = await Rig.on(url, context)
    const paid = await rig.subscribe(Paid)
    const reaches = (count: number | undefined) =>
      eventually(async () => expect(await rig.unfinished(paid)).toBe(count))
    await reaches(0)
    await rig.send(paid, messageFor(paid, 'a'), messageFor(paid, 'b'))
    await reaches(2)

    const worker = await rig.consume(paid)
    await eventually(() => expect(idsOf(worker.got)).toEqual(['a', 'b']))
    await reaches(whileConsuming(2))
    await worker.got[1]?.ack()
    await reaches(whileConsuming(1))
    await rig.connection.defer(paid, messageFor(paid, 'retry', { dueAt: Date.now() + longDelayMs }), longDelayMs)
    await worker.got[0]?.ack()
    await worker.close()
    await reaches(1)

    const mover = await rig.consume(paid, { takesWaiting: true })
    await eventually(() => expect(idsOf(mover.got)).toEqual(['retry']))
    await reaches(whileConsuming(1))
    await mover.got[0]?.ack()
    await mover.close()
    await reaches(0)
  })

  test('takesWaiting brings each waiting message once, with its dueAt, among competing consumers', async (context) => {
    const { expect } = context
    const rig = await Rig.on(url, context)
    const job = await rig.subscribe(Job)
    const dueAts = new Map<string | undefined, number | undefined>()
    const store = async (prefix: string): Promise<void> => {
      const waiting = (id: string, delayMs: number): Message => {
        const dueAt = Date.now() + delayMs
        dueAts.set(id, dueAt)
        return messageFor(job, id, { dueAt })
      }
      for (const delayMs of [longDelayMs, ...otherDelaysMs]) {
        await rig.send(job, waiting(`${prefix}-sent-${delayMs}`, delayMs))
        await rig.connection.defer(job, { ...waiting(`${prefix}-retry-${delayMs}`, delayMs), failedRuns: 1 }, delayMs)
      }
    }
    // A worker without the flag does as the core does: it defers what comes early.
    const deferring: Promise<void>[] = []
    let stopping = false
    const deferAgain = async (delivery: Delivery): Promise<void> => {
      const message = delivery.message as Message
      if (message.dueAt !== undefined) await rig.connection.defer(job, message, message.dueAt - Date.now())
      await delivery.ack()
    }
    await store('old')
    const deliver = (delivery: Delivery): void => {
      if (!stopping) deferring.push(deferAgain(delivery))
    }
    // On SQS such a worker would put the messages under a timer of 15 minutes.
    const worker = name === 'sqs' ? undefined : await rig.consume(job, { deliver })
    if (worker !== undefined) {
      await rig.send(job, messageFor(job, 'live'))
      await eventually(() => expect(idsOf(worker.got)).toContain('live'))
    }

    const moved: Delivery[] = []
    const acks: Promise<void>[] = []
    const move = (delivery: Delivery): void => {
      moved.push(delivery)
      acks.push(Promise.resolve().then(() => delivery.ack()))
    }
    await Promise.all(deferring)
    const movers = await Promise.all([1, 2].map(() => rig.consume(job, { takesWaiting: true, deliver: move })))
    await store('new')
    stopping = true
    await Promise.all(deferring)
    await worker?.close()

    const expected = [...dueAts.keys()].sort()
    await eventually(() => expect([...new Set(idsOf(moved))]).toEqual(expected))
    await quiet()
    expect(idsOf(moved)).toEqual(expected)
    expect(new Map(moved.map(({ message }) => [message.id, message.dueAt]))).toEqual(dueAts)
    await Promise.all(acks)
    await Promise.all(movers.map((mover) => mover.close()))
    await eventually(async () => expect(await rig.unfinished(job)).toBe(0))
    await eventually(async () => expect(await rig.connection.stats(job)).toMatchObject({ backlog: 0, delayed: 0 }))
  })

  test('an ordered message keeps cutAt and copiedAt, and lies in the partition of its key', async (context) => {
    const { expect } = context
    const rig = await Rig.on(url, context)
    const moved = await rig.subscribe(Moved)
    const marks = { cutAt: Date.now() - 1234, copiedAt: Date.now() - 567 }
    const keys = ['a', 'b', 'c', 'd', 'e']
    await rig.send(moved, ...keys.map((key) => messageFor(moved, key, { key, ...marks })))
    const { capabilities, facts } = rig.transport
    if (capabilities.exclusivePartitions) {
      const count = facts?.partitions(moved.channel) ?? 0
      const sizes = [0, 1].map((partition) => keys.filter((key) => partitionFor(key, count) === partition).length)
      await eventually(async () => expect((await rig.connection.stats(moved)).partitions).toEqual(sizes))
    }

    const worker = await rig.consume(moved, { deliver: (delivery) => void delivery.ack().catch(ignore) })
    await eventually(() => expect(idsOf(worker.got)).toEqual(keys))
    for (const { message } of worker.got) expect(message).toMatchObject(marks)
    if (name === 'memory' || name === 'sqs') {
      for (const { storedAt = 0, message } of worker.got) expect(storedAt).toBeGreaterThanOrEqual(message.sentAt ?? NaN)
    }
    await eventually(async () => expect(await rig.unfinished(moved)).toBe(whileConsuming(0)))
  })

  test('with exclusivePartitions, a probe does not pass the backlog of a stuck key', async (context) => {
    const { expect } = context
    const rig = await Rig.on(url, context)
    const { exclusivePartitions, stuckKeyBlocks } = rig.transport.capabilities
    if (exclusivePartitions !== true) return context.skip('the broker has no such partitions')
    const moved = await rig.subscribe(event('moved', { schema, partitions: 1, orderBy: ({ key }) => key }))
    // The backlog is larger than the consumer's window.
    const backlog = Array.from({ length: 20 }, (_, index) => messageFor(moved, `stuck-${index}`, { key: 'stuck' }))
    const probe = messageFor(moved, 'probe', { key: 'probe', onlyGroup: 'no group' })
    await rig.send(moved, ...backlog, probe, messageFor(moved, 'other', { key: 'other' }))
    let stuck = true
    const ack = (delivery: Delivery): void => void delivery.ack().catch(ignore)
    const { got } = await rig.consume(moved, { deliver: (delivery) => (stuck ? undefined : ack(delivery)) })
    await eventually(() => expect(idsOf(got)).toContain(stuckKeyBlocks === 'key' ? 'other' : 'stuck-0'))
    stuck = false
    for (const delivery of [...got]) ack(delivery)
    await eventually(() => expect(got).toHaveLength(backlog.length + 2))
    const order = got.map(({ message }) => message.id).filter((id) => id !== 'other')
    expect(order).toEqual([...backlog, probe].map(({ id }) => id))
  })
})

describe.runIf(servers).concurrent('groups', () => {
  test.for([Paid, Moved])('on Kafka has a forgotten group and a foreign one, of $name', async (contract, context) => {
    const url = servers?.kafka ?? ''
    const rig = await Rig.on(url, context)
    const { name, channel } = await rig.subscribe(contract)
    const foreign = `foreign-${rig.namespace}`
    await withKafka(url, async (admin) => {
      await admin.deleteGroups([name])
      await admin.setOffsets({ groupId: foreign, topic: channel.name, partitions: [{ partition: 0, offset: '0' }] })
    })
    context.onTestFinished(() => withKafka(url, (admin) => admin.deleteGroups([foreign]).then(ignore)))
    context.expect((await rig.connection.groups?.(channel))?.toSorted()).toEqual([name, foreign].sort())
  })

  test('on NATS has a foreign consumer, and a group that has only the bookmark of a rewind', async (context) => {
    const url = servers?.nats ?? ''
    const rig = await Rig.on(url, context)
    const { name, channel } = await rig.subscribe(Paid)
    await withNats(url, async ({ consumers }) => {
      for (const durable_name of ['audit_7', `${name}_bookmark`]) {
        await consumers.add(channel.name, { durable_name, ack_policy: AckPolicy.Explicit })
      }
      await consumers.delete(channel.name, name)
    })
    context.expect((await rig.connection.groups?.(channel))?.toSorted()).toEqual([name, 'audit_7'].sort())
  })
})
