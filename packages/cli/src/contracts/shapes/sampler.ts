import RandExp from 'randexp'
import { accepts } from './accepts.js'
import { FORMAT_EXAMPLES } from './formats.js'
import { seededRandom } from './random.js'
import {
  branchesOf,
  isAlwaysSent,
  itemAt,
  maxItemsOf,
  regExpOf,
  STRING,
  type ArrayShape,
  type CodeShape,
  type NumberShape,
  type ObjectShape,
  type Shape,
  type StringShape,
} from './shape.js'
import { isJson, tagged, type Value } from './value.js'

/** No made-up string or array is longer. */
export const MAX_LENGTH = 20_000

/** After this many values a sample gets only what it must have, and after ten times as many it is given up. */
const MAX_STEPS = 300
const PATTERN_TRIES = 12

/**
 * Makes up values that a writer could send, the same for each seed. Seed 0 gives the smallest and plainest. An odd seed
 * gives every optional field. From seed 2 on, strings have capitals, spaces and punctuation, and some are long.
 * A method returns `undefined` if it finds no value.
 */
export class Sampler {
  /** The branches and enum values that it has taken. */
  readonly choices: [Shape, number][] = []
  private readonly entered: Shape[] = []
  private readonly used = new Set<Value>()
  private readonly random: () => number
  private steps = 0

  constructor(private readonly seed: number) {
    this.random = seededRandom(seed)
  }

  /** `name` is that of the field, so that no two fields have the same text. */
  sample(shape: Shape, name = 'text'): Value | undefined {
    const depth = this.entered.filter((each) => each === shape).length
    if (this.entered.length === 0) this.steps = 0
    if (depth >= 2 || ++this.steps > 10 * MAX_STEPS) return undefined
    this.entered.push(shape)
    const value = this.make(shape, name)
    this.entered.pop()
    return value
  }

  object(shape: ObjectShape): Record<string, Value> | undefined {
    const entries: [string, Value][] = []
    for (const [name, field] of Object.entries(shape.fields)) {
      const needed = isAlwaysSent(shape, name)
      const value = needed || this.wantsMore() ? this.sample(field, name) : undefined
      if (value !== undefined) entries.push([name, value])
      else if (needed) return undefined
    }
    const other = shape.others && this.wantsMore() ? this.sample(shape.others) : undefined
    const key = other === undefined ? undefined : this.otherKey(shape)
    if (key !== undefined) entries.push([key, other as Value])
    return Object.fromEntries(entries)
  }

  /** A key that is none of the object's fields. */
  otherKey({ fields, keys = STRING }: ObjectShape): string | undefined {
    const key = this.sample(keys, 'key')
    return typeof key === 'string' && !Object.hasOwn(fields, key) ? key : undefined
  }

  array(shape: ArrayShape, length: number, name?: string): Value[] | undefined {
    if (length > MAX_LENGTH || length > maxItemsOf(shape)) return undefined
    const items: Value[] = []
    for (let index = 0; index < length; index++) {
      const repeats = index > (shape.prefix?.length ?? 0) + 1
      const item = repeats ? items.at(-1) : this.sample(itemAt(shape, index), name)
      if (item === undefined) return undefined
      items.push(item)
    }
    return items
  }

  /** Strings that match one of the shape's patterns, and perhaps not the others or its lengths. */
  *matches({ patterns = [], minLength = 0 }: StringShape, longest = 6): Generator<string> {
    for (let tries = 0; tries < PATTERN_TRIES; tries++) {
      for (const pattern of patterns) {
        try {
          const generator = new RandExp(regExpOf(pattern))
          generator.max = Math.min(MAX_LENGTH, Math.max(longest, tries * minLength))
          generator.randInt = (from, to) => from + this.below(to - from + 1)
          if (tries < PATTERN_TRIES / 2) generator.defaultRange.subtract(32, 47).subtract(58, 96).subtract(123, 126)
          yield generator.gen()
        } catch {
          // The generator does not know all syntax, and a sample is never needed for a verdict of "compatible".
        }
      }
    }
  }

  private make(shape: Shape, name: string): Value | undefined {
    switch (shape.type) {
      case 'any':
        return this.string({ type: 'string' }, name)
      case 'bigint':
        return tagged('bigint', String(1 + this.below(999)))
      case 'date':
        return tagged('date', new Date(1e12 + this.below(1e9)).toISOString())
      case 'enum':
        return this.firstOf(shape, shape.values, (value) => value)
      case 'string':
        return this.string(shape, name)
      case 'number':
        return this.number(shape)
      case 'array': {
        const { minItems = 0, prefix = [] } = shape
        const more = Math.min(Math.max(minItems, prefix.length || 1 + (this.seed % 3 === 0 ? 1 : 0)), maxItemsOf(shape))
        return (this.wantsMore() ? this.array(shape, more, name) : undefined) ?? this.array(shape, minItems, name)
      }
      case 'object':
        return this.object(shape)
      case 'union':
        return this.firstOf(shape, branchesOf(shape), (branch) => this.sample(branch, name))
      case 'code':
        return this.byCode(shape, name)
    }
  }

  /** Successive seeds begin at successive options, so that a few samples take them all. */
  private firstOf<T>(shape: Shape, options: readonly T[], make: (option: T) => Value | undefined): Value | undefined {
    const start = this.seed < 2 ? 0 : this.seed % 2 === 1 ? this.seed >> 1 : this.below(options.length)
    for (let offset = 0; offset < options.length; offset++) {
      const index = (start + offset) % options.length
      const value = make(options[index] as T)
      if (value === undefined) continue
      this.choices.push([shape, index])
      return value
    }
    return undefined
  }

  private byCode({ input, accepts: accepted = [], refuses = [] }: CodeShape, name: string): Value | undefined {
    const json = accepted.filter(isJson)
    const known = json.length > 0 ? json : accepted
    const isLenient = refuses.length === 0 && this.seed >= 2 && this.seed % 4 < 2
    if (known.length === 0 || isLenient) return this.sample(input, name)
    // Two fields with one value would hide which of them a function reads.
    const unused = known.filter((value) => !this.used.has(value))
    const options = unused.length > 0 ? unused : known
    const value = options[this.seed === 0 ? 0 : this.below(options.length)] as Value
    this.used.add(value)
    return value
  }

  private string(shape: StringShape, name: string): string | undefined {
    const { minLength = 0, maxLength = MAX_LENGTH } = shape
    if (minLength > MAX_LENGTH) return undefined
    const number = this.below(100)
    const odd = ` ${number}-${name}/Mixed_Case:${this.below(100)}.${'x'.repeat(this.seed % 4 === 3 ? 48 : 0)}${number} `
    const text = (this.seed < 2 ? `${name}-${number}` : odd).slice(-maxLength || Infinity).padEnd(minLength, 'a')
    const usual = Object.values(FORMAT_EXAMPLES)
    for (const candidates of this.seed === 0
      ? [[text], usual, this.matches(shape)]
      : [[text], this.seed % 4 === 3 ? inCapitals(this.matches(shape), usual) : [], this.matches(shape), usual]) {
      for (const candidate of candidates) if (accepts(shape, candidate)) return candidate
    }
    return undefined
  }

  private number(shape: NumberShape): number | undefined {
    const low = shape.minimum ?? shape.exclusiveMinimum ?? 0
    const high = shape.maximum ?? shape.exclusiveMaximum ?? 0
    const step = (shape.multipleOf ?? []).reduce((product, each) => product * each, 1)
    const usual = 1 + this.below(this.seed < 2 ? 99 : 99_999)
    const inside = low + ((high - low) * (1 + this.below(99))) / 100
    const near = [this.seed % 4 === 2 ? usual + 0.5 : usual, usual, inside, low + usual, high - usual, low, high]
    return near
      .flatMap((value) => [value, Math.round(value / step) * step + 0, Math.round(value) + 0])
      .find((value) => Number.isFinite(value) && accepts(shape, value))
  }

  private wantsMore(): boolean {
    return this.seed > 0 && this.steps < MAX_STEPS && (this.seed % 2 === 1 || this.below(2) === 0)
  }

  private below(limit: number): number {
    return Math.floor(this.random() * limit)
  }
}

/** Those of the texts that have small letters, with capitals in their place. */
function* inCapitals(...lists: Iterable<string>[]): Generator<string> {
  for (const texts of lists) for (const text of texts) if (text !== text.toUpperCase()) yield text.toUpperCase()
}
