import type { Anomaly } from '../../packages/conformance/src/faults/anomalies.js'
import type { Program } from './program.js'
import type { Result } from './simulate.js'

const MOST_NAMED = 20

/** Sums up many runs, so that a clean result also says how much was tried. */
export class Totals {
  programs = 0
  readonly failed: number[] = []
  /** By the type of a history's entry, or by the kind of a fault. */
  readonly counts = new Map<string, number>()
  /** By kind of broken promise: how many programs showed it. */
  private readonly violations = new Map<string, number>()

  add({ seed, processes }: Program, { history, anomalies, failure }: Result): void {
    this.programs++
    if (failure !== undefined) this.failed.push(seed)
    if (processes.some(({ store }) => store !== undefined)) add(this.counts, 'programs with a store')
    add(this.counts, 'messages', anomalies.accepted)
    for (const entry of history) {
      if (!('what' in entry)) add(this.counts, entry.type)
      else if (entry.type === 'fault') add(this.counts, entry.what.replace(/ of subscription.*/, ''))
    }
    for (const [kind, found] of Object.entries(anomalies)) {
      if (Array.isArray(found) && found.some(({ allowed }: Anomaly) => !allowed)) add(this.violations, kind)
    }
  }

  toString(): string {
    const { programs, failed } = this
    const more = failed.length > MOST_NAMED ? ' and more' : ''
    const failures = [
      `Failed seeds: ${failed.slice(0, MOST_NAMED).join(', ')}${more}`,
      `Found: ${list(this.violations)}`,
    ]
    return [
      `${failed.length} of ${programs} programs failed.`,
      ...(failed.length > 0 ? failures : []),
      `Seen: ${list(this.counts)}`,
    ].join('\n')
  }
}

function add(counts: Map<string, number>, name: string, count = 1): void {
  counts.set(name, (counts.get(name) ?? 0) + count)
}

function list(counts: ReadonlyMap<string, number>): string {
  return [...counts.keys()]
    .sort()
    .map((name) => `${name} ${counts.get(name) ?? 0}`)
    .join(', ')
}
