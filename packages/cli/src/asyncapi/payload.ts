import type { Contract } from '@waybill/core'
import { messageOf } from '@waybill/core/internal'
import { embed, type Schemas } from './embed.js'

type Converter = (options: { target: string; libraryOptions?: object }) => unknown

/** AsyncAPI's own schema format is a superset of this draft. */
const TARGET = 'draft-07'

/** The JSON Schema of what a schema takes from the wire, under `key`, and those to which it refers. */
export function payloadSchemas(schema: Contract['schema'], key: string, warn: (problem: string) => void): Schemas {
  const standard = schema['~standard'] as { vendor: string; jsonSchema?: { input: Converter } }
  const { vendor, jsonSchema } = standard
  if (jsonSchema === undefined) {
    const fix = vendor === 'zod' ? ' zod has it from 4.2 on, except in zod/mini and zod/v3.' : ''
    warn(`Its ${vendor} schema does not implement Standard JSON Schema, so any payload is shown as valid.${fix}`)
    return { [key]: {} }
  }
  const convert = (libraryOptions?: object): Schemas =>
    embed(jsonSchema.input({ target: TARGET, libraryOptions }), key, warn)
  try {
    return convert()
  } catch (error) {
    const partial = vendor === 'zod' ? attempt(() => convert({ unrepresentable: 'any' })) : undefined
    const loss = partial ? 'A part of its schema' : 'Its schema'
    warn(`${loss} has no JSON Schema, so any value is shown as valid there: ${messageOf(error)}`)
    return partial ?? { [key]: {} }
  }
}

function attempt<T>(work: () => T): T | undefined {
  try {
    return work()
  } catch {
    return undefined
  }
}
