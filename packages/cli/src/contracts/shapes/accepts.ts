import {
  branchesOf,
  doesOnly,
  FALLBACK,
  isRequired,
  itemAt,
  regExpOf,
  type CodeShape,
  type NumberShape,
  type ObjectShape,
  type Shape,
  type StringShape,
} from './shape.js'
import { holds, isObject, own, tagOf, type Value } from './value.js'

/** `undefined`: it cannot be told. */
export type Answer = boolean | undefined

/** What the schema from which the shape was made would say to a value. */
export function accepts(shape: Shape, value: Value): Answer {
  switch (shape.type) {
    case 'any':
      return true
    case 'bigint':
    case 'date':
      return tagOf(value) === `waybill:${shape.type}`
    case 'enum':
      return holds(shape.values, value)
    case 'string':
      return typeof value === 'string' && acceptsString(shape, value)
    case 'number':
      return typeof value === 'number' && acceptsNumber(shape, value)
    case 'array': {
      const { minItems = 0, maxItems = Infinity } = shape
      if (!Array.isArray(value) || value.length < minItems || value.length > maxItems) return false
      return all(value.map((item, index) => accepts(itemAt(shape, index), item)))
    }
    case 'object':
      return isObject(value) && acceptsObject(shape, value)
    case 'union': {
      const answers = branchesOf(shape).map((branch) => accepts(branch, value))
      return answers.includes(true) || (answers.includes(undefined) ? undefined : false)
    }
    case 'code':
      return acceptsByCode(shape, value)
  }
}

function all(answers: readonly Answer[]): Answer {
  return !answers.includes(false) && (answers.includes(undefined) ? undefined : true)
}

function acceptsString({ minLength = 0, maxLength = Infinity, patterns = [] }: StringShape, value: string): Answer {
  // Libraries, and releases of zod, differ on whether a length counts code points or UTF-16 units.
  const fits = [value.length, Array.from(value).length].map((length) => length >= minLength && length <= maxLength)
  if (!fits.includes(true) || !patterns.every((pattern) => regExpOf(pattern).test(value))) return false
  return fits.includes(false) ? undefined : true
}

function acceptsNumber(shape: NumberShape, value: number): Answer {
  const { minimum = -Infinity, exclusiveMinimum = -Infinity, maximum = Infinity, exclusiveMaximum = Infinity } = shape
  if (value < minimum || value <= exclusiveMinimum || value > maximum || value >= exclusiveMaximum) return false
  if (shape.integer && !Number.isInteger(value)) return false
  return all((shape.multipleOf ?? []).map((step) => isWhole(value / step)))
}

/** Each library has a tolerance of its own for a quotient that is nearly whole. */
function isWhole(quotient: number): Answer {
  if (Number.isInteger(quotient)) return true
  return Math.abs(quotient - Math.round(quotient)) > 1e-9 * Math.max(1, Math.abs(quotient)) ? false : undefined
}

function acceptsObject(shape: ObjectShape, value: Record<string, Value>): Answer {
  const { fields, others, keys } = shape
  if (Object.keys(fields).some((name) => isRequired(shape, name) && !Object.hasOwn(value, name))) return false
  // To some schemas a date or bytes are an object without keys.
  if (tagOf(value) !== undefined) return undefined
  return all(
    Object.entries(value).map(([name, each]) => {
      const field = own(fields, name)
      if (field !== undefined) return accepts(field, each)
      return others === undefined || all([keys === undefined || accepts(keys, name), accepts(others, each)])
    }),
  )
}

function acceptsByCode(shape: CodeShape, value: Value): Answer {
  if (doesOnly(shape, FALLBACK) || holds(shape.accepts ?? [], value)) return true
  return holds(shape.refuses ?? [], value) || accepts(shape.input, value) === false ? false : undefined
}
