import { ignore } from '@waybill/core/internal'
import type { z } from 'zod'
import type { Outcome } from './probe.js'

export type ZodSchema = z.core.$ZodType

export function isZod4(schema: object): schema is ZodSchema {
  return '_zod' in schema
}

/**
 * Runs a schema without waiting for it. zod's public calls would drop the promise of an asynchronous refinement, whose
 * rejection then ends the process.
 */
export function runZod(schema: ZodSchema, value: unknown): Outcome {
  try {
    const result = schema._zod.run({ value, issues: [] }, { async: true })
    if (!(result instanceof Promise)) return result.issues.length === 0 ? { output: result.value } : 'refused'
    result.catch(ignore)
    return 'asynchronous'
  } catch {
    return 'refused'
  }
}
