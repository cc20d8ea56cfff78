import { setImmediate } from 'node:timers/promises'
import type { Redact } from '../redaction.js'
import { BodyReader } from './body.js'
import { MAX_MATCHES, type Listing } from './listing.js'
import { matcherOf } from './search.js'
import type { Task } from './task.js'
import { rowOf } from './views.js'

/** A search computes for no longer than this before the server answers other requests. */
const MAX_BUSY_MS = 20

/** Fills the listing in one pass over the dead letters, which stay where they are. */
export async function readInto(listing: Listing, task: Task, redact: Redact): Promise<void> {
  const { queue, request } = listing
  const bodies = new BodyReader(queue)
  const matches = matcherOf(request.search, bodies, redact)
  const wantsOne = request.search.field === 'ref' && request.search.text !== ''
  let busySince = performance.now()

  for await (const found of queue.letters.list()) {
    if (task.signal.aborted || listing.matched === MAX_MATCHES) {
      listing.ending = task.signal.aborted ? 'cancelled' : 'full'
      return
    }
    const letter = { ...found, error: redact(found.error) }
    const isMatch = await matches(letter)
    if (isMatch) await listing.add(letter, async () => rowOf(letter, await bodies.read(letter)))
    else listing.addUnmatched(letter)
    task.scanned = ++listing.scanned
    task.count = listing.matched
    // A letter with a key needs the rest of the queue, which may hold an earlier message of that key.
    if (wantsOne && isMatch && letter.key === undefined) return
    if (performance.now() - busySince > MAX_BUSY_MS) busySince = await setImmediate().then(() => performance.now())
  }
}
