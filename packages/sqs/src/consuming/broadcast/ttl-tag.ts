/** Until when a broadcast queue counts as in use: a time on AWS's clock, which all processes share. */
const TAG = 'waybill-keep-until'
const HEARTBEATS_PER_LINGER = 5
/** AWS tells its time only to the second. */
const CLOCK_STEP_MS = 1000

export function heartbeatMs(lingerMs: number): number {
  return lingerMs / HEARTBEATS_PER_LINGER
}

/** A process may fall silent just before its next heartbeat, and its queue must stay for the whole linger from then. */
export function ttlTag(serverTime: number, lingerMs: number): Record<string, string> {
  return { [TAG]: new Date(serverTime + CLOCK_STEP_MS + heartbeatMs(lingerMs) + lingerMs).toISOString() }
}

/** `undefined`: the queue has no readable TTL tag, so it may not be Waybill's. */
export function isExpired(tags: Readonly<Record<string, string>>, serverTime: number): boolean | undefined {
  const until = Date.parse(tags[TAG] ?? '')
  return Number.isNaN(until) ? undefined : until < serverTime
}

/** The other names in a ring, from the one after `own` round to the one before it. */
export function successors(own: string, names: readonly string[]): string[] {
  const sorted = names.toSorted()
  return [...sorted.filter((name) => name > own), ...sorted.filter((name) => name < own)]
}
