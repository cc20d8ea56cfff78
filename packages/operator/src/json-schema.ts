import type { Contract } from '@waybill/core'
import { messageOf } from '@waybill/core/internal'

type Converter = (options: { target: string; libraryOptions?: object }) => unknown

/** AsyncAPI's own schema format is a superset of this draft. */
const TARGET = 'draft-07'

/**
 * What `adapt` makes of the JSON Schema of what a schema takes from the wire. `warn` is told of each part that cannot be
 * described, also if `adapt` throws.
 */
export function jsonSchemaOf<Result>(
  schema: Contract['schema'],
  warn: (problem: string) => void,
  adapt: (jsonSchema: unknown) => Result,
): Result {
  const standard = schema['~standard'] as { vendor: string; jsonSchema?: { input: Converter } }
  const { vendor, jsonSchema } = standard
  if (jsonSchema === undefined) {
    const fix = vendor === 'zod' ? ' zod has it from 4.2 on, except in zod/mini and zod/v3.' : ''
    warn(`Its ${vendor} schema does not implement Standard JSON Schema, so any payload is shown as valid.${fix}`)
    return adapt({})
  }
  const convert = (libraryOptions?: object): Result => adapt(jsonSchema.input({ target: TARGET, libraryOptions }))
  try {
    return convert()
  } catch (error) {
    const partial = vendor === 'zod' ? attempt(() => convert({ unrepresentable: 'any' })) : undefined
    const loss = partial ? 'A part of its schema' : 'Its schema'
    warn(`${loss} has no JSON Schema, so any value is shown as valid there: ${messageOf(error)}`)
    return partial ?? adapt({})
  }
}

function attempt<T>(work: () => T): T | undefined {
  try {
    return work()
  } catch {
    return undefined
  }
}

/** Whether it is the `schema` of a Protobuf or Avro codec, which has no JSON Schema. The codec's layout describes it. */
export function isCodecSchema(schema: Contract['schema'], codec: Contract['codec']): boolean {
  return codec?.layout !== undefined && schema['~standard'].vendor === 'waybill'
}
