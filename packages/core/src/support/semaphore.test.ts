import fc from 'fast-check'
import { expect, it } from 'vitest'
import { Semaphore } from './semaphore.js'

it('grants in order of asking, never too many, leaves none idle, and dismisses the unwanted', async () => {
  const steps = fc.array(fc.oneof(fc.constantFrom('ask', 'ask', 'release'), fc.nat(3)), { size: 'medium' })
  await fc.assert(
    fc.asyncProperty(fc.integer({ min: 1, max: 3 }), steps, async (size, script) => {
      const slots = new Semaphore(size)
      const claimants: { active: boolean; expected?: boolean; granted?: boolean }[] = []
      const waiting = () => claimants.filter(({ expected }) => expected === undefined)
      let held = 0
      for (const step of script) {
        if (step === 'ask') {
          const claimant: (typeof claimants)[number] = { active: true }
          claimants.push(claimant)
          void Promise.resolve(slots.acquire(claimant)).then((granted) => (claimant.granted = granted))
        } else if (step !== 'release') {
          Object.assign(waiting()[step] ?? {}, { active: false, expected: false })
          slots.dropInactive()
        } else if (held > 0) {
          held--
          slots.release()
        }
        for (const next of waiting().slice(0, size - held)) {
          next.expected = true
          held++
        }
        await Promise.resolve()
        expect(claimants.map(({ granted }) => granted)).toEqual(claimants.map(({ expected }) => expected))
      }
      expect(slots.acquire({ active: false })).toBe(false)
    }),
    { seed: 1 },
  )
})
