import type { Broker } from '../brokers.js'
import type { Row } from '../scenarios/scenario.js'
import type { Metric, Sample } from '../trial/trial.js'
import { paired, summarize, type Summary } from './statistics.js'

/** One contestant's figures, one for each round. */
export interface Side {
  readonly values: readonly number[]
  /** The client's CPU time per message, where the scenario has messages to count. */
  readonly cpuUs?: readonly number[]
}

/** No row is published with fewer. */
export const LEAST_ROUNDS = 5

/** The circumstances of a run. */
export interface Conditions {
  readonly date: string
  readonly machine: string
  readonly servers: string
}

/** A row's contestant and its baseline are stored together, so that no update can pair figures of different runs. */
export interface Result extends Conditions {
  readonly scenario: string
  readonly broker: Broker
  readonly row: string
  readonly ours: Side
  readonly theirs?: Side
}

/** The figures of a row's contestant and of its baseline, unless one of them did not run. */
export function sidesOf(
  row: Row,
  samples: ReadonlyMap<string, readonly Sample[]>,
): Pick<Result, 'ours' | 'theirs'> | undefined {
  const ours = sideOf(samples.get(row.of), row)
  if (row.against === undefined) return ours && { ours }
  const theirs = sideOf(samples.get(row.against.contestant), row)
  return ours && theirs && { ours, theirs }
}

function sideOf(
  samples: readonly Sample[] | undefined,
  { metric, withCpu = metric === 'rate' }: Row,
): Side | undefined {
  const column = (name: Metric): number[] | undefined => {
    const values = samples?.map((sample) => sample[name])
    return values?.every((value) => value !== undefined)
      ? values.map((value) => Number(value.toPrecision(5)))
      : undefined
  }
  const values = column(metric)
  return values && { values, cpuUs: withCpu ? column('cpuUs') : undefined }
}

/** Replaces the rows that ran again, and keeps the others. */
export function merge(kept: readonly Result[], fresh: readonly Result[]): Result[] {
  const byRow = new Map(
    [...kept, ...fresh].map((result) => [`${result.scenario} ${result.broker} ${result.row}`, result]),
  )
  return [...byRow.values()]
}

export function outcomeOf({ against }: Row, { ours, theirs }: Pick<Result, 'ours' | 'theirs'>): Summary {
  if (against === undefined || theirs === undefined) return summarize(ours.values)
  return paired(ours.values, theirs.values, against.by === 'ratio' ? (a, b) => a / b : (a, b) => a - b)
}

export function meets(target: NonNullable<Row['target']>, { median }: Summary): boolean {
  return 'atLeast' in target ? median >= target.atLeast : median <= target.atMost
}
