import { DiagnosticSeverity, Parser } from '@asyncapi/parser'
import { transportFromUrl } from '@waybill/connect'
import {
  channel,
  command,
  createBus,
  event,
  migrating,
  query,
  type Bus,
  type Contract,
  type ContractOptions,
} from '@waybill/core'
import { toHeaders } from '@waybill/core/internal'
import fc from 'fast-check'
import { describe, expect, it, vi } from 'vitest'
import { z } from 'zod'
import * as mini from 'zod/mini'
import * as v3 from 'zod/v3'
import { waybill } from '../run.fixture.js'

// Nothing listens on port 1, so a command that connected would fail.
const URLS = {
  Kafka: 'kafkas://user:hunter2-secret@127.0.0.1:1,127.0.0.2:1',
  RabbitMQ: 'amqp://user:hunter2-secret@127.0.0.1:1/a%2F%7Bb%7D',
  NATS: 'nats://user:hunter2-secret@127.0.0.1:1',
  SQS: 'sqs://user:hunter2-secret@us-east-1?endpoint=http://127.0.0.1:1',
  memory: 'memory://',
}

// The parser compiles its rules at first use, which takes 16 s on a loaded machine.
vi.setConfig({ testTimeout: 120_000 })

const refuse = (uri: unknown) => Promise.reject(new Error(`The parser asked for ${String(uri)}.`))
const resolvers = ['http', 'https', 'file'].map((schema) => ({ schema, order: 0, read: refuse }))
const parser = new Parser({ __unstable: { resolver: { resolvers } } })

async function parse(text: string) {
  const { document, diagnostics } = await parser.parse(text)
  // eslint-disable-next-line @typescript-eslint/no-unsafe-enum-comparison -- The parser has two copies of this enum.
  const errors = diagnostics.filter(({ severity }) => severity === DiagnosticSeverity.Error)
  return { document, errors: errors.map(({ message, path }) => `${path.join('/')}: ${message}`) }
}

interface Json {
  readonly servers: Record<string, object>
  readonly channels: Record<string, { address: string | null; messages: object; 'x-waybill': object }>
  readonly operations: Record<string, object>
  readonly components: { schemas: Record<string, object> }
}

async function printed(bus: Bus, ...args: string[]) {
  const { code, stdout, stderr } = await waybill(['asyncapi', ...args], { app: { default: bus } })
  expect(code, stderr).toBe(0)
  return { json: JSON.parse(stdout) as Json, stdout, stderr }
}

/** As `printed`, and valid for the parser, which is slow. */
async function documentOf(bus: Bus, ...args: string[]) {
  const output = await printed(bus, ...args)
  const { document, errors } = await parse(output.stdout)
  expect(errors).toEqual([])
  if (document === undefined) throw new Error('The parser gave no document.')
  return { document, ...output }
}

async function busOn(url: string, sends: Contract[] = []) {
  return createBus({ service: 'shop', namespace: 'staging', transport: await transportFromUrl(url), sends })
}

const schema = z.object({ key: z.string() })
const orderBy = ({ key }: { key: string }) => key
const delivery = 'at-least-once'
const handler = () => undefined

it('the parser finds an invalid document, and follows no reference out of one', async () => {
  const start = { asyncapi: '3.0.0', info: { title: 'a', version: '1' } }
  expect((await parse(JSON.stringify({ ...start, channels: { a: { address: 5 } } }))).errors).not.toEqual([])
  const components = { schemas: { a: { $ref: 'http://127.0.0.1:1/a.json' } } }
  expect((await parse(JSON.stringify({ ...start, components }))).errors.join()).toContain('The parser asked for')
})

describe.each(Object.entries(URLS))('on %s', (transport, url) => {
  const awkward = fc.constantFrom(
    ...[
      'a.b',
      'a_b',
      'a-b',
      'A b',
      'a/b',
      '~1',
      '{a}',
      '#?%',
      'x-a',
      '$ref',
      '__proto__',
      'headers',
      '支付',
      '\u202e💸',
    ],
    'a'.repeat(200),
  )
  const name = fc.oneof(awkward, fc.string({ unit: 'grapheme', minLength: 1, maxLength: 12 }))
  const names = fc.uniqueArray(name, { minLength: 2, maxLength: 5 })

  it('any names give a valid document, in which each contract and group stays apart', () => {
    const property = fc.asyncProperty(names, names, async (contracts, groups) => {
      const options = (index: number) => ({ schema, ...(index % 2 === 0 && { orderBy }) })
      const events = contracts.map((each, index) => event(each, options(index)))
      const bus = await busOn(url, events)
      contracts.forEach((each, index) => bus.handle(command(each, options(index)), { delivery }, handler))
      for (const each of events) for (const group of groups) bus.subscribe(each, { delivery, group }, handler)

      const { document, stdout, stderr } = await documentOf(bus)
      const found = document.operations().map((operation) => {
        const { group } = operation.extensions().get('x-waybill')?.value<{ group?: string }>() ?? {}
        return JSON.stringify([operation.action(), operation.messages().all()[0]?.name(), group])
      })
      const expected = contracts.flatMap((each) => [
        ['send', each, undefined],
        ...[undefined, ...groups].map((group) => ['receive', each, group]),
      ])
      expect(found.sort()).toEqual(expected.map((each) => JSON.stringify(each)).sort())
      expect(document.channels()).toHaveLength(2 * contracts.length)
      expect(stdout).not.toMatch(/hunter2|user:|\p{Bidi_Control}/u)
      expect(stderr).toBe('')
    })
    return fc.assert(property, { seed: 7 + transport.length, numRuns: 4 })
  })
})

describe('servers', () => {
  it.each([
    [URLS.Kafka, [1, 2].map((host) => ({ host: `127.0.0.${host}:1`, protocol: 'kafka-secure' }))],
    [URLS.RabbitMQ, [{ host: '127.0.0.1:1', protocol: 'amqp', pathname: '/a%2F%7Bb%7D' }]],
    [URLS.NATS, [{ host: '127.0.0.1:1', protocol: 'nats' }]],
    [URLS.SQS, ['sqs', 'sns'].map((protocol) => ({ host: '127.0.0.1:1', protocol }))],
    [URLS.memory, []],
  ])('--url %s names its hosts, and no credentials', async (url, servers) => {
    const { json } = await printed(await busOn('memory://'), '--url', url)
    expect(Object.values(json.servers)).toEqual(servers)
  })
})

it.each([
  ['Kafka', 'ce_'],
  ['NATS', 'ce-'],
] as const)('on %s, the headers are those of a send', async (transport, prefix) => {
  const { json } = await printed(await busOn(URLS[transport], [event('a', { schema })]))
  const texts = { id: 'a', type: 'a', source: 'a', key: 'a', correlationId: 'a', causationId: 'a' }
  const message = { ...texts, sentAt: 0, dueAt: 1, expiresAt: 2, headers: {}, body: new Uint8Array() }
  const { properties } = json.components.schemas.headers as { properties: object }
  expect(Object.keys(properties)).toEqual(Object.keys(toHeaders(message, { prefix, percentEncoded: false })))
})

describe('addresses', () => {
  it.each([
    ['Kafka', 'topic', 'orders.v1', 'orders.v1'],
    ['RabbitMQ', 'queue', 'orders', 'orders'],
    ['RabbitMQ', 'queue', 'orders {eu}', null],
    ['NATS', 'subject', 'orders.#?', null],
    ['SQS', 'queue', 'orders', 'orders'],
  ] as const)('on %s, the existing %s "%s" has the address %s', async (transport, kind, name, address) => {
    const contract = command('a', { schema, existing: { transport, kind, name } })
    const { json } = await documentOf(await busOn(URLS[transport], [contract]))
    expect(Object.values(json.channels)).toMatchObject([{ address, 'x-waybill': { existing: { kind, name } } }])
  })

  it("someone else's adapter gets no address, server or headers", async () => {
    const transport = { ...(await transportFromUrl('memory://')), facts: undefined, name: 'Pigeon', address: 'loft 3' }
    const { json, stdout } = await documentOf(createBus({ service: 'a', transport, sends: [event('a', { schema })] }))
    expect(Object.values(json.channels)).toMatchObject([{ address: null }])
    expect(json.servers).toEqual({})
    expect(stdout).not.toContain('headers')
  })
})

describe('payloads', () => {
  async function payloadOf(given: ContractOptions<unknown, unknown>['schema']) {
    const { json, stderr, document } = await documentOf(await busOn('memory://', [event('the.one', { schema: given })]))
    const [root, ...definitions] = Object.values(json.components.schemas)
    return { root, definitions, stderr, resolved: document.messages().all()[0]?.payload() }
  }

  const foreign = (input: () => unknown) => ({
    '~standard': {
      version: 1,
      vendor: 'acme',
      validate: (value: unknown) => ({ value }),
      jsonSchema: { input },
    } as const,
  })

  it('a transform is described by its input, and a field with a default is optional', async () => {
    const at = z.iso.date().transform((text) => new Date(text))
    const { root, stderr } = await payloadOf(z.object({ at, cents: z.number().default(Math.random) }))
    expect(root).toMatchObject({ properties: { at: { type: 'string', format: 'date' } }, required: ['at'] })
    expect(root).toHaveProperty('properties.cents', { type: 'number' })
    expect(stderr).toBe('')
  })

  it('a JSON Schema that is not JSON gives a warning, and no failure', async () => {
    const { root, stderr } = await payloadOf(foreign(() => ({ const: 5n })))
    expect([root, stderr]).toEqual([{}, expect.stringContaining('Its schema has no JSON Schema')])
  })

  it('a recursive schema refers to itself, at the root and below it', async () => {
    const Tree: z.ZodType = z.object({ leaf: z.boolean(), children: z.array(z.lazy(() => Tree)) })
    const atRoot = await payloadOf(Tree)
    expect(atRoot.resolved?.json()).toHaveProperty('properties.children.items.allOf.0.properties.leaf.type', 'boolean')
    const below = await payloadOf(z.object({ tree: Tree }))
    expect(below.resolved?.json()).toHaveProperty('properties.tree.properties.children.items.allOf.0.properties.leaf')
    expect(atRoot.stderr + below.stderr).toBe('')
  })

  it('definitions stay apart, whatever their names', async () => {
    const ids = ['a/b', 'a b', 'a~b', '100%', '支付', '__proto__']
    const shape = Object.fromEntries(ids.map((id, index) => [`f${index}`, z.literal(index).meta({ id })]))
    const { resolved, stderr } = await payloadOf(z.object(shape))
    ids.forEach((_, index) => expect(resolved?.json()).toHaveProperty(`properties.f${index}.const`, index))
    expect(stderr).toBe('')
  })

  it('fields may be named like keywords, and annotations that AsyncAPI would misread are left out', async () => {
    const odd = z.string().meta({ $id: 'urn:a', discriminator: {}, examples: { a: 1 }, description: 'Odd' })
    const { root } = await payloadOf(z.object({ $ref: odd, default: odd, definitions: odd }))
    const plain = { type: 'string', description: 'Odd' }
    expect(root).toHaveProperty('properties', { default: plain, definitions: plain })
    expect(root).toHaveProperty('patternProperties', { '^\\$ref$': plain })
  })

  it('a bound of Infinity is no bound, and null stays a constant', async () => {
    const { root } = await payloadOf(z.object({ note: z.string().min(1).max(Infinity), nothing: z.literal(null) }))
    expect(root).toHaveProperty('properties.note', { type: 'string', minLength: 1 })
    expect(root).toHaveProperty('properties.nothing.const', null)
  })

  it("another library's $defs are followed", async () => {
    const given = { type: 'array', items: { $ref: '#/$defs/a%20b' }, $defs: { 'a b': { type: 'integer' } } }
    expect((await payloadOf(foreign(() => given))).resolved?.json()).toHaveProperty('items.type', 'integer')
  })

  const outside = { $ref: 'http://127.0.0.1:1/a.json' }
  it.each([
    ['a date', z.object({ at: z.coerce.date(), n: z.null() }), 'Date', { properties: { at: {}, n: { type: 'null' } } }],
    ['zod/mini', mini.string(), 'from 4.2 on', {}],
    ['zod 3', v3.string(), 'from 4.2 on', {}],
    ['a converter that throws', foreign(() => JSON.parse('no')), 'has no JSON Schema', {}],
    ['a reference to elsewhere', foreign(() => ({ items: outside })), 'refers to http', { items: {} }],
    ['a reference in data', z.object({}).meta({ examples: [outside] }), '"examples"', { type: 'object' }],
  ])('%s gives a valid document, and one warning that names the contract', async (_, given, cause, rest) => {
    const { root, stderr } = await payloadOf(given)
    expect(root).toMatchObject(rest)
    expect(JSON.stringify(root)).not.toContain('$ref')
    expect(stderr).toMatch(/^warning: "the\.one": .*\n$/)
    expect(stderr).toContain(cause)
  })
})

describe('the document', () => {
  const Charged = event('charged', { schema, orderBy, partitions: 4, expiresInMs: 5000 })

  it("states each channel's and handler's guarantees", async () => {
    const bus = await busOn(URLS.NATS)
    bus.subscribe(Charged, { delivery, group: 'mail', retry: { attempts: 3 } }, handler)
    bus.subscribe(Charged, { delivery, broadcast: true }, handler)
    const { json, document } = await documentOf(bus, '--api-version', '1.4.0')
    expect(document.info().json()).toEqual({ title: 'shop', version: '1.4.0' })
    expect(Object.values(json.channels)).toMatchObject([
      { 'x-waybill': { kind: 'event', ordered: true, partitions: 4, expiresInMs: 5000, dedupWindowMs: 120_000 } },
    ])
    expect(Object.values(json.operations)).toMatchObject([
      { 'x-waybill': { delivery, broadcast: true, deadLetters: false } },
      { 'x-waybill': { delivery, group: 'mail', attempts: 3, deadLetters: true } },
    ])
  })

  it('leaves out a limit that the broker does not have', async () => {
    const memory = await transportFromUrl('memory://')
    const maxBodyBytes = { command: Infinity, event: Infinity }
    const dedup = { windowMs: Infinity, channels: 'all', reported: true } as const
    const transport = { ...memory, capabilities: { ...memory.capabilities, maxBodyBytes, dedup } }
    const { stdout } = await printed(createBus({ service: 'a', transport, sends: [Charged] }))
    expect(stdout).toContain('retentionMs')
    expect(stdout).not.toMatch(/maxBodyBytes|dedupWindowMs/)
  })

  it('is the same in each run, and for any order of registration', async () => {
    const print = async (groups: string[]) => {
      const bus = await busOn(URLS.Kafka)
      bus.subscribe(Charged, { delivery, broadcast: true }, handler)
      for (const group of groups) bus.subscribe(event(group, { schema }), { delivery, group }, handler)
      return (await printed(bus)).stdout
    }
    expect(await print(['a', 'b'])).toBe(await print(['b', 'a']))
  })

  it('keeps both schemas of a contract that is sent in one version and handled in another', async () => {
    const bus = await busOn('memory://', [event('a', { schema })])
    bus.subscribe(event('a', { schema: z.number() }), { delivery }, handler)
    const { document } = await documentOf(bus)
    const types = document.operations().map((each) => [each.action(), each.messages().all()[0]?.payload()?.type()])
    expect(Object.fromEntries(types)).toEqual({ send: 'object', receive: 'number' })
  })

  it('warns of a guarantee that the broker would refuse, as JSON with --json', async () => {
    const { stderr } = await printed(await busOn(URLS.SQS, [command('a', { schema, maxMessages: 5 })]), '--json')
    expect(JSON.parse(stderr)).toMatchObject({ warning: { contract: 'a' } })
    expect(stderr).toContain('maxMessages')
  })
})

describe('with several brokers', () => {
  const Charge = command('charge', { schema })
  const Charged = event('charged', { schema })
  const Noted = event('noted', { schema })

  async function shop() {
    const on = (url: string) => transportFromUrl(url)
    const cutAt = new Date('2031-01-01T00:00:00Z')
    const routes = [
      { contracts: [Charged], transport: migrating({ from: await on(URLS.NATS), to: await on(URLS.Kafka), cutAt }) },
      { contracts: [Noted], transport: await on(URLS.memory) },
    ]
    const bus = createBus({ service: 'shop', transport: await on(URLS.SQS), routes, sends: [Charge, Noted] })
    bus.subscribe(Charged, { delivery }, handler)
    return bus
  }

  it('has servers for each, and a channel on each broker of a contract with its own address and headers', async () => {
    const { document, json, stdout } = await documentOf(await shop())
    const channels = document.channels().all()
    const serversOf = (channel: (typeof channels)[number]) =>
      channel
        .servers()
        .all()
        .map((server) => server.id())
    expect(Object.fromEntries(channels.map((each) => [each.id(), [each.address(), ...serversOf(each)]]))).toEqual({
      command_charge_d2268bc20904: ['charge_d2268bc20904', 'sqs_sqs'],
      event_charged_37ef3170a81e: ['waybill.charged_37ef3170a81e.unordered', 'nats_broker-1'],
      new_event_charged_37ef3170a81e: ['charged_37ef3170a81e', 'kafka_broker-1', 'kafka_broker-2'],
      event_noted_bb9ec518bc42: [null, 'memory_broker'],
    })
    const headersOf = (key: string) => document.channels().get(key)?.messages().all()[0]?.headers()?.properties()
    expect(headersOf('event_charged_37ef3170a81e')).toHaveProperty('ce-id')
    expect(headersOf('new_event_charged_37ef3170a81e')).toHaveProperty('ce_id')
    expect(json.channels.new_event_charged_37ef3170a81e?.['x-waybill']).toMatchObject({
      migration: { side: 'to', cutAt: '2031-01-01T00:00:00.000Z' },
    })
    expect(document.operations().filterByReceive()).toHaveLength(2)
    expect(stdout).not.toContain('hunter2')
  })

  it('--url takes the place of the one broker of its kind', async () => {
    const { json } = await printed(await shop(), '--url', 'nats://127.0.0.3:1')
    expect(json.servers).toMatchObject({ 'nats_broker-1': { host: '127.0.0.3:1' }, sqs_sqs: { host: '127.0.0.1:1' } })
  })

  it('keeps two of one kind apart', async () => {
    const [from, to] = [await transportFromUrl('kafka://127.0.0.1:1'), await transportFromUrl('kafka://127.0.0.2:1')]
    const { json } = await printed(createBus({ service: 'shop', transport: migrating({ from, to }), sends: [Charge] }))
    expect(json.servers).toMatchObject({
      'kafka_broker-1': { host: '127.0.0.1:1' },
      'kafka-2_broker-1': { host: '127.0.0.2:1' },
    })
  })
})

describe('channels, queries and batches', () => {
  const Orders = channel('orders', {
    orderBy,
    typeHeader: '__TypeId__',
    events: {
      placed: { schema: schema.extend({ cents: z.int() }), type: 'com.acme Placé', expiresInMs: 5000 },
      'a.b': { schema },
      'a/b': { schema },
      viewed: { schema },
    },
  })
  const Quote = query('quote', { schema, reply: z.object({ cents: z.int() }) })

  function shop(transport: Parameters<typeof createBus>[0]['transport']) {
    const bus = createBus({ service: 'shop', transport, sends: [Orders.events.placed, Quote] })
    bus.subscribe(Orders, { delivery }, { placed: handler, 'a.b': handler, 'a/b': handler, viewed: 'ignore' })
    bus.subscribeBatch(Orders, { delivery, group: 'report', size: 500, maxWaitMs: 200 }, handler)
    bus.respond(Quote, { delivery }, () => ({ cents: 1 }))
    return bus
  }

  it.each([
    ['Kafka', { ce_type: 'com.acme Placé', __TypeId__: 'com.acme Placé' }],
    ['NATS', { 'ce-type': 'com.acme%20Plac%C3%A9', __TypeId__: 'com.acme%20Plac%C3%A9' }],
    ['RabbitMQ', { __TypeId__: 'com.acme Placé' }],
    ['SQS', {}],
    ['memory', {}],
  ] as const)('on %s give a valid document, with a message for each type and both answers', async (name, constants) => {
    const { document, stderr } = await documentOf(shop(await transportFromUrl(URLS[name])))
    const all = ['com.acme Placé', 'orders.a.b', 'orders.a/b', 'orders.viewed']
    const answers = ['waybill.reply', 'waybill.error']
    const namesIn = (holder: { messages(): { all(): { name(): string | undefined }[] } } | undefined) =>
      holder
        ?.messages()
        .all()
        .map((each) => each.name())
    const operations = document.operations().all()
    expect(operations.map((each) => [each.action(), namesIn(each), namesIn(each.reply())])).toEqual(
      expect.arrayContaining([
        ['send', all.slice(0, 1), undefined],
        ['receive', all.slice(0, 3), undefined],
        ['receive', all, undefined],
        ['send', ['quote'], answers],
        ['receive', ['quote'], answers],
      ]),
    )
    expect(document.channels().all().map(namesIn)).toEqual([['quote'], all, answers])
    const message = (type: string) =>
      document
        .allMessages()
        .all()
        .find((each) => each.name() === type)
    const headers = Object.entries(message('com.acme Placé')?.headers()?.properties() ?? {})
    const fixed = headers.flatMap(([header, each]) => (each.const() ? [[header, each.const()]] : []))
    expect(Object.fromEntries(fixed)).toEqual(constants)
    expect(message('com.acme Placé')?.payload()?.required()).toEqual(['key', 'cents'])
    expect(answers.map((type) => message(type)?.payload()?.required())).toEqual([['cents'], ['name', 'message']])
    expect(stderr).toBe('')
  })

  it('state their guarantees', async () => {
    const { json } = await printed(shop(await transportFromUrl(URLS.NATS)))
    const guarantees = (all: object) => Object.values(all).map((each: { 'x-waybill'?: object }) => each['x-waybill'])
    expect(guarantees(json.operations)).toEqual(
      expect.arrayContaining([
        expect.objectContaining({ group: 'report', batch: { size: 500, maxWaitMs: 200 }, onUnknownType: 'hold' }),
        expect.objectContaining({ attempts: 1, deadLetters: false }),
      ]),
    )
    const [quote, orders] = guarantees(json.channels)
    expect(orders).toMatchObject({ typeHeader: '__TypeId__', dedupWindowMs: 120_000 })
    expect(quote).not.toHaveProperty('dedupWindowMs')
  })

  it('have a reply channel on each broker of a migration', async () => {
    const [from, to] = [await transportFromUrl(URLS.SQS), await transportFromUrl(URLS.NATS)]
    const { document } = await documentOf(shop(migrating({ from, to })))
    const replies = document
      .operations()
      .filterBySend()
      .flatMap((each) => each.reply()?.channel() ?? [])
    expect(
      replies.map((each) => [
        each.address(),
        ...each
          .servers()
          .all()
          .map((server) => server.id()),
      ]),
    ).toEqual([
      [null, 'nats_broker-1'],
      [null, 'sqs_sqs', 'sqs_sns'],
    ])
  })
})

it("gives a codec's messages its content type, and a query's replies JSON's", async () => {
  const codec = { contentType: 'application/x-protobuf', encode: () => new Uint8Array(), decode: handler }
  const orders = channel('orders', { events: { placed: { schema, codec }, paid: { schema } } })
  const sends = [command('ship', { schema, codec }), orders, query('quote', { schema, codec, reply: schema })]
  const { document } = await documentOf(await busOn('memory://', sends))
  const messages = document.components().messages().all()
  expect(Object.fromEntries(messages.map((each) => [each.name(), each.contentType()]))).toEqual({
    ship: 'application/x-protobuf',
    'orders.placed': 'application/x-protobuf',
    'orders.paid': 'application/json',
    quote: 'application/x-protobuf',
    'waybill.reply': 'application/json',
    'waybill.error': 'application/json',
  })
})
