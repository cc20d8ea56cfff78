import fc from 'fast-check'
import { expect, it } from 'vitest'
import { Batcher } from './batcher.js'
import { systemClock } from './clock.js'

const upTo = (max: number) => fc.integer({ min: 1, max })
const turn = () => new Promise((resolve) => setImmediate(resolve))

it('flushes each item once and in order, within all three limits, however flushes and adds interleave', async () => {
  const limits = fc.record({ messages: upTo(5), bytes: upTo(30), inFlight: upTo(3) })
  const steps = fc.array(fc.oneof(upTo(20), fc.constantFrom('wait', 'finish')), { size: 'medium' })
  await fc.assert(
    fc.asyncProperty(limits, steps, async (limit, script) => {
      const batches: number[][] = []
      const open: (() => void)[] = []
      let most = 0
      const send = (batch: number[]): Promise<void> => {
        batches.push(batch)
        return new Promise((resolve) => (most = Math.max(most, open.push(resolve))))
      }
      const batcher = new Batcher(send, { ...limit, sizeOf: Number })
      for (const step of script) {
        if (step === 'wait') await turn()
        else if (step === 'finish') open.pop()?.()
        else void batcher.add(step)
      }
      for (await turn(); open.length > 0; await turn()) open.shift()?.()
      expect(batches.flat()).toEqual(script.filter((step) => typeof step === 'number'))
      expect(most).toBeLessThanOrEqual(limit.inFlight)
      for (const batch of batches) {
        expect(batch.length).toBeLessThanOrEqual(limit.messages)
        if (batch.length !== 1) expect(batch.reduce((a, b) => a + b)).toBeLessThanOrEqual(limit.bytes)
      }
    }),
    { seed: 1 },
  )
})

/** A batcher whose linger ends only when the test says so. */
function lingering(options: { messages?: number; inFlight?: number; until?: (count: number) => boolean } = {}) {
  const timers = new Set<() => void>()
  const after = (_: number, callback: () => void) => (timers.add(callback), () => void timers.delete(callback))
  const batches: number[][] = []
  const send = (batch: number[]): Promise<void> => (batches.push(batch), Promise.resolve())
  const linger = { clock: { ...systemClock, after }, ms: 10, until: options.until }
  return { timers, batches, batcher: new Batcher(send, { ...options, linger }) }
}

it('lingers until its time is up, on one timer', async () => {
  const { batcher, batches, timers } = lingering()
  const sent = [batcher.add(1), batcher.add(2)]
  await turn()
  expect([batches, timers.size]).toEqual([[], 1])
  for (const fire of timers) fire()
  await Promise.all(sent)
  expect(batches).toEqual([[1, 2]])
})

it.each([{ messages: 2 }, { until: (count: number) => count === 2 }])(
  'ends the linger early with %o',
  async (early) => {
    const { batcher, batches, timers } = lingering(early)
    await Promise.all([batcher.add(1), batcher.add(2)])
    expect([batches, timers.size]).toEqual([[[1, 2]], 0])
  },
)

it('sends before flush() returns, leaves no timer, and waits for batches that had no free slot', async () => {
  const { batcher, batches, timers } = lingering({ messages: 2, inFlight: 1 })
  for (const item of [1, 2, 3]) void batcher.add(item)
  const flushed = batcher.flush()
  expect([batches, timers.size]).toEqual([[[1, 2]], 0])
  await flushed
  expect(batches).toEqual([[1, 2], [3]])
})

it('gives each request its own result, and a failure only to the items of its batch', async () => {
  const send = (batch: number[]): Promise<string[]> => {
    if (batch.includes(3)) throw new Error('refused')
    return Promise.resolve(batch.map((item) => `#${item}`))
  }
  const batcher = new Batcher<number, string>(send, { messages: 2, inFlight: 1 })
  const results = [1, 2, 3, 4, 5].map((item) => batcher.request(item).catch(String))
  expect(await Promise.all(results)).toEqual(['#1', '#2', 'Error: refused', 'Error: refused', '#5'])
  void batcher.add(3)
  await expect(batcher.flush()).resolves.toBeUndefined()
})
