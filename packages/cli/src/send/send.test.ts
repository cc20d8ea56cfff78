import { channel, command, createBus, event, query, type Contract } from '@waybill/core'
import type { Capabilities, Message, SendResult } from '@waybill/core/internal'
import { memory } from '@waybill/memory'
import { parsePayload } from '@waybill/operator'
import fc from 'fast-check'
import { Readable } from 'node:stream'
import { describe, expect, it } from 'vitest'
import { z } from 'zod'
import { waybill, type RunOptions } from '../run.fixture.js'
import type { SendResults, Range } from './results.js'
import { linesOf } from './lines.js'

const schema = z.object({ account: z.string(), cents: z.number() })
const charge = command('charge', { schema, orderBy: ({ account }) => account })
const paid = event('paid', { schema })

/** `answer` stands in for the broker's, where it gives one. */
function scene(
  answer: (payload: z.infer<typeof schema>) => SendResult | undefined = () => undefined,
  dedup?: Capabilities['dedup'],
) {
  const inner = memory()
  const stored: Message[] = []
  const transport: typeof inner = {
    ...inner,
    capabilities: { ...inner.capabilities, dedup },
    connect: async (context) =>
      Object.assign(await inner.connect(context), {
        send: (_: unknown, batch: readonly Message[]) =>
          Promise.resolve(
            batch.map((message) => answer(payloadOf(message)) ?? (stored.push(message), { status: 'stored' })),
          ),
      }),
  }
  const app = { default: createBus({ service: 'shop', transport, sends: [charge, paid] }) }
  const send = (args: string[], runOptions?: RunOptions) => waybill(['send', ...args], { app, ...runOptions })
  const sendFile = (stdin: RunOptions['stdin'], ...flags: string[]) =>
    send(['charge', '--file', '-', ...flags], { stdin })
  return { app, send, sendFile, stored, cents: () => stored.map((message) => payloadOf(message).cents) }
}

const payloadOf = ({ body }: Message) => schema.parse(JSON.parse(Buffer.from(body).toString()))
const line = (cents: number | string, account = 'Zoë') => `{"account":"${account}","cents":${cents}}`
const upTo = (length: number) => Array.from({ length }, (_, at) => at + 1)
const spread = (ranges: Range[]) => ranges.flatMap(([first, last]) => upTo(last).slice(first - 1))

describe('one message', () => {
  it('goes with its id, headers and delay', async () => {
    const { send, stored } = scene()
    const flags = ['--id', 'p-1', '--header', 'by=a=b', '--header', 'empty=', '--delay', '1.5m']
    expect(await send(['paid', line(5), ...flags])).toMatchObject({
      code: 0,
      stdout: 'Sent 1 message of "paid", with the id p-1.\n',
    })
    expect(stored).toMatchObject([{ id: 'p-1', type: 'paid', headers: { by: 'a=b', empty: '' } }])
    expect(stored.map(({ dueAt = 0, sentAt }) => dueAt - sentAt)).toEqual([90_000])
  })

  it.each([
    [['charge'], 'either a payload or --file'],
    [['charge', line(1), '--file', '-'], 'either a payload or --file'],
    [['charge', '{cents:1}'], 'not JSON'],
    [['charge', line('"1"')], 'payload.cents'],
    [['charge', line(1, '')], 'the key from orderBy is empty'],
    [['charge', line(1), '--header', 'ce-id=1'], 'reserved'],
    [['charge', line(1), '--header', 'a'], 'NAME=VALUE'],
    [['charge', line(1), '--header', 'a=1', '--header', 'a=2'], 'given twice'],
    [['charge', line(1), '--id', '--dry-run'], 'Expected a value'],
    [['paid', line(1), '--delay', '8d', '--dry-run'], 'retention'],
    [['charge', '--file', 'no-such.jsonl'], 'Cannot read no-such.jsonl: ENOENT'],
  ])('%j is refused', async (args, reason) => {
    const { send, stored } = scene()
    const { code, stderr } = await send(args)
    expect([code, stderr, stored]).toEqual([2, expect.stringContaining(reason), []])
  })
})

describe('a repeated id', () => {
  const dropping = (...dropped: number[]) =>
    scene(({ cents }) => (dropped.includes(cents) ? { status: 'duplicate' } : undefined))
  const file = `${[1, 2].map((n) => line(n)).join('\n')}\n\n${[3, 4, 5].map((n) => line(n)).join('\n')}`

  it('is no success where the broker says that it dropped it', async () => {
    expect(await dropping(5).send(['paid', line(5), '--id', 'p-1'])).toMatchObject({
      code: 1,
      stdout:
        'Offered 1 message of "paid", with the id p-1.\nThe broker dropped 1 duplicate, whose id it already had.\n',
      stderr: expect.stringContaining('dlq redrive --repair') as string,
    })
  })

  it('is named by its line, does not stop the file, and is not among the lines to send again', async () => {
    const { code, stdout, stderr } = await dropping(2, 3, 5).sendFile(file, '--json')
    const lines = {
      sent: [[1, 6]],
      unknown: [],
      unsent: [],
      duplicates: [
        [2, 4],
        [6, 6],
      ],
    }
    expect([code, JSON.parse(stdout), JSON.parse(stderr)]).toMatchObject([
      1,
      { sent: 5, duplicates: 3, unconfirmed: 0, lines, failures: [] },
      { warning: { contract: 'charge' } },
    ])
  })

  it('is expected with --allow-duplicates, and still told', async () => {
    expect(await dropping(1, 2).sendFile(file, '--allow-duplicates')).toMatchObject({
      code: 0,
      stdout: expect.stringContaining('dropped 2 duplicates, whose id it already had: lines 1-2.') as string,
      stderr: '',
    })
  })

  const named = command('named', { schema, orderBy: ({ account }) => account, id: ({ cents }) => String(cents) })
  it.each([
    ['charge --id c-1', false, 1, 1],
    ['named', false, 1, 1],
    ['named --allow-duplicates', false, 1, 0],
    ['charge', false, 0, 0],
    ['paid --id p-1', false, 0, 0],
    ['named', true, 0, 0],
  ])(
    '%s, where the broker tells of duplicates: %s, leaves %i unconfirmed and exits with %i',
    async (args, reported, unconfirmed, exit) => {
      const { app, send } = scene(undefined, { windowMs: 1000, channels: 'ordered', reported })
      const { code, stdout } = await send([...args.split(' '), line(5), '--json'], { app: { ...app, named } })
      expect([code, JSON.parse(stdout)]).toMatchObject([exit, { sent: 1, unconfirmed }])
    },
  )
})

describe("a contract's name", () => {
  const orders = channel('orders', {
    events: { placed: { schema, type: 'com.acme.Placed' }, seen: { schema: z.null() } },
  })
  const quote = query('quote', { schema, reply: z.int() })

  it.each([
    ['exports the channel', { orders }],
    ['exports another type', { seen: orders.events.seen }],
    ['handles the channel', {}],
  ])('may be a type, if the application %s', async (how, exported) => {
    const { app, send, stored } = scene()
    if (how.startsWith('handles'))
      app.default.subscribe(orders, { delivery: 'at-least-once' }, { placed: 'ignore', seen: () => undefined })
    expect((await send(['orders.placed', line(5)], { app: { ...app, ...exported } })).code).toBe(0)
    expect(stored).toMatchObject([{ type: 'com.acme.Placed' }])
  })

  it.each([
    ['orders', 'is a channel. Name one of its types: orders.placed, orders.seen.'],
    ['quote', 'is a query'],
    ['orders.seen', 'Nothing was sent'],
    ['orders.gone', 'It has: charge, orders, orders.placed, orders.seen, paid, quote.'],
  ])('%s is refused, also in a dry run', async (name, reason) => {
    const { app, send } = scene()
    const { code, stderr } = await send([name, line(5), '--dry-run'], { app: { ...app, orders, quote } })
    expect([code, stderr]).toEqual([2, expect.stringContaining(reason)])
  })

  it('that an event and a type share is the one in sends, and is not guessed', async () => {
    const old = event('orders.placed', { schema: z.string() })
    const codeWith = async (...sends: Contract[]) => {
      const app = { default: createBus({ service: 'shop', transport: memory(), sends }), old, orders }
      const { code, stderr } = await waybill(['send', 'orders.placed', line(5), '--dry-run', '--json'], { app })
      return code === 0 ? 'sent' : /USAGE|INVALID_INPUT/.exec(stderr)?.[0]
    }
    expect([await codeWith(orders.events.placed), await codeWith(old), await codeWith()]).toEqual([
      'sent',
      'INVALID_INPUT',
      'USAGE',
    ])
  })
})

describe('a file', () => {
  it('may have a byte order mark, CRLF, blank lines and no last line feed', async () => {
    const { sendFile, stored } = scene()
    expect((await sendFile(`\ufeff${line(1)}\r\n\r\n \t\r\n${line(2)}`)).code).toBe(0)
    expect(stored.map(payloadOf)).toEqual([1, 2].map((cents) => ({ account: 'Zoë', cents })))
  })

  it('is checked to its end before any line is sent, and each bad line is named', async () => {
    const { sendFile, stored } = scene()
    const text = [...upTo(600).map((n) => line(n)), '', '{', line('null'), line(1, 'x'.repeat(2 ** 20))].join('\n')
    const { code, stderr } = await sendFile(text, '--json')
    const message = expect.stringMatching(
      /line 602: not JSON.*\n.*line 603: payload.cents.*\n.*line 604: the payload takes/,
    ) as string
    expect(JSON.parse(stderr)).toEqual({ error: { code: 'INVALID_INPUT', message, lines: [602, 603, 604] } })
    expect([code, stored]).toEqual([2, []])
  })

  it.each([
    [Buffer.from(`${line(1, 'a')}\n${line(2)}`, 'latin1'), [], 'Line 2 is not UTF-8'],
    [Buffer.from(`\ufeff${line(1)}`, 'utf16le'), [], 'Line 1 is not UTF-8'],
    ['\n', [], 'holds no message'],
    ['x\n'.repeat(50), [], 'Later lines were not checked'],
    [`${line(1)}\n${line(2)}`, ['--id', 'same'], '--id names one message'],
  ])('is refused whole (%#)', async (input, flags, reason) => {
    const { sendFile, stored } = scene()
    const { code, stderr } = await sendFile(input, ...flags)
    expect([code, stderr, stored]).toEqual([2, expect.stringContaining(reason), []])
  })

  it('is given up as soon as a line is too long', async () => {
    const source = Readable.from(upTo(1000).map(() => 0)).map(() => Buffer.allocUnsafe(2 ** 20).fill('x'))
    expect((await scene().sendFile(source)).stderr).toContain('Line 1 is longer than 16777216 bytes')
    expect(source.readableEnded).toBe(false)
  })

  it('is only checked in a dry run', async () => {
    const { sendFile, stored } = scene()
    const { stdout } = await sendFile(`${line(1)}\n${line(2)}`, '--dry-run', '--json')
    expect([JSON.parse(stdout), stored]).toEqual([{ contract: 'charge', dryRun: true, messages: 2 }, []])
  })

  const big = upTo(1000)
    .map((n) => line(n, `k${n % 7}`))
    .join('\n')

  it("keeps each key's order", async () => {
    const { sendFile, cents } = scene()
    await sendFile(big)
    const byKey = (all: number[]) => all.toSorted((a, b) => (a % 7) - (b % 7))
    expect(byKey(cents())).toEqual(byKey(upTo(1000)))
  })

  it('accounts for every line after a failure, and sends nothing past it in its key', async () => {
    const cause = new Error('no')
    const answers: Record<number, SendResult[]> = {
      299: [
        { status: 'unknown', cause },
        { status: 'refused', cause },
      ],
      300: [{ status: 'refused', cause }],
    }
    const { sendFile, cents } = scene((payload) => answers[payload.cents]?.shift())
    const { code, stdout } = await sendFile(big, '--json')
    const { lines, failures } = JSON.parse(stdout) as SendResults
    expect(code).toBe(1)
    expect(spread(lines.sent)).toEqual(cents().toSorted((a, b) => a - b))
    expect(lines.unknown).toEqual([[299, 299]])
    expect(spread(lines.unsent)).toEqual(upTo(1000).filter((n) => n !== 299 && !cents().includes(n)))
    expect(cents().filter((n) => n >= 299 && [299 % 7, 300 % 7].includes(n % 7))).toEqual([])
    expect(failures).toMatchObject([
      { line: 299, outcome: 'unknown', code: 'SEND_REFUSED', id: expect.any(String) as string },
      { line: 300, outcome: 'rejected', code: 'SEND_REFUSED' },
    ])
  })

  it('accounts for every line after Ctrl-C', async () => {
    const stop = new AbortController()
    const { send, cents } = scene((payload) => {
      if (payload.cents === 2) stop.abort()
      return undefined
    })
    const stdin = upTo(5)
      .map((n) => line(n))
      .join('\n')
    const { code, stdout } = await send(['charge', '--file', '-'], { stdin, signal: stop.signal })
    expect(stdout).toBe('Sent 2 of 5 messages of "charge".\nStored:  lines 1-2\nUnknown: none\nUnsent:  lines 3-5\n')
    expect([code, cents()]).toEqual([130, [1, 2]])
  })

  it('gives the same lines wherever its chunks end', async () => {
    const text = fc.string({ unit: fc.constantFrom('a', 'é', '🧾', '\n', '\r\n', ' ', '\u2028') })
    const property = fc.asyncProperty(text, fc.integer({ min: 1, max: 5 }), async (whole, size) => {
      const bytes = Buffer.from(whole)
      const chunks = upTo(Math.ceil(bytes.length / size)).map((n) => bytes.subarray((n - 1) * size, n * size))
      const expected = whole.split('\n').flatMap((each, at) => (each.trim() ? [{ line: at + 1, text: each }] : []))
      expect(await Readable.from(linesOf(chunks)).toArray()).toEqual(expected)
    })
    await fc.assert(property, { seed: 1 })
  })
})

describe('a number', () => {
  it.each(['9007199254740993', '-9007199254740993', '9007199254740993.0', '12345678901234567.89', '1e400', '1e-400'])(
    'is refused if it is %s, which would be altered',
    (literal) => expect(() => parsePayload(`{"a":[${literal}]}`)).toThrow(`cannot hold ${literal} exactly`),
  )

  it.each(['9007199254740991', '19.90', '0.1', '0.0', '-0', '1E3', '100.00', '"9007199254740993"'])(
    'may be %s',
    (literal) =>
      expect(parsePayload(`{"constructor":${literal}}`)).toEqual({ constructor: JSON.parse(literal) as unknown }),
  )

  it('is refused if its property has another', () => {
    expect(() => parsePayload('{"cents":1,"cents":100}')).toThrow("Duplicate key 'cents'")
  })
})
