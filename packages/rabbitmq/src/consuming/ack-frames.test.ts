import fc from 'fast-check'
import { expect, test } from 'vitest'
import { Unsettled } from './ack-frames.js'

const step = fc.record({ kind: fc.constantFrom('deliver', 'deliver', 'finish', 'nack', 'flush'), pick: fc.nat() })

test('the frames acknowledge every finished tag once, and never one that is open or unknown', () => {
  const property = fc.property(fc.array(step, { minLength: 20, maxLength: 200 }), (steps) => {
    const unsettled = new Unsettled()
    const atBroker = new Set<number>()
    const open: number[] = []
    let lastTag = 0
    for (const { kind, pick } of [...steps, { kind: 'flush', pick: 0 }]) {
      if (kind === 'deliver') {
        unsettled.add(++lastTag)
        atBroker.add(lastTag)
        open.push(lastTag)
      } else if (kind === 'flush') {
        for (const { tag, multiple } of unsettled.takeFrames()) {
          expect(atBroker.delete(tag)).toBe(true)
          for (const other of atBroker) if (multiple && other < tag) atBroker.delete(other)
        }
        expect([...atBroker]).toEqual(open)
      } else {
        const [tag] = open.splice(pick % open.length, 1)
        if (tag === undefined) continue
        if (kind === 'finish') unsettled.finish(tag)
        else if (atBroker.delete(tag)) unsettled.remove(tag)
      }
    }
  })
  fc.assert(property, { seed: 1 })
})

test('a finished prefix takes one frame', () => {
  const unsettled = new Unsettled()
  for (const tag of [1, 2, 3, 4, 5]) unsettled.add(tag)
  for (const tag of [2, 5, 3, 1]) unsettled.finish(tag)
  expect(unsettled.takeFrames()).toEqual([
    { tag: 3, multiple: true },
    { tag: 5, multiple: false },
  ])
})
