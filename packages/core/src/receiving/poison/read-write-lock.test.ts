import fc from 'fast-check'
import { expect, it } from 'vitest'
import { ReadWriteLock } from './read-write-lock.js'

it('runs everyone who is not cancelled, and nobody beside one who was told that it is alone', async () => {
  const callers = fc.array(fc.record({ solo: fc.boolean(), withdraws: fc.boolean() }), { maxLength: 12 })
  const property = fc.asyncProperty(fc.scheduler(), callers, async (scheduler, plans) => {
    const lock = new ReadWriteLock()
    const inside = new Set<{ alone: boolean }>()
    const step = () => scheduler.schedule(Promise.resolve())
    const work = async (alone: boolean) => {
      const self = { alone }
      inside.add(self)
      expect(inside.size === 1 || [...inside].every((each) => !each.alone)).toBe(true)
      await step()
      inside.delete(self)
      return alone
    }
    const all = plans.map(async ({ solo, withdraws }) => {
      const cancellation = new AbortController()
      await step()
      if (withdraws) void step().then(() => cancellation.abort())
      const cancelSignal = cancellation.signal
      const result = await (solo
        ? lock.exclusive(cancelSignal, (released) => released, work)
        : lock.shared({ cancelSignal }, () => work(false)))
      if (!withdraws) expect(result).toBe(solo)
    })
    await scheduler.waitFor(Promise.all(all))
  })
  await fc.assert(property, { seed: 1, numRuns: 300 })
})
