import { context, propagation, ROOT_CONTEXT, SpanKind, SpanStatusCode, trace } from '@opentelemetry/api'
import fc from 'fast-check'
import { inspect } from 'node:util'
import { describe, expect, it } from 'vitest'
import { command, event, type Bus } from 'waybill'
import { channelOf, ignore } from '@waybill/core/internal'
import { z } from 'zod'
import { probeOf } from '../../packages/conformance/src/target.js'
import { AT_LEAST_ONCE, tampered } from '../bus/rig.js'
import { range, reports, Fixture } from '../support/fixture.js'
import { untilCount } from '../support/wait.js'
import { inSpan, measuring, tracing } from './sdk.js'

const Pay = command('pay', { schema: z.unknown() })
const Paid = event('paid', { schema: z.unknown() })
const TRACE = '0af7651916cd43dd8448eb211c80319c'
const TRACEPARENT = `00-${TRACE}-b7ad6b7169203331-01`

type Headers = Readonly<Record<string, string>>

/** Starts a bus that handles `Pay`, and returns a way to learn which headers a send arrives with. */
async function echo(bus: Bus): Promise<(headers?: Headers) => Promise<Headers>> {
  let arrived: (headers: Headers) => void = ignore
  bus.handle(Pay, AT_LEAST_ONCE, (_, { headers }) => arrived(headers))
  await bus.start()
  return (headers) =>
    new Promise((resolve, reject) => {
      arrived = resolve
      bus.send(Pay, 1, { headers }).catch(reject)
    })
}

function withBaggage<T>(values: Headers, work: () => T): T {
  const entries = Object.fromEntries(Object.entries(values).map(([name, value]) => [name, { value }]))
  return context.with(propagation.setBaggage(context.active(), propagation.createBaggage(entries)), work)
}

describe('spans', () => {
  it('follow the messaging conventions', async () => {
    const spans = tracing()
    const fixture = new Fixture()
    const bus = fixture.bus({ transport: { ...fixture.transport, system: 'kafka', address: 'kafka://[::1]:9092' } })
    bus.subscribe(Paid, { ...AT_LEAST_ONCE, group: 'receipts' }, ignore)
    await bus.start()
    await bus.publish(Paid, 123, { id: 'p1', correlationId: 'c1' })
    const [[published], [processed]] = [await spans.named('publish paid'), await spans.named('process paid')]
    const common = {
      'messaging.system': 'kafka',
      'server.address': '::1',
      'server.port': 9092,
      'messaging.destination.name': 'paid',
      'messaging.message.id': 'p1',
      'messaging.message.conversation_id': 'c1',
      'messaging.message.body.size': 3,
      'waybill.broker': 'kafka://[::1]:9092',
      'waybill.service': 'bank',
      'waybill.namespace': fixture.namespace,
    }
    expect([published.kind, processed.kind]).toEqual([SpanKind.PRODUCER, SpanKind.CONSUMER])
    expect(published.attributes).toEqual({
      ...common,
      'messaging.operation.name': 'publish',
      'messaging.operation.type': 'send',
    })
    expect(processed.attributes).toEqual({
      ...common,
      'messaging.operation.name': 'process',
      'messaging.operation.type': 'process',
      'messaging.consumer.group.name': 'receipts',
      'waybill.attempt': 1,
      'waybill.outcome': 'processed',
    })
    expect(processed.links.map((link) => link.context.spanId)).toEqual([published.spanContext().spanId])
  })

  it("hold no payload, key or header value, and none of an error's fields or causes", async () => {
    const spans = tracing()
    const fixture = new Fixture()
    const schema = z.object({ key: z.string().refine((key) => key !== 'SECRET bad', { error: 'not SECRET bad' }) })
    const Keyed = command('keyed', { schema, orderBy: ({ key }) => key })
    const bus = fixture.bus()
    bus.handle(Keyed, { ...AT_LEAST_ONCE, retry: { attempts: 1 } }, () => {
      throw Object.assign(new Error('declined', { cause: new Error('SECRET cause') }), { code: 'SECRET code' })
    })
    await bus.start()
    await bus.send(Keyed, { key: 'SECRET key' }, { headers: { authorization: 'SECRET header' } })
    await expect(bus.send(Keyed, { key: 'SECRET bad' })).rejects.toThrow('SECRET')
    await spans.named('process keyed')
    const probe = await probeOf({ url: fixture.transport.address })
    for (const body of ['SECRET text', '{"key":"SECRET bad"}']) {
      await probe.sendRaw(channelOf(Keyed, fixture.namespace), Buffer.from(body))
    }
    await spans.named('process keyed', 3)
    const failed = spans.all().filter(({ status }) => status.code === SpanStatusCode.ERROR)
    expect(failed.map(({ attributes }) => attributes['error.type']).sort()).toEqual([
      'INVALID_PAYLOAD',
      '_OTHER',
      'invalid-payload',
      'malformed-body',
    ])
    const told = spans.all().map(({ name, attributes, events, status }) => ({ name, attributes, events, status }))
    expect(inspect(told, { depth: null })).toContain('declined')
    expect(inspect(told, { depth: null })).not.toContain('SECRET')
  })

  it('end for a handler that never does', async () => {
    const spans = tracing()
    const bus = new Fixture().bus()
    const options = { ...AT_LEAST_ONCE, timeoutMs: 10, graceMs: 10, retry: { attempts: 1 } }
    bus.handle(Pay, options, () => new Promise(ignore))
    await bus.start()
    await bus.send(Pay, 1)
    expect((await spans.named('process pay'))[0].attributes['error.type']).toBe('HANDLER_TIMEOUT')
  })

  it('are active in middleware, and stay the parent of a follow-up whose callback lost the context', async () => {
    const spans = tracing()
    const bus = new Fixture().bus()
    bus.use({ send: (_, next) => inSpan('send layer', next), handle: (_, next) => inSpan('handle layer', next) })
    bus.handle(Pay, AT_LEAST_ONCE, (_, ctx) => context.with(ROOT_CONTEXT, () => ctx.publish(Paid, 1)))
    await bus.start()
    await bus.send(Pay, 1)
    await spans.named('process pay')
    expect(spans.all().map((span) => spans.pathOf(span).join(' > '))).toEqual(
      expect.arrayContaining([
        'send pay > send layer',
        'send pay > process pay > handle layer',
        'send pay > process pay > publish paid',
      ]),
    )
  })

  it('keep the sends of one batch, and of one key, each in its own trace', async () => {
    const spans = tracing()
    const Keyed = command('keyed', { schema: z.int(), orderBy: (n) => String(n % 2), id: (n) => `request ${n}` })
    const bus = new Fixture().bus()
    bus.handle(Keyed, AT_LEAST_ONCE, ignore)
    await bus.start()
    await Promise.all(range(6).map((n) => inSpan(`request ${n}`, () => bus.send(Keyed, n))))
    for (const span of await spans.named('process keyed', 6)) {
      expect(spans.pathOf(span)).toEqual([span.attributes['messaging.message.id'], 'send keyed', 'process keyed'])
    }
  })

  it("do not leak into the connection, a batch, or another message's time limit", async () => {
    const spans = tracing()
    const fixture = new Fixture()
    const active: Record<string, unknown> = {}
    const note = (place: string): void => void (active[place] ??= trace.getActiveSpan() ?? 'none')
    const transport = tampered((real) => {
      note('connect')
      return { send: (...batch) => (note('batch'), real.send(...batch)) }
    }, fixture.transport)
    const bus = fixture.bus({ transport })
    bus.handle(Pay, { ...AT_LEAST_ONCE, timeoutMs: 100, retry: { attempts: 1 } }, (stalls, { signal }) => {
      if (stalls === false) return undefined
      return new Promise<void>((resolve) =>
        signal.addEventListener('abort', () => {
          note('time limit')
          resolve()
        }),
      )
    })
    await inSpan('boot', () => bus.start())
    await inSpan('request', () => Promise.all([bus.send(Pay, false), bus.send(Pay, true)]))
    await spans.named('process pay', 2)
    expect(active).toEqual({ connect: 'none', batch: 'none', 'time limit': 'none' })
  })

  it('cost no message when a span processor throws', async () => {
    let started = 0
    const fail = (): never => {
      throw new Error('broken processor')
    }
    const done = (): Promise<void> => Promise.resolve()
    tracing({
      onStart: () => {
        if (++started % 3 === 0) fail()
      },
      onEnd: fail,
      forceFlush: done,
      shutdown: done,
    })
    const bus = new Fixture().bus()
    const acknowledged = reports('acknowledged', bus)
    const arrive = await echo(bus)
    for (const headers of range(3).map((n) => ({ n: String(n) }))) expect(await arrive(headers)).toMatchObject(headers)
    await untilCount('acknowledgements', acknowledged, 3)
    expect(started).toBe(6)
  })
})

describe('the context in headers', () => {
  it('carries baggage to the handler and its follow-up', async () => {
    tracing()
    const bus = new Fixture().bus()
    const tenants: unknown[] = []
    bus.handle(Pay, AT_LEAST_ONCE, (_, ctx) => ctx.publish(Paid, 1))
    bus.subscribe(Paid, AT_LEAST_ONCE, () => tenants.push(propagation.getActiveBaggage()?.getEntry('tenant')?.value))
    await bus.start()
    await withBaggage({ tenant: 'zoë & co' }, () => bus.send(Pay, 1))
    await untilCount('events', tenants, 1)
    expect(tenants).toEqual(['zoë & co'])
  })

  it.each(['traceparent', 'Traceparent'])("keeps the sender's own %s, and links to it", async (name) => {
    const spans = tracing()
    const arrive = await echo(new Fixture().bus())
    expect(await arrive({ [name]: TRACEPARENT })).toEqual({ [name]: TRACEPARENT })
    expect((await spans.named('process pay'))[0].spanContext().traceId).toBe(TRACE)
    expect((await spans.named('send pay'))[0].links.map((link) => link.context.traceId)).toEqual([TRACE])
  })

  it('leaves out baggage that is too large, and keeps the trace', async () => {
    tracing()
    const arrive = await echo(new Fixture().bus())
    const huge = { a: 'x'.repeat(3000), b: 'x'.repeat(3000) }
    expect(Object.keys(await withBaggage(huge, arrive))).toEqual(['traceparent'])
  })

  it('handles a message whose trace headers are nonsense, in a new trace', async () => {
    const spans = tracing()
    const arrive = await echo(new Fixture().bus())
    const headers = {
      traceparent: '00-\u001b[2J-zz',
      tracestate: ','.repeat(3000),
      baggage: 'a=%E0%A4%A,;;='.repeat(300),
    }
    expect(await arrive(headers)).toEqual(headers)
    expect(spans.pathOf((await spans.named('process pay'))[0])).toEqual(['process pay'])
  })

  it("never fails a send or displaces a header, however close to the limits, and the next hop's neither", async () => {
    tracing()
    const arrive = await echo(new Fixture().bus())
    const near = (limit: number, by: number): fc.Arbitrary<number> => fc.integer({ min: limit - by, max: limit })
    const property = fc.asyncProperty(near(64, 3), near(8192, 200), fc.nat(200), async (count, bytes, baggage) => {
      const headers = Object.fromEntries(range(count).map((n) => [`h${String(n).padStart(2, '0')}`, '']))
      headers.h00 = 'x'.repeat(bytes - 3 * count)
      const arrived = await withBaggage({ b: 'y'.repeat(baggage) }, () => arrive(headers))
      expect(arrived).toMatchObject(headers)
      const room = count < 64 && bytes + 'traceparent'.length + TRACEPARENT.length <= 8192
      expect('traceparent' in arrived).toBe(room)
      expect(await arrive(arrived)).toMatchObject(arrived)
    })
    await fc.assert(property, { seed: 7, numRuns: 60 })
  })
})

describe('an SDK', () => {
  it('counts if it is registered between createBus() and start()', async () => {
    const bus = new Fixture().bus()
    const [spans, scrape] = [tracing(), await measuring()]
    await (
      await echo(bus)
    )()
    await spans.named('process pay')
    expect((await scrape()).of('messaging_client_sent_messages_total')).toEqual([1])
  })

  it('gets nothing from a bus that had started before, whose messages carry no header', async () => {
    const arrive = await echo(new Fixture().bus())
    const [spans, scrape] = [tracing(), await measuring()]
    expect(await inSpan('request', arrive)).toEqual({})
    expect(spans.all().map(({ name }) => name)).toEqual(['request'])
    expect((await scrape()).samples.map(({ name }) => name)).toEqual(['target_info'])
  })

  it('for metrics alone adds no header', async () => {
    const scrape = await measuring()
    expect(await (await echo(new Fixture().bus()))()).toEqual({})
    expect((await scrape()).of('messaging_client_consumed_messages_total')).toEqual([1])
  })
})
