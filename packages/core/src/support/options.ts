import type { StandardSchemaV1 } from '@standard-schema/spec'
import { z } from 'zod'
import { ignore, isThenable } from './async.js'
import { WaybillError, type ErrorCode } from './errors.js'
import { formatPath } from './text.js'

const DAY_MS = 86_400_000

/** The longest wait that any option may ask for. */
export const LONGEST_WAIT_MS = 14 * DAY_MS

/** A positive number of milliseconds. */
export const duration = z.int().min(1).max(LONGEST_WAIT_MS)

/** The longest that a message may live or wait: ten years, so that its times fit in a `Date` and in a header. */
export const LONGEST_LIFE_MS = 3650 * DAY_MS

export const lifespan = z.int().min(1).max(LONGEST_LIFE_MS)

/** The name of a contract, service, group or namespace. */
export const label = z
  .string()
  .min(1)
  .max(200)
  .regex(/^[^\p{Cc}\p{Cs}]*$/u, 'must be valid Unicode without control characters')

export const callback = z.custom<(...args: never[]) => unknown>(
  (value) => typeof value === 'function',
  'expected a function',
)

/** An object with these methods. It passes through as it is, where `z.object` would copy it. */
export function implementing<T>(expected: string, ...methods: (keyof T & string)[]): z.ZodType<T> {
  return z.custom<T>(
    (value) => methods.every((name) => typeof (value as Partial<T> | null | undefined)?.[name] === 'function'),
    `expected ${expected}`,
  )
}

/**
 * Checks options with a synchronous Standard Schema, such as zod's, and throws an error that names each wrong one.
 * `what` reads on from "Invalid". No value is repeated, since it may be a secret. `code` defaults to `INVALID_OPTIONS`.
 */
export function parseOptions<T>(
  schema: StandardSchemaV1<unknown, T>,
  options: unknown,
  what: string,
  code: ErrorCode = 'INVALID_OPTIONS',
): T {
  const { value, problems } = checkOptions(schema, options)
  if (problems.length > 0) throw new WaybillError(code, `Invalid ${what}. ${problems.join('; ')}`)
  return value as T
}

/** As `parseOptions`, but returns the problems. There is a `value` only if there are none. */
export function checkOptions<T>(
  schema: StandardSchemaV1<unknown, T>,
  options: unknown,
): { value?: T; problems: string[] } {
  const result = schema['~standard'].validate(options)
  // zod also answers with a promise when its synchronous check throws, as a getter of the options may.
  if (isThenable(result)) {
    result.then(ignore, ignore)
    return { problems: ['Their check threw an error, or is asynchronous'] }
  }
  if (result.issues === undefined) return { value: result.value, problems: [] }
  const problems = result.issues.map(({ path = [], message }) => {
    const keys = path.map((step) => (typeof step === 'object' ? step.key : step))
    return keys.length > 0 ? `${formatPath(keys)}: ${message}` : message
  })
  return { problems }
}
