import fc from 'fast-check'
import { expect, it } from 'vitest'
import { PerKeySendQueue } from './per-key-send-queue.js'

it('runs one send of a key at a time, in call order, none behind a failure, and then starts anew', async () => {
  const sends = fc.array(fc.record({ key: fc.constantFrom('a', 'b', 'c'), fails: fc.nat(5).map((n) => n === 0) }), {
    size: 'medium',
  })
  await fc.assert(
    fc.asyncProperty(fc.scheduler(), sends, async (scheduler, script) => {
      const queue = new PerKeySendQueue()
      const trail: [string, string][] = []
      const behindFailure = () => new Error('behind')
      const results = script.map(({ key, fails }, index) => {
        const start = async () => {
          trail.push([key, `begin ${index}`])
          await scheduler.schedule(Promise.resolve())
          trail.push([key, `end ${index}`])
          if (fails) throw new Error('failed')
          return 'sent'
        }
        return queue.run(key, { start, behindFailure }).catch((error: unknown) => (error as Error).message)
      })
      const expected = script.map(({ key, fails }, index) => {
        if (script.slice(0, index).some((ahead) => ahead.key === key && ahead.fails)) return 'behind'
        return fails ? 'failed' : 'sent'
      })
      expect(await scheduler.waitFor(Promise.all(results))).toEqual(expected)
      for (const key of ['a', 'b', 'c']) {
        const ran = [...script.keys()].filter((index) => script[index]?.key === key && expected[index] !== 'behind')
        const steps = trail.filter(([of]) => of === key).map(([, step]) => step)
        expect(steps).toEqual(ran.flatMap((index) => [`begin ${index}`, `end ${index}`]))
        expect(await queue.run(key, { start: () => Promise.resolve('sent'), behindFailure })).toBe('sent')
      }
    }),
    { seed: 1 },
  )
})
