import type { DeadLetter } from '@waybill/core'
import { parsePayload, payloadFor } from '@waybill/operator'
import type { Change, ChangeRequest, Search, TaskView } from '../../protocol.js'
import type { Listing } from './listing.js'
import type { SelectedLetters } from './selection.js'
import type { Task } from './task.js'

/** One line of the log. Each change has one before it starts, and one after it ends. No payload is in it. */
export interface ChangeRecord {
  readonly time: string
  /** The same in both lines. */
  readonly change: string
  readonly state: 'started' | Exclude<TaskView['state'], 'running' | 'cancelling'>
  readonly action: Change
  readonly contract: string
  readonly group?: string | undefined
  /** The IP address that asked for it. */
  readonly client?: string | undefined
  readonly selection: {
    readonly search?: Search | undefined
    /** The pattern of a group of errors. */
    readonly errors?: string | undefined
    readonly ref?: string | undefined
    readonly id?: string | undefined
  }
  readonly corrected: boolean
  readonly ignoreExpiry: boolean
  readonly confirmed: number
  /** How many were changed. After a failure it is a lower bound. */
  readonly count?: number | undefined
  readonly error?: string | undefined
}

/** Resolves once the record is written. If that of a start cannot be, the change is refused. */
export type ChangeLog = (record: ChangeRecord) => Promise<void>

export function selectionOf(listing: Listing, { group, ref }: ChangeRequest): ChangeRecord['selection'] {
  if (ref !== undefined) return { ref, id: listing.letter(ref)?.id }
  const { search } = listing.request
  const errors = listing.groups.views().find(({ id }) => id === group)?.error
  return { search: search.text === '' ? undefined : search, errors }
}

/** Redrives or purges the selected letters, and no others, whatever has reached the queue since it was read. */
export async function applyChange(
  { queue }: Listing,
  selected: SelectedLetters,
  { action, ignoreExpiry = false, payload }: ChangeRequest,
  task: Task,
): Promise<void> {
  const repair = (letter: DeadLetter): unknown => payloadFor(queue, letter, parsePayload(payload ?? ''))
  for (const { count, where, allFound } of selected.passesOf(action)) {
    const before = { scanned: task.scanned, count: task.count }
    const options = {
      where,
      signal: AbortSignal.any([task.signal, allFound]),
      onProgress({ scanned, done }: { scanned: number; done: number }): void {
        task.scanned = before.scanned + scanned
        task.count = before.count + done
      },
    }
    const done = await (action === 'purge'
      ? queue.letters.purge(options)
      : queue.letters.redrive({ ...options, ignoreExpiry, ...(payload !== undefined && { repair }) }))
    task.count = before.count + done
    // The letters of a later pass must not run before one that this pass has missed.
    if (done < count || task.signal.aborted) return
  }
}
