const RANK_STEP = 1_000_000

/**
 * A worker's priority on each partition; the highest among the workers gets the partition. Every worker deals out the
 * same ranks in an order of its own, so none is low everywhere and shares are more even than independent draws give.
 */
export function drawPriorities(partitions: number, random: () => number = Math.random): number[] {
  return Array.from({ length: partitions }, (_, rank) => ({ rank, place: random() }))
    .sort((a, b) => a.place - b.place)
    .map(({ rank }) => Math.floor((rank + random()) * RANK_STEP))
}
