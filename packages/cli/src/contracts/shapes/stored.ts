import { z } from 'zod'
import { placesOf, regExpOf, type Shape } from './shape.js'

/** A shape as JSON. A union with an anchor is written once, and is a `ref` wherever it comes again. */
export function storedForm(root: Shape): unknown {
  const anchors = new Map<Shape, number>()
  function stored(shape: Shape): unknown {
    if (shape.type !== 'union') return shape
    if (shape.anchor === undefined) return shape.of.length === 1 ? stored(shape.of[0] as Shape) : shape
    if (anchors.has(shape)) return { type: 'ref', to: anchors.get(shape) }
    return { ...shape, anchor: anchors.set(shape, anchors.size + 1).size }
  }
  const shapes = placesOf(root)
  return JSON.parse(JSON.stringify(root, (_, value: Shape) => (shapes.has(value) ? stored(value) : value)))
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
      defaults: z.record(z.string(), z.json()).optional(),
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
      gives: z.array(z.tuple([z.json(), z.json()])).optional(),
      fallback: z.json().optional(),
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
