/**
 * A reader that dies leaves the dead letters that it held behind the others that were read before. Their first order can
 * be worked out from how often each was requeued: every reader takes from the head, so a letter can fall behind a younger
 * one only by being requeued once more than that one.
 *
 * Takes those counts in the queue's order, and returns the positions in the order in which the letters were stored.
 */
export function storedOrder(requeues: readonly number[]): number[] {
  return [...requeues.keys()].sort((a, b) => (requeues[b] ?? 0) - (requeues[a] ?? 0) || a - b)
}

/** Whether `storedOrder` would move nothing. */
export function isInStoredOrder(requeues: readonly number[]): boolean {
  return requeues.every((count, position) => count <= (requeues[position - 1] ?? Infinity))
}
