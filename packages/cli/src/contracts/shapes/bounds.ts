import { maxItemsOf, type ArrayShape, type NumberShape, type StringShape } from './shape.js'

/** What the reader asks of a string and the writer does not ensure, each as the end of "The reader wants ...". */
export function unmetByString(writer: StringShape, reader: StringShape): string[] {
  const patterns = (reader.patterns ?? []).filter((pattern) => !writer.patterns?.includes(pattern))
  return [
    ...unmetLengths([writer.minLength, writer.maxLength], [reader.minLength, reader.maxLength], 'characters'),
    ...patterns.map((pattern) => `a match of ${pattern.length > 40 ? `${pattern.slice(0, 40)}...` : pattern}`),
  ]
}

export function unmetByArray(writer: ArrayShape, reader: ArrayShape): string[] {
  return unmetLengths([writer.minItems, maxItemsOf(writer)], [reader.minItems, maxItemsOf(reader)], 'items')
}

export function unmetByNumber(writer: NumberShape, reader: NumberShape): string[] {
  const steps = [...(writer.multipleOf ?? []), ...(writer.integer ? [1] : [])]
  const divides = (step: number): boolean =>
    steps.some((each) => each === step || (Number.isInteger(step) && Number.isInteger(each) && each % step === 0))
  return [
    ...(reader.integer && !writer.integer ? ['an integer'] : []),
    ...unmetBounds(writer, [writer.minimum, writer.exclusiveMinimum], [reader.minimum, reader.exclusiveMinimum], 1),
    ...unmetBounds(writer, [writer.maximum, writer.exclusiveMaximum], [reader.maximum, reader.exclusiveMaximum], -1),
    ...(reader.multipleOf ?? []).filter((step) => !divides(step)).map((step) => `a multiple of ${step}`),
  ]
}

type Pair = readonly [number | undefined, number | undefined]

function unmetLengths([least = 0, most = Infinity]: Pair, [min = 0, max = Infinity]: Pair, unit: string): string[] {
  return [...(least < min ? [`at least ${min} ${unit}`] : []), ...(most > max ? [`at most ${max} ${unit}`] : [])]
}

/** Each pair is an inclusive and an exclusive bound. With a `sign` of -1 they are upper bounds, and are mirrored. */
function unmetBounds({ integer }: NumberShape, ensured: Pair, [inclusive, exclusive]: Pair, sign: 1 | -1): string[] {
  const [from = -Infinity, above = -Infinity] = ensured.map((bound) => (bound === undefined ? bound : sign * bound))
  const least = integer ? Math.max(Math.ceil(from), Math.floor(above) + 1) : from
  const [orEqual, strictly] = sign === 1 ? ['at least', 'more than'] : ['at most', 'less than']
  const unmet: string[] = []
  if (inclusive !== undefined && Math.max(least, above) < sign * inclusive) unmet.push(`${orEqual} ${inclusive}`)
  if (exclusive !== undefined && least <= sign * exclusive && above < sign * exclusive) {
    unmet.push(`${strictly} ${exclusive}`)
  }
  return unmet
}
