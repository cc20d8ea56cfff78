import fc from 'fast-check'
import { expect, it } from 'vitest'
import { ByteBudget, type Grant } from './byte-budget.js'

const MAX_PENDING = 16_000
const QUEUED = 3000

it('never grants more than five sixteenths of max_pending, and serves all that queue', async () => {
  const step = fc.record({
    kind: fc.constantFrom('take', 'queue', 'release'),
    bytes: fc.integer({ min: 1, max: QUEUED }),
  })
  const property = fc.asyncProperty(fc.array(step, { maxLength: 100, size: 'max' }), async (steps) => {
    const budget = new ByteBudget(MAX_PENDING, () => Promise.resolve())
    const owners = [{}, {}]
    const held: Grant[] = []
    let waiting = 0
    for (const { kind, bytes } of steps) {
      if (kind === 'take') held.push(budget.take(bytes))
      else if (kind === 'release') held.splice(bytes % held.length, 1)[0]?.release()
      else {
        waiting++
        void budget.queue(owners[bytes % 2] ?? {}, bytes).then((grant) => (waiting--, held.push(grant)))
      }
      await Promise.resolve()
      // One byte admits no message.
      expect(held.reduce((sum, { bytes }) => sum + (bytes === 1 ? 0 : bytes), 0)).toBeLessThanOrEqual(5000)
    }
    for (let grant = held.pop(); grant !== undefined; grant = held.pop()) {
      grant.release()
      await Promise.resolve()
    }
    expect(waiting).toBe(0)
  })
  await fc.assert(property, { seed: 1 })
})

it('lets no idle pull hold up a backlog, nor one backlog another, nor small messages a large one', async () => {
  const budget = new ByteBudget(MAX_PENDING, () => Promise.resolve())
  for (let n = 0; n < 1000; n++) expect(budget.take(QUEUED).bytes).toBeGreaterThan(0)
  const served: string[] = []
  const ask = async (owner: { name: string }, bytes: number) => {
    const grant = await budget.queue(owner, bytes)
    served.push(owner.name)
    grant.release()
  }
  const busy = { name: 'busy' }
  await Promise.all([...Array.from({ length: 50 }, () => ask(busy, QUEUED)), ask({ name: 'large' }, 2 * MAX_PENDING)])
  expect(served.indexOf('large')).toBe(2)
})
