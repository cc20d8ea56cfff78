import type { BrokerReport, Recorded } from './report.js'

/** One figure in a row of `COSTS`. */
export interface Cost {
  /** What is measured. It is the same on every broker. */
  readonly name: string
  /** With its unit, as a cell shows it. */
  readonly text: string
  /** For comparing brokers. `Infinity` is no limit. */
  readonly value: number
}

/** The figures of one cell, from the cases of its row. */
export type CostsOf = (results: readonly Recorded[], broker: BrokerReport) => Cost[]
