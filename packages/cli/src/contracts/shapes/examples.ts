import { accepts } from './accepts.js'
import { FORMAT_EXAMPLES, OF_NO_FORMAT } from './formats.js'
import { MAX_LENGTH, Sampler } from './sampler.js'
import { branchesOf, type NumberShape, type Shape, type StringShape } from './shape.js'
import { distinct, tagged, type Value } from './value.js'

const NUMBERS = [1, 0, -1, 0.5, 2, 3, 7, 10, 50, 100, 101, 500, 1000, 5000, 1e4, 1e5, 1e6, 1e9, 1e15, -1000]
const STRINGS = ['text', '', 'a', 'ABC', ' a ', '12', '1.50', OF_NO_FORMAT, 'twenty-four-letters-long']
const BIGINTS = [1n, 0n, -1n, 2n ** 31n, 2n ** 32n, 2n ** 63n, 2n ** 64n].map((each) => tagged('bigint', String(each)))
// Both are far from now, so that a comparison with the clock gives the same answer in every run.
const DATES = ['2001-02-03T04:05:06.000Z', '2999-02-03T04:05:06.000Z']
const OF_EACH_TYPE = ['text', 1, true, null, {}, [], 0.5, -1, '', '12', ...DATES]
const BEYOND_JSON = [tagged('bigint', '1'), tagged('bytes', 'YWJj'), tagged('date', DATES[0] as string)]
const SEEDS = [0, 1, 2, 3]

/** Values of a shape that another is likely to refuse: those at the bounds of both, and some of each sort. */
export function examplesOf(shape: Shape, other: Shape = shape): Value[] {
  const others = limitsOf(other)
  const examples = branchesOf(shape).flatMap((branch) => candidatesOf(branch, others))
  return distinct(examples).filter((value) => accepts(shape, value) !== false)
}

function limitsOf(shape: Shape): Shape[] {
  return branchesOf(shape).flatMap((branch) =>
    branch.type === 'code' ? [...branchesOf(branch.input), ...(branch.next ? branchesOf(branch.next) : [])] : branch,
  )
}

function candidatesOf(shape: Shape, others: readonly Shape[]): readonly (Value | undefined)[] {
  const samples = (of: Shape): (Value | undefined)[] => SEEDS.map((seed) => new Sampler(seed).sample(of))
  switch (shape.type) {
    case 'any':
      return [...others.map((each) => new Sampler(0).sample(each)), ...OF_EACH_TYPE, ...BEYOND_JSON]
    case 'bigint':
      return BIGINTS
    case 'date':
      return DATES.map((date) => tagged('date', date))
    case 'enum':
      return shape.values
    case 'number':
      return [
        ...NUMBERS,
        ...[shape, ...others].flatMap((each) => (each.type === 'number' ? atBounds(each) : [])),
        new Sampler(0).sample(shape),
      ]
    case 'string': {
      const ofLengths = [shape, ...others].flatMap((each) => (each.type === 'string' ? atLengths(shape, each) : []))
      const usual = shape.patterns
        ? [...Object.values(FORMAT_EXAMPLES), ...DATES, ...new Sampler(1).matches(shape)]
        : []
      return [...STRINGS, new Sampler(0).sample(shape), ...usual, ...ofLengths]
    }
    case 'code':
      return [...(shape.accepts ?? []), ...branchesOf(shape.input).flatMap((each) => candidatesOf(each, others))]
    default:
      return samples(shape)
  }
}

function atBounds({ minimum, exclusiveMinimum, maximum, exclusiveMaximum, multipleOf = [] }: NumberShape): number[] {
  const bounds = [minimum, exclusiveMinimum, maximum, exclusiveMaximum].filter((bound) => bound !== undefined)
  const steps = [1, ...multipleOf, 0.5]
  const around = bounds.flatMap((bound) => [bound, ...steps.flatMap((step) => [bound + step, bound - step])])
  return [...multipleOf, ...around].filter(Number.isFinite).map((value) => value + 0)
}

function atLengths(shape: StringShape, { minLength = 0, maxLength = Infinity }: StringShape): (Value | undefined)[] {
  const lengths = [minLength - 1, minLength, maxLength, maxLength + 1].filter((each) => each >= 0 && each <= MAX_LENGTH)
  if (shape.patterns === undefined) return lengths.map((length) => 'a'.repeat(length))
  const longer = maxLength < MAX_LENGTH ? [...new Sampler(1).matches(shape, 2 * maxLength + 2)] : []
  const shorter = minLength > 0 ? [...new Sampler(1).matches(shape, 1)] : []
  return [longer.find(({ length }) => length > maxLength), shorter.find(({ length }) => length < minLength)]
}
