import assert from 'node:assert/strict'

interface Tally {
  readonly lost: number
  /** Effects beyond each message's first. */
  readonly duplicated: number
  /** Messages that first took effect after a later one of their key. */
  readonly reordered: number
}

/** Judges the effects, oldest first, of the messages 0 to `sent - 1`. Without `keyOf`, any order is right. */
export function tally(effects: readonly number[], sent: number, keyOf?: (n: number) => string): Tally {
  const firsts = new Set(effects)
  const newest = new Map<string, number>()
  let reordered = 0
  for (const n of firsts) {
    assert.ok(n >= 0 && n < sent, `The message ${n} took effect, and was never sent`)
    const key = keyOf?.(n)
    if (key === undefined) continue
    if (n < (newest.get(key) ?? 0)) reordered++
    else newest.set(key, n)
  }
  return { lost: sent - firsts.size, duplicated: effects.length - firsts.size, reordered }
}

export function assertWhole({ lost, reordered }: Tally, sent: number): void {
  assert.equal(lost, 0, `${lost} lost of ${sent} accepted`)
  assert.equal(reordered, 0, `${reordered} reordered of ${sent} accepted`)
}
