import { z } from 'zod'
import { placesOf, regExpOf, type Shape, type UnionShape } from './shape.js'

/** A shape as JSON. A union with an anchor is written once, and is a `ref` wherever it comes again. */
export function storedForm(root: Shape): unknown {
  const written = new Set<unknown>()
  const text = JSON.stringify(root, (_, value: unknown) => {
    const { type, anchor } = Object(value) as Partial<UnionShape>
    if (type !== 'union' || anchor === undefined) return value
    if (written.has(value)) return { type: 'ref', to: anchor }
    written.add(value)
    return value
  })
  return JSON.parse(text)
}

const count = z.number().optional()
const names = z.array(z.string()).optional()
const values = z.array(z.json())
const pattern = z.string().refine((text) => {
  try {
    return Boolean(regExpOf(text))
  } catch {
    return false
  }
}, 'expected a regular expression')

const node: z.ZodType = z.lazy(() =>
  z.discriminatedUnion('type', [
    z.strictObject({ type: z.enum(['any', 'bigint', 'date']) }),
    z.strictObject({ type: z.literal('enum'), values }),
    z.strictObject({
      type: z.literal('string'),
      minLength: count,
      maxLength: count,
      patterns: z.array(pattern).optional(),
    }),
    z.strictObject({
      type: z.literal('number'),
      integer: z.boolean().optional(),
      minimum: count,
      exclusiveMinimum: count,
      maximum: count,
      exclusiveMaximum: count,
      multipleOf: z.array(z.number()).optional(),
    }),
    z.strictObject({
      type: z.literal('array'),
      prefix: z.array(node).optional(),
      items: node,
      minItems: count,
      maxItems: count,
    }),
    z.strictObject({
      type: z.literal('object'),
      fields: z.record(z.string(), node),
      optional: names,
      defaulted: names,
      others: node.optional(),
      keys: node.optional(),
    }),
    z.strictObject({ type: z.literal('union'), anchor: z.int().optional(), of: z.array(node) }),
    z.strictObject({
      type: z.literal('code'),
      does: z.array(z.string()),
      input: node,
      next: node.optional(),
      accepts: values.optional(),
      refuses: values.optional(),
    }),
    z.strictObject({ type: z.literal('ref'), to: z.int() }),
  ]),
)

/** Reads what `storedForm` wrote. */
export const storedShape = z.unknown().transform((json, context): Shape => {
  const parsed = node.safeParse(json)
  for (const { message, path } of parsed.error?.issues ?? []) context.addIssue({ code: 'custom', message, path })
  if (!parsed.success) return z.NEVER
  // Each `ref` turns into a union whose only branch is the anchor.
  const places = [...placesOf(parsed.data as Shape).keys()] as (Shape | { type: 'ref'; to: number })[]
  for (const place of places) {
    if (place.type !== 'ref') continue
    const target = places.find((each) => each.type === 'union' && each.anchor === place.to)
    if (target === undefined) context.addIssue({ code: 'custom', message: `no union has the anchor ${place.to}` })
    Object.assign(place, { type: 'union', to: undefined, of: [target] })
  }
  return parsed.data as Shape
})
