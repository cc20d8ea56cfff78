import { expect, it } from 'vitest'
import type { BatchItem } from 'waybill'
import { createTestKit, type TestKitOptions } from 'waybill/testing'
import { AT_LEAST_ONCE, Ordered, Plain, type Step } from '../bus/rig.js'
import { busOn, seeds, stopwatch } from './setup.js'

type Handler = (items: readonly BatchItem<Step>[]) => unknown

const NUMBERS = [1, 2, 3, 4, 5, 6]

/** Sends six messages of one key to a handler of batches of four, and returns the batches that it has had at `idle`. */
async function batchesOf(contract: typeof Plain, options: TestKitOptions, handler?: Handler): Promise<number[][]> {
  const kit = createTestKit({ ...options, patienceMs: 60_000 })
  const bus = busOn(kit)
  const elapsed = stopwatch(kit)
  const batches: number[][] = []
  bus.handleBatch(contract, { ...AT_LEAST_ONCE, size: 4, retry: { attempts: 1 } }, (items) => {
    batches.push(items.map(({ payload }) => payload.n))
    return handler?.(items)
  })
  await bus.start()
  for (const n of NUMBERS) await bus.send(contract, { key: 'a', n }, { expiresInMs: 1 })
  await kit.idle()
  const atIdle = [...batches]
  await kit.drain()
  expect([batches, elapsed(), kit.deadLetters(contract)]).toEqual([atIdle, 0, []])
  return batches
}

const histories = (contract: typeof Plain) =>
  Promise.all(seeds(40).map((seed) => batchesOf(contract, { hostile: { seed } })))

it.each([Plain, Ordered])('idle runs a batch of $name that is not full, and no time passes', async (contract) => {
  expect(await batchesOf(contract, {})).toEqual([
    [1, 2, 3, 4],
    [5, 6],
  ])
})

it.each([Plain, Ordered])('a seed decides the batches of $name, which vary in every way', async (contract) => {
  const all = await histories(contract)
  expect(await histories(contract)).toEqual(all)
  for (const batches of all) expect(new Set(batches.flat())).toEqual(new Set(NUMBERS))
  expect(new Set(all.flat().map(({ length }) => length))).toEqual(new Set([1, 2, 3, 4]))
  const mixesOldAndNew = (batch: number[], index: number, batches: number[][]) =>
    new Set(batch.map((n) => batches.slice(0, index).flat().includes(n))).size === 2
  expect(all.some((batches) => batches.some(mixesOldAndNew))).toBe(true)
  expect(all.flat().some((batch) => new Set(batch).size < batch.length)).toBe(true)
  expect(all.flat().some((batch) => batch.some((n, index) => n < (batch[index - 1] ?? 0)))).toBe(contract === Plain)
})

it('in hostile mode an ordered key steps back, never skips ahead, and ends on its last message', async () => {
  for (const numbers of (await histories(Ordered)).map((batches) => batches.flat())) {
    expect(numbers.filter((n, index) => n > (numbers[index - 1] ?? 0) + 1)).toEqual([])
    expect(numbers.at(-1)).toBe(6)
  }
})

it.each([Plain, Ordered])('hostile mode catches the handlers of $name that book twice', async (contract) => {
  type Filter = (ids: string[], booked: string[]) => string[]
  async function failingSeeds(newOnes: Filter): Promise<number> {
    let count = 0
    for (const seed of seeds(30)) {
      const booked: string[] = []
      const idsOf = (items: Parameters<Handler>[0]) => items.map(({ ctx }) => ctx.id)
      await batchesOf(contract, { hostile: { seed } }, (items) => booked.push(...newOnes(idsOf(items), booked)))
      if (booked.length !== NUMBERS.length) count++
    }
    return count
  }
  const unseen: Filter = (ids, booked) => ids.filter((id) => !booked.includes(id))
  expect(await failingSeeds((ids) => ids)).toBe(30)
  expect(await failingSeeds(unseen)).toBeGreaterThanOrEqual(10)
  expect(await failingSeeds((ids, booked) => unseen([...new Set(ids)], booked))).toBe(0)
})
