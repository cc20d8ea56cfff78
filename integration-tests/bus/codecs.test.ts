import { deserialize, serialize } from 'node:v8'
import { deflateSync, gzipSync } from 'node:zlib'
import { describe, expect, it, vi } from 'vitest'
import { base64, channel, CodecUnavailableError, command, gzip, json, query } from 'waybill'
import type { Codec, Contract, Context } from 'waybill'
import { memory } from 'waybill/memory'
import type { ReceivedMessage } from 'waybill/transport'
import { z } from 'zod'
import {
  advance,
  Anything,
  AT_LEAST_ONCE,
  lettersOf,
  never,
  ONE,
  refusal,
  rig,
  sendError,
  settle,
  step,
  tamperedConsumer,
  track,
  until,
  useRig,
  watched,
  type Step,
} from './rig.js'

useRig()

const v8: Codec = {
  contentType: 'application/x-v8',
  encode: (payload) => serialize(payload),
  decode: (body) => deserialize(body) as unknown,
}

/** A codec whose registry can be switched off, for one direction. */
function withRegistry(direction: 'encode' | 'decode', outage: () => unknown = down) {
  const registry = { up: false }
  const codec: Codec = {
    ...v8,
    [direction]: async (input: never, context: never) => {
      if (!registry.up) await outage()
      return v8[direction](input, context)
    },
  }
  return { registry, codec }
}

function down(): never {
  throw new CodecUnavailableError('The registry is down.')
}

/** A bus on which each message of `contract` arrives as another producer's, with the next of `contents`. */
async function receiving(contract: Contract<'command'>, contents: Partial<ReceivedMessage>[], options = {}) {
  const base = memory()
  const transport = tamperedConsumer(
    {
      delivery: ({ message }) => {
        const n = Number(message.id)
        const content = { body: new Uint8Array(), headers: {}, ...contents[n] }
        return message.failure || message.failedRuns ? {} : { message: content, brokerId: `offset-${n}` }
      },
    },
    base,
  )
  const { bus } = rig({ transport })
  const handled: { payload: unknown; id: string; key: string | undefined }[] = []
  bus.handle(
    contract,
    { ...AT_LEAST_ONCE, ...options },
    (payload, { id, key }) => void handled.push({ payload, id, key }),
  )
  await bus.start()
  const Raw = command(contract.name, { schema: z.unknown(), ...(contract.orderBy && { orderBy: () => 'k' }) })
  for (const n of contents.keys()) await bus.send(Raw, null, { id: String(n) })
  await settle()
  return { bus, handled, letters: () => lettersOf(bus, contract) }
}

describe('a send with a codec', () => {
  const schema = z.object({ cents: z.bigint(), at: z.date(), proof: z.instanceof(Buffer), rate: z.nan().optional() })
  const Rich = command('rich', { schema, codec: v8 })
  const rich = () => ({ cents: 2n ** 70n, at: new Date(5), proof: Buffer.from([0, 200, 255]), rate: NaN })

  it('carries what JSON cannot, as it was at the call, under its content type', async () => {
    const { transport, batches } = watched()
    const { bus } = rig({ transport })
    const got: unknown[] = []
    bus.handle(Rich, AT_LEAST_ONCE, (payload) => void got.push(payload))
    await bus.start()
    const payload = rich()
    const sent = bus.send(Rich, payload)
    payload.proof.fill(1)
    payload.at.setTime(9)
    await sent
    await until(() => got.length === 1)
    expect(got).toEqual([rich()])
    expect(batches[0]?.[0]?.contentType).toBe('application/x-v8')
  })

  it('gives the codec no key that the schema drops, the defaults, and the types of the caller', async () => {
    const encode = vi.fn((payload: unknown) => serialize(payload))
    const Coerced = command('coerced', {
      schema: z.object({
        id: z.coerce.string(),
        fee: z.bigint().default(5n),
        card: z.string().overwrite((card) => card.slice(-4)),
      }),
      codec: { ...v8, encode },
    })
    const { bus } = rig()
    await bus.start()
    await bus.send(Coerced, { id: 7n, card: '4111111111111111', secret: 'x' } as never)
    expect(encode.mock.calls[0]?.[0]).toEqual({ id: 7n, fee: 5n, card: '1111' })
  })

  it.each([
    ['INVALID_PAYLOAD', 'payload.n', v8, { key: 'a' }],
    ['PAYLOAD_NOT_ENCODED', 'payload.key is of type Map', v8, { key: new Map() }],
    ['PAYLOAD_NOT_ENCODED', 'no such field', { encode: () => Promise.reject(new Error('no such field')) }, ONE],
    ['PAYLOAD_NOT_ENCODED', 'encode gave string', { encode: () => 'text' }, ONE],
    ['PAYLOAD_TOO_LARGE', 'the limit on memory', { encode: () => new Uint8Array(20 << 20) }, ONE],
  ])('is refused with %s: %s', async (code, text, codec, payload) => {
    const { transport, batches } = watched()
    const { bus } = rig({ transport })
    await bus.start()
    const error = await sendError(
      bus.send(command('c', { schema: step, codec: { ...v8, ...codec } as Codec }), payload as Step),
    )
    expect(error).toMatchObject({ code, outcome: 'rejected', message: expect.stringContaining(text) as string })
    expect(batches).toEqual([])
  })

  it('must fit as base64 on a broker that takes only text, unless its content type is one of text', async () => {
    const base = memory()
    const capabilities = {
      ...base.capabilities,
      bodyCharset: 'bmp',
      maxBodyBytes: { command: 100, event: 100 },
    } as const
    const { bus } = rig({ transport: { ...base, capabilities } })
    await bus.start()
    const send = (contentType: string, text: string) =>
      bus.send(
        command('c', { schema: z.string(), codec: { ...v8, contentType, encode: () => Buffer.from(text) } }),
        text,
      )
    await send('text/csv', 'a'.repeat(100))
    await send('avro/binary', 'a'.repeat(75))
    for (const sent of [send('avro/binary', 'a'.repeat(76)), send('text/csv', '\0'.repeat(76))].map(sendError)) {
      expect((await sent).message).toContain('104 bytes as base64')
    }
  })

  it('keeps the order of a key when later calls of the codec answer sooner', async () => {
    const encode = (payload: unknown) =>
      new Promise<Uint8Array>((resolve) => setTimeout(() => resolve(serialize(payload)), 50 - 10 * (payload as Step).n))
    const Slow = command('slow', { schema: step, orderBy: ({ key }) => key, codec: { ...v8, encode } })
    const { bus } = rig()
    const got: number[] = []
    bus.handle(Slow, AT_LEAST_ONCE, ({ n }) => void got.push(n))
    await bus.start()
    for (const n of [1, 2, 3, 4]) void bus.send(Slow, { key: 'a', n })
    await until(() => got.length === 4)
    expect(got).toEqual([1, 2, 3, 4])
  })

  it('keeps the bytes of a codec that uses one buffer for every call, and has private state', async () => {
    class OneBuffer implements Codec {
      readonly contentType = 'application/x-byte'
      readonly #buffer = new Uint8Array(1)
      encode = (n: unknown) => this.#buffer.fill(n as number)
      decode(body: Uint8Array) {
        return body[this.#buffer.length - 1]
      }
    }
    const Bytes = channel('bytes', { commands: { one: { schema: z.int(), codec: new OneBuffer() } } })
    const { bus } = rig()
    const got: number[] = []
    bus.handle(Bytes, AT_LEAST_ONCE, { one: (n) => void got.push(n) })
    await bus.start()
    await Promise.all([1, 2, 3].map((n) => bus.send(Bytes.commands.one, n)))
    await until(() => got.length === 3)
    expect(got).toEqual([1, 2, 3])
  })

  it('waits for a registry that is down', async () => {
    const { registry, codec } = withRegistry('encode')
    const { bus } = rig()
    await bus.start()
    const sent = track(bus.send(command('c', { schema: step, codec }), ONE))
    await advance(5000)
    expect(sent.state).toBe('pending')
    registry.up = true
    await until(() => sent.state === 'resolved', 100)
  })

  it("fails with its key's later sends when the registry stays down, so that none passes it", async () => {
    const { registry, codec } = withRegistry('encode')
    const Keyed = command('c', { schema: step, orderBy: ({ key }) => key, codec })
    const { bus } = rig()
    await bus.start()
    const first = track(bus.send(Keyed, ONE).finally(() => (registry.up = true)))
    await advance(20_000)
    const second = track(bus.send(Keyed, { key: 'a', n: 2 }))
    await until(() => second.state !== 'pending', 500)
    expect([first.error, second.error]).toMatchObject([
      {
        code: 'CODEC_UNAVAILABLE',
        outcome: 'rejected',
        message: expect.stringContaining('The registry is down') as string,
      },
      { code: 'PREDECESSOR_FAILED' },
    ])
  })

  it("gives a handler's sends ids that follow from their bigints and bytes", async () => {
    const Next = command('next', { schema: z.unknown(), codec: v8 })
    const payloads = [1n, 2n, Buffer.from([1]), Buffer.from([2]), NaN, null]
    const runs: string[][] = []
    const { bus } = rig()
    bus.handle(Anything, AT_LEAST_ONCE, async (_, ctx: Context) => {
      const order = runs.length === 0 ? payloads : payloads.toReversed()
      runs.push(await Promise.all(order.map(async (payload) => (await ctx.send(Next, payload)).id)))
      if (runs.length === 1) throw new Error('once more')
    })
    await bus.start()
    await bus.send(Anything, 1)
    await until(() => runs.length === 2, 100)
    expect(new Set(runs[0]).size).toBe(payloads.length)
    expect(runs[1]).toEqual(runs[0]?.toReversed())
  })
})

describe('a received body', () => {
  const Coded = command('coded', { schema: step, codec: v8 })

  it('that the codec rejects is a dead letter with its bytes and the cause', async () => {
    const body = Buffer.from([0xc8, 0, 0xff])
    const { letters } = await receiving(Coded, [{ body, contentType: 'avro/binary' }])
    expect(await letters()).toMatchObject([
      {
        reason: 'malformed-body',
        attempts: 0,
        contentType: 'avro/binary',
        error: expect.stringMatching(/deserialize.*content type is avro\/binary/) as string,
      },
    ])
    expect(Buffer.from((await letters())[0]?.body ?? [])).toEqual(body)
  })

  it('that nests too deep is refused before the schema', async () => {
    const { letters } = await receiving(Coded, [{ body: serialize(JSON.parse('['.repeat(65) + ']'.repeat(65))) }])
    expect(await letters()).toMatchObject([
      { reason: 'malformed-body', error: expect.stringContaining('deeper than 64') as string },
    ])
  })

  it('is the same in a retry after the handler has changed the bytes of its payload', async () => {
    const raw: Codec = {
      contentType: 'application/octet-stream',
      encode: (bytes) => bytes as Uint8Array,
      decode: (body) => body,
    }
    const Raw = command('raw', { schema: z.instanceof(Uint8Array), codec: raw })
    const { bus } = rig()
    const got: unknown[] = []
    bus.handle(Raw, AT_LEAST_ONCE, (bytes) => {
      got.push(bytes[0])
      bytes.fill(0)
      if (got.length === 1) throw new Error('once more')
    })
    await bus.start()
    await bus.send(Raw, Uint8Array.of(7))
    await until(() => got.length === 2, 100)
    expect(got).toEqual([7, 7])
  })

  const text = Buffer.from(JSON.stringify(ONE))

  it.each([
    ['gzip', gzipSync(text)],
    ['gzip:UTF-8', gzipSync(text)],
    ['deflate', deflateSync(text)],
    ['gzip', text],
    ['UTF-8', text],
  ])('with the content encoding %s is handled (%#)', async (contentEncoding, body) => {
    const { handled } = await receiving(command('c', { schema: step }), [{ body, contentEncoding }])
    expect(handled).toMatchObject([{ payload: ONE }])
  })

  it('is decompressed once for gzip(), whether or not its producer declares that', async () => {
    const contents = [{ body: gzipSync(text), contentEncoding: 'gzip' }, { body: gzipSync(text) }]
    const { handled } = await receiving(command('c', { schema: step, codec: gzip() }), contents)
    expect(handled).toMatchObject([{ payload: ONE }, { payload: ONE }])
  })

  it('needs no more of base64(gzip()) once the broker and the content encoding have undone both', async () => {
    const contents = [{ body: gzipSync(text), contentEncoding: 'gzip' }]
    const { handled } = await receiving(command('c', { schema: step, codec: base64(gzip()) }), contents)
    expect(handled).toMatchObject([{ payload: ONE }])
  })

  it.each([
    [base64(gzip()), undefined],
    [gzip(), 'gzip'],
  ])('counts in a batch for what it expands to (%#)', async (codec, contentEncoding) => {
    const declaring = tamperedConsumer({ delivery: ({ message }) => ({ message: { ...message, contentEncoding } }) })
    const { bus } = rig({ transport: declaring })
    const sizes: number[] = []
    const Read = command('c', { schema: z.string(), ...(contentEncoding === undefined && { codec }) })
    bus.handleBatch(Read, { ...AT_LEAST_ONCE, size: 100 }, (items) => void sizes.push(items.length))
    await bus.start()
    const Written = command('c', { schema: z.string(), codec })
    await Promise.all(Array.from({ length: 20 }, () => bus.send(Written, 'x'.repeat(900_000))))
    await until(() => sizes.reduce((sum, size) => sum + size, 0) === 20, 100)
    expect(Math.max(...sizes)).toBe(10)
  })

  const bomb = gzipSync(Buffer.alloc(64 << 20))

  it.each([
    [undefined, { body: bomb, contentEncoding: 'gzip' }, 'expands past the size limit'],
    [gzip(), { body: bomb }, 'expands past the size limit'],
    [undefined, { body: gzipSync(text).subarray(0, -3), contentEncoding: 'gzip' }, 'is not gzip'],
    [undefined, { body: Buffer.from([0x8b, 0]), contentEncoding: 'br' }, 'content encoding is br'],
    [base64(), { body: Buffer.from('e3*0=') }, 'is not base64'],
    [
      v8,
      { body: Buffer.from('{"specversion":"1.0","data_base64":"*"}'), contentType: 'application/cloudevents+json' },
      'not base64',
    ],
    [undefined, { tombstone: true }, 'has no body'],
  ])('is malformed (%#)', async (codec, content, error) => {
    const { letters } = await receiving(command('c', { schema: step, codec }), [content])
    expect(await letters()).toMatchObject([
      { reason: 'malformed-body', error: expect.stringContaining(error) as string },
    ])
  })

  it('keeps all digits of a long number inside other codecs, or is refused', async () => {
    const codec = base64(gzip(json()))
    const bodyOf = (id: string) => ({
      body: Buffer.from(gzipSync(`{"id":${id}}`).toString('base64').replace(/.{8}/g, '$&\r\n')),
    })
    const ids = ['9007199254740993', '1234567890123450000']
    const { handled } = await receiving(
      command('a', { schema: z.object({ id: z.coerce.bigint() }), codec }),
      ids.map(bodyOf),
    )
    expect(handled.map(({ payload }) => payload)).toEqual(ids.map((id) => ({ id: BigInt(id) })))
    const rounding = await receiving(command('b', { schema: z.object({ id: z.coerce.number() }), codec }), [
      bodyOf('9007199254740993'),
    ])
    expect(await rounding.letters()).toMatchObject([{ reason: 'invalid-payload' }])
  })

  it('is null for a tombstone, which gets no id from its payload and passes no codec', async () => {
    const Row = command('row', { schema: step.nullish(), id: (row) => row?.key ?? 'none', codec: v8 })
    const { handled } = await receiving(
      Row,
      ['a', 'b'].map((key) => ({ key, tombstone: true })),
    )
    expect(handled).toEqual([
      { payload: null, key: 'a', id: 'offset-0' },
      { payload: null, key: 'b', id: 'offset-1' },
    ])
  })

  it('can be decoded as a dead letter', async () => {
    const content = { body: gzipSync(serialize({ key: 'a', n: 1.5 })), contentEncoding: 'gzip' }
    const { bus, letters } = await receiving(Coded, [content, { body: text }])
    const [invalid, malformed] = await letters()
    if (invalid === undefined || malformed === undefined) throw new Error('A letter is missing')
    expect(await bus.deadLetters(Coded).decode(invalid)).toEqual({ key: 'a', n: 1.5 })
    expect(await refusal(() => bus.deadLetters(Coded).decode(malformed))).toMatchObject({ code: 'INVALID_PAYLOAD' })
  })
})

describe.each([
  ['throws', down],
  ['gives no answer', never],
])('while the registry %s', (_, outage) => {
  const ONCE = { retry: { attempts: 1 }, timeoutMs: 1000 }

  it.each(['at-least-once', 'at-most-once'] as const)('%s messages wait, and use no attempt', async (delivery) => {
    const { registry, codec } = withRegistry('decode', outage)
    const Keyed = command('c', {
      schema: step,
      codec,
      ...(delivery === 'at-least-once' && { orderBy: ({ key }: Step) => key }),
    })
    const { bus, record } = rig()
    const acknowledged = record('acknowledged')
    const got: number[][] = []
    const options = delivery === 'at-most-once' ? { delivery, timeoutMs: 1000 } : { delivery, ...ONCE }
    bus.handle(Keyed, options, ({ n }, { attempt }) => void got.push([n, attempt]))
    await bus.start()
    for (const n of [1, 2, 3]) await bus.send(Keyed, { key: 'a', n })
    await settle()
    await advance(60_000)
    expect([got, acknowledged, bus.health().problems.map(({ message }) => message)]).toEqual([
      [],
      [],
      [expect.stringMatching(/registry is down|no answer/)],
    ])
    registry.up = true
    await until(() => got.length === 3, 100)
    expect([
      delivery === 'at-most-once' ? got.toSorted() : got,
      await lettersOf(bus, Keyed),
      bus.health().problems,
    ]).toEqual([
      [
        [1, 1],
        [2, 1],
        [3, 1],
      ],
      [],
      [],
    ])
  })

  it('a batch handler gets nothing of a key past a message that waits', async () => {
    const { registry, codec } = withRegistry('decode', outage)
    const onlySecond: Codec = {
      ...v8,
      decode: (body, context) => ((deserialize(body) as Step).n === 2 ? codec : v8).decode(body, context),
    }
    const Keyed = command('c', { schema: step, orderBy: ({ key }) => key, codec: onlySecond })
    const { bus } = rig()
    const got: number[] = []
    bus.handleBatch(
      Keyed,
      { ...AT_LEAST_ONCE, ...ONCE, size: 10 },
      (items) => void got.push(...items.map(({ payload }) => payload.n)),
    )
    await bus.start()
    await Promise.all([1, 2, 3].map((n) => bus.send(Keyed, { key: 'a', n })))
    await until(() => got.length > 0, 100)
    await advance(60_000)
    expect(got).toEqual([1])
    registry.up = true
    await until(() => got.length === 3, 100)
    expect([got, await lettersOf(bus, Keyed)]).toEqual([[1, 2, 3], []])
  })

  it("another producer's messages wait for their ids and keys", async () => {
    const { registry, codec } = withRegistry('decode', outage)
    const Keyed = command('c', { schema: step, orderBy: ({ key }) => key, id: ({ n }) => `n${n}`, codec })
    const contents = [1, 2].map((n) => ({ body: serialize({ key: 'a', n }) }))
    const { handled, letters } = await receiving(Keyed, contents, ONCE)
    await advance(60_000)
    registry.up = true
    await until(() => handled.length === 2, 100)
    expect([handled, await letters()]).toMatchObject([
      [
        { id: 'n1', key: 'a' },
        { id: 'n2', key: 'a' },
      ],
      [],
    ])
  })

  it('a bus stops at once, and leaves the message to the next', async () => {
    const { registry, codec } = withRegistry('decode', outage)
    const Coded = command('c', { schema: step, codec })
    const transport = memory()
    const got: Step[] = []
    const start = async () => {
      const { bus } = rig({ transport })
      bus.handle(Coded, { delivery: 'at-most-once' }, (payload) => void got.push(payload))
      await bus.start()
      return bus
    }
    const first = await start()
    await first.send(Coded, ONE)
    await settle()
    const stopped = track(first.stop())
    await settle()
    expect(stopped.state).toBe('resolved')
    registry.up = true
    await start()
    await until(() => got.length === 1)
  })
})

it("a channel's types have its codec or their own, and a query's reply is JSON", async () => {
  const Mixed = channel('mixed', {
    codec: v8,
    commands: { big: { schema: z.bigint() }, text: { schema: z.string(), codec: base64() } },
  })
  const Digits = query('digits', { schema: z.bigint(), reply: z.string(), codec: v8 })
  const { transport, batches } = watched()
  const { bus } = rig({ transport })
  const got: unknown[] = []
  bus.handle(Mixed, AT_LEAST_ONCE, { big: (n) => void got.push(n), text: (text) => void got.push(text) })
  bus.respond(Digits, AT_LEAST_ONCE, (n) => String(n))
  await bus.start()
  await bus.send(Mixed.commands.big, 5n)
  await bus.send(Mixed.commands.text, 'five')
  expect([await bus.request(Digits, 5n), got]).toEqual(['5', [5n, 'five']])
  expect(batches.flat().map(({ contentType }) => contentType)).toEqual([
    v8.contentType,
    'text/plain',
    v8.contentType,
    undefined,
  ])
})

it('a contract refuses what is no codec', async () => {
  const error = await refusal(() =>
    command('c', { schema: step, codec: { ...v8, contentType: 'protobuf', decode: undefined } as never }),
  )
  expect(error.message).toMatch(/codec.contentType.*media type.*codec.decode/s)
})
