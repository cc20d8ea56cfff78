/** The names and settings that queues and exchanges of other teams commonly have. */
import { once } from 'node:events'
import { ignore } from '@waybill/core/internal'
import type { ConfirmChannel } from 'amqplib'
import { describe, test } from 'vitest'
import { command, event } from 'waybill'
import { rabbitmqExchange, rabbitmqQueue } from 'waybill/rabbitmq'
import { need } from '../../support/servers.js'
import { eventually } from '../../support/wait.js'
import { delivery, listed, schema, setUp } from './rig.js'

const url = (await need('rabbitmq'))?.rabbitmq ?? ''
const suite = describe.runIf(url).concurrent

async function publish(bare: ConfirmChannel, exchange: string, routingKey: string, n: number, headers = {}) {
  bare.publish(exchange, routingKey, Buffer.from(JSON.stringify({ n })), { persistent: true, headers })
  await bare.waitForConfirms()
}

suite('an existing queue', () => {
  const limits = { 'x-message-ttl': 600_000, 'x-max-length': 100, 'x-dead-letter-exchange': 'amq.fanout' }

  test.for([
    ['Acme.Contracts:SubmitOrder', { 'x-queue-type': 'classic', 'x-queue-mode': 'lazy', ...limits }],
    ['celery@worker 1.celery.pidbox', { 'x-queue-type': 'classic', 'x-single-active-consumer': true }],
    ['orders.billing/é#*', { 'x-queue-type': 'quorum', 'x-single-active-consumer': true, ...limits }],
  ] as const)('%s with %j carries a command both ways, with a retry', async ([name, settings], t) => {
    const { namespace, bare, foreignQueue, started } = await setUp(t, url)
    const queue = await foreignQueue(settings, namespace + name)
    const Pay = command('pay', { schema, existing: rabbitmqQueue(queue) })
    await publish(bare, '', queue, 1)
    const seen: number[] = []
    const bus = await started((it) =>
      it.handle(Pay, { delivery, retry: { delayMs: 10 } }, ({ n }, { attempt }) => {
        if (attempt === 1) throw new Error('once')
        seen.push(n)
      }),
    )
    await bus.send(Pay, { n: 2 })
    await eventually(() => t.expect(seen.toSorted()).toEqual([1, 2]))
  })

  test('with a low delivery limit loses no message to workers that stop', async (t) => {
    const { bare, foreignQueue, started } = await setUp(t, url)
    const queue = await foreignQueue({ 'x-queue-type': 'quorum', 'x-delivery-limit': 1 })
    const Pay = command('pay', { schema, existing: rabbitmqQueue(queue) })
    await publish(bare, '', queue, 1)
    let runs = 0
    for (const round of [1, 2, 3]) {
      const worker = await started((it) =>
        it.handle(Pay, { delivery }, async (_, { signal }) => {
          runs++
          await once(signal, 'abort')
          throw new Error('stopped')
        }),
      )
      await eventually(() => t.expect(runs).toBe(round))
      await worker.stop({ timeoutMs: 0 })
    }
  })

  test('that is a stream can be sent to, and is refused to a handler, which would skip messages', async (t) => {
    const { foreignQueue, started, readyIn } = await setUp(t, url)
    const queue = await foreignQueue({ 'x-queue-type': 'stream' })
    const Pay = command('pay', { schema, existing: rabbitmqQueue(queue) })
    await (await started()).send(Pay, { n: 1 })
    const refusal = { code: 'TOPOLOGY_CONFLICT', message: t.expect.stringContaining('Bind a quorum queue') as string }
    await t.expect(started((it) => it.handle(Pay, { delivery }, ignore))).rejects.toMatchObject(refusal)
    await eventually(async () => t.expect(await readyIn(queue)).toBe(1))
  })
})

suite('an existing exchange', () => {
  test.for([
    ['amq.topic', 'topic', 'Order Placed:v1'],
    ['Acme.Contracts:OrderPlaced', 'fanout', ''],
    ['order events', 'direct', 'Order Placed:v1'],
  ] as const)('%s of the type %s carries an event both ways', async ([name, type, key], t) => {
    const { namespace, bare, started } = await setUp(t, url)
    const [exchange, routingKey] = [name.startsWith('amq.') ? name : namespace + name, key && namespace + key]
    if (exchange !== name) await bare.assertExchange(exchange, type, { autoDelete: true, alternateExchange: 'none' })
    const Paid = event('paid', { schema, existing: rabbitmqExchange(exchange, { routingKey }) })
    const seen: number[] = []
    const bus = await started((it) => it.subscribe(Paid, { delivery }, ({ n }) => void seen.push(n)))
    await publish(bare, exchange, routingKey, 1)
    await bus.publish(Paid, { n: 2 })
    await eventually(() => t.expect(seen).toEqual([1, 2]))
  })

  test('gives a group the messages of each binding key, and no others', async (t) => {
    const { bare, foreignExchange, started } = await setUp(t, url)
    const exchange = await foreignExchange()
    const existing = rabbitmqExchange(exchange, { routingKey: 'eu.paid', bindingKey: ['eu.*', 'us.paid'] })
    const seen: number[] = []
    await started((it) => it.subscribe(event('paid', { schema, existing }), { delivery }, ({ n }) => void seen.push(n)))
    for (const [n, key] of ['us.other', 'eu.paid', 'us.paid'].entries()) await publish(bare, exchange, key, n)
    await eventually(() => t.expect(seen).toEqual([1, 2]))
  })

  test('that routes by headers gives each group only the messages with them, and gets them on a publish', async (t) => {
    const { namespace, bare, foreignQueue, started } = await setUp(t, url)
    const { exchange } = await bare.assertExchange(`${namespace}.by-header`, 'headers', { autoDelete: true })
    const queue = await foreignQueue({})
    await bare.bindQueue(queue, exchange, '', { region: 'eu' })
    const headers = { region: 'eu', 'x-kind': 'paid' }
    const existing = rabbitmqExchange(exchange, { routingKey: '', headers, queues: { heir: queue } })
    const Paid = event('paid', { schema, existing })
    const seen = { heir: [] as number[], fresh: [] as number[] }
    const bus = await started((it) => {
      for (const group of ['heir', 'fresh'] as const) {
        it.subscribe(Paid, { delivery, group }, ({ n }) => void seen[group].push(n))
      }
    })
    await publish(bare, exchange, '', 0, { ...headers, 'x-kind': 'refunded' })
    await publish(bare, exchange, '', 1, headers)
    await bus.publish(Paid, { n: 2 }, { headers: { region: 'us' } })
    await eventually(async () => {
      t.expect(seen).toEqual({ heir: [1, 2], fresh: [1, 2] })
      const letters = await listed(bus.deadLetters(Paid, { group: 'heir' }))
      t.expect(letters).toMatchObject([{ error: 'its header x-kind is not "paid"' }])
    })
  })

  test.for(['', 'amq.default', '(AMQP default)'])('%j is refused with the way out', (name, { expect }) => {
    expect(() => rabbitmqExchange(name, { routingKey: 'orders' })).toThrow('rabbitmqQueue()')
  })
})
