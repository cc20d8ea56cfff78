import { deferred, ignore, subscriptionOf } from '@waybill/core/internal'
import { describe, test } from 'vitest'
import { command, event, type Bus } from 'waybill'
import { need } from '../../support/servers.js'
import { eventually } from '../../support/wait.js'
import { asInFirstRelease, delivery, failing, Paid, Pay, Post, range, schema, setUp, Ticked } from './rig.js'

const urls = await need('rabbitmq')
const url = urls?.rabbitmq ?? ''
const suite = describe.runIf(urls).concurrent

const Posted = event('posted', { schema, orderBy: ({ key }) => key })

suite('queues that exist already', () => {
  test('a process with another replicas setting uses the queues as they are', async (context) => {
    const { expect } = context
    const { made, bareChannel, started, nameOf } = await setUp(context, url)
    await (await started(ignore, `${url}?replicas=1`)).send(Pay, { n: 1 })
    const createdByFirst = [...made]
    const second = await started(ignore, `${url}?replicas=3`)
    await second.send(Pay, { n: 2 })
    expect(made).toEqual(createdByFirst)

    // Only the refusal of a declaration that differs shows a queue's setting.
    const queue = made.find(({ role }) => role === 'source')
    const given = { ...queue?.settings.arguments, 'x-quorum-initial-group-size': 3 }
    await expect((await bareChannel()).assertQueue(nameOf(Pay), { arguments: given })).rejects.toThrow(
      /x-quorum-initial-group-size.*current is (the value )?'1'/,
    )

    const seen = new Set<number>()
    await started((bus) => bus.handle(Pay, { delivery }, ({ n }) => void seen.add(n)), `${url}?replicas=3`)
    await eventually(() => expect(seen).toEqual(new Set([1, 2])))
  })

  test('a dead-letter queue with the default delivery limit is refused', async (context) => {
    const { expect } = context
    const { foreignQueue, started, nameOf } = await setUp(context, url)
    await foreignQueue({ 'x-queue-type': 'quorum' }, `${nameOf(Pay)}.dead`)
    await expect(started(failing)).rejects.toThrow(/\.dead has another x-delivery-limit/)
  })

  test('of two contracts that race, one wins, and the other leaves nothing', async (context) => {
    const { expect } = context
    const { bare, started, nameOf } = await setUp(context, url)
    const Wider = command('post', { schema, orderBy: ({ key }) => key, partitions: 9 })
    const [a, b] = [await started(), await started()]
    const [narrow, wide] = await Promise.allSettled([a.send(Post, { n: 1 }), b.send(Wider, { n: 1 })])
    expect([narrow, wide].filter(({ status }) => status === 'rejected')).toMatchObject([
      { reason: { code: 'TOPOLOGY_CONFLICT', message: expect.stringMatching(/has \d partitions, not \d/) as string } },
    ])
    const ninth = bare.checkQueue(`${nameOf(Post)}.p8`)
    expect((await Promise.allSettled([ninth]))[0].status).toBe(wide.status)
  })

  test('queues work as Waybill 0.1.0 made them', async (context) => {
    const { expect } = context
    const { startWorker, createChanged } = await setUp(context, url)
    await createChanged(Paid, asInFirstRelease)
    const dead = deferred()
    const { bus } = await startWorker((bus) => {
      bus.on('dead-lettered', () => dead.resolve())
      const retry = { attempts: 2, delayMs: 600 }
      bus.subscribe(Paid, { delivery, retry }, () => Promise.reject(new Error('no')))
    })
    await bus.publish(Paid, { n: 1 })
    await dead.promise
    expect(await bus.deadLetters(Paid).purge()).toBe(1)
  })

  test('a transient group works without a queue for its drops', async (context) => {
    const { expect } = context
    const { startWorker, createChanged } = await setUp(context, url)
    const none = { 'x-dead-letter-exchange': undefined, 'x-dead-letter-routing-key': undefined }
    await createChanged(Ticked, () => none)
    const seen: number[] = []
    const { bus } = await startWorker((bus) =>
      bus.subscribe(Ticked, { delivery: 'at-most-once' }, ({ n }) => void seen.push(n)),
    )
    await bus.publish(Ticked, { n: 1 })
    await eventually(() => expect(seen).toEqual([1]))
  })

  test.for([
    ['a delay queue is set to drop', /\.wait-500$/, 'drop-head'],
    ["a handler's queue is not set to refuse", /^[^.]+$/, undefined],
  ] as const)('it is a conflict if %s', async ([, which, overflow], context) => {
    const { expect } = context
    const { startWorker, createChanged } = await setUp(context, url)
    await createChanged(Paid, (queue) => (which.test(queue) ? { 'x-overflow': overflow } : {}))
    await expect(startWorker((bus) => bus.subscribe(Paid, { delivery }, ignore))).rejects.toMatchObject({
      code: 'TOPOLOGY_CONFLICT',
      message: expect.stringContaining('x-overflow') as string,
    })
  })
})

suite('deleted bindings and exchanges', () => {
  test("a group's lost binding is restored when it starts", async (context) => {
    const { expect } = context
    const { namespace, bare, started, nameOf } = await setUp(context, url)
    const seen: number[] = []
    const subscribe = (bus: Bus) => bus.subscribe(Paid, { delivery }, ({ n }) => void seen.push(n))
    await (await started(subscribe)).stop()
    await bare.unbindQueue(subscriptionOf(Paid, namespace, 'test').name, nameOf(Paid), '')
    await (await started(subscribe)).publish(Paid, { n: 1 })
    await eventually(() => expect(seen).toEqual([1]))
  })

  test.for([
    ['a group', Paid, { delivery }],
    ['an ordered group', Posted, { delivery }],
    ['a broadcast', Paid, { delivery, broadcast: true }],
    ['a transient group', Ticked, { delivery: 'at-most-once' }],
  ] as const)('every deleted binding of %s comes back', async ([, contract, options], context) => {
    const { expect } = context
    const { made, bare, startWorker } = await setUp(context, url)
    const seen = new Set<string>()
    const { losses } = await startWorker((bus) => bus.subscribe(contract, options, ({ key }) => void seen.add(key)), {
      checkBindingsMs: 1000,
    })
    const bindings = made.flatMap(({ name, settings }) => (settings.bindings ?? []).map((each) => ({ name, ...each })))
    expect(bindings).toHaveLength(contract === Paid ? 7 : contract === Posted ? 8 : 1)
    for (const { name, exchange, routingKey } of bindings) await bare.unbindQueue(name, exchange, routingKey)
    await eventually(() => {
      for (const [index, { exchange, routingKey }] of bindings.entries()) {
        const key = String(index)
        if (!seen.has(key)) bare.publish(exchange, routingKey, Buffer.from(JSON.stringify({ n: 1, key })))
      }
      expect(seen.size).toBe(bindings.length)
    })
    expect(losses).toEqual([])
  })

  test('a deleted exchange comes back with its bindings, and is a gap', async (context) => {
    const { expect } = context
    const { bare, startWorker, nameOf } = await setUp(context, url)
    const seen = new Set<string>()
    const { bus, gaps } = await startWorker(
      (bus) => bus.subscribe(Posted, { delivery }, ({ key }) => void seen.add(key)),
      { checkBindingsMs: 1000 },
    )
    await bare.deleteExchange(nameOf(Posted))
    await eventually(() => expect(gaps).toMatchObject([{ contract: 'posted', group: 'test' }]))
    await Promise.all(range(50).map((n) => bus.publish(Posted, { n, key: String(n) })))
    await eventually(() => expect(seen.size).toBe(50))
  })

  test('with provision: false a deleted exchange shows in health() until it is back', async (context) => {
    const { expect } = context
    const { bare, startWorker, nameOf } = await setUp(context, url)
    const seen: number[] = []
    const subscribe = (bus: Bus) => bus.subscribe(Paid, { delivery: 'at-most-once' }, ({ n }) => void seen.push(n))
    await (await startWorker(subscribe)).bus.stop()
    const { bus, gaps } = await startWorker(subscribe, { provision: false, checkBindingsMs: 1000 })
    await bare.deleteExchange(nameOf(Paid))
    await eventually(() => expect(bus.health().problems[0]?.message).toContain(`exchange ${nameOf(Paid)} is missing`))
    await bare.assertExchange(nameOf(Paid), 'fanout')
    await eventually(() => expect([bus.health().status, gaps.length]).toEqual(['healthy', 1]))
    await bus.publish(Paid, { n: 1 })
    await eventually(() => expect(seen).toEqual([1]))
  })

  test('retries, dead letters and redrives need no binding', async (context) => {
    const { expect } = context
    const { made, bare, startWorker } = await setUp(context, url)
    const [running, unbound] = [deferred(), deferred()]
    const attempts: number[] = []
    let dead = 0
    const subscribe = (bus: Bus) =>
      bus.subscribe(Paid, { delivery: 'at-least-once', retry: { attempts: 2, delayMs: 600 } }, async (_, ctx) => {
        running.resolve()
        await unbound.promise
        if (attempts.push(ctx.attempt) < 3) throw new Error('no')
      })
    const { bus } = await startWorker(subscribe)
    bus.on('dead-lettered', () => dead++)
    await bus.publish(Paid, { n: 1 })
    await running.promise
    for (const { name, settings } of made) {
      for (const { exchange, routingKey } of settings.bindings ?? []) await bare.unbindQueue(name, exchange, routingKey)
    }
    unbound.resolve()
    await eventually(() => expect(dead).toBe(1))
    await bus.deadLetters(Paid).redrive()
    await eventually(() => expect(attempts).toEqual([1, 2, 1]))
  })
})
