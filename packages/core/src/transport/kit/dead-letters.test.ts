import { expect, it } from 'vitest'
import { movedByBroker } from './dead-letters.js'

it.each([
  [1000, 1000],
  [undefined, 0],
  [NaN, 0],
  [-1, 0],
  [9e15, 0],
])('dates a dead letter that the broker moved at %d as %d', (failedAt, expected) => {
  expect(movedByBroker({ ref: 'r', error: 'e', failedAt })).toMatchObject({
    reason: 'moved-by-broker',
    failedAt: expected,
  })
})
