import type { Message } from 'kafkajs'
import { expect, test } from 'vitest'
import { channel } from 'waybill'
import { kafkaTopic } from 'waybill/kafka'
import { eventually } from '../../support/wait.js'
import { deadLettersOf, foreignTopic, fresh, legacyConsumer, produce, schema, started, suite } from './rig.js'

const delivery = 'at-least-once'
const events = { placed: { type: 'com.acme.Order$Placed', schema }, paid: { type: 'com.acme.Paid', schema } }

/** Every type has the same id, which must not merge their retries or dead letters. */
const attributes = { specversion: '1.0', id: 'a', source: '/legacy' }
const producers = {
  'binary CloudEvents': (type: string, n: number): Message => ({
    headers: Object.fromEntries(Object.entries({ ...attributes, type }).map(([name, value]) => [`ce_${name}`, value])),
    value: JSON.stringify({ n }),
  }),
  'structured CloudEvents': (type: string, n: number): Message => ({
    headers: { 'content-type': 'application/cloudevents+json' },
    value: JSON.stringify({ ...attributes, type, data: { n } }),
  }),
  __TypeId__: (type: string, n: number): Message => ({ headers: { __TypeId__: type }, value: JSON.stringify({ n }) }),
}

suite('a channel on an existing topic', { concurrent: true }, () => {
  test.for([
    ['binary CloudEvents', false],
    ['structured CloudEvents', false],
    ['structured CloudEvents', true],
    ['__TypeId__', false],
    ['__TypeId__', true],
  ] as const)('dispatches by %s through a retry and a redrive (ordered: %s)', async ([producer, ordered], t) => {
    const topic = await foreignTopic(1)
    const Orders = channel(fresh(), {
      existing: kafkaTopic(topic),
      typeHeader: producer === '__TypeId__' ? producer : undefined,
      orderBy: ordered ? ({ key }) => key : undefined,
      events,
    })
    const runs = { placed: new Array<number>(), paid: new Array<number>() }
    const failsTwice =
      (seen: number[]) =>
      ({ n }: { n: number }) => {
        if (seen.push(n) <= 2) throw new Error('not yet')
      }
    const bus = await started(t, (bus) =>
      bus.subscribe(
        Orders,
        { delivery, retry: { attempts: 2, delayMs: 20 } },
        { placed: failsTwice(runs.placed), paid: failsTwice(runs.paid) },
      ),
    )
    await produce(
      topic,
      [events.placed, events.paid].map(({ type }, n) => producers[producer](type, n)),
    )
    await eventually(async () => expect(await deadLettersOf(bus, Orders)).toHaveLength(2))
    expect(await bus.deadLetters(Orders).redrive()).toBe(2)
    await eventually(() => expect(runs).toEqual({ placed: [0, 0, 0], paid: [1, 1, 1] }))
  })

  test('shows a bare consumer the type of what it sends', async (t) => {
    const topic = await foreignTopic(1)
    const Orders = channel(fresh(), { existing: kafkaTopic(topic), typeHeader: '__TypeId__', events })
    await (await started(t)).publish(Orders.events.placed, { n: 1 })
    const { read } = await legacyConsumer(t, topic, `${topic}.bare`)
    const type = Buffer.from(events.placed.type)
    await eventually(() => expect(read).toMatchObject([{ headers: { __TypeId__: type, ce_type: type } }]))
  })
})
