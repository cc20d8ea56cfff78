import { SpanKind } from '@opentelemetry/api'
import { expect, it } from 'vitest'
import { command, event, transportFromUrl } from 'waybill'
import { channelOf, ignore } from '@waybill/core/internal'
import { z } from 'zod'
import { Bank, poolOn } from '../stores/bank.js'
import { clearedAfterTest } from '../support/connection.js'
import { reports, Fixture } from '../support/fixture.js'
import { need } from '../support/servers.js'
import { until, untilCount } from '../support/wait.js'
import { sendTraced } from './foreign.js'
import { inSpan, measuring, tracing } from './sdk.js'

const Charge = command('charge', { schema: z.int() })
const Charged = event('charged', { schema: z.int(), orderBy: String, partitions: 2 })
const retry = { attempts: 2, delayMs: 10 }

for (const broker of ['memory', 'kafka', 'rabbitmq', 'nats', 'sqs'] as const) {
  const urls = await (broker === 'memory' ? need('postgres') : need(broker, 'postgres'))
  if (urls === undefined) continue
  const url = (urls as Partial<Record<string, string>>)[broker] ?? 'memory://traces'

  it(`one trace runs through outbox, retry, dead letter, redrive and follow-up on ${broker}`, async () => {
    const [spans, scrape] = [tracing(), await measuring()]
    const bank = await Bank.on(poolOn(urls.postgres))
    const bus = bank.busWithStore({}, { transport: clearedAfterTest(await transportFromUrl(url)) })
    const letters = reports('dead-lettered', bus)
    bus.handle(Charge, { delivery: 'effectively-once', retry }, async (n, ctx) => {
      await inSpan('book', () => bank.book(ctx.tx, n))
      if (letters.length === 0) throw new Error('declined')
      await ctx.publish(Charged, n)
    })
    bus.subscribe(Charged, { delivery: 'at-least-once', retry }, (_, { attempt }) => {
      if (attempt === 1) throw new Error('not yet')
    })
    await bus.start()
    await inSpan('request', () => bank.transaction((tx) => bus.send(Charge, 1, { tx })))
    await untilCount('dead letters', letters, 1)
    await until('the redrive', async () => (await bus.deadLetters(Charge).redrive()) === 1)
    const followUps = await spans.named('process charged', 2)
    const [[relay], runs] = [await spans.named('relay charged'), await spans.named('process charge', 3)]

    const run = 'request > create charge > process charge'
    expect(new Set(spans.all().map((span) => span.spanContext().traceId)).size).toBe(1)
    expect(new Set(spans.all().map((span) => spans.pathOf(span).join(' > ')))).toEqual(
      new Set([
        'request',
        'request > create charge',
        'request > create charge > relay charge',
        run,
        `${run} > book`,
        `${run} > create charged`,
        `${run} > create charged > relay charged`,
        `${run} > create charged > process charged`,
      ]),
    )
    expect(
      [...runs, ...followUps].map(({ attributes }) => [attributes['waybill.attempt'], attributes['waybill.outcome']]),
    ).toEqual([
      [1, 'failed'],
      [2, 'failed'],
      [1, 'processed'],
      [1, 'failed'],
      [2, 'processed'],
    ])
    const messaging_system = broker === 'sqs' ? 'aws_sqs' : broker
    expect([relay.kind, relay.attributes['messaging.system']]).toEqual([SpanKind.CLIENT, messaging_system])
    await until('the backlogs to read 0', async () => {
      return (await scrape()).of('waybill_subscription_backlog', { messaging_system }).join() === '0,0'
    })
  })

  if (broker === 'memory') continue

  it(`a foreign producer's trace goes on, also after a retry, on ${broker}`, async () => {
    const spans = tracing()
    const fixture = new Fixture()
    const bus = fixture.bus({ transport: clearedAfterTest(await transportFromUrl(url)) })
    bus.handle(Charge, { delivery: 'at-least-once', retry }, (_, { attempt }) =>
      attempt === 1 ? Promise.reject(new Error('not yet')) : ignore(),
    )
    await bus.start()
    const parent = { traceId: '0af7651916cd43dd8448eb211c80319c', spanId: 'b7ad6b7169203331' }
    const traceparent = `00-${parent.traceId}-${parent.spanId}-01`
    await sendTraced[broker](new URL(url), channelOf(Charge, fixture.namespace), '1', traceparent)
    const runs = await spans.named('process charge', 2)
    expect(runs.map(({ parentSpanContext }) => parentSpanContext)).toMatchObject([parent, parent])
  })
}
