import type { Cut } from '../cut.js'

type CutTimes = Pick<Cut, 'at' | 'errorMs'>

/** A dead letter on the new broker. */
export interface PlacedLetter {
  readonly key: string | undefined
  readonly ref: string
  readonly failedAt: number
}

// A key's order follows from the broker on which each letter failed, and from its place there. Workers' clocks differ,
// so `failedAt` cannot give it. The marks on a ref keep that order through an interrupted run. They also keep a broker
// that knows a letter by its ref from dropping it as a repeat.
function markOf({ at }: CutTimes): string {
  return `~${at.toString(36)}`
}

/** The ref on the new broker of a dead letter from the old one. */
export function movedRef(ref: string, cut: CutTimes): string {
  return ref + markOf(cut)
}

/** The ref of a dead letter of the new broker when it is stored once more, at the end of its queue. */
export function nextRef(ref: string, cut: CutTimes): string {
  const { stem, times } = readRef(ref, cut)
  return `${stem}${markOf(cut)}.${times + 1}`
}

function readRef(ref: string, cut: CutTimes): { stem: string; times: number } {
  const [, stem = ref, times = 0] = new RegExp(`^(.*)${markOf(cut)}\\.(\\d+)$`, 's').exec(ref) ?? []
  return { stem, times: Number(times) }
}

/**
 * The refs of the letters that come before an older one of their key. Storing them again under `nextRef`, in the order
 * of the queue and until there are none, puts each key in order. A letter that has been stored more often is older,
 * since a key's letters are stored again oldest first.
 */
export function aheadOfOlder(letters: readonly PlacedLetter[], cut: CutTimes): Set<string> {
  const keysPastCut = new Set<string | undefined>()
  const aged = letters.map(({ key, ref, failedAt }) => {
    const { times } = readRef(ref, cut)
    const isMoved = ref.endsWith(markOf(cut))
    // A system that goes back may have left letters here, which are older than all of the other broker's.
    const isLeftOver = !keysPastCut.has(key) && !isMoved && times === 0 && failedAt < cut.at - cut.errorMs
    if (!isLeftOver) keysPastCut.add(key)
    return { key, ref, age: isMoved || isLeftOver ? Infinity : times }
  })

  const oldestBehind = new Map<string, number>()
  const misplaced = new Set<string>()
  for (const { key, ref, age } of aged.toReversed()) {
    if (key === undefined) continue
    const oldest = oldestBehind.get(key) ?? 0
    if (age < oldest) misplaced.add(ref)
    else oldestBehind.set(key, age)
  }
  return misplaced
}
