import type { Entry } from './history.js'

/** One delivery to one bus, from `received` to the end of its last run. */
interface Lease {
  readonly busName: string
  /** The index of the first fault that hit its worker. */
  faultedAt: number
}

/** One run of a handler on an ordered contract. */
interface Run {
  readonly id: string
  readonly group: string | undefined
  readonly lease: Lease
  lost: boolean
}

/** What a history shows about the leases of ordered messages. */
export interface Leases {
  /** The pairs of runs of one key and group that ran at once while both leases were held. */
  readonly overlaps: readonly (readonly [Run, Run])[]
  /** Whether the `effect` at this index of the history was made under a lease that was held. */
  readonly heldAt: (index: number) => boolean
}

/**
 * A lease counts as held from the delivery until a fault hits its worker, and as never held if the worker reports its
 * loss during the run.
 */
export function leasesIn(history: readonly Entry[]): Leases {
  const victims = new Set<string>()
  const unfaulted = new Set<Lease>()
  /** `leases` and `running` are by bus, group and message id. */
  const leases = new Map<string, Lease>()
  const running = new Map<string, Run>()
  /** By contract, group and key. */
  const contending = new Map<string, Set<Run>>()
  const effects = new Map<number, Run>()
  const pairs: [Run, Run][] = []

  for (const [index, entry] of history.entries()) {
    if ('what' in entry && entry.victim !== undefined) {
      const { type, victim } = entry
      if (type === 'healed') victims.delete(victim)
      if (type !== 'fault') continue
      victims.add(victim)
      for (const lease of unfaulted) {
        if (victim !== '*' && victim !== lease.busName) continue
        lease.faultedAt = index
        unfaulted.delete(lease)
      }
    }
    if (!('id' in entry) || entry.key === undefined) continue
    const { type, id, key, busName, contract, group } = entry
    const delivery = `${busName}\n${group}\n${id}`
    const keyHistory = `${contract}\n${group}\n${key}`
    const receive = (): Lease => {
      const lease = { busName, faultedAt: victims.has(busName) || victims.has('*') ? index : Infinity }
      if (lease.faultedAt > index) unfaulted.add(lease)
      leases.set(delivery, lease)
      return lease
    }
    const newRun = (): Run => ({ id, group, lease: leases.get(delivery) ?? receive(), lost: false })
    const run = running.get(delivery)
    if (type === 'received') receive()
    else if (type === 'started') {
      const started = newRun()
      const others = contending.get(keyHistory) ?? new Set()
      for (const other of others) {
        if (other.lease.faultedAt <= index) others.delete(other)
        else if (started.lease.faultedAt > index) pairs.push([other, started])
      }
      running.set(delivery, started)
      contending.set(keyHistory, others.add(started))
    } else if (type === 'effect') effects.set(index, run ?? newRun())
    else if (type === 'lease-lost' && run !== undefined) run.lost = true
    else if (type === 'ended' && run !== undefined) {
      running.delete(delivery)
      contending.get(keyHistory)?.delete(run)
    }
  }
  return {
    overlaps: pairs.filter((pair) => pair.every(({ lost }) => !lost)),
    heldAt(index) {
      const run = effects.get(index)
      return run !== undefined && !run.lost && run.lease.faultedAt > index
    },
  }
}
