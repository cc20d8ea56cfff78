import type { Codec, Contract } from '@waybill/core'
import { ignore } from '@waybill/core/internal'
import { isCodecSchema } from '@waybill/operator'
import { CODE_KEYWORD, shapeOfJsonSchema } from './from-json-schema.js'
import { shapeOfZod } from './from-zod.js'
import { steadyOutput } from './output.js'
import { probe, type Outcome } from './probe.js'
import { isZod4 } from './run-zod.js'
import { isSame } from './same.js'
import { ANY, code, listOf, placesOf, TRANSFORM, type ObjectShape, type Shape } from './shape.js'
import { isObject } from './value.js'

type Schema = Contract['schema']
type Converter = (options: { target: string; libraryOptions?: object }) => unknown

/** What `does` begins with for a schema of which nothing is known but its answers. */
export const UNDESCRIBED = 'a schema that gives no JSON Schema'

/** What `does` has for the `schema` of a Protobuf or Avro codec, which the codec's layout describes. */
export const BY_LAYOUT = "the codec's own schema"

/** These make a library mark what JSON Schema cannot express, where it would throw or say nothing. */
const LIBRARY_OPTIONS: Readonly<Record<string, object>> = {
  arktype: {
    fallback: { default: ({ base, code }: { base: object; code: string }) => ({ ...base, [CODE_KEYWORD]: code }) },
  },
  valibot: { errorMode: 'ignore', overrideAction: markValibot, overrideSchema: markValibot },
}

/** The shape of any Standard Schema. It runs the schema on made-up values. */
export function describe(schema: Schema, codec?: Codec): Shape {
  if (isCodecSchema(schema, codec)) return code(BY_LAYOUT, ANY)
  let shape: Shape
  try {
    if (isZod4(schema)) return shapeOfZod(schema)
    shape = shapeOfStandard(schema)
  } catch {
    // The keys that it misses in an empty object are all that can be seen of its structure.
    const missed = resultOf(schema, {})?.issues?.flatMap(({ path: [step] = [] }) => {
      const key = typeof step === 'object' ? step.key : step
      return key === undefined ? [] : `requires ${String(key)}`
    })
    shape = code([UNDESCRIBED, ...(listOf(missed ?? []) ?? [])], ANY)
  }
  if (shape.type !== 'code') return shape
  const run = (value: unknown): Outcome => {
    const result = resultOf(schema, value)
    return result === undefined ? 'asynchronous' : result.issues ? 'refused' : { output: result.value }
  }
  probe(shape, run, shape.does.includes(TRANSFORM))
  return shape
}

/** Throws if the schema has no JSON Schema. */
function shapeOfStandard(schema: Schema): Shape {
  const { vendor, jsonSchema } = schema['~standard'] as unknown as {
    vendor: string
    jsonSchema: Record<'input' | 'output', Converter>
  }
  const options = { target: 'draft-2020-12', libraryOptions: LIBRARY_OPTIONS[vendor] }
  const inputOf = (defaultsTravel: boolean): Shape =>
    withSteadyDefaults(() => shapeOfJsonSchema(jsonSchema.input(options), defaultsTravel))
  const shape = inputOf(true)
  let output: Shape
  try {
    output = shapeOfJsonSchema(jsonSchema.output(options), true)
    for (const object of objectsWithDefaults(output)) object.defaults = undefined
  } catch {
    output = ANY
  }
  // Only by its output does a transform show.
  return isSame(shape, output, 'values') ? shape : code(TRANSFORM, inputOf(false), output)
}

/** A converter may call the function of a default, and write its result as if it were a constant. */
function withSteadyDefaults(convert: () => Shape): Shape {
  const shape = convert()
  const objects = objectsWithDefaults(shape)
  if (objects.length === 0) return shape
  const steady = steadyOutput(() => objectsWithDefaults(convert()).map(({ defaults }) => defaults))
  for (const [at, object] of objects.entries()) {
    const defaults = Array.isArray(steady) ? steady[at] : undefined
    object.defaults = isObject(defaults) ? defaults : undefined
  }
  return shape
}

function objectsWithDefaults(shape: Shape): ObjectShape[] {
  return [...placesOf(shape).keys()].flatMap((each) => (each.type === 'object' && each.defaults ? [each] : []))
}

/** `undefined` if the schema is asynchronous. */
function resultOf(schema: Schema, value: unknown): Result | undefined {
  try {
    const result = schema['~standard'].validate(value)
    if (!(result instanceof Promise)) return result
    result.catch(ignore)
    return undefined
  } catch {
    return { issues: [{ message: 'It threw' }] }
  }
}

type Result = Awaited<ReturnType<Schema['~standard']['validate']>>

interface ValibotContext {
  readonly errors?: unknown
  readonly jsonSchema: { readonly [CODE_KEYWORD]?: string }
  readonly valibotAction?: { readonly type: string }
  readonly valibotSchema?: { readonly type: string }
}

function markValibot({ errors, jsonSchema, valibotAction, valibotSchema }: ValibotContext): object | undefined {
  if (errors === undefined) return undefined
  const marks = [jsonSchema[CODE_KEYWORD] ?? [], (valibotAction ?? valibotSchema)?.type].flat()
  return { ...jsonSchema, [CODE_KEYWORD]: marks.join(', ') }
}
