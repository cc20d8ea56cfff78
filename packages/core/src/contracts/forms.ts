import { copyForCodec, copyJson } from './copy.js'
import { isPlain } from './values.js'

/** How a value that a schema has made, such as a default, travels in place of the caller's. */
export interface Form {
  /** `undefined`: it cannot travel. */
  of(made: unknown): unknown
  mayReplace(given: unknown, made: unknown): boolean
}

/** A date or a bigint becomes the string from which a schema would make it. */
export const JSON_FORM: Form = {
  of: (made) =>
    orUndefined(() =>
      copyJson(JSON.parse(JSON.stringify(made, (_, each: unknown) => (typeof each === 'bigint' ? `${each}` : each)))),
    ),
  mayReplace: () => true,
}

/** A codec's fields have fixed types, so it must get the caller's where the schema has coerced one to another. */
export const CODEC_FORM: Form = { of: (made) => orUndefined(() => copyForCodec(made)), mayReplace: hasSameTypes }

function hasSameTypes(given: unknown, made: unknown): boolean {
  if (given === undefined || made === undefined) return true
  if (tagOf(given) !== tagOf(made)) return false
  return !isPlain(given) || Object.keys(given).every((key) => hasSameTypes(given[key], (made as typeof given)[key]))
}

function tagOf(value: unknown): string {
  return Object.prototype.toString.call(value)
}

function orUndefined(work: () => unknown): unknown {
  try {
    return work()
  } catch {
    return undefined
  }
}
