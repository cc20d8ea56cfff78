import type { Probe, Transport } from '@waybill/core/transport'
import type { Guarantee } from './guarantees.js'
import type { Scene } from './scene.js'

/** One thing that must hold on every broker. Take cases from `suite`: how they run is Waybill's own. */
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
  /**
   * @internal Why the situation cannot occur on this broker, if it cannot. A missing guarantee is a reason only if
   * another case of the row shows that it is refused.
   */
  readonly cannotOccur?: (broker: { readonly transport: Transport; readonly probe: Probe }) => string | undefined
  /** @internal Throws if the promise does not hold. */
  readonly run: (scene: Scene) => Promise<void>
}

/** Thrown by a case that finds only while running that its situation cannot occur. */
export class CannotOccur extends Error {}

/** What a case can measure. Counts are of messages. */
export type Measurements = Partial<
  Record<
    | 'accepted'
    | 'lost'
    | 'duplicated'
    | 'reordered'
    | 'overlapping'
    | 'stuck'
    /** Took effect twice though the delivery mode rules that out. */
    | 'doubled'
    /** Came in one order to one group, and in the opposite order to another. */
    | 'disagreeing'
    /** Took effect again after a newer message of its key, which did not follow it again. */
    | 'stale'
    /** How many times a worker was killed. */
    | 'kills'
    /** The longest that a message waited for its effect, from its send or the last fault or repair, if later. */
    | 'recoveryMs'
    /** A worker's heap at the end of a soak, as a percentage of what it was after the first fifth. */
    | 'heapPercent'
    | 'faults'
    /** How long after its time the latest of the delayed messages reached its handler. */
    | 'lateMs'
    | 'dedupWindowMs'
    | 'largestCommandBytes'
    | 'largestEventBytes',
    number
  >
>

/** How one case went on one broker. */
export interface CaseResult {
  /** The id of the case. */
  readonly id: string
  readonly name: string
  readonly guarantee: Guarantee
  readonly fault?: Case['fault']
  /** `not-run`: the target cannot inject the fault. `cannot-occur`: the broker has no such situation. */
  readonly status: 'passed' | 'failed' | 'not-run' | 'cannot-occur'
  /** Why, unless it passed. It can hold text from the broker. */
  readonly detail?: string
  readonly durationMs: number
  readonly measurements: Measurements
}
