import { SpanKind, SpanStatusCode } from '@opentelemetry/api'
import { afterAll, expect, it } from 'vitest'
import { channel, command, PermanentError, query } from 'waybill'
import { ignore } from '@waybill/core/internal'
import { z } from 'zod'
import { AT_LEAST_ONCE, broken } from '../bus/rig.js'
import { Bank, Entry } from '../stores/bank.js'
import { Fixture, range, reports } from '../support/fixture.js'
import { emptyPGlite } from '../support/pglite.js'
import { gate, untilCount } from '../support/wait.js'
import { inSpan, measuring, tracing } from './sdk.js'

const type = { schema: z.int() }
const database = await emptyPGlite()
afterAll(() => database.close())

it("a channel's spans name the channel and the type, and its metrics count ignored and unknown types", async () => {
  const [spans, scrape] = [tracing(), await measuring()]
  const Known = channel('orders', { events: { placed: type, viewed: type } })
  const Newer = channel('orders', { events: { placed: type, viewed: type, paid: type } })
  const bus = new Fixture().bus()
  const acknowledged = reports('acknowledged', bus)
  bus.subscribe(Known, { ...AT_LEAST_ONCE, unknownTypeHoldMs: 0 }, { placed: ignore, viewed: 'ignore' })
  await bus.start()
  for (const each of Object.values(Newer.events)) await bus.publish(each, 1)
  await untilCount('acknowledgements', acknowledged, 3)
  const typesOf = async (name: string, count: number) =>
    (await spans.named(name, count)).map(({ attributes }) => attributes['waybill.message.type'])
  expect(await typesOf('publish orders', 3)).toEqual(['orders.placed', 'orders.viewed', 'orders.paid'])
  expect(await typesOf('process orders', 2)).toEqual(['orders.placed', 'orders.paid'])
  const { of } = await scrape()
  expect([of('waybill_handler_skipped_total'), of('waybill_subscription_unknown_types')]).toEqual([[1], [1]])
  expect(of('waybill_handler_dead_letters_total', { waybill_reason: 'unknown-type' })).toEqual([1])
})

it("a batch has a span that is linked to each item's, which stays in its sender's trace, and its size is measured", async () => {
  const [spans, scrape] = [tracing(), await measuring()]
  const Row = command('row', type)
  const bus = new Fixture().bus()
  bus.handleBatch(Row, { ...AT_LEAST_ONCE, size: 3, maxWaitMs: 600_000 }, () => inSpan('insert', ignore))
  await bus.start()
  for (const n of range(3)) await bus.send(Row, n)
  const [runs, [batch], [insert]] = [
    await spans.named('process row', 3),
    await spans.named('batch row'),
    await spans.named('insert'),
  ]
  expect(runs.map((run) => spans.pathOf(run))).toEqual(Array(3).fill(['send row', 'process row']))
  expect(batch.links.map(({ context }) => context.spanId)).toEqual(runs.map((run) => run.spanContext().spanId))
  expect([batch.attributes['messaging.batch.message_count'], spans.pathOf(insert)]).toEqual([
    3,
    ['batch row', 'insert'],
  ])
  const { of } = await scrape()
  expect([of('waybill_handler_batch_size_count'), of('waybill_handler_batch_size_sum')]).toEqual([[1], [3]])
})

it('a request is one trace with its responder, and a failed one counts as dropped and not as a dead letter', async () => {
  const [spans, scrape] = [tracing(), await measuring()]
  const Quote = query('quote', { ...type, reply: z.int() })
  const bus = new Fixture().bus()
  const [entered, finish, dropped] = [gate(), gate(), reports('dropped', bus)]
  bus.respond(Quote, AT_LEAST_ONCE, (n) => (n === 0 ? broken() : (entered.open(), finish.opened.then(() => n))))
  await bus.start()
  const reply = inSpan('checkout', () => bus.request(Quote, 1))
  await entered.opened
  expect((await scrape()).of('waybill_requests_waiting')).toEqual([1])
  finish.open()
  await reply
  expect(spans.pathOf((await spans.named('process quote'))[0])).toEqual([
    'checkout',
    'request quote',
    'send quote',
    'process quote',
  ])

  await expect(bus.request(Quote, 0)).rejects.toThrow()
  await untilCount('dropped requests', dropped, 1)
  expect(await spans.named('request quote', 2)).toMatchObject([
    { kind: SpanKind.CLIENT, status: { code: SpanStatusCode.UNSET } },
    { status: { code: SpanStatusCode.ERROR }, attributes: { 'error.type': 'REQUEST_FAILED' } },
  ])
  const { of } = await scrape()
  expect(of('waybill_handler_dropped_total', { waybill_reason: 'attempts-exhausted' })).toEqual([1])
  expect(of('waybill_handler_dead_letters_total')).toEqual([])
})

it('a parked message has a span, shows in the gauges, and is resumed in its own trace', async () => {
  const [spans, scrape] = [tracing(), await measuring()]
  const bus = (await Bank.on(database)).busWithStore()
  bus.handle(
    Entry,
    { ...AT_LEAST_ONCE, onDeadLetter: 'park-key' },
    ({ n }) => n > 0 || Promise.reject(new PermanentError('no')),
  )
  await bus.start()
  for (const n of range(2)) await inSpan(`entry ${n}`, () => bus.send(Entry, { account: 'a', n }))
  expect(spans.pathOf((await spans.named('park bank.entry'))[0])).toEqual([
    'entry 1',
    'send bank.entry',
    'park bank.entry',
  ])
  const { of } = await scrape()
  const gauges = ['parked_keys', 'parked_messages', 'dead_letters'].map((name) => of(`waybill_subscription_${name}`))
  expect([...gauges, of('waybill_subscription_parked_age_seconds').length]).toEqual([[1], [1], [1], 1])
  await bus.deadLetters(Entry).purge()
  const resumed = (await spans.named('process bank.entry', 2))[1] ?? expect.unreachable()
  expect(spans.pathOf(resumed)).toEqual(['entry 1', 'send bank.entry', 'process bank.entry'])
})
