import { channel, command, createBus, event, query, type Codec, type Contract } from '@waybill/core'
import { memory } from '@waybill/memory'
import { randomInt, randomUUID } from 'node:crypto'
import { mkdtemp, readFile, rm, writeFile } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { afterAll, describe, expect, it, onTestFinished, vi } from 'vitest'
import { z } from 'zod'
import * as mini from 'zod/mini'
import * as v3 from 'zod/v3'
import { waybill } from '../run.fixture.js'
import type { Review } from './review.js'

const folder = await mkdtemp(join(tmpdir(), 'waybill-contracts-'))
afterAll(() => rm(folder, { recursive: true }))

type Contracts = Contract | Contract[]
type Schema = Contract['schema']

/** A project with a snapshot file of its own. */
function project() {
  const file = join(folder, `${randomUUID()}.json`)
  const run = (name: string, contracts: Contracts, ...args: string[]) => {
    const exported = Object.fromEntries([contracts].flat().entries())
    const app = { ...exported, default: createBus({ service: 'shop', transport: memory() }) }
    return waybill(['contracts', name, '--file', file, ...args], { app })
  }
  return {
    file,
    run,
    read: () => readFile(file, 'utf8'),
    record: async (contracts: Contracts, ...args: string[]) => {
      expect(await run('snapshot', contracts, ...args)).toMatchObject({ code: 0, stderr: '' })
    },
    check: async (contracts: Contracts) => {
      const { code, stdout } = await run('check', contracts, '--json')
      const reviews = (JSON.parse(stdout) as { contracts: Review[] }).contracts
      const review = (reviews.find(({ verdict }) => verdict !== 'compatible') ?? reviews[0]) as Review
      expect(code).toBe(review.verdict === 'compatible' ? 0 : 1)
      return review
    },
  }
}

/** The review of a change. It also sees that each side passes against its own snapshot. */
async function change(before: Contracts, after: Contracts): Promise<Review> {
  const { record, check } = project()
  await record(before)
  expect(await check(before)).toMatchObject({ change: 'none', verdict: 'compatible' })
  const review = await check(after)
  await record(after, ...(review.verdict === 'compatible' ? [] : ['--accept', review.name]))
  expect(await check(after)).toMatchObject({ change: 'none', verdict: 'compatible' })
  return review
}

const charge = (schema: Schema, options: object = {}) => command('charge', { schema, ...options })
const withFields = (fields: z.ZodRawShape, options?: object) =>
  charge(z.object({ account: z.string(), ...fields }), options)
const outcomeOf = ({ verdict, deployOrder }: Review) => `${verdict}, ${deployOrder}`

const CENTS = withFields({ cents: z.int() })
const AMOUNT = withFields({ amount: z.string(), currency: z.string() })

it('fails when cents becomes two required strings, with a payload each way and what to do', async () => {
  const { record, run } = project()
  await record(CENTS)
  const { code, stdout } = await run('check', AMOUNT)
  expect(code).toBe(1)
  expect(stdout).toMatchInlineSnapshot(`
    "charge (command): breaks
      New readers cannot read what writers of version 1 send, or have left stored:
        - payload.amount: the reader requires it, and the writer does not send it
        - payload.currency: the reader requires it, and the writer does not send it
        Payload: {"account":"account-25","cents":77}
        The present schema says: payload.amount: Invalid input: expected string, received undefined; payload.currency: Invalid input: expected string, received undefined
      Readers of version 1 cannot read what new writers send:
        - payload.cents: the reader requires it, and the writer does not send it
        Payload: {"account":"account-25","amount":"amount-77","currency":"currency-50"}
      Order of deploys: none is safe.
        Deploy readers that take both forms, and then writers of the new one. Or:
        Give the new form a new name, and keep this contract until its queues and dead letters are empty.

    If this is deliberate and its deploy is planned, run "waybill contracts snapshot" with: --accept charge
    "
  `)
})

describe('a schema', () => {
  const tree = (leaf: z.ZodType): z.ZodType => {
    const node: z.ZodType = z.lazy(() => z.object({ leaf, children: z.array(node) }))
    return node
  }
  const card = z.object({ by: z.literal('card'), last4: z.string() })
  const bank = z.object({ by: z.literal('bank'), iban: z.string() })
  const even = (n: number) => n % 2 === 0
  const date = z.iso.datetime().transform((text) => new Date(text))
  const time = (unit: number) => z.int().transform((n) => new Date(n * unit))
  const stamped = (unit: number) => z.int().transform((n) => ({ cents: n * unit, at: Date.now(), id: randomUUID() }))
  const [SAFE, READERS, WRITERS, NONE] = [
    'compatible, any',
    'breaks, readers-first',
    'breaks, writers-first',
    'breaks, none',
  ]

  it.each<[string, z.ZodType | undefined, z.ZodType | undefined, string]>([
    ['an optional field is added', undefined, z.string().optional(), SAFE],
    ['a field with a default is added', undefined, z.string().default('a'), SAFE],
    ['a default, which always travels, becomes required', z.int().default(1), z.int(), SAFE],
    ['a default that does not travel becomes required', z.int().min(5).default(1), z.int().min(5), WRITERS],
    ['an optional field is removed', z.string().optional(), undefined, SAFE],
    ['a required field is added', undefined, z.string(), WRITERS],
    ['a required field is removed', z.string(), undefined, READERS],
    ['a strict object gets an optional field', z.strictObject({}), z.strictObject({ b: z.int().optional() }), READERS],
    ['a loose object gets an optional field', z.looseObject({}), z.looseObject({ b: z.int().optional() }), WRITERS],
    ['an enum gets a value', z.enum(['a']), z.enum(['b', 'a']), READERS],
    ['an enum with a fallback gets a value', z.enum(['a']).catch('a'), z.enum(['a', 'b']).catch('a'), SAFE],
    ['a union is reordered', z.union([card, bank]), z.discriminatedUnion('by', [bank, card]), SAFE],
    ['a union loses a branch', z.discriminatedUnion('by', [card, bank]), card, WRITERS],
    ['a tuple gets a place', z.tuple([z.int()]), z.tuple([z.int(), z.int()]), NONE],
    ["a record's values widen", z.record(z.string(), z.int()), z.record(z.string(), z.number()), READERS],
    ['a bound narrows', z.int().max(1234), z.int().max(1233), WRITERS],
    ['a bound is spelled otherwise', z.int().positive(), z.int().min(1), SAFE],
    ['a length narrows behind trim', z.string().trim().max(50), z.string().trim().max(40), WRITERS],
    ['a format is dropped', z.url(), z.string(), READERS],
    ['a format changes', z.uuid(), z.email(), NONE],
    ["a pattern's flag is dropped", z.string().regex(/^[a-z]{3}$/i), z.string().regex(/^[a-z]{3}$/), NONE],
    ['a recursive leaf widens', tree(z.int()), tree(z.int().nullable()), READERS],
    ['a field is added beside a transform', z.object({ date }), z.object({ date, b: z.int().optional() }), SAFE],
    ['a refinement is added', z.int(), z.int().refine(even), WRITERS],
    ['a refinement changes', z.int().refine((n) => n > 0), z.int().refine((n) => n > 100), WRITERS],
    ['a refinement is written otherwise', z.int().refine(even), z.int().refine((n) => !(n % 2)), SAFE],
    [
      'a refinement that no sample meets is added',
      z.int(),
      z.int().refine((n) => n !== 424_242),
      'cannot-tell, writers-first',
    ],
    ['seconds become milliseconds', time(1000), time(1), NONE],
    ['a transform is written otherwise', time(1000), z.int().transform((n) => new Date(1e3 * n)), SAFE],
    ['a transform changes beside a time that it adds', stamped(1), stamped(100), NONE],
    ['a rewrite changes', z.string().toLowerCase(), z.string().toUpperCase(), NONE],
    ['a boolean gets a transform', z.boolean(), z.boolean().transform((is) => !is), WRITERS],
    ['a rewrite is added', z.string(), z.string().trim(), 'cannot-tell, writers-first'],
    ['a type changes behind a fallback', z.int().catch(0), z.string().catch(''), NONE],
    ['a bound narrows behind a fallback', z.int().catch(0), z.int().max(100).catch(0), WRITERS],
    ['a bound widens behind a fallback', z.int().max(100).catch(0), z.int().catch(0), READERS],
    ['an enum with a fallback loses a value', z.enum(['a', 'b']).catch('a'), z.enum(['a']).catch('a'), WRITERS],
    ['a fallback changes', z.array(z.int().catch(0)), z.array(z.int().catch(1)), WRITERS],
    ['a default that travels changes', z.string().default('EUR'), z.string().default('USD'), WRITERS],
    ['a default that does not travel changes', z.int().min(5).default(1), z.int().min(5).default(2), NONE],
    ['a default gains a field', z.object({}).prefault({}), z.object({ b: z.int().default(1) }).prefault({}), SAFE],
    ['a type changes, and both are taken', z.int(), z.union([z.string(), z.int().transform(String)]), READERS],
    ['a bound widens, and a transform is added', z.int(), z.number().transform((n) => n * 100), NONE],
    ['a description is added', z.int(), z.int().meta({ description: 'Cents', type: 'string' }), SAFE],
  ])('%s', async (_, before, after, outcome) => {
    const [old, present] = [before, after].map((a) => withFields(a ? { a } : {})) as [Contract, Contract]
    expect(outcomeOf(await change(old, present))).toBe(outcome)
  })

  it('of zod/mini is read as well', async () => {
    const review = await change(CENTS, charge(mini.object({ account: mini.string(), cents: mini.string() })))
    expect(outcomeOf(review)).toBe(NONE)
  })

  it('that gives no JSON Schema passes unchanged, is named, and fails when other keys are required', async () => {
    const review = await change(charge(v3.object({ cents: v3.number() })), charge(v3.object({ amount: v3.string() })))
    expect(review).toMatchObject({
      verdict: 'cannot-tell',
      unchecked: ['payload (a schema that gives no JSON Schema)'],
    })
  })

  it('of another library is compared by its JSON Schema', async () => {
    const other = (schema: z.ZodType): Contract => charge({ '~standard': { ...schema['~standard'], vendor: 'other' } })
    const before = other(z.object({ pay: z.discriminatedUnion('by', [card]), tree: tree(z.int()) }))
    const withTip = z.object({ pay: card, tree: tree(z.int()), tip: z.int().optional() })
    expect(outcomeOf(await change(before, other(withTip)))).toBe(SAFE)
    expect(outcomeOf(await change(before, other(withTip.extend({ tree: tree(z.number()) }))))).toBe(READERS)
  })

  it('of another library has its defaults and transforms compared', async () => {
    const other = (a: z.ZodType) => charge({ '~standard': { ...z.object({ a })['~standard'], vendor: 'other' } })
    const outcome = async (a: z.ZodType, b: z.ZodType) => outcomeOf(await change(other(a), other(b)))
    expect(await outcome(z.string().default('EUR'), z.string().default('USD'))).toBe(WRITERS)
    expect(
      await outcome(
        z.int().default(() => randomInt(1e6)),
        z.int().default(() => randomInt(1e6)),
      ),
    ).toBe(SAFE)
    expect(await outcome(time(1000), time(1))).toBe(NONE)
  })

  it('shows the value that is misread, and both readings', async () => {
    const { record, run } = project()
    await record(withFields({ price: z.int().transform((n) => n * 100) }))
    const { stdout } = await run('check', withFields({ price: z.int().transform((n) => n) }))
    expect(stdout).toContain('New readers misread what writers of version 1 send')
    expect(stdout).toContain('payload.price: the writer reads 1 as 100, and the reader as 1')
  })

  it('passes unchanged on another day and machine, although it uses the clock and chance', async () => {
    onTestFinished(() => void vi.useRealTimers().unstubAllEnvs())
    const loadedAt = (time: string, zone: string, region: string): Contract => {
      vi.setSystemTime(time)
      vi.stubEnv('TZ', zone).stubEnv('REGION', region)
      const [boot, now] = [randomUUID(), Date.now.bind(Date)]
      const fields = {
        today: z.string().default(() => new Date().toDateString()),
        isWeekend: z.boolean().default(() => new Date().getDay() % 6 === 0),
        at: z.number().default(now),
        started: z.string().default(new Date().toISOString()),
        boot: z.string().default(boot),
        region: z.string().default(region),
        shard: z.int().default(() => randomInt(2)),
        share: z.number().catch(Math.random),
        age: z.iso.date().transform((text) => Math.floor((Date.now() - Date.parse(text)) / 86_400_000)),
        hour: z.int().transform((n) => new Date(n).getHours()),
        traced: z.string().transform((text) => ({ text, trace: `${boot}/${text}`, sampled: Math.random() < 0.1 })),
      }
      return withFields(fields, {
        orderBy: ({ hour }: { hour: number }) => String(hour),
        id: ({ account }: { account: string }) => account + new Date().toDateString(),
      })
    }
    const { record, check } = project()
    await record(loadedAt('2031-03-01T10:00:00Z', 'Asia/Tokyo', 'east'))
    const review = await check(loadedAt('2034-11-14T23:30:00Z', 'America/Lima', 'west'))
    expect([review.findings, review.change, process.env.TZ]).toEqual([[], 'none', 'America/Lima'])
  })

  describe('that takes a renamed field in both forms', () => {
    const [old, next] = [z.object({ cents: z.int() }), z.object({ amount: z.int() })]
    const converted = old.transform(({ cents }) => ({ amount: cents }))
    const toOne = ({ cents, amount }: { cents?: number; amount?: number }) => ({ amount: amount ?? cents })

    it.each<[string, z.ZodType]>([
      ['the new one first', z.union([next, converted])],
      ['the old one first', z.union([converted, next])],
      ['with one transform for both', z.union([next, old]).transform(toOne)],
      ['as optional fields', old.extend(next.shape).partial().transform(toOne)],
    ])('needs the readers first: %s', async (_, both) => {
      const review = await change(
        charge(old, { id: ({ cents }: { cents: number }) => String(cents) }),
        charge(both, { id: ({ amount }: { amount: number }) => String(amount) }),
      )
      expect(review).toMatchObject({ deployOrder: 'readers-first', findings: [{ affects: 'old-readers' }] })
    })

    it('has no safe order if the transform refuses old messages', async () => {
      const picky = old.transform(({ cents }) => ({ amount: z.int().max(0).parse(cents) }))
      expect(outcomeOf(await change(charge(old), charge(z.union([next, picky]))))).toBe(NONE)
    })

    it('is not told to take both forms where the check cannot tell', async () => {
      const { record, run } = project()
      await record(charge(old))
      const { stdout } = await run('check', charge(z.preprocess((given) => toOne(given as object), next)))
      expect(stdout).toContain("Test each schema with the other version's real messages")
      expect(stdout).not.toContain('take both forms')
    })
  })

  it('shows what travels, which a transform may have made', async () => {
    const [old, next] = [z.object({ cents: z.int() }), z.object({ amount: z.string() })]
    const both = z.union([next, old.transform(({ cents }) => ({ amount: String(cents) }))])
    const { findings } = await change(charge(old), charge(both))
    const shown = findings.find(({ affects }) => affects === 'old-readers')
    expect(Object.keys(shown?.payload as object)).toEqual(['amount'])
  })

  it('whose asynchronous refinement fails for want of a server is still compared', async () => {
    const known = z.string().refine(() => Promise.reject(new Error('No database')))
    const review = await change(
      withFields({ known, a: z.int() }),
      withFields({ known, a: z.int(), b: z.int().optional() }),
    )
    expect(review).toMatchObject({ verdict: 'compatible', unchecked: ['payload.known (refinement)'] })
  })
})

describe.each(['orderBy', 'id'] as const)('%s', (name) => {
  type Payload = { account: string; user: string; region?: string }
  const keyed = (key?: (payload: Payload) => string, more: z.ZodRawShape = {}) =>
    withFields({ user: z.string(), ...more }, { [name]: key })
  const byAccount = keyed(({ account }) => account)

  it.each<[string, Contract]>([
    ['is removed', keyed()],
    ['takes another field', keyed(({ user }) => user)],
    ['changes the case', keyed(({ account }) => account.toLowerCase())],
    ['cuts it short', keyed(({ account }) => account.slice(0, 40))],
    ['prefers a new optional field', keyed((each) => each.region ?? each.account, { region: z.string().optional() })],
  ])('breaks if it %s', async (_, after) => {
    expect(await change(byAccount, after)).toMatchObject({
      verdict: 'breaks',
      deployOrder: 'none',
      findings: [{ topic: name }],
    })
  })

  it.each([z.uuid(), z.email()])('breaks if it changes the case of a format (%#)', async (user) => {
    const [before, after] = [keyed((each) => each.user, { user }), keyed((each) => each.user.toLowerCase(), { user })]
    expect(await change(before, after)).toMatchObject({ verdict: 'breaks', findings: [{ topic: name }] })
  })

  it.each<[string, (text: string) => boolean]>([
    ['breaks', (text) => /^DE\d{20}$/.test(text)],
    ['cannot-tell', (text) => text === 'ABC'],
  ])('fails if it takes another field of the same refinement: %s', async (verdict, isValid) => {
    const fields = { account: z.string().refine(isValid), user: z.string().refine(isValid) }
    const [before, after] = [keyed(({ account }) => account, fields), keyed(({ user }) => user, fields)]
    expect(await change(before, after)).toMatchObject({ verdict, findings: [{ topic: name }] })
  })

  it('fails for a step that no sample shows', async () => {
    const review = await change(
      byAccount,
      keyed(({ account }) => account.slice(0, 200)),
    )
    expect(review).toMatchObject({ verdict: 'cannot-tell', findings: [{ topic: name }] })
  })

  it('shows the payload and both answers', async () => {
    const [finding] = (
      await change(
        byAccount,
        keyed(({ user }) => user),
      )
    ).findings
    const { account, user } = finding?.payload as Payload
    expect(finding?.problems[0]?.text).toContain(`was "${account}", and is now "${user}"`)
  })

  it('may be written otherwise', async () => {
    expect(
      (
        await change(
          byAccount,
          keyed((payload) => ''.concat(payload.account)),
        )
      ).change,
    ).toBe('none')
  })

  it('may differ in each call', async () => {
    const review = await change(
      keyed(() => randomUUID()),
      keyed(({ user }) => user + randomUUID()),
    )
    expect(review).toMatchObject({ change: 'none', unchecked: [`${name} (differs in each call)`] })
  })

  it('is compared where no payload can be made up', async () => {
    const schema = v3.object({ account: v3.string(), user: v3.string() })
    const by = (field: keyof Payload) => charge(schema, { [name]: (payload: Payload) => payload[field] })
    expect(await change(by('account'), by('user'))).toMatchObject({
      verdict: 'cannot-tell',
      findings: [{ topic: name }],
    })
  })
})

describe('a contract', () => {
  const schema = z.object({ account: z.string() })
  const orders = (events: Record<string, { schema: Schema; type?: string }>, options: object = {}) =>
    channel('orders', { events, ...options })
  const quote = (reply: Schema) => query('quote', { schema, reply })
  const existing = (name: string) => ({ existing: { transport: 'kafka', kind: 'topic', name } })
  const placed = { placed: { schema } }

  it.each<[string, Contracts, Contracts, string]>([
    ['kind', charge(schema), event('charge', { schema }), 'breaks, none'],
    ['kind', charge(schema), query('charge', { schema, reply: schema }), 'breaks, none'],
    ['removed', charge(schema), command('debit', { schema }), 'breaks, none'],
    ['partitions', charge(schema, { partitions: 4 }), charge(schema, { partitions: 8 }), 'breaks, none'],
    ['partitions', charge(schema), charge(schema, { partitions: 8 }), 'cannot-tell, none'],
    ['orderBy', charge(schema), charge(schema, { orderBy: () => 'all' }), 'breaks, none'],
    ['durability', charge(schema), charge(schema, { durability: 'transient' }), 'breaks, none'],
    ['existing', charge(schema, existing('a')), charge(schema, existing('b')), 'breaks, none'],
    ['typeHeader', orders(placed), orders(placed, { typeHeader: 'kind' }), 'breaks, none'],
    ['type', orders(placed), orders({ ...placed, paid: { schema } }), 'breaks, readers-first'],
    ['type', orders({ ...placed, paid: { schema } }), orders(placed), 'breaks, writers-first'],
    ['schema', orders(placed), orders({ placed: { schema: schema.partial() } }), 'breaks, readers-first'],
    // The askers write the request and read the reply.
    ['schema', quote(z.int()), quote(z.number()), 'breaks, writers-first'],
    ['schema', quote(z.number()), quote(z.int()), 'breaks, readers-first'],
  ])('fails for its %s (%#)', async (topic, before, after, outcome) => {
    const review = await change(before, after)
    expect([review.findings.map((each) => each.topic), outcomeOf(review)]).toEqual([[topic], outcome])
  })

  it('keeps a type that has another name only in the code', async () => {
    const review = await change(orders(placed), orders({ created: { schema, type: 'orders.placed' } }))
    expect(review.change).toBe('none')
  })

  it('is covered if the bus only sends it, and with each definition that the application has', async () => {
    const { file } = project()
    const run = (name: string, sent: Contract) => {
      const bus = createBus({ service: 'shop', transport: memory(), sends: [sent] })
      bus.handle(withFields({ cents: z.int().optional() }), { delivery: 'at-least-once' }, () => undefined)
      return waybill(['contracts', name, '--file', file], { app: { default: bus } })
    }
    const codes = [await run('snapshot', CENTS), await run('check', CENTS), await run('check', AMOUNT)]
    expect(codes.map(({ code }) => code)).toEqual([0, 0, 1])
  })
})

describe('a codec', () => {
  const schema = z.object({ cents: z.bigint(), at: z.date(), receipt: z.instanceof(Uint8Array) })
  const never = () => expect.unreachable('The check called the codec')
  const codec = (definition: string[], contentType = 'application/x-fields'): Codec => ({
    contentType,
    encode: never,
    decode: never,
    layout: {
      definition,
      conflicts: (writer, reader) =>
        (writer as string[]).filter((name) => !(reader as string[]).includes(name)).map((name) => `${name} is unknown`),
    },
  })
  const before = charge(schema, { codec: codec(['a']) })

  it('fails for another content type, and for a conflict of layouts in its direction', async () => {
    expect(outcomeOf(await change(before, charge(schema, { codec: codec(['a'], 'text/csv') })))).toBe('breaks, none')
    expect(await change(before, charge(schema, { codec: codec(['a', 'b']) }))).toMatchObject({
      deployOrder: 'readers-first',
      findings: [{ topic: 'codec', problems: [{ text: 'b is unknown' }] }],
    })
    expect(outcomeOf(await change(before, charge(schema, { codec: codec([]) })))).toBe('breaks, writers-first')
  })

  it('has payloads with bigints, dates and bytes', async () => {
    const { findings } = await change(before, charge(schema.extend({ cents: z.int() }), { codec: codec(['a']) }))
    expect(findings[0]?.payload).toMatchObject({
      cents: { 'waybill:bigint': '1' },
      receipt: { 'waybill:bytes': 'YWJj' },
    })
    const by = (factor: bigint) =>
      charge(schema, { codec: codec([]), orderBy: (each: { cents: bigint }) => `${each.cents * factor}` })
    expect(await change(by(1n), by(2n))).toMatchObject({ verdict: 'breaks', findings: [{ topic: 'orderBy' }] })
  })

  it('may fill in a new field, so the check cannot tell whether the schema then takes it', async () => {
    const longer = (note: z.ZodType) => charge(schema.extend({ note }), { codec: codec(['a', 'a']) })
    expect(outcomeOf(await change(before, longer(z.string().optional())))).toBe('compatible, any')
    expect(outcomeOf(await change(before, longer(z.string())))).toBe('cannot-tell, writers-first')
    expect(outcomeOf(await change(before, longer(z.string().min(1).optional())))).toBe('cannot-tell, writers-first')
  })
})

describe('the snapshot', () => {
  const note = (schema?: z.ZodType) => withFields(schema ? { note: schema.optional() } : {})

  it('is the same in each run and for any order of contracts, and a new version only adds lines', async () => {
    const [one, other] = [project(), project()]
    const keyed = event('keyed', {
      schema: z.object({ id: z.uuid().default(randomUUID), json: z.json() }),
      id: ({ id }) => id,
    })
    await one.record([note(), keyed])
    await other.record([keyed, note()])
    const first = await one.read()
    expect(await other.read()).toBe(first)
    await one.record([note(z.string()), keyed])
    const lines = (await one.read()).split('\n')
    expect(first.split('\n').filter((line) => !lines.includes(line))).toEqual([])
    expect(lines).toContain('      "current": [2],')
  })

  it('keeps every version, so a field cannot come back with another type until the old one is retired', async () => {
    const { record, check, run } = project()
    for (const contract of [note(z.string()), note()]) await record(contract)
    expect(await check(note(z.int()))).toMatchObject({ verdict: 'breaks', findings: [{ version: 1 }, { version: 1 }] })
    await record(note(), '--retire', 'charge@1')
    expect((await check(note(z.int()))).verdict).toBe('compatible')
    expect((await run('snapshot', AMOUNT, '--retire', 'charge@2')).stderr).toContain('The current one always stays')
  })

  it('takes a break only for the contract that --accept names, and only once', async () => {
    const { record, run, read } = project()
    const other = (schema: Schema) => event('other', { schema })
    await record([CENTS, other(z.int())])
    const before = await read()
    expect((await run('snapshot', [AMOUNT, other(z.int())])).code).toBe(1)
    expect((await run('snapshot', [AMOUNT, other(z.string())], '--accept', 'charge')).code).toBe(1)
    expect(await read()).toBe(before)
    await record([AMOUNT, other(z.int())], '--accept', 'charge')
    const again = await run('snapshot', [AMOUNT, other(z.int())], '--accept', 'charge')
    expect([again.code, again.stderr]).toEqual([2, expect.stringContaining('has no break to accept')])
  })

  it('does not find an accepted break again, and finds the next one in the same place', async () => {
    const { record, check } = project()
    const status = (values: string[], more = {}) => withFields({ status: z.enum(values), ...more })
    await record(status(['a']))
    await record(status(['a', 'b']), '--accept', 'charge')
    expect((await check(status(['a', 'b'], { note: z.string().optional() }))).verdict).toBe('compatible')
    expect(await check(status(['a', 'b', 'c']))).toMatchObject({ verdict: 'breaks', findings: [{ version: 2 }] })
    expect(outcomeOf(await check(status(['a'])))).toBe('breaks, writers-first')
  })

  it('remembers a removed contract for the day when its name comes back', async () => {
    const { record, check } = project()
    await record(CENTS)
    await record([], '--accept', 'charge')
    expect((await check(AMOUNT)).verdict).toBe('breaks')
    await record([], '--retire', 'charge')
    expect((await check(AMOUNT)).change).toBe('added')
  })

  it('may lack a safe change, unless the check has --up-to-date', async () => {
    const { record, run } = project()
    await record(note())
    const [lenient, strict] = [await run('check', note(z.int())), await run('check', note(z.int()), '--up-to-date')]
    expect([lenient.code, strict.code]).toEqual([0, 1])
    expect(lenient.stdout).toContain('lacks these changes')
  })

  it.each<[string, (text: string) => string]>([
    ['CRLF and a byte order mark', (text) => `\ufeff${text.replaceAll('\n', '\r\n')}`],
    ['CR', (text) => text.replaceAll('\n', '\r')],
    ["a formatter's layout", (text) => JSON.stringify(JSON.parse(text), null, '\t')],
  ])('reads the same with %s, and is not written again', async (_, convert) => {
    const { record, run, read, file } = project()
    await record(CENTS)
    const [expected, text] = [await run('check', AMOUNT), convert(await read())]
    await writeFile(file, text)
    expect(await run('check', AMOUNT)).toEqual(expected)
    await record(CENTS)
    expect(await read()).toBe(text)
  })

  it.each<[string, (text: string) => string | Buffer]>([
    ['is damaged: ', (text) => text.slice(0, 300)],
    ['is damaged: ', () => ''],
    ['is damaged at contracts[0].versions[0].messages.payload.schema', (text) => text.replace('"number"', '"numbr"')],
    ['is damaged at contracts[0]: "current"', (text) => text.replace('[1]', '[2]')],
    ['is damaged', (text) => text.replace('"samples": [', `$&{"payload":${'['.repeat(99_999)}${']'.repeat(99_999)}},`)],
    ['has a merge conflict', (text) => `\ufeff<<<<<<< HEAD\r\n${text}=======\r\n${text}>>>>>>> main\r\n`],
    ['has format 2, and this release reads format 1', () => '{"waybillContracts":2}'],
    ['is not a snapshot', () => '{"name":"shop"}'],
    ['cannot be read as UTF-8', (text) => Buffer.from(`\ufeff${text}`, 'utf16le')],
  ])('is refused and left alone if it %s (%#)', async (problem, damage) => {
    const { record, run, read, file } = project()
    await record(CENTS)
    const bytes = Buffer.from(damage(await read()))
    await writeFile(file, bytes)
    for (const name of ['check', 'snapshot']) {
      const { code, stderr } = await run(name, CENTS)
      expect([code, stderr]).toEqual([2, expect.stringContaining(`${file} ${problem}`)])
    }
    expect((await readFile(file)).equals(bytes)).toBe(true)
  })

  it('must be there for a check', async () => {
    const { code, stderr } = await project().run('check', CENTS, '--json')
    expect([code, stderr]).toEqual([2, expect.stringContaining('"code":"SNAPSHOT_NOT_FOUND"')])
  })
})
