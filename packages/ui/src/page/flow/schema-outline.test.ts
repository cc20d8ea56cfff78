import { expect, it } from 'vitest'
import { z } from 'zod'
import { outlineOf } from './schema-outline.js'

const outline = (schema: z.ZodType) => outlineOf(z.toJSONSchema(schema, { target: 'draft-7', io: 'input' }))

it('shows fields with their types and limits', () => {
  const order = z.object({
    to: z.email(),
    note: z.string().nullable().optional(),
    state: z.enum(['new', 'paid']),
    lines: z.array(z.object({ cents: z.int().positive() })).min(1),
    tags: z.record(z.string(), z.tuple([z.boolean(), z.unknown()])),
  })
  expect(outline(order)).toBe(`{
  to: string (email)
  note?: string | null
  state: "new" | "paid"
  lines: Array<{
    cents: integer (> 0)
  }> (length ≥ 1)
  tags: {
    [key]: [boolean, any]
  }
}`)
})

it('names a recursive schema, and does not follow it', () => {
  const tree: z.ZodType = z.lazy(() => z.array(tree)).meta({ id: 'Tree' })
  expect(outline(z.tuple([tree]))).toBe('[Tree]\n\nTree = Array<Tree>')
})
