import fc from 'fast-check'
import { expect, it } from 'vitest'
import { Listing, MAX_READ_AHEAD_BYTES } from './listing.js'

function scanOf(pages: readonly number[][], failure?: Error) {
  const scan = { open: true }
  async function* read() {
    try {
      for (const page of pages) yield await Promise.resolve(page)
      if (failure) throw failure
    } finally {
      scan.open = false
    }
  }
  return { scan, listing: new Listing(read(), (size) => size) }
}

it('gives every page once and in order, whenever it makes way', async () => {
  const property = fc.asyncProperty(fc.array(fc.array(fc.nat(100))), fc.nat(10), async (pages, moment) => {
    const { scan, listing } = scanOf(pages)
    const seen = []
    for (;;) {
      const way = seen.length === moment ? listing.bufferRest() : undefined
      const page = await listing.nextPage()
      if (way) expect([await way, scan.open]).toEqual([true, false])
      if (page === undefined) break
      seen.push(page)
    }
    expect(seen).toEqual(pages)
  })
  await fc.assert(property, { seed: 1 })
})

it('does not hide a failure that it met while making way', async () => {
  const { listing } = scanOf([[1]], new Error('cut off'))
  expect(await listing.bufferRest()).toBe(true)
  expect(await listing.nextPage()).toEqual([1])
  await expect(listing.nextPage()).rejects.toThrow('cut off')
})

it('reads no further ahead than its limit, and loses nothing by trying', async () => {
  const { scan, listing } = scanOf([[MAX_READ_AHEAD_BYTES + 1], [2]])
  expect([await listing.bufferRest(), scan.open]).toEqual([false, true])
  expect([await listing.nextPage(), await listing.nextPage()]).toEqual([[MAX_READ_AHEAD_BYTES + 1], [2]])
  await listing.close()
  expect(scan.open).toBe(false)
})
