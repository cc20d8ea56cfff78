import { command, type Contract } from '@waybill/core'
import { prune } from '@waybill/core/operating'
import fc from 'fast-check'
import { expect, it } from 'vitest'
import { z } from 'zod'
import { compareSchemas } from './compare-schemas.js'
import { presentOf, type PresentMessage } from './present.js'
import { changed, payloadsOf, plans, schemaOf, type Plan } from './schemas.fixture.js'
import { accepts } from './shapes/accepts.js'
import { isSame } from './shapes/same.js'
import { storedForm, storedShape } from './shapes/stored.js'
import type { Value } from './shapes/value.js'

const SEED = Number(process.env.SCHEMA_SEED ?? 1)
const RUNS = Number(process.env.SCHEMA_RUNS ?? 400)

async function messageOf(schema: z.ZodType): Promise<PresentMessage> {
  return (await presentOf(command('test', { schema }))).messages.payload as PresentMessage
}

/** An intersection throws if its sides give different values, and a bus takes that for a refusal. */
function parse(schema: z.ZodType, payload: unknown): { success: boolean; data?: unknown } {
  try {
    return schema.safeParse(structuredClone(payload))
  } catch {
    return { success: false }
  }
}

function jsonPayloadsOf(plan: Plan): Value[] {
  const payloads = fc.sample(payloadsOf(plan), { seed: SEED, numRuns: 40 }).filter((each) => each !== undefined)
  return [...new Set(payloads.map((each) => JSON.stringify(each)))].map((text) => JSON.parse(text) as Value)
}

/** What a bus would send for those payloads that the schema accepts. */
async function bodiesOf(schema: z.ZodType, payloads: Value[]): Promise<unknown[]> {
  const contract: Contract = command('test', { schema })
  const accepted = payloads.filter((payload) => parse(schema, payload).success)
  return Promise.all(accepted.map((payload) => prune(contract, payload, parse(schema, payload).data)))
}

it('never calls a change compatible that zod refuses a message of, and shows only true payloads', async () => {
  const seen = { compatible: 0, breaks: 0, 'cannot-tell': 0, bodies: 0 }
  const edits = fc.array(fc.nat(999), { minLength: 10, maxLength: 10 })
  const property = fc.asyncProperty(plans, edits, async (oldPlan, edit) => {
    const newPlan = changed(oldPlan, edit)
    const [before, now] = [schemaOf(oldPlan), schemaOf(newPlan)]
    const [{ recorded }, present] = [await messageOf(before), await messageOf(now)]
    const old = { ...recorded, schema: storedShape.parse(storedForm(recorded.schema)) }
    const differences = await compareSchemas(old, present, { fillsIn: false, isAccepted: () => false })
    const payloads = [...jsonPayloadsOf(oldPlan), ...jsonPayloadsOf(newPlan)]
    for (const [affects, writer, reader] of [
      ['old-writers', before, now],
      ['old-readers', now, before],
    ] as const) {
      const difference = differences.find((each) => each.topic === 'schema' && each.affects === affects)
      if (!isSame(old.schema, present.recorded.schema)) seen[difference?.verdict ?? 'compatible']++
      if (difference === undefined) {
        const bodies = await bodiesOf(writer, payloads)
        seen.bodies += bodies.length
        expect(
          bodies.filter((body) => !parse(reader, body).success),
          affects,
        ).toEqual([])
      } else if (difference.verdict === 'breaks') {
        const { payload } = difference
        expect([payload, parse(writer, payload).success, parse(reader, payload).success]).toEqual([
          payload,
          true,
          false,
        ])
      }
    }
  })
  await fc.assert(property, { seed: SEED, numRuns: RUNS })
  // A comparison that could never tell would pass all of the above.
  expect(seen.compatible).toBeGreaterThan(RUNS / 3)
  expect(seen.breaks).toBeGreaterThan(RUNS / 3)
  expect(seen['cannot-tell']).toBeLessThan(RUNS / 3)
  expect(seen.bodies).toBeGreaterThan(RUNS * 5)
})

it('answers for a stored schema as zod does, and takes it for the same when it is made again', async () => {
  const property = fc.asyncProperty(plans, async (plan) => {
    const schema = schemaOf(plan)
    const { recorded } = await messageOf(schema)
    const stored = storedShape.parse(storedForm(recorded.schema))
    expect(isSame(stored, (await messageOf(schemaOf(plan))).recorded.schema)).toBe(true)
    for (const payload of jsonPayloadsOf(plan)) {
      const answer = accepts(stored, payload)
      if (answer !== undefined) expect([payload, answer]).toEqual([payload, parse(schema, payload).success])
    }
  })
  await fc.assert(property, { seed: SEED, numRuns: RUNS / 2 })
})
