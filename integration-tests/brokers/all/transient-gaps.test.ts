import { randomUUID } from 'node:crypto'
import { deferred, type ConnectionContext, type Transport } from '@waybill/core/internal'
import { describe, expect, onTestFinished, test } from 'vitest'
import { createBus, event, transportFromUrl } from 'waybill'
import { z } from 'zod'
import { clearedAfterTest, silentLogger } from '../../support/connection.js'
import { need, withOption } from '../../support/servers.js'
import { eventually } from '../../support/wait.js'

const urls = await need('kafka', 'rabbitmq', 'nats', 'sqs')
const Tick = event('tick', { schema: z.object({ n: z.int() }), durability: 'transient', partitions: 1 })
const SENT = 300

async function setUp(url: string) {
  const namespace = randomUUID().slice(0, 8)
  const real = clearedAfterTest(await transportFromUrl(url))
  const handled: number[] = []
  const gaps: string[] = []
  const gate = deferred()
  const contexts: ConnectionContext[] = []
  let consumers = 0
  const watched: Transport = {
    ...real,
    async connect(context) {
      contexts.push(context)
      const connection = await real.connect(context)
      return { ...connection, consume: (...given) => connection.consume(...given).finally(() => consumers++) }
    },
  }
  function create(transport: Transport) {
    const bus = createBus({ service: 'test', namespace, logger: silentLogger, transport })
    onTestFinished(() => bus.stop({ timeoutMs: 0 }))
    return bus
  }
  function subscriber(transport: Transport) {
    const bus = create(transport)
    bus.on('gap', ({ detail }) => void gaps.push(detail))
    const control = bus.subscribe(Tick, { delivery: 'at-most-once', concurrency: 1 }, ({ n }) => {
      handled.push(n)
      return gate.promise
    })
    return { bus, control }
  }
  const { bus, control } = subscriber(watched)
  const sender = create(real)
  await Promise.all([bus.start(), sender.start()])
  return {
    bus,
    control,
    sender,
    gaps,
    gate,
    /** Leaves one message with the handler, and the others waiting. */
    flood: async () => {
      await Promise.all(Array.from({ length: SENT }, (_, n) => sender.publish(Tick, { n })))
      await eventually(() => expect(handled).toHaveLength(1))
    },
    cut: () => contexts.at(-1)?.lost(new Error('cut')),
    consumesAgain: () => eventually(() => expect(consumers).toBe(2)),
    startSuccessor: () => subscriber(real).bus.start(),
    dropped: () => gaps.reduce((sum, detail) => sum + Number(/^(\d+) transient/.exec(detail)?.[1] ?? 0), 0),
    handled,
  }
}

describe.runIf(urls).each(['kafka', 'rabbitmq', 'nats', 'sqs'] as const)('transient messages on %s', (name) => {
  const url = urls?.[name] ?? ''

  test('are each handled or counted in a gap, across a pause', async () => {
    const { control, gate, flood, handled, dropped } = await setUp(url)
    await flood()
    control.pause()
    gate.resolve()
    await control.drained()
    control.resume()
    await eventually(() => expect(handled.length + dropped()).toBe(SENT))
  })

  test('are each handled or counted in a gap, across a stop that cuts a handler short', async () => {
    const { bus, gate, flood, startSuccessor, handled, dropped } = await setUp(url)
    await flood()
    await bus.stop({ timeoutMs: 0 })
    gate.resolve()
    await startSuccessor()
    await eventually(() => expect(handled.length + dropped()).toBe(SENT))
  })

  test('are all handled or give a gap, across a lost connection', async () => {
    const { gate, flood, cut, consumesAgain, handled, gaps } = await setUp(withOption(url, 'leaseMs=3000'))
    await flood()
    cut()
    gate.resolve()
    await consumesAgain()
    await eventually(() => expect(gaps.length > 0 || handled.length === SENT).toBe(true))
  })

  test('give no gap at a pause or stop that drops none', async () => {
    const { bus, control, sender, gate, handled, gaps } = await setUp(url)
    gate.resolve()
    await sender.publish(Tick, { n: 1 })
    await eventually(() => expect(handled).toEqual([1]))
    control.pause()
    await control.drained()
    await bus.stop()
    expect(gaps).toEqual([])
  })

  test('that are sent during a pause are handled or give a gap', async () => {
    const { control, sender, gate, handled, gaps } = await setUp(url)
    gate.resolve()
    control.pause()
    await control.drained()
    await sender.publish(Tick, { n: 1 })
    control.resume()
    await eventually(() => expect(handled.length + gaps.length).toBe(1))
  })
})

test.runIf(urls).each(['rabbitmq', 'nats'] as const)(
  'a lost connection to %s gives a gap for what may have been on its way',
  async (name) => {
    const { cut, consumesAgain, gaps } = await setUp(urls?.[name] ?? '')
    cut()
    await consumesAgain()
    await eventually(() => expect(gaps).toHaveLength(1))
  },
)
