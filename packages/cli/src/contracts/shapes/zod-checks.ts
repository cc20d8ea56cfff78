import { z } from 'zod'
import { intersect, tighter } from './intersect.js'
import { code, REWRITE, type Shape } from './shape.js'

type Check = z.core.$ZodChecks['_zod']['def'] | { readonly check: 'custom' | 'describe' | 'meta' }

/** The formats that zod checks by their pattern and nothing else. */
const BY_PATTERN = new Set(
  `regex guid uuid email emoji nanoid cuid cuid2 ulid xid ksuid datetime date time duration ipv4 cidrv4 mac e164
  lowercase uppercase starts_with ends_with includes`.split(/\s+/),
)

/** The settings of a check that decide what it accepts. */
const SETTINGS = [
  'format',
  'value',
  'inclusive',
  'minimum',
  'maximum',
  'length',
  'size',
  'alg',
  'hostname',
  'protocol',
  'pattern',
]

/** Narrows a shape by a zod schema's checks. Those that a shape cannot express become code. */
export function withChecks(base: Shape, checks: readonly Check[]): Shape {
  const does: string[] = []
  let input = base
  let next: Shape | undefined
  for (const check of checks) {
    if (check.check === 'describe' || check.check === 'meta') continue
    const narrower = narrowed(next ?? input, check)
    if (narrower === undefined) does.push(nameOf(check))
    else if (next === undefined) input = narrower
    else next = narrower
    // Later checks see what a step such as `trim()` made of the value, so they say nothing of the input.
    if (check.check === 'overwrite') next ??= base.type === 'string' || base.type === 'number' ? base : { type: 'any' }
  }
  return does.length === 0 ? input : code(does, input, next)
}

function narrowed(shape: Shape, check: Check): Shape | undefined {
  if ((shape.type === 'string' || shape.type === 'array') && check.check.includes('length')) {
    const {
      length,
      minimum = length,
      maximum = length,
    } = check as { length?: number; minimum?: number; maximum?: number }
    if (shape.type === 'string') return intersect(shape, { type: 'string', minLength: minimum, maxLength: maximum })
    const [minItems, maxItems] = [
      tighter(Math.max, shape.minItems, minimum),
      tighter(Math.min, shape.maxItems, maximum),
    ]
    return { ...shape, minItems, maxItems }
  }
  if (shape.type === 'string' && check.check === 'string_format') {
    const isExact = check.pattern && BY_PATTERN.has(check.format) && !('fn' in check) && !('position' in check)
    return isExact ? intersect(shape, { type: 'string', patterns: [String(check.pattern)] }) : undefined
  }
  const bounds = shape.type === 'number' ? boundsOf(check) : undefined
  return bounds && intersect(shape, { type: 'number', ...bounds })
}

function boundsOf(check: Check): object | undefined {
  if ('value' in check && !Number.isFinite(check.value)) return undefined
  switch (check.check) {
    case 'greater_than':
      return { [check.inclusive ? 'minimum' : 'exclusiveMinimum']: check.value }
    case 'less_than':
      return { [check.inclusive ? 'maximum' : 'exclusiveMaximum']: check.value }
    case 'multiple_of':
      return check.value === 0 ? undefined : { multipleOf: [check.value] }
    case 'number_format': {
      const [minimum, maximum] = z.core.util.NUMBER_FORMAT_RANGES[check.format]
      return { integer: check.format.includes('int') || undefined, minimum, maximum }
    }
    default:
      return undefined
  }
}

function nameOf(check: Check): string {
  if (check.check === 'custom') return 'refinement'
  if (check.check === 'overwrite') return REWRITE
  // Its value is often the time at which the module was loaded.
  if ('value' in check && check.value instanceof Date) return 'bound on a date'
  const settings = SETTINGS.flatMap((name) => {
    const value = (check as unknown as Record<string, string | number | bigint | RegExp | undefined>)[name]
    return value === undefined ? [] : String(value)
  })
  return [check.check.replace(/^\w+_format$/, 'format'), ...settings].join(' ')
}
