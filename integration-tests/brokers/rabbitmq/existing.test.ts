import { once } from 'node:events'
import { deferred, ignore } from '@waybill/core/internal'
import type { ConfirmChannel, Options } from 'amqplib'
import { describe, test } from 'vitest'
import { channel, command, event, PermanentError, type Bus } from 'waybill'
import { rabbitmqExchange, rabbitmqQueue } from 'waybill/rabbitmq'
import { z } from 'zod'
import { need } from '../../support/servers.js'
import { eventually } from '../../support/wait.js'
import { delivery, listed, setUp } from './rig.js'

const urls = await need('rabbitmq')
const url = urls?.rabbitmq ?? ''
const suite = describe.runIf(urls).concurrent

const schema = z.object({ n: z.int() })

async function publishBare(bare: ConfirmChannel, exchange: string, routingKey: string, ...numbers: number[]) {
  for (const n of numbers) bare.publish(exchange, routingKey, Buffer.from(JSON.stringify({ n })), { persistent: true })
  await bare.waitForConfirms()
}

suite('existing queues and exchanges', () => {
  test.for([
    ['classic', { 'x-max-priority': 3 }],
    ['quorum', { 'x-delivery-limit': 7 }],
  ] as const)(
    'a %s queue with settings of its own is read with its backlog, and fed plain JSON',
    async ([type, settings], context) => {
      const { expect } = context
      const { bare, foreignQueue, started } = await setUp(context, url)
      const queue = await foreignQueue({ 'x-queue-type': type, ...settings })
      const Pay = command('pay', { schema, existing: rabbitmqQueue(queue) })
      await publishBare(bare, '', queue, 1, 2)
      const seen: number[] = []
      const worker = await started((bus) => bus.handle(Pay, { delivery }, ({ n }) => void seen.push(n)))
      await eventually(() => expect(seen).toEqual([1, 2]))
      await worker.stop()

      await (await started()).send(Pay, { n: 3 }, { id: 'three' })
      const message = await bare.get(queue, { noAck: true })
      expect(message).toMatchObject({
        content: Buffer.from('{"n":3}'),
        properties: { messageId: 'three', contentType: 'application/json', deliveryMode: 2 },
      })
      expect(await bare.get(queue)).toBe(false)
    },
  )

  test("a retry and a redrive never show in the queue that another team's consumer shares", async (context) => {
    const { expect } = context
    const { bare, foreignQueue, started } = await setUp(context, url)
    const queue = await foreignQueue({ 'x-queue-type': 'classic' })
    const Pay = command('pay', { schema, existing: rabbitmqQueue(queue) })
    const attempts: number[] = []
    const legacy: unknown[] = []
    await publishBare(bare, '', queue, 1)
    const bus = await started((bus) => {
      bus.handle(Pay, { delivery, retry: { delayMs: 50 } }, async (_, { attempt }) => {
        attempts.push(attempt)
        if (attempts.length === 1) await bare.consume(queue, (message) => legacy.push(message), { priority: 9 })
        if (attempts.length < 3) throw attempt === 1 ? new Error('again') : new PermanentError('no')
      })
    })
    await eventually(async () => expect(await bus.deadLetters(Pay).redrive()).toBe(1))
    await eventually(() => expect(attempts).toEqual([1, 2, 1]))
    expect(legacy).toEqual([])
  })

  test('on a topic exchange one group takes over its old queue, a new one binds its own, and the rest go on', async (context) => {
    const { expect } = context
    const { bare, foreignQueue, foreignExchange, started, readyIn } = await setUp(context, url)
    const exchange = await foreignExchange()
    const [billing, audit] = [await foreignQueue({}), await foreignQueue({})]
    for (const queue of [billing, audit]) await bare.bindQueue(queue, exchange, 'order.#')
    const existing = rabbitmqExchange(exchange, { routingKey: 'order.eu', bindingKey: 'order.*', queues: { billing } })
    const Placed = event('placed', { schema, existing })
    await publishBare(bare, exchange, 'order.us', 1)

    const seen = { billing: [] as number[], fresh: [] as number[] }
    const bus = await started((bus) => {
      for (const group of ['billing', 'fresh'] as const) {
        bus.subscribe(Placed, { group, delivery }, ({ n }) => void seen[group].push(n))
      }
    })
    await publishBare(bare, exchange, 'refund.us', -1)
    await publishBare(bare, exchange, 'order.us', 2)
    await bus.publish(Placed, { n: 3 })
    await eventually(() => expect(seen).toEqual({ billing: [1, 2, 3], fresh: [2, 3] }))
    await eventually(async () => expect(await readyIn(audit)).toBe(3))
  })

  test("a message that keeps coming back leaves the queue before that queue's delivery limit drops it", async (context) => {
    const { expect } = context
    const { bare, foreignQueue, started, nameOf, readyIn } = await setUp(context, url)
    const queue = await foreignQueue({ 'x-queue-type': 'quorum' })
    const Pay = command('pay', { schema, id: ({ n }) => `n${n}`, existing: rabbitmqQueue(queue) })
    await publishBare(bare, '', queue, 1)
    for (let returns = 0; returns < 10;) {
      const message = await bare.get(queue)
      if (message === false) continue
      bare.reject(message, true)
      returns++
    }
    const running = deferred<string>()
    const worker = await started((bus) => {
      bus.handle(Pay, { delivery }, async (_, { id, signal }) => {
        running.resolve(id)
        await once(signal, 'abort')
      })
    })
    expect(await running.promise).toBe('n1')
    await worker.stop({ timeoutMs: 0 })
    await eventually(async () => expect(await readyIn(`${nameOf(Pay)}.due`)).toBe(1))
  })

  test('in a queue that is taken over, another kind of event is a dead letter and a second contract is refused', async (context) => {
    const { expect } = context
    const { bare, foreignQueue, foreignExchange, started } = await setUp(context, url)
    const [exchange, queue] = [await foreignExchange(), await foreignQueue({})]
    await bare.bindQueue(queue, exchange, 'order.*')
    const contractOf = (routingKey: string) =>
      event(routingKey, { schema, existing: rabbitmqExchange(exchange, { routingKey, queues: { test: queue } }) })
    const Placed = contractOf('order.placed')
    await publishBare(bare, exchange, 'order.cancelled', 1)
    await publishBare(bare, exchange, 'order.placed', 2)
    const seen: number[] = []
    const bus = await started((bus) => bus.subscribe(Placed, { delivery }, ({ n }) => void seen.push(n)))
    await eventually(async () => {
      const letters = await listed(bus.deadLetters(Placed))
      expect(letters).toMatchObject([{ error: expect.stringContaining('"order.cancelled"') as string }])
      expect(seen).toEqual([2])
    })
    const both = [Placed, contractOf('order.cancelled')]
    await expect(started((bus) => both.map((each) => bus.subscribe(each, { delivery }, ignore)))).rejects.toThrow(
      /both read from the queue/,
    )
  })

  test('a contract that gains or loses `existing` strands nothing, and gets no event twice', async (context) => {
    const { expect } = context
    const { bare, foreignQueue, foreignExchange, started, nameOf } = await setUp(context, url)
    const [exchange, queue] = [await foreignExchange(), await foreignQueue({})]
    const [Own, Adopting] = [command('pay', { schema }), command('pay', { schema, existing: rabbitmqQueue(queue) })]
    const seen: number[] = []
    const work = (contract: typeof Own) => (bus: Bus) =>
      bus.handle(contract, { delivery }, ({ n }) => void seen.push(n))
    await (await started()).send(Own, { n: 1 })
    const adopter = await started(work(Adopting))
    await eventually(() => expect(seen).toEqual([1]))
    await adopter.stop()
    await publishBare(bare, '', `${nameOf(Own)}.due`, 2)
    await started(work(Own))
    await eventually(() => expect(seen).toEqual([1, 2]))

    const listen = (queues: Record<string, string>) => (bus: Bus) => {
      const existing = rabbitmqExchange(exchange, { routingKey: 'k', queues })
      bus.subscribe(event('placed', { schema, existing }), { delivery }, ignore)
    }
    await started(listen({}))
    await expect(started(listen({ test: queue }))).rejects.toMatchObject({ code: 'TOPOLOGY_CONFLICT' })
  })

  test('what a queue or an exchange cannot give is refused, and a missing one is not created', async (context) => {
    const { expect } = context
    const { started } = await setUp(context, url)
    const [queue, exchange] = [rabbitmqQueue('nowhere'), rabbitmqExchange('nowhere', { routingKey: '' })]
    const bus = await started()
    const outcomes = await Promise.allSettled([
      bus.send(command('a', { schema, existing: queue, orderBy: () => 'k' }), { n: 1 }),
      bus.send(command('b', { schema, existing: exchange }), { n: 1 }),
      bus.publish(event('c', { schema, existing: queue }), { n: 1 }),
      bus.send(command('d', { schema, existing: queue }), { n: 1 }),
      bus.publish(event('e', { schema, existing: exchange }), { n: 1 }),
    ])
    const codes = ['UNSUPPORTED', 'UNSUPPORTED', 'UNSUPPORTED', 'TOPOLOGY_MISSING', 'TOPOLOGY_MISSING']
    expect(outcomes).toMatchObject(codes.map((code) => ({ reason: { code } })))
    expect(() => rabbitmqQueue('')).toThrow(/name of a queue/)
    expect(() => rabbitmqExchange('x', { routingKey: '', queues: { a: 'q', b: 'q' } })).toThrow(/cannot share/)
  })
})

suite("another producer's types", () => {
  const commands = { placed: { type: 'com.acme.Placed', schema }, paid: { type: 'com.acme.Paid', schema } }
  const ways: Record<string, (type: string) => Options.Publish> = {
    'the type property': (type) => ({ type }),
    'ce-type': (type) => ({ headers: { 'ce-type': type } }),
    cloudEvents_type: (type) => ({ type: 'other', headers: { cloudEvents_type: type } }),
    'cloudEvents:type': (type) => ({ headers: { 'cloudEvents:type': type } }),
    'the typeHeader, behind 24 KiB of others': (type) => ({
      type: 'other',
      headers: { pad: 'x'.repeat(24 * 1024 - 10), __TypeId__: type },
    }),
  }

  test('each way to name one picks the handler, also after a retry and a redrive', async (context) => {
    const { expect } = context
    const { bare, foreignQueue, started } = await setUp(context, url)
    const queue = await foreignQueue({ 'x-queue-type': 'quorum' })
    const Orders = channel('orders', { existing: rabbitmqQueue(queue), typeHeader: '__TypeId__', commands })
    const names = Object.keys(ways)
    Object.values(ways).forEach((way, n) => {
      for (const { type } of Object.values(commands)) bare.sendToQueue(queue, Buffer.from(`{"n":${n}}`), way(type))
    })
    const runs: string[] = []
    let [failing, dead] = [true, 0]
    const handler =
      (type: string) =>
      ({ n }: { n: number }) => {
        runs.push(`${type} by ${String(names[n])}`)
        if (failing) throw new Error('not yet')
      }
    const bus = await started((it) => {
      it.on('dead-lettered', () => dead++)
      const retry = { attempts: 2, delayMs: 600 }
      it.handle(Orders, { delivery, retry }, { placed: handler('placed'), paid: handler('paid') })
    })
    const all = names.flatMap((name) => [`placed by ${name}`, `paid by ${name}`])
    await eventually(() => expect(dead).toBe(all.length))
    failing = false
    expect(await bus.deadLetters(Orders).redrive()).toBe(all.length)
    await eventually(() => expect(runs.toSorted()).toEqual([...all, ...all, ...all].sort()))
  })

  test("a send shows its type in the property and the header, whatever another message's headers say", async (context) => {
    const { expect } = context
    const { bare, foreignQueue, started } = await setUp(context, url)
    const queue = await foreignQueue({ 'x-queue-type': 'quorum' })
    const existing = rabbitmqQueue(queue)
    const Orders = channel('orders', { existing, typeHeader: '__TypeId__', commands })
    const sender = await started()
    const headers = { cloudEvents_type: 'com.acme.Placed' }
    for (const n of [1, 2]) await sender.send(Orders.commands.paid, { n }, { headers })
    const properties = { type: 'com.acme.Paid', headers: { __TypeId__: 'com.acme.Paid' } }
    expect(await bare.get(queue, { noAck: true })).toMatchObject({ properties })

    const seen: string[] = []
    const handlers = { placed: () => void seen.push('placed'), paid: () => void seen.push('paid') }
    await started((bus) => bus.handle(channel('orders', { existing, commands }), { delivery }, handlers))
    await eventually(() => expect(seen).toEqual(['paid']))
  })
})
