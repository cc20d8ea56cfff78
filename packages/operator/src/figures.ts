const whole = new Intl.NumberFormat('en', { maximumFractionDigits: 0 })

export function figure(count: number): string {
  return whole.format(count)
}

/** `1 dead letter`, `1,200 dead letters`. */
export function counted(count: number, noun: string): string {
  return `${figure(count)} ${noun}${count === 1 ? '' : 's'}`
}

/** The two largest units: `45s`, `3m 20s`, `2d 4h`. */
export function age(ms: number): string {
  const seconds = Math.floor(ms / 1000)
  const minutes = Math.floor(seconds / 60)
  const hours = Math.floor(minutes / 60)
  if (hours >= 24) return `${Math.floor(hours / 24)}d ${hours % 24}h`
  if (hours > 0) return `${hours}h ${minutes % 60}m`
  return minutes > 0 ? `${minutes}m ${seconds % 60}s` : `${seconds}s`
}

/** A contract and its group, for people. */
export function titleOf({ contract, group }: { contract: string; group?: string | undefined }): string {
  return group === undefined ? contract : `${contract} (group ${group})`
}
