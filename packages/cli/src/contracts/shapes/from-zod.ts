import { isDeepStrictEqual } from 'node:util'
import type { z } from 'zod'
import { inRun } from './conditions.js'
import { intersect } from './intersect.js'
import { steadyOutput } from './output.js'
import { outputIn, probe } from './probe.js'
import { Recursion } from './recursion.js'
import { runZod, type ZodSchema } from './run-zod.js'
import {
  ANY,
  code,
  COERCION,
  FALLBACK,
  listOf,
  NEVER,
  REWRITE,
  STRING,
  TRANSFORM,
  type CodeShape,
  type Shape,
} from './shape.js'
import { tagged, type Value } from './value.js'
import { withChecks } from './zod-checks.js'

type Definition = z.core.$ZodTypes['_zod']['def']
type Presence = 'required' | 'optional' | 'defaulted'

/**
 * Reads a zod 4 schema's own definition. Its JSON Schema would not do: that leaves out refinements, coercion and the
 * flags of patterns, has no bigints or dates, and is missing in `zod/mini`.
 */
export function shapeOfZod(schema: ZodSchema): Shape {
  const reader = new ZodReader()
  const shape = reader.read(schema)
  // The inner ones come first, so that the values for an outer one pass them.
  for (const [place, source] of reader.code) {
    const transforms = place.does.includes(TRANSFORM) || place.does.includes(REWRITE)
    probe(place, (value) => runZod(source, value), transforms)
  }
  return shape
}

class ZodReader {
  readonly code = new Map<CodeShape, ZodSchema>()
  private readonly recursion = new Recursion()
  /** What stands for each schema below a transform, where it has another shape. */
  private readonly belowTransform = new Map<ZodSchema, object>()
  private transforms = 0

  read(schema: ZodSchema): Shape {
    if (!this.belowTransform.has(schema)) this.belowTransform.set(schema, {})
    return this.recursion.shapeOf(this.transforms > 0 ? this.belowTransform.get(schema) : schema, () => {
      const definition = schema._zod.def as Definition
      // A format, such as `z.email()`, is its own first check.
      const own = schema._zod.traits.has('$ZodCheck') && definition.type !== 'custom' ? [definition] : []
      const checks = [...own, ...(definition.checks ?? []).map((check) => check._zod.def)] as Parameters<
        typeof withChecks
      >[1]
      const rewrites = checks.some(({ check }) => check === 'overwrite')
      const base = rewrites ? this.transformed(() => this.baseOf(schema, definition)) : this.baseOf(schema, definition)
      const checked = withChecks(base, checks)
      const shape = 'coerce' in definition && definition.coerce ? code(COERCION, ANY, checked) : checked
      if (shape.type === 'code' && !this.code.has(shape)) this.code.set(shape, schema)
      return shape
    })
  }

  private baseOf(schema: ZodSchema, definition: Definition): Shape {
    switch (definition.type) {
      case 'any':
      case 'unknown':
        return ANY
      case 'never':
      case 'undefined':
      case 'void':
        return NEVER
      case 'string':
      case 'number':
      case 'bigint':
      case 'date':
        return { type: definition.type }
      case 'boolean':
        return { type: 'enum', values: [false, true] }
      case 'null':
      case 'enum':
      case 'literal':
        return { type: 'enum', values: literalsOf(schema._zod.values ?? []) }
      case 'template_literal':
        return { type: 'string', patterns: [String(schema._zod.pattern)] }
      case 'optional':
      case 'nonoptional':
      case 'default':
      case 'prefault':
      case 'readonly':
        return this.read(definition.innerType)
      case 'nullable':
        return { type: 'union', of: [this.read(definition.innerType), { type: 'enum', values: [null] }] }
      case 'lazy':
        return this.read((schema as z.core.$ZodLazy)._zod.innerType)
      case 'array':
        return { type: 'array', items: this.read(definition.element) }
      case 'tuple':
        return this.tupleOf(schema, definition)
      case 'object':
        return this.objectOf(schema, definition)
      case 'record':
        return this.recordOf(definition)
      case 'union': {
        const union: Shape = { type: 'union', of: definition.options.map((option) => this.read(option)) }
        return definition.inclusive === false && !('discriminator' in definition)
          ? code('exclusive union', union)
          : union
      }
      case 'intersection':
        return intersect(this.read(definition.left), this.read(definition.right))
      case 'catch':
        return code(FALLBACK, ANY, this.read(definition.innerType))
      case 'pipe': {
        const [first, second] = [definition.in, definition.out].map((side) => (isTransform(side) ? undefined : side))
        const input = first ? this.transformed(() => this.read(first)) : ANY
        return code(TRANSFORM, input, second && this.read(second))
      }
      case 'map':
        return code('map', ANY, {
          type: 'array',
          prefix: [this.read(definition.keyType)],
          items: this.read(definition.valueType),
        })
      case 'set':
        return code('set', ANY, { type: 'array', items: this.read(definition.valueType) })
      default:
        return code(definition.type, ANY)
    }
  }

  /** A transform can move a default, which then does not travel. */
  private transformed(read: () => Shape): Shape {
    this.transforms++
    const shape = read()
    this.transforms--
    return shape
  }

  private tupleOf(schema: ZodSchema, { items, rest }: z.core.$ZodTupleDef): Shape {
    const mayEndAt = (index: number): boolean =>
      runZod(new schema._zod.constr({ type: 'tuple', items: items.slice(index), rest }), []) !== 'refused'
    return {
      type: 'array',
      prefix: items.map((item) => this.read(item)),
      items: rest ? this.read(rest) : NEVER,
      minItems: items.findLastIndex((_, index) => !mayEndAt(index)) + 1,
    }
  }

  private objectOf(schema: ZodSchema, { shape, catchall }: z.core.$ZodObjectDef): Shape {
    const fields = Object.entries(shape).filter(([name]) => name !== '__proto__')
    const having = (wanted: Presence): string[] =>
      fields.filter((_, at) => presences[at] === wanted).map(([name]) => name)
    const presences = fields.map(([name, field]) => {
      const presence = presenceOf(schema, name, field)
      return presence === 'defaulted' && this.transforms > 0 ? 'optional' : presence
    })
    const defaults = fields.flatMap(([name, field], at) =>
      presences[at] === 'required' ? [] : defaultOf(field).map((value) => [name, value] as const),
    )
    return {
      type: 'object',
      fields: Object.fromEntries(fields.map(([name, field]) => [name, this.read(field)])),
      optional: listOf(having('optional')),
      defaulted: listOf(having('defaulted')),
      defaults: defaults.length === 0 ? undefined : Object.fromEntries(defaults),
      others: catchall && this.read(catchall),
    }
  }

  private recordOf(definition: z.core.$ZodRecordDef): Shape {
    const { keyType, valueType, mode, partial } = definition as typeof definition & { partial?: boolean }
    const [keys, others] = [this.read(keyType), this.read(valueType)]
    const isText =
      keys.type === 'string' || (keys.type === 'enum' && keys.values.every((key) => typeof key === 'string'))
    // zod tries other keys as numbers too, and a loose record passes on the keys that it does not know.
    if (!isText || mode === 'loose') {
      const anyObject: Shape = { type: 'object', fields: {}, others: ANY }
      const does = [mode, partial && 'partial', 'record'].filter(Boolean).join(' ')
      return code(does, anyObject, { type: 'object', fields: {}, others, keys })
    }
    if (keys.type !== 'enum') {
      return { type: 'object', fields: {}, others, keys: isDeepStrictEqual(keys, STRING) ? undefined : keys }
    }
    const names = keys.values as string[]
    const mayLack = partial === true || keyType._zod.values === undefined || runZod(valueType, undefined) !== 'refused'
    const fields = Object.fromEntries(names.map((name) => [name, others]))
    return { type: 'object', fields, optional: mayLack ? listOf(names) : undefined, others: NEVER }
  }
}

/** Releases of zod differ on which fields may be absent, so an object of this one field is asked. */
function presenceOf(object: ZodSchema, name: string, field: ZodSchema): Presence {
  const alone = new object._zod.constr({ type: 'object', shape: { [name]: field } })
  const result = runZod(alone, {})
  if (result === 'asynchronous') return field._zod.optin === undefined ? 'required' : 'optional'
  if (result === 'refused') return 'required'
  const { output } = result as { output: Record<string, unknown> }
  if (!Object.hasOwn(output, name) || output[name] === undefined) return 'optional'
  // A default travels only if it is JSON that the schema takes again as it is.
  const json: unknown = JSON.parse(
    JSON.stringify(output, (_, value: unknown) => (typeof value === 'bigint' ? null : value)),
  )
  return isDeepStrictEqual(json, output) && isDeepStrictEqual(runZod(alone, json), result) ? 'defaulted' : 'optional'
}

/** What the field gives for no value, as a list of one or none. */
function defaultOf(field: ZodSchema): Value[] {
  const outcome = inRun(0, () => runZod(field, undefined))
  if (typeof outcome === 'string' || outcome.output === undefined) return []
  return [steadyOutput(() => outputIn(runZod(field, undefined)))]
}

function isTransform(schema: ZodSchema): boolean {
  return schema._zod.def.type === 'transform'
}

function literalsOf(values: Iterable<unknown>): Value[] {
  return (listOf(values) ?? []).flatMap((value) => {
    if (typeof value === 'bigint') return [tagged('bigint', String(value))]
    return value === undefined || (typeof value === 'number' && !Number.isFinite(value)) ? [] : [value as Value]
  })
}
