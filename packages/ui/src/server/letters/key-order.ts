/** What decides a dead letter's place among those of its key. */
export interface Placed {
  readonly key: string | undefined
  readonly sentMs: number
  readonly redrives: number
}

/** How to redrive some of a queue's letters with each key in its order. */
export interface RedrivePlan<Letter> {
  /** One pass over the queue for each. A pass takes its letters in the queue's order. */
  readonly passes: Letter[][]
  /** How many come after a letter of their key that is not selected. */
  readonly overtaking: number
  /** How many may belong before a letter that they are put after. */
  readonly doubtful: number
}

interface Ranked<Letter> {
  readonly letter: Letter
  readonly position: number
  readonly rankMs: number
}

/** `letters` are in the queue's order. */
export function planRedrive<Letter extends Placed>(
  letters: readonly Letter[],
  isSelected: (letter: Letter) => boolean,
): RedrivePlan<Letter> {
  const first = letters.filter((letter) => letter.key === undefined && isSelected(letter))
  const plan = { passes: [first], overtaking: 0, doubtful: 0 }
  for (const ofKey of byKey(letters)) {
    let [pass, position, hasSkipped] = [0, -1, false]
    let previous: Ranked<Letter> | undefined
    for (const each of inSentOrder(ofKey)) {
      if (isSelected(each.letter)) {
        if (each.position < position) pass++
        position = each.position
        ;(plan.passes[pass] ??= []).push(each.letter)
        if (hasSkipped) plan.overtaking++
        if (previous !== undefined && isDoubtful(each, previous)) plan.doubtful++
      } else hasSkipped = true
      previous = each
    }
  }
  return plan
}

function byKey<Letter extends Placed>(letters: readonly Letter[]): Iterable<Letter[]> {
  const lists = new Map<string, Letter[]>()
  for (const letter of letters) {
    if (letter.key === undefined) continue
    const list = lists.get(letter.key)
    if (list === undefined) lists.set(letter.key, [letter])
    else list.push(letter)
  }
  return lists.values()
}

/**
 * A letter that is redriven and fails again moves to the end of the queue, behind later messages of its key. Senders'
 * clocks can differ, so times only merge letters with different numbers of redrives, and the others keep their order.
 */
function inSentOrder<Letter extends Placed>(ofKey: readonly Letter[]): Ranked<Letter>[] {
  const latestByRedrives = new Map<number, number>()
  const ranked = ofKey.map((letter, position) => {
    const rankMs = Math.max(letter.sentMs, latestByRedrives.get(letter.redrives) ?? -Infinity)
    latestByRedrives.set(letter.redrives, rankMs)
    return { letter, position, rankMs }
  })
  return ranked.sort((a, b) => a.rankMs - b.rankMs)
}

function isDoubtful({ letter, rankMs }: Ranked<Placed>, previous: Ranked<Placed>): boolean {
  if (letter.redrives > 0 && letter.sentMs < rankMs) return true
  return letter.redrives !== previous.letter.redrives && rankMs === previous.rankMs
}
