const TIME_UNITS = [
  [3_600_000, 'h'],
  [60_000, 'min'],
  [1000, 's'],
] as const

/** Never rounds, so that two limits print alike only if they are equal. */
export function exactTime(ms: number): string {
  if (ms === Infinity) return 'no limit'
  const [size, unit] = TIME_UNITS.find(([each]) => ms % each === 0) ?? [1, 'ms']
  return `${ms / size} ${unit}`
}

export function exactSize(bytes: number): string {
  if (bytes === Infinity) return 'no limit'
  return bytes % 1024 === 0 ? `${bytes / 1024} KiB` : `${bytes} bytes`
}
