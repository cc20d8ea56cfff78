import { queryObjects } from 'node:v8'
import fc from 'fast-check'
import { expect, it } from 'vitest'
import { Window } from './window.js'

it('has room, and wakes its waiter, exactly while it is under both limits', async () => {
  const steps = fc.array(fc.option(fc.nat(40), { freq: 3 }), { size: 'medium' })
  await fc.assert(
    fc.asyncProperty(steps, async (script) => {
      const window = new Window({ messages: 4, bytes: 60 })
      const controller = new AbortController()
      const held: number[] = []
      const waiters = new Set<Promise<unknown>>()
      for (const bytes of script) {
        if (bytes !== null) {
          held.push(bytes)
          window.enter(bytes)
        } else if (held.length > 0) window.leave(held.shift() ?? 0)
        const room = held.reduce((a, b) => a + b, 0) < 60 ? Math.max(0, 4 - held.length) : 0
        const waiter: Promise<unknown> = window.waitForRoom(controller.signal).then(() => waiters.delete(waiter))
        waiters.add(waiter)
        await new Promise((resolve) => setImmediate(resolve))
        expect([window.room, waiters.size === 0]).toEqual([room, room > 0])
        if (waiters.size > 8) break
      }
      controller.abort()
      await Promise.all(waiters)
    }),
    { seed: 1, numRuns: 50 },
  )
})

it('keeps nothing of a wait that was given up', async () => {
  const window = new Window({ messages: 1, bytes: 60 })
  window.enter(1)
  const waits = 1000
  const before = queryObjects(Promise, { format: 'count' })
  for (let n = 0; n < waits; n++) {
    const controller = new AbortController()
    const waiting = window.waitForRoom(controller.signal)
    controller.abort('over')
    await waiting
  }
  expect(queryObjects(Promise, { format: 'count' }) - before).toBeLessThan(waits / 10)
  expect(window.room).toBe(0)
})
