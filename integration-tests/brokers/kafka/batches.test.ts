import { expect, test } from 'vitest'
import { eventually } from '../../support/wait.js'
import { commitOf, orderedCommand, range, started, suite, unorderedCommand } from './rig.js'

const delivery = 'at-least-once'

suite('a batch', () => {
  test.for([
    ['without orderBy', unorderedCommand(), 1],
    ['with many keys', orderedCommand(6), 2000],
    ['with one key', orderedCommand(6), 1],
  ] as const)('fills %s', async ([, contract, keys], t) => {
    const sizes: number[] = []
    const options = { delivery, size: 500, maxWaitMs: 600_000 } as const
    const bus = await started(t, (bus) => bus.handleBatch(contract, options, ({ length }) => void sizes.push(length)))
    await Promise.all(range(2000).map((n) => bus.send(contract, { n, key: `k${n % keys}` })))
    await eventually(() => expect(sizes).toEqual([500, 500, 500, 500]))
  })

  test('does not wait for more of a partition than a commit can describe', async (t) => {
    const contract = unorderedCommand()
    const sizes: number[] = []
    const options = { delivery, size: 10_000, maxWaitMs: 600_000 } as const
    const bus = await started(t, (bus) => bus.handleBatch(contract, options, ({ length }) => void sizes.push(length)))
    await Promise.all(range(4000).map((n) => bus.send(contract, { n })))
    await eventually(() => expect(sizes).toEqual([3840]))
  })

  test('takes no more of a partition than a commit can describe, however its items end', async (t) => {
    const contract = orderedCommand()
    const sender = await started(t)
    const all = range(5000)
    await Promise.all(all.map((n) => sender.send(contract, { n, key: `k${n}` })))
    const finished: number[] = []
    // Every other message stays unfinished, which gives the most ranges.
    const options = { delivery, size: 10_000, maxWaitMs: 50, retry: { attempts: 2, delayMs: 600_000 } } as const
    const first = await started(t, (bus) =>
      bus.handleBatch(contract, options, (items) => {
        for (const item of items) {
          if (item.payload.n % 2 === 0) item.fail(new Error('later'))
          else finished.push(item.payload.n)
        }
      }),
    )
    await eventually(async () => expect((await commitOf(contract))?.metadata?.length).toBeGreaterThan(3800))
    await first.stop()
    await started(t, (bus) =>
      bus.handleBatch(contract, options, (items) => void finished.push(...items.map(({ payload }) => payload.n))),
    )
    await eventually(() => expect(new Set(finished).size).toBe(all.length))
    expect(finished).toHaveLength(all.length)
  })
})
