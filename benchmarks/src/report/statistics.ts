/** The median of some rounds, with the lowest and the highest. */
export interface Summary {
  readonly median: number
  readonly min: number
  readonly max: number
}

/** The value that `share` of the values lie below, interpolated between its two neighbours. */
export function quantile(values: readonly number[], share: number): number {
  const sorted = values.toSorted((a, b) => a - b)
  const position = share * (sorted.length - 1)
  const below = sorted[Math.floor(position)]
  const above = sorted[Math.ceil(position)]
  if (below === undefined || above === undefined)
    throw new RangeError(`No quantile ${share} of ${values.length} values.`)
  return below + (above - below) * (position % 1)
}

export function summarize(values: readonly number[]): Summary {
  return { median: quantile(values, 0.5), min: quantile(values, 0), max: quantile(values, 1) }
}

/** Compares round with round, so that a slow minute of the machine affects both contestants. */
export function paired(
  ours: readonly number[],
  theirs: readonly number[],
  compare: (ours: number, theirs: number) => number,
): Summary {
  if (ours.length !== theirs.length) throw new RangeError('Both sides must have run the same rounds.')
  return summarize(ours.map((value, round) => compare(value, theirs[round] ?? NaN)))
}

/** The order of a round. Over as many rounds as there are items, each takes every place once. */
export function rotated<T>(items: readonly T[], round: number): T[] {
  const first = round % items.length
  return [...items.slice(first), ...items.slice(0, first)]
}
