import fc from 'fast-check'
import { expect, test } from 'vitest'
import { takeAckFrames } from './ack-frames.js'

const step = fc.record({ kind: fc.constantFrom('deliver', 'deliver', 'finish', 'nack', 'flush'), pick: fc.nat() })

function framesOf(unsettled: Set<number>, finished: number[]) {
  const messages = finished.map((deliveryTag) => ({ fields: { deliveryTag } }))
  return takeAckFrames(unsettled, messages).map(({ message, multiple }) => ({
    tag: message.fields.deliveryTag,
    multiple,
  }))
}

test('the frames acknowledge every finished tag once, and never one that is running or unknown', () => {
  const property = fc.property(fc.array(step, { minLength: 20, maxLength: 200 }), (steps) => {
    const unsettled = new Set<number>()
    const atBroker = new Set<number>()
    const running: number[] = []
    const finished: number[] = []
    let lastTag = 0
    for (const { kind, pick } of [...steps, { kind: 'flush', pick: 0 }]) {
      if (kind === 'deliver') {
        unsettled.add(++lastTag)
        atBroker.add(lastTag)
        running.push(lastTag)
      } else if (kind === 'flush') {
        for (const { tag, multiple } of framesOf(unsettled, finished.splice(0))) {
          expect(atBroker.delete(tag)).toBe(true)
          for (const other of atBroker) if (multiple && other < tag) atBroker.delete(other)
        }
        expect([...atBroker]).toEqual(running)
      } else {
        const [tag] = running.splice(pick % running.length, 1)
        if (tag === undefined) continue
        if (kind === 'finish') finished.push(tag)
        else if (atBroker.delete(tag)) unsettled.delete(tag)
      }
    }
  })
  fc.assert(property, { seed: 1 })
})

test('a finished prefix takes one frame', () => {
  expect(framesOf(new Set([1, 2, 3, 4, 5]), [2, 5, 3, 1])).toEqual([
    { tag: 3, multiple: true },
    { tag: 5, multiple: false },
  ])
})
