import type { DeadLetter } from '@waybill/core'
import type { LetterQueue } from '@waybill/operator'
import { expect, it } from 'vitest'
import { letterOf } from './letter.fixture.js'
import { Listing, MAX_MATCHES } from './listing.js'
import { readInto } from './read.js'
import { Task } from './task.js'

/** Reads a queue that never ends. `onLetter` is told how many letters it has given. */
async function readEndless(onLetter: (count: number, task: Task) => void) {
  const task = new Task('read')
  let isOpen = true
  async function* list(): AsyncGenerator<DeadLetter> {
    try {
      for (let count = 0; ; count++) {
        onLetter(count, task)
        yield await Promise.resolve(letterOf(count))
      }
    } finally {
      isOpen = false
    }
  }
  const queue = { contract: {}, letters: { list } } as unknown as LetterQueue
  const listing = new Listing(queue, { subscription: '', search: { field: 'any', text: '' } })
  await readInto(listing, task, (text) => text)
  return { ...listing.view(), isOpen }
}

it('stops at its limit of matches, says so, and ends the scan', async () => {
  expect(await readEndless(() => undefined)).toMatchObject({ ending: 'full', matched: MAX_MATCHES, isOpen: false })
})

it('keeps what it has found when it is cancelled, and ends the scan', async () => {
  const found = await readEndless((count, task) => {
    if (count === 7) task.cancel()
  })
  expect(found).toMatchObject({ ending: 'cancelled', matched: 7, isOpen: false })
})
