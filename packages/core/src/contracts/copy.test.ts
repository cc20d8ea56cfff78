import fc from 'fast-check'
import { expect, it } from 'vitest'
import { copyForCodec, copyJson } from './copy.js'
import { equalsJson } from './values.js'

class Line {
  note?: string
  constructor(readonly cents: number) {}
}

class Order extends Line {
  readonly lines = [new Line(2)]
  total() {
    return this.cents
  }
}

it('copies instances whose fields are all their data as plain objects', () => {
  expect(copyJson(new Order(1))).toStrictEqual({ cents: 1, lines: [{ cents: 2 }] })
})

class WithGetter extends Line {
  get tax() {
    return this.cents / 5
  }
}

class Money {
  readonly #cents = 5
  format() {
    return `${this.#cents}`
  }
}

it.each([
  [new (class Derived extends WithGetter {})(5), 'its "tax" is a getter'],
  [new Money(), 'methods and no public field'],
  [Object.assign(new Line(1), { toJSON: () => 1 }), 'toJSON'],
  [Object.assign(new Line(1), { [Symbol.iterator]: () => [].values() }), 'iterable'],
  [Object.defineProperty(new Line(1), 'hidden', { value: 1 }), 'not enumerable'],
  [Object.create(new Line(1)) as object, 'no public field'],
  [Object.assign(Object.create(new Line(1)) as object, { own: 1 }), 'its "cents" is inherited'],
  [new Error('x'), 'of type Error'],
  [new URL('http://localhost'), 'of type URL'],
])('refuses an instance whose copy could lack data (%#)', (instance, cause) => {
  expect(() => copyJson({ instance })).toThrow(cause)
  expect(() => copyForCodec({ instance })).toThrow(cause)
})

it('gives a codec an equal payload that shares no object with the original', () => {
  const leaves = [fc.bigInt(), fc.double(), fc.string(), fc.uint8Array(), fc.date({ noInvalidDate: true })]
  fc.assert(
    fc.property(
      fc.array(
        fc.oneof(
          ...leaves,
          fc.uint8Array().map((bytes) => Buffer.from(bytes)),
        ),
      ),
      (values) => {
        const copy = copyForCodec({ values }) as { values: unknown[] }
        expect(copy).toStrictEqual({ values })
        expect(equalsJson({ values }, copy)).toBe(true)
        expect(copy.values.filter((each) => typeof each === 'object' && values.includes(each as Date))).toEqual([])
      },
    ),
    { seed: 1 },
  )
})
