import fc from 'fast-check'
import { z } from 'zod'

/** A schema as data, so that a test can change one part, and make payloads without the code under test. */
export type Plan =
  | { readonly is: 'leaf'; readonly leaf: number }
  | { readonly is: 'array' | 'record' | 'wrap' | 'tree'; readonly variant: number; readonly parts: readonly [Plan] }
  | { readonly is: 'object' | 'tuple' | 'union' | 'both'; readonly variant: number; readonly parts: readonly Plan[] }

const UUID = '7c9e6679-7425-40de-944b-e07fc1f90ae7'
const TEXTS = ['', 'a', 'b', 'A', 'ab', ' a ', 'abc', 'abcde', '12', '😀', '😀😀', UUID, 'a@b.co', 'https://a.co/']
const DATES = ['2001-02-03T04:05:06Z', '2001-02-03T04:05:06+01:00']
const SCALARS = [...TEXTS, ...DATES, 0, 1, 2, 3, 4, 6, 10, 11, -1, 0.5, 1.5, 0.3, 2 ** 31, 1e20, true, false, null]

/** Neighbours differ a little. No two have different code in one place, which the comparison takes for the same. */
const LEAVES: (() => z.ZodType)[] = [
  () => z.string(),
  () => z.string().min(1),
  () => z.string().min(2).max(3),
  () => z.string().max(3),
  () => z.string().length(2),
  () => z.string().trim().min(1),
  () => z.string().trim().max(2),
  () => z.string().regex(/^a/),
  () => z.string().regex(/^a/i),
  () => z.string().startsWith('a').max(3),
  () => z.uuid(),
  () => z.guid(),
  () => z.email(),
  () => z.url(),
  () => z.iso.datetime(),
  () => z.iso.datetime({ offset: true }),
  () => z.iso.datetime().transform((text) => new Date(text)),
  () => z.coerce.date(),
  () => z.coerce.string(),
  () => z.enum(['a']),
  () => z.enum(['a', 'b']),
  () => z.enum(['a', 'b']).catch('a'),
  () => z.literal(['a', 1, null]),
  () => z.literal(2),
  () => z.int(),
  () => z.int32(),
  () => z.int().positive(),
  () => z.int().min(1).max(10),
  () => z.int().gt(0.5).lt(11),
  () => z.int().multipleOf(2),
  () => z.number().multipleOf(4),
  () => z.number().multipleOf(0.1),
  () => z.number().gt(0).lte(10),
  () => z.number().min(0).lt(10),
  () => z.number(),
  () => z.number().refine((value) => value !== 3),
  () => z.int().refine((value) => value !== 3),
  () => z.coerce.number(),
  () => z.boolean(),
  () => z.null(),
  () => z.unknown(),
]

const KEYS = ['a', 'b', 'c']

const variant = fc.nat(59)

export const plans: fc.Arbitrary<Plan> = fc.letrec<{ plan: Plan }>((tie) => ({
  plan: fc.oneof(
    { maxDepth: 3, depthSize: 'small' },
    fc.record({ is: fc.constant('leaf'), leaf: fc.integer({ min: 0, max: 9999 }).map((n) => n % LEAVES.length) }),
    fc.record({
      is: fc.constantFrom('array', 'record', 'wrap', 'wrap', 'tree'),
      variant,
      parts: fc.tuple(tie('plan')),
    }),
    fc.record({
      is: fc.constantFrom('object', 'object', 'object', 'tuple', 'union', 'both'),
      variant,
      parts: fc.array(tie('plan'), { minLength: 1, maxLength: 3 }),
    }),
  ),
})).plan

/** The plan with one small change, at a place that the numbers choose. */
export function changed(plan: Plan, [choice = 0, ...rest]: readonly number[]): Plan {
  const amount = rest[0] ?? 0
  if (plan.is === 'leaf') {
    if (choice % 5 === 0) return { is: amount % 2 === 0 ? 'wrap' : 'union', variant: amount >> 1, parts: [plan] }
    return { is: 'leaf', leaf: (plan.leaf + LEAVES.length + (amount % 7) - 3) % LEAVES.length }
  }
  const at = amount % plan.parts.length
  const isList = ['object', 'tuple', 'union', 'both'].includes(plan.is)
  if (choice % 6 === 0) return { ...plan, variant: amount % 60 }
  if (choice % 6 === 1 && isList && plan.parts.length > 1) return { ...plan, parts: plan.parts.slice(0, -1) } as Plan
  if (choice % 6 === 2 && isList && plan.parts.length < 3) {
    const more: Plan = { is: 'wrap', variant: amount, parts: [{ is: 'leaf', leaf: amount % LEAVES.length }] }
    return { ...plan, parts: [...plan.parts, more] } as Plan
  }
  return { ...plan, parts: plan.parts.with(at, changed(plan.parts[at] as Plan, rest.slice(1))) } as Plan
}

export function schemaOf(plan: Plan): z.ZodType {
  if (plan.is === 'leaf') return (LEAVES[plan.leaf] as () => z.ZodType)()
  const parts = plan.parts.map(schemaOf) as [z.ZodType, ...z.ZodType[]]
  const [first, ...rest] = parts
  const pick = (...options: (() => z.ZodType)[]): z.ZodType =>
    (options[plan.variant % options.length] as () => z.ZodType)()
  const fields = Object.fromEntries(parts.map((part, index) => [KEYS[index] as string, part]))
  switch (plan.is) {
    case 'wrap':
      return pick(
        () => first.optional(),
        () => first.nullable(),
        () => first.nullish(),
        () => first.default('a'),
        () => first.default(2),
        () => first.prefault(1),
        () => first.optional().nonoptional(),
        () => first.readonly(),
        () => first.transform((value) => ({ wrapped: value })),
      )
    case 'array':
      return pick(
        () => z.array(first),
        () => z.array(first).min(1),
        () => z.array(first).max(2),
      )
    case 'record':
      return pick(
        () => z.record(z.string(), first),
        () => z.record(z.string().regex(/^[ab]$/), first),
        () => z.record(z.enum(['a', 'b']), first),
        () => z.partialRecord(z.enum(['a', 'b']), first),
      )
    case 'tree': {
      const tree: z.ZodType = z.lazy(() =>
        pick(
          () => z.object({ a: first, b: z.array(tree) }),
          () => z.object({ a: first, b: z.array(tree).optional() }),
          () => z.union([first, z.array(tree)]),
        ),
      )
      return tree
    }
    case 'object':
      return pick(
        () => z.object(fields),
        () => z.object(fields),
        () => z.object(fields).partial(),
        () => z.strictObject(fields),
        () => z.looseObject(fields),
        () => z.object(fields).catchall(z.int()),
      )
    case 'tuple':
      return pick(
        () => z.tuple(parts),
        () => z.tuple([first], rest[0] ?? z.int()),
      )
    case 'both':
      return z.intersection(z.object({ a: first }), z.object({ [plan.variant % 3 ? 'b' : 'a']: rest[0] ?? first }))
    case 'union': {
      const tagged = parts.map((a, index) => z.object({ c: z.literal(index), a })) as unknown as [z.ZodObject]
      return pick(
        () => z.union(parts),
        () => z.union([...parts, z.string()]),
        () => z.discriminatedUnion('c', tagged),
        () => z.xor(parts),
      )
    }
  }
}

/** Values that often fit the plan. The real schema says which do. */
export function payloadsOf(plan: Plan): fc.Arbitrary<unknown> {
  const scalar = fc.constantFrom(...SCALARS)
  if (plan.is === 'leaf') {
    const schema = schemaOf(plan)
    return fc.constantFrom(...[...SCALARS, {}, []].filter((value) => schema.safeParse(value).success))
  }
  const parts = plan.parts.map(payloadsOf) as [fc.Arbitrary<unknown>, ...fc.Arbitrary<unknown>[]]
  const [first] = parts
  const sometimes = (value: fc.Arbitrary<unknown>): fc.Arbitrary<unknown> => fc.option(value, { nil: undefined })
  const seldom = fc.oneof({ weight: 3, arbitrary: fc.constant(undefined) }, { weight: 1, arbitrary: scalar })
  const object = (values: fc.Arbitrary<unknown>[]): fc.Arbitrary<unknown> =>
    fc.record(Object.fromEntries(KEYS.map((key, index) => [key, values[index] ? sometimes(values[index]) : seldom])))
  const list = fc.array(first, { maxLength: 3 })
  switch (plan.is) {
    case 'wrap':
      return fc.option(sometimes(first))
    case 'array':
      return list
    case 'record':
      return fc.dictionary(fc.constantFrom(...KEYS), first)
    case 'tree':
      return fc.oneof(first, list, object([first, fc.array(object([first, fc.constant([])]), { maxLength: 2 })]))
    case 'object':
      return object(parts)
    case 'both':
      return object([first, parts[1] ?? first])
    case 'tuple':
      return fc.tuple(fc.tuple(...parts, scalar), fc.nat(parts.length + 1)).map(([items, end]) => items.slice(0, end))
    case 'union':
      return fc.oneof(...parts, scalar, ...parts.map((a, index) => fc.record({ c: fc.constant(index), a })))
  }
}
