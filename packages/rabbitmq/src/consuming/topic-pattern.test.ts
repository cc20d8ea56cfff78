import { expect, test } from 'vitest'
import { matcherOf } from './topic-pattern.js'

const KEYS = ['order', 'order.eu', 'order.eu.paid', 'orders.eu', 'a+(b']

test.each([
  ['order.eu', ['order.eu']],
  ['order.*', ['order.eu']],
  ['order.#', ['order', 'order.eu', 'order.eu.paid']],
  ['#.eu', ['order.eu', 'orders.eu']],
  ['*.#.paid', ['order.eu.paid']],
  ['a+(b', ['a+(b']],
  ['#', KEYS],
  ['', KEYS],
])('the binding key "%s" lets through %j', (bindingKey, expected) => {
  expect(KEYS.filter(matcherOf(bindingKey))).toEqual(expected)
})
