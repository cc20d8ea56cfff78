import type { Entry } from './history.js'

interface Run {
  readonly id: string
  readonly actor: string
  readonly key: string
  leaseLost: boolean
}

/**
 * The pairs of messages of one key that ran at once while both leases were held. A lease counts as held from the
 * delivery until a fault hits its worker, and as never held if the worker reports its loss during the run.
 */
export function overlapsIn(history: readonly Entry[]): [string, string][] {
  const victims = new Set<string>()
  /** By actor: the deliveries that no fault has touched. */
  const leased = new Map<string, Set<string>>()
  /** By actor and id. */
  const running = new Map<string, Run>()
  const contending = new Set<Run>()
  const pairs: [Run, Run][] = []

  for (const entry of history) {
    if (!('id' in entry)) {
      const { type, victim } = entry
      if (victim === undefined) continue
      if (type === 'healed') victims.delete(victim)
      if (type !== 'fault') continue
      victims.add(victim)
      for (const [actor, ids] of leased) if (victim === '*' || victim === actor) ids.clear()
      for (const run of contending) if (victim === '*' || victim === run.actor) contending.delete(run)
      continue
    }
    const { type, id, key, actor } = entry
    if (key === undefined) continue
    const ids = leased.get(actor) ?? new Set()
    const run = running.get(`${actor} ${id}`)
    leased.set(actor, ids)
    if (type === 'received' && !victims.has(actor) && !victims.has('*')) ids.add(id)
    else if (type === 'started' && ids.has(id)) {
      const started = { id, actor, key, leaseLost: false }
      for (const other of contending) if (other.key === key) pairs.push([other, started])
      running.set(`${actor} ${id}`, started)
      contending.add(started)
    } else if (type === 'lease-lost' && run !== undefined) run.leaseLost = true
    else if (type === 'ended' && run !== undefined) {
      running.delete(`${actor} ${id}`)
      contending.delete(run)
    }
  }
  return pairs.flatMap(([first, second]) => (first.leaseLost || second.leaseLost ? [] : [[first.id, second.id]]))
}
