import type { StandardSchemaV1 } from '@standard-schema/spec'
import { types } from 'node:util'
import { formatPath } from '../support/text.js'
import { MAX_DEPTH } from './copy.js'

// What the Protobuf and Avro codecs share.

/** Where a value is in a payload. */
export type Path = readonly (string | number)[]

/** A value that a format cannot carry unchanged. It never repeats the value, which may be a secret. */
export class ValueError extends Error {
  readonly path: Path
  readonly problem: string

  constructor(path: Path, problem: string) {
    super(`${formatPath(['payload', ...path])}: ${problem}`)
    this.path = path
    this.problem = problem
  }
}

/** A Standard Schema whose output is the result of `check`, and whose issue is the `ValueError` that it throws. */
export function schemaFrom<Input, Output>(check: (value: unknown) => unknown): StandardSchemaV1<Input, Output> {
  function validate(value: unknown): StandardSchemaV1.Result<Output> {
    try {
      return { value: check(value) as Output }
    } catch (error) {
      if (error instanceof ValueError) return { issues: [{ path: error.path, message: error.problem }] }
      throw error
    }
  }
  return { '~standard': { version: 1, vendor: 'waybill', validate } }
}

/** Call it before going into the value at `path`. */
export function checkDepth(path: Path): void {
  if (path.length >= MAX_DEPTH) throw new ValueError([], `it nests deeper than ${MAX_DEPTH} levels, or holds itself`)
}

/** An object whose keys are its data, unlike an array, a `Date` or a `Map`. */
export function checkObject(value: unknown, path: Path): Readonly<Record<string, unknown>> {
  if (Object.prototype.toString.call(value) !== '[object Object]') throw new ValueError(path, 'expected an object')
  return value as Record<string, unknown>
}

export function checkArray(value: unknown, path: Path): readonly unknown[] {
  if (!Array.isArray(value)) throw new ValueError(path, 'expected an array')
  return value
}

export function checkBoolean(value: unknown, path: Path): boolean {
  if (typeof value !== 'boolean') throw new ValueError(path, 'expected a boolean')
  return value
}

export function checkString(value: unknown, path: Path): string {
  if (typeof value !== 'string') throw new ValueError(path, 'expected a string')
  if (!value.isWellFormed()) throw new ValueError(path, 'the string is not valid Unicode')
  return value
}

/** Returns a copy, so that a payload never shares memory with the body that a retry reads again. */
export function checkBytes(value: unknown, path: Path): Uint8Array {
  if (!types.isUint8Array(value)) throw new ValueError(path, 'expected a Uint8Array')
  return new Uint8Array(value)
}

export function checkInt32(value: unknown, path: Path, signed = true): number {
  if (typeof value === 'number' && value === (signed ? value | 0 : value >>> 0)) return value
  throw new ValueError(path, `expected ${signed ? 'a signed' : 'an unsigned'} integer of 32 bits`)
}

/** A number is refused, since the receiver's schema will get a bigint. */
export function checkInt64(value: unknown, path: Path, signed = true): bigint {
  if (typeof value !== 'bigint') throw new ValueError(path, 'expected a bigint')
  if (value === (signed ? BigInt.asIntN(64, value) : BigInt.asUintN(64, value))) return value
  throw new ValueError(path, `expected ${signed ? 'a signed' : 'an unsigned'} integer of 64 bits`)
}

export function checkDouble(value: unknown, path: Path): number {
  if (typeof value !== 'number') throw new ValueError(path, 'expected a number')
  return value
}

/** Nine significant digits tell any two floats apart. */
const FLOAT_DIGITS = [1, 2, 3, 4, 5, 6, 7, 8, 9]

/** Takes a number whose digits a float keeps, such as 0.1, and refuses one such as 16777217. */
export function checkFloat(value: unknown, path: Path): number {
  const float = Math.fround(checkDouble(value, path))
  if (Object.is(float, value) || FLOAT_DIGITS.some((digits) => Number(float.toPrecision(digits)) === value)) {
    return value as number
  }
  throw new ValueError(path, 'a float of 32 bits cannot hold the number. Use Math.fround if it may be rounded')
}

/** How many values even the shortest body may make, and how many more each of its bytes allows. */
const VALUES_FOR_ANY_BODY = 2 ** 20
const VALUES_PER_BYTE = 8

/**
 * Bounds the values that take memory in a payload and no bytes in its body, such as nulls and defaults. Call the result
 * with their number before making them. It throws once they pass the limit.
 */
export function expansionLimit(body: Uint8Array, maxBytes: number): (values: number) => void {
  const limit = Math.min(maxBytes, VALUES_FOR_ANY_BODY + VALUES_PER_BYTE * body.length)
  let made = 0
  return (values) => {
    made += values
    if (made > limit) throw new Error(`the body expands past the size limit, to more than ${limit} values`)
  }
}
