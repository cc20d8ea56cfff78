/** Messages that each broker's bare client writes and reads. */
import { gzipSync } from 'node:zlib'
import { fromHeaders, toHeaders } from '@waybill/core/internal'
import { CloudEvent, HTTP, Kafka, type KafkaMessage } from 'cloudevents'
import fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { command, transportFromUrl, type BusOptions, type Context } from 'waybill'
import { z } from 'zod'
import { Bank, poolOn } from '../../stores/bank.js'
import { clearedAfterTest } from '../../support/connection.js'
import { deadLettersOf, range, reports } from '../../support/fixture.js'
import { need, withLongTimeouts } from '../../support/servers.js'
import { eventually } from '../../support/wait.js'
import { foreignQueueOn, type Raw } from './bare-clients.js'

const urls = await need('kafka', 'rabbitmq', 'nats', 'sqs', 'postgres')

const STRUCTURED = 'application/cloudevents+json; charset=utf-8'
const TWICE = { attempts: 2, delayMs: 10, maxDelayMs: 10 }
const BYTES = [Buffer.of(65, 0xc8), Buffer.of(65, 0xc9)] as const

const envelope = (members: object, contentType = STRUCTURED): Raw => ({
  contentType,
  body: JSON.stringify({ specversion: '1.0', type: 'paid', source: '/tills/a', ...members }),
})
const bytesOf = (value = '') => Buffer.from(value, value.isWellFormed() ? 'utf8' : 'latin1')

/** What each broker's headers can hold beside text and bytes, and the text that a handler gets of it. */
const TYPED: Record<keyof typeof foreignQueueOn, [sent: Record<string, unknown>, read: Record<string, string>]> = {
  kafka: [
    { hop: ['a', 'b', 'c'], 'odd name:': 'x' },
    { hop: 'c', 'hop#1': 'a', 'hop#2': 'b', 'odd name:': 'x' },
  ],
  nats: [{ hop: ['a', 'b', 'c'] }, { hop: 'c', 'hop#1': 'a', 'hop#2': 'b' }],
  sqs: [{ long: { DataType: 'Number', StringValue: '9007199254740993' } }, { long: '9007199254740993' }],
  rabbitmq: [
    {
      long: { '!': 'long', value: 9007199254740993n },
      price: { '!': 'decimal', value: { places: 2, digits: 1999 } },
      at: { '!': 'timestamp', value: 1_700_000_000 },
      none: null,
      table: { ids: [{ '!': 'long', value: -9007199254740993n }, 'x'], ok: true },
    },
    {
      long: '9007199254740993',
      price: '19.99',
      at: '2023-11-14T22:13:20.000Z',
      none: '',
      table: '{"ids":[-9007199254740993,"x"],"ok":true}',
    },
  ],
}

test("any service's name is written as a source that the SDK accepts, and is read back as it was", () => {
  const dialect = { prefix: 'ce_', percentEncoded: false } as const
  const sourceOf = (source: string) => {
    const message = { id: 'i', type: 't', source, idScope: 'contract', sentAt: 1, headers: {}, body: BYTES[0] } as const
    const headers = toHeaders(message, dialect)
    expect(fromHeaders(headers, message.body, dialect)).toEqual(message)
    return new CloudEvent({ type: 't', source: headers.ce_source }).source
  }
  const awkward = fc.constantFrom(
    'a',
    'urn:',
    'http://',
    '/',
    ':',
    '80',
    ' ',
    '%',
    '%41',
    '#',
    '?',
    '[',
    '@',
    '.',
    'é',
    '"',
  )
  const names = fc.oneof(fc.string({ unit: 'binary', minLength: 1 }), fc.string({ unit: awkward, minLength: 1 }))
  fc.assert(
    fc.property(names, (name) => void sourceOf(name)),
    { seed: 1, numRuns: 1000 },
  )
  const valid = ['billing', 'shop/billing', '@acme/billing', 'urn:acme:billing', 'https://acme.example:8443/billing']
  expect([...valid, 'billing service'].map(sourceOf)).toEqual([...valid, 'billing%20service'])
})

describe.runIf(urls).each(['kafka', 'rabbitmq', 'nats', 'sqs'] as const)('on %s', (name) => {
  const all = () => urls ?? expect.unreachable()
  const foreignQueue = () => foreignQueueOn[name](all()[name])

  /** Call it after `foreignQueue`, so that the bus stops before the queue is deleted. */
  async function busWithInbox(options: Partial<BusOptions> = {}) {
    const transport = clearedAfterTest(await transportFromUrl(withLongTimeouts(all()[name])))
    return (await Bank.on(poolOn(all().postgres))).busWithStore({}, { transport, ...options })
  }

  test('headers, a compressed body and a lack of data outlast a retry and a redrive, and headers can be passed on', async () => {
    const queue = await foreignQueue()
    const bus = await busWithInbox()
    const schema = z.object({ n: z.int() }).nullable()
    const In = command('in', { schema, existing: queue.existing })
    const Next = command('next', { schema, partitions: 1 })
    const runs: { n: number | null; headers: Context['headers'] }[] = []
    const passedOn = new Map<number | null, Context['headers']>()
    let isBroken = true
    bus.handle(In, { delivery: 'at-least-once', retry: TWICE }, async (payload, { headers, send }) => {
      runs.push({ n: payload && payload.n, headers })
      if (isBroken) throw new Error('broken')
      await send(Next, payload, { headers: { ...headers, mine: 'kept' } })
    })
    bus.handle(Next, { delivery: 'at-least-once' }, (payload, { headers }) =>
      passedOn.set(payload && payload.n, headers),
    )
    await bus.start()

    const [typed, asText] = TYPED[name]
    const many = Object.fromEntries(range(name === 'sqs' ? 8 : 100).map((n) => [`h${n}`, 'x']))
    await queue.send(
      { body: '{"n":1}', headers: { a: BYTES[0], b: BYTES[1], text: 'A\ufffd', __TypeId__: 'com.acme.In', ...typed } },
      { body: gzipSync('{"n":2}'), contentEncoding: 'gzip' },
      envelope({ id: '3', subject: 'order-3', tenant: 'acme', data: { n: 3 } }),
      { body: '{"n":4}', headers: { ...many, large: 'x'.repeat(9000) } },
      name === 'kafka' ? { key: 'gone', body: null } : envelope({ id: 'no data' }),
    )
    await eventually(async () => expect(await deadLettersOf(bus, In)).toHaveLength(5))
    isBroken = false
    await bus.deadLetters(In).redrive()
    await eventually(() => expect(new Set(passedOn.keys())).toEqual(new Set([1, 2, 3, 4, null])))

    const [first = {}, ...later] = runs.filter(({ n }) => n === 1).map(({ headers }) => headers)
    expect(first).toMatchObject({ text: 'A\ufffd', __TypeId__: 'com.acme.In', ...asText })
    expect([bytesOf(first.a), bytesOf(first.b)]).toEqual(BYTES)
    expect(later).toEqual([first, first])
    expect(passedOn.get(1)).toEqual({ ...first, mine: 'kept' })
    expect(passedOn.get(2)).toEqual({ mine: 'kept' })
    expect(passedOn.get(3)).toEqual({ [name === 'kafka' ? 'ce_tenant' : 'ce-tenant']: 'acme', mine: 'kept' })
    expect(passedOn.get(4)).toMatchObject({ h0: 'x', mine: 'kept' })
    expect(passedOn.get(4)).not.toHaveProperty('large')
  })

  test('an inbox knows a CloudEvent by its source and id in either mode, and no two messages as one', async () => {
    const queue = await foreignQueue()
    const bus = await busWithInbox()
    const In = command('paid', { schema: z.object({ n: z.coerce.string() }), existing: queue.existing })
    const handled: string[] = []
    const duplicates = reports('duplicate', bus)
    bus.handle(In, { delivery: 'effectively-once' }, ({ n }, { id, headers }) => {
      handled.push([id, n, headers['ce-sequence'] ?? headers.ce_sequence].join(' ').trim())
    })
    await bus.start()

    const binary = (attributes: Record<string, unknown>, n: string, prefix = queue.prefix): Raw => ({
      headers: Object.fromEntries(
        Object.entries({ specversion: '1.0', type: 'paid', source: '/tills/a', ...attributes }).map(
          ([attribute, value]) => [prefix + attribute, value],
        ),
      ),
      contentType: 'application/json',
      body: JSON.stringify({ n }),
    })
    const sdk = HTTP.structured(new CloudEvent({ id: '1', type: 'paid', source: '/tills/c', data: { n: 'sdk' } }))
    const long =
      '{"specversion":"1.0","type":"t","source":"s","id":"long","sequence":9007199254740993,"data":{"n":9007199254740995}}'
    const zipped = envelope({ id: 'zipped', data: { n: 'z' } })
    const otherPrefix = { kafka: 'ce-', rabbitmq: 'cloudEvents:', nats: 'Ce-', sqs: 'ce_' }[name]
    const cases: [Raw, string | undefined][] = [
      [binary({ id: '1' }, 'a'), '1 a'],
      [binary({ id: '1', source: '/tills/b' }, 'b'), '1 b'],
      [envelope({ id: '1', data: { n: 'a' } }), undefined],
      [{ contentType: String(sdk.headers['content-type']), body: sdk.body as string }, '1 sdk'],
      [binary({ id: '2', sequence: '7' }, 'spelling', otherPrefix), '2 spelling 7'],
      [{ contentType: STRUCTURED.toUpperCase(), body: long }, 'long 9007199254740995 9007199254740993'],
      [envelope({ id: '3', data_base64: btoa('{"n":"base64"}') }), '3 base64'],
      [{ ...zipped, body: gzipSync(zipped.body ?? ''), contentEncoding: 'gzip' }, 'zipped z'],
      [binary({ id: BYTES[0] }, 'c8'), 'A\ufffddcc8 c8'],
      [binary({ id: BYTES[1] }, 'c9'), 'A\ufffddcc9 c9'],
    ]
    if (name === 'nats' || name === 'sqs')
      cases.push([{ body: envelope({ id: '4', data: { n: 'bare' } }).body }, '4 bare'])
    if (name === 'nats' || name === 'rabbitmq') {
      const named = name === 'nats' ? { headers: { 'Nats-Msg-Id': 'own' } } : { properties: { messageId: 'own' } }
      cases.push([{ ...named, body: '{"n":"x"}' }, 'own x'], [{ ...named, body: '{"n":"x"}' }, undefined])
      if (name === 'nats') cases.push([{ ...named, body: '{"n":"y"}' }, 'own y'])
    }
    const batch = {
      contentType: 'application/cloudevents-batch+json',
      body: `[${long}]`,
      properties: { messageId: 'b' },
    }
    await queue.send(...cases.map(([raw]) => raw), batch)

    const expected = cases.flatMap(([, line]) => line ?? [])
    await eventually(() => expect(handled.length + duplicates.length).toBeGreaterThanOrEqual(cases.length))
    await eventually(() => expect(handled.toSorted()).toEqual(expected.toSorted()))
    const [letter] = await eventually(async () => {
      const letters = await deadLettersOf(bus, In)
      expect(letters).toMatchObject([{ reason: 'malformed-body' }])
      return letters
    })
    expect(letter?.error).toContain('a batch of CloudEvents')
    expect(Buffer.from(letter?.body ?? []).toString()).toBe(batch.body)
  })

  test("what a service with any name sends is a valid CloudEvent, and Waybill's own envelope stays a payload", async () => {
    const queue = await foreignQueue()
    const bus = await busWithInbox({ service: 'Billing café 100%' })
    const payload = { specversion: '1.0', id: 'inner', source: '/s', type: 't', data: 1 }
    const codec = {
      contentType: 'application/cloudevents+json',
      encode: (value: unknown) => Buffer.from(JSON.stringify(value)),
      decode: (body: Uint8Array): unknown => JSON.parse(Buffer.from(body).toString()),
    }
    const Out = command('out', { schema: z.unknown(), existing: queue.existing })
    const own = [
      command('plain', { schema: z.unknown(), partitions: 1 }),
      command('typed', { schema: z.unknown(), partitions: 1, codec }),
    ]
    const handled: unknown[] = []
    for (const Own of own) {
      bus.handle(Own, { delivery: 'at-least-once', retry: TWICE }, (value, { attempt }) => {
        if (attempt === 1) throw new Error('once more')
        handled.push(value)
      })
    }
    await bus.start()
    const options = { id: 'e 1', correlationId: 'c', expiresInMs: 600_000, headers: { __TypeId__: 'com.acme.Out$V1' } }
    await bus.send(Out, payload, options)
    for (const Own of own) await bus.send(Own, payload)

    const { headers, body } = await queue.take()
    const decode = name === 'nats' || name === 'sqs' ? decodeURIComponent : String
    const attributes = Object.entries(headers)
      .filter(([header]) => /^ce[-_]/.test(header))
      .map(([header, value]) => [header.slice(3), decode(String(value))] as const)
    const properties = name === 'rabbitmq' ? { id: headers.messageId, type: headers.type, source: headers.appId } : {}
    const event =
      name === 'kafka'
        ? (Kafka.toEvent({
            headers: Object.fromEntries(Object.entries(headers).map(([key, value]) => [key, String(value)])),
            key: '',
            value: body.toString(),
            body: body.toString(),
          } as KafkaMessage) as CloudEvent<unknown>)
        : new CloudEvent({ ...(properties as object), ...Object.fromEntries(attributes), data: payload })
    expect(event.validate()).toBe(true)
    expect([event.id, event.type, decodeURIComponent(event.source)]).toEqual(['e 1', 'out', 'Billing café 100%'])
    expect([String(headers.__TypeId__), JSON.parse(body.toString())]).toEqual(['com.acme.Out$V1', payload])
    await eventually(() => expect(handled).toEqual([payload, payload]))
  })
})
