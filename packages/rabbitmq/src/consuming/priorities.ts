const RANK_STEP = 1_000_000

/**
 * A worker's consumer priority on each partition; the worker with the highest gets the partition. Every worker shuffles
 * the same ranks, so none is low everywhere, and shares are more even than with independent random priorities.
 */
export function drawPriorities(partitions: number, random: () => number = Math.random): number[] {
  return Array.from({ length: partitions }, (_, rank) => ({ rank, sortKey: random() }))
    .sort((a, b) => a.sortKey - b.sortKey)
    .map(({ rank }) => Math.floor((rank + random()) * RANK_STEP))
}
