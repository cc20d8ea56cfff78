import { z } from 'zod'
import { backlogsAt, duesOf, handOversOf, journeysIn, onlyOn, type Journey } from './journeys.js'
import { NEAR_MS } from './plan.js'
import type { Result } from './run.js'
import { verdictOn } from './verdict.js'

const count = z.int().min(0)

export const figuresSchema = z.strictObject({
  /** Accepted in all, and given to one of the brokers only. */
  messages: count,
  onOld: count,
  onNew: count,
  /** The smallest backlog of an ordered subscription at the cut. */
  backlog: count,
  /** How long after the cut each kill came. */
  killsMs: z.array(z.int()),
  /** The longest direct send that was under way near the cut, ordered and unordered. */
  pauseMs: count,
  unorderedPauseMs: count,
  /** From the cut until every key's first message from the new broker had taken effect in every group. */
  handOverMs: z.number(),
  /** From the cut until `finish` said that the old broker can go. */
  finishMs: count,
  lost: count,
  reordered: count,
  stale: count,
  stuck: count,
  doubled: count,
  duplicates: count,
})

export type Figures = z.output<typeof figuresSchema>

export function figuresOf({ history, cutAt, kills, finishedAt }: Result): Figures {
  const journeys = journeysIn(history)
  const dues = duesOf(journeys)
  const { accepted, counts, duplicates } = verdictOn(history)
  const direct = journeys.filter(({ throughOutbox }) => !throughOutbox)
  const longest = (chosen: Journey[]): number =>
    chosen
      .flatMap(({ calls }) => calls)
      .filter(({ start, end = -Infinity }) => start <= cutAt + NEAR_MS && end >= cutAt - NEAR_MS)
      .reduce((most, { start, end = start }) => Math.max(most, end - start), 0)
  return {
    messages: accepted,
    onOld: journeys.filter((journey) => onlyOn('old', journey)).length,
    onNew: journeys.filter((journey) => onlyOn('new', journey)).length,
    backlog: Math.min(...backlogsAt(dues, cutAt)),
    killsMs: kills.map(({ at }) => at - cutAt),
    pauseMs: longest(direct.filter(({ key }) => key !== undefined)),
    unorderedPauseMs: longest(direct.filter(({ key }) => key === undefined)),
    handOverMs: Math.max(...handOversOf(dues)) - cutAt,
    finishMs: finishedAt - cutAt,
    ...counts,
    duplicates,
  }
}
