/** What a migration asks of RabbitMQ, beyond the tests in `../migration-hooks.test.ts` that all brokers run. */
import { ignore, planOf, subscriptionOf, type Connection } from '@waybill/core/internal'
import type { Consumer, Delivery, Message, Subscription } from '@waybill/core/internal'
import { describe, test, type TestContext } from 'vitest'
import { command, transportFromUrl, type Contract } from 'waybill'
import { rabbitmqQueue } from 'waybill/rabbitmq'
import { connectionTo } from '../../support/connection.js'
import { need, withLongTimeouts } from '../../support/servers.js'
import { eventually } from '../../support/wait.js'
import { Pay, Post, range, schema, setUp } from './rig.js'

const urls = await need('rabbitmq')
const url = urls?.rabbitmq ?? ''
const suite = describe.runIf(urls).concurrent

const HOUR_MS = 3_600_000
const Capped = command('capped', { schema, maxMessages: 1 })

const messageOf = (n: number, fields?: Partial<Message>): Message => {
  return { id: String(n), type: 't', source: 's', sentAt: 1, headers: {}, body: Buffer.from('{}'), ...fields }
}

/** Creates all that a contract's worker needs, or with `sender` only what its sender creates. */
async function provision(context: TestContext, contract: Contract, namespace: string, as?: 'sender') {
  const connect = async () => connectionTo(await transportFromUrl(withLongTimeouts(url)), context)
  const connection = await connect()
  const { topology } = connection
  const subscription = subscriptionOf(contract, namespace, 'test')
  const plan = as === 'sender' ? topology.planChannel(subscription.channel) : planOf(topology, subscription)
  context.onTestFinished(async () => {
    for (const resource of plan) await topology.destroy(resource)
  })
  for (const resource of plan) await topology.apply(resource)
  const reaches = (count: number | undefined) =>
    eventually(async () => context.expect(await connection.unfinished?.(subscription)).toBe(count))
  return { connect, connection, subscription, reaches }
}

function consume(
  connection: Connection,
  subscription: Subscription,
  deliver: (delivery: Delivery) => unknown,
  takesWaiting = false,
): Promise<Consumer> {
  const window = { messages: 256, bytes: 1024 * 1024 }
  const quiet = { recall: () => Promise.resolve(), report: ignore, fail: ignore, gap: ignore }
  return connection.consume(subscription, { window, acksFirst: false, takesWaiting, deliver, ...quiet })
}

suite('unfinished', () => {
  test.for(['capped', 'existing'])('counts a command that has had no handler (%s)', async (kind, context) => {
    const { namespace, foreignQueue } = await setUp(context, url)
    const contract =
      kind === 'capped' ? Capped : command('old', { schema, existing: rabbitmqQueue(await foreignQueue({})) })
    const { connection, subscription, reaches } = await provision(context, contract, namespace, 'sender')
    await reaches(0)
    await connection.send(subscription.channel, [messageOf(1)])
    await reaches(1)
  })

  test('is unknown while a paused worker still holds a message', async (context) => {
    const { namespace, readyIn } = await setUp(context, url)
    const { connect, connection, subscription, reaches } = await provision(context, Pay, namespace)
    const held: Delivery[] = []
    const consumer = await consume(await connect(), subscription, (delivery) => held.push(delivery))
    await connection.send(subscription.channel, [messageOf(1)])
    await eventually(() => context.expect(held).toHaveLength(1))
    consumer.pause()
    // A new message stays ready only once the consumer is cancelled.
    let sent = 1
    await eventually(async () => {
      await connection.send(subscription.channel, [messageOf(++sent)])
      context.expect(await readyIn(subscription.name)).toBeGreaterThan(0)
    })
    await eventually(async () => context.expect(await connection.stats(subscription)).toHaveProperty('delayed'))
    context.expect(await connection.unfinished?.(subscription)).toBeUndefined()
    await consumer.close()
    await reaches(sent)
  })

  test('keeps the order of messages that arrive while it confirms a zero', async (context) => {
    const { expect } = context
    const { namespace, proxy } = await setUp(context, url)
    const { connection, subscription } = await provision(context, Post, namespace)
    const send = async (): Promise<void> => {
      for (const n of range(40)) await connection.send(subscription.channel, [messageOf(n, { key: 'k' })])
    }
    // A consumer tag is in the reply to each `basic.consume`, and the check has one for each of the eight partitions.
    let consumers = 0
    const proxied = await proxy((data) => data.includes('amq.ctag') && ++consumers === 8 && send())
    const counter = await connectionTo(await transportFromUrl(withLongTimeouts(proxied.url)), context)
    const counts: (number | undefined)[] = []
    await eventually(async () => {
      counts.push(await counter.unfinished?.(subscription))
      expect(counts.at(-1)).toBe(40)
    })
    expect(counts).not.toContain(0)

    const got: Delivery[] = []
    const consumer = await consume(connection, subscription, (each) => got.push(each) && each.ack().catch(ignore))
    await eventually(() => expect(got.map(({ message }) => Number(message.id))).toEqual(range(40)))
    expect(got[0]?.redeliveries).toBeGreaterThan(0)
    await consumer.close()
  })
})

suite('takesWaiting', () => {
  test('brings many more waiting messages than a prefetch, past a full queue', async (context) => {
    const { namespace } = await setUp(context, url)
    const { connection, subscription, reaches } = await provision(context, Capped, namespace)
    const dueAt = Date.now() + HOUR_MS
    const messages = range(500).map((n) => messageOf(n, { dueAt }))
    await connection.send(subscription.channel, [...messages, messageOf(500)])
    const dueAts: (number | undefined)[] = []
    const take = async (delivery: Delivery) => {
      await delivery.ack()
      dueAts.push(delivery.message.dueAt)
    }
    const consumer = await consume(connection, subscription, take, true)
    await eventually(() => context.expect(dueAts.toSorted()).toEqual([...messages.map(() => dueAt), undefined]))
    await consumer.close()
    await reaches(0)
  })

  test('takes an empty delay queue over from a worker without the flag', async (context) => {
    const { namespace } = await setUp(context, url)
    const { connect, connection, subscription } = await provision(context, Pay, namespace)
    const got: string[] = []
    const plain = await consume(await connect(), subscription, () => got.push('plain'))
    const early = await consume(connection, subscription, () => got.push('early'), true)
    await connection.defer(subscription, messageOf(1, { dueAt: Date.now() + HOUR_MS }), HOUR_MS)
    await eventually(() => context.expect(got).toEqual(['early']))
    await Promise.all([plain.close(), early.close()])
  })
})
