import type { Probe, Transport } from '@waybill/core/internal'
import type { CaseContext } from './context.js'
import type { Guarantee } from './guarantees.js'
import type { Measurements } from './measurements.js'
import type { TimelineEntry } from './timeline.js'

/** One thing that must hold on every broker. Take cases from `suite`: writing your own is not supported. */
export interface Case {
  /** Such as `retries.survives-worker`. It is unique in the suite, and stays the same in later releases. */
  readonly id: string
  /** The promise that it checks, as a sentence. Later releases may reword it. */
  readonly name: string
  readonly guarantee: Guarantee
  /**
   * The fault that it injects, if any. `process` and `network` faults hit worker processes that the case starts.
   * `broker` and `cluster` faults hit a server that the target starts for this case alone.
   */
  readonly fault?: 'process' | 'network' | 'broker' | 'cluster'
  /** @internal What its own server must have, beyond being one that may be killed. */
  readonly needs?: 'disk' | 'safest-disk' | 'partitions'
  /** @internal Whether it runs only on a target with a `postgresUrl`. */
  readonly needsPostgres?: boolean
  /**
   * @internal Why the situation cannot occur on this broker, if it cannot. A missing guarantee is a reason only if
   * another case of the row shows that it is refused.
   */
  readonly cannotOccur?: (broker: { readonly transport: Transport; readonly probe: Probe }) => string | undefined
  /** @internal Throws if the promise does not hold. */
  readonly run: (context: CaseContext) => Promise<void>
}

/** How one case went on one broker. */
export interface CaseResult {
  /** The id of the case. */
  readonly id: string
  readonly name: string
  readonly guarantee: Guarantee
  readonly fault?: Case['fault']
  /**
   * `not-run`: the target cannot inject the fault. `cannot-occur`: the broker has no such situation. `broker-loss`: the
   * broker itself lost messages that it had confirmed, which `measurements` counts, and Waybill did all else right.
   */
  readonly status: 'passed' | 'failed' | 'broker-loss' | 'not-run' | 'cannot-occur'
  /** Why, unless it passed. It can hold text from the broker. */
  readonly detail?: string
  readonly durationMs: number
  readonly measurements: Measurements
  /** What led up to a failure, oldest first. */
  readonly timeline?: readonly TimelineEntry[]
}
