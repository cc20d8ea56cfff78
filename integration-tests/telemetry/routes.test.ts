import { expect, it } from 'vitest'
import { command, event, migrating } from 'waybill'
import { ignore } from '@waybill/core/internal'
import { memory } from 'waybill/memory'
import { z } from 'zod'
import { AT_LEAST_ONCE } from '../bus/rig.js'
import { Fixture, range } from '../support/fixture.js'
import { measuring, tracing } from './sdk.js'

const Pay = command('pay', { schema: z.int() })
const Audit = command('audit', { schema: z.int() })
const Paid = event('paid', { schema: z.int() })

it('names the broker of its route on each span', async () => {
  const spans = tracing()
  const [commands, events] = [memory(), { ...memory(), system: 'other' }]
  const bus = new Fixture().bus({ transport: commands, routes: [{ contracts: [Paid], transport: events }] })
  bus.handle(Pay, AT_LEAST_ONCE, (n, ctx) => ctx.publish(Paid, n))
  bus.subscribe(Paid, AT_LEAST_ONCE, ignore)
  await bus.start()
  await bus.send(Pay, 1)
  for (const [name, system, { address }] of [
    ['send pay', 'memory', commands],
    ['process pay', 'memory', commands],
    ['publish paid', 'other', events],
    ['process paid', 'other', events],
  ] as const) {
    const [span] = await spans.named(name)
    expect(span.attributes, name).toMatchObject({ 'messaging.system': system, 'waybill.broker': address })
  }
})

it('names the old broker before a cut and the new one after it, on spans and counters', async () => {
  const [spans, scrape] = [tracing(), await measuring()]
  const fixture = new Fixture()
  const [from, to] = [memory(), memory()]
  const worker = fixture.bus({ transport: migrating({ from, to }) })
  worker.handle(Pay, AT_LEAST_ONCE, ignore)
  await worker.start()
  await worker.send(Pay, 0)
  await spans.named('process pay')
  const sender = fixture.bus({ transport: migrating({ from, to, cutAt: new Date('2020-01-01') }) })
  await sender.start()
  for (const n of [1, 2]) await sender.send(Pay, n)

  for (const name of ['send pay', 'process pay']) {
    const brokers = (await spans.named(name, 3)).map(({ attributes }) => attributes['waybill.broker'])
    expect(brokers, name).toEqual([from.address, to.address, to.address])
  }
  const { of } = await scrape()
  for (const name of ['messaging_client_sent_messages_total', 'messaging_client_consumed_messages_total']) {
    expect(
      [from, to].map(({ address }) => of(name, { waybill_broker: address })),
      name,
    ).toEqual([[1], [2]])
  }
})

it('gives each subscription one series of a gauge on each of its brokers, though all are of one kind', async () => {
  const scrape = await measuring()
  const fixture = new Fixture()
  const [from, to, other] = [memory(), memory(), memory()]
  const backlogs = [
    [Pay, from, 1],
    [Pay, to, 2],
    [Audit, other, 3],
  ] as const
  for (const [contract, transport, count] of backlogs) {
    const sender = fixture.bus({ transport })
    await sender.start()
    for (const n of range(count)) await sender.send(contract, n)
  }
  const routes = [{ contracts: [Audit], transport: other }]
  const bus = fixture.bus({ transport: migrating({ from, to }), routes, sends: [Paid] })
  for (const contract of [Pay, Audit]) bus.handle(contract, AT_LEAST_ONCE, ignore).pause()
  await bus.start()

  const { samples } = await scrape()
  const series = samples.filter(({ name }) => name === 'waybill_subscription_backlog')
  expect(series.map(({ labels, value }) => [labels.messaging_destination_name, labels.waybill_broker, value])).toEqual(
    backlogs.map(([{ name }, { address }, count]) => [name, address, count]),
  )
})
