import { useState } from 'preact/hooks'

const STEP = 20

/** The first items of a long list, with the open one among them, and a way to show more while there are some. */
export function useShown<Item>(items: readonly Item[], openIndex: number): [readonly Item[], (() => void) | undefined] {
  const [wanted, setWanted] = useState(STEP)
  const length = Math.max(wanted, openIndex + 1)
  return [items.slice(0, length), length < items.length ? () => setWanted(length + 2 * STEP) : undefined]
}
