import type { DeadLetter } from '@waybill/core'
import { timeOf } from '@waybill/operator'
import { hash } from 'node:crypto'
import type { GroupView, LetterRow } from '../../protocol.js'
import { commonParts, patternOf } from './error-pattern.js'
import { preview } from './views.js'

export const MAX_GROUPS = 1000

/** Dead letters with one reason and one pattern of error. */
export interface Group {
  /** The same in every listing, so that an address can name it. */
  readonly id: string
  readonly reason: string | undefined
  parts: readonly string[]
  count: number
  lastFailedMs: number
  rows: LetterRow[]
}

export class ErrorGroups {
  private readonly byId = new Map<string, Group>()

  get(id: string): Group | undefined {
    return this.byId.get(id)
  }

  /** Counts the letter in its group. */
  add(letter: DeadLetter): Group {
    const { signature, parts } = patternOf(letter)
    const id = hash('sha256', `${letter.reason}\n${signature}`).slice(0, 16)
    const isOwn = this.byId.has(id) || this.byId.size < MAX_GROUPS
    const group = isOwn ? this.open(id, letter.reason, parts) : this.open('other', undefined, ['Other errors'])
    if (isOwn) group.parts = commonParts(group.parts, parts)
    group.count++
    group.lastFailedMs = Math.max(group.lastFailedMs, letter.failedAt.getTime() || 0)
    return group
  }

  /** Those that have letters, the largest first. */
  views(): GroupView[] {
    return [...this.byId.values()]
      .filter(({ count }) => count > 0)
      .sort((a, b) => b.count - a.count)
      .map(({ id, reason, parts, count, lastFailedMs }) => {
        return { id, reason, error: preview(parts.join('')), count, lastFailedAt: timeOf(new Date(lastFailedMs)) }
      })
  }

  private open(id: string, reason: string | undefined, parts: readonly string[]): Group {
    const group = this.byId.get(id) ?? { id, reason, parts, count: 0, lastFailedMs: 0, rows: [] }
    this.byId.set(id, group)
    return group
  }
}
