import { NO_LIMIT, type Measurements } from '../measurements.js'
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

const DAY_MS = 86_400_000

const whole = new Intl.NumberFormat('en', { maximumFractionDigits: 0 })
const tenths = new Intl.NumberFormat('en', { maximumFractionDigits: 1 })
/** A rate differs from run to run, so more digits would claim too much. */
const rounded = new Intl.NumberFormat('en', { maximumSignificantDigits: 2 })

interface Figure {
  readonly name: string
  /** The cases that measure it: an id, or its first parts. */
  readonly cases: string
  readonly read: (measurements: Measurements) => number | undefined
  readonly format: (value: number) => string
  /** Makes one value of those of several cases. Default: the largest. */
  readonly worst?: (...values: number[]) => number
}

const FIGURES: readonly Figure[] = [
  ...perFlavour('footprint.resources', 'Resources', ({ resources }) => resources, counted('resource')),
  ...perFlavour('footprint.sockets', 'Sockets of a worker', ({ sockets }) => sockets, counted('socket')),
  ...perFlavour(
    'footprint.sockets',
    'Each further contract',
    ({ socketsPerContract }) => socketsPerContract,
    counted('socket'),
  ),
  ...perFlavour(
    'idle-requests.worker',
    'Writes to the broker',
    ({ writesPerMinute }) => writesPerMinute,
    (value) => `${whole.format(value)} a minute`,
  ),
  {
    name: 'One key, end to end',
    cases: 'hot-key.rate',
    read: ({ messagesPerSecond }) => messagesPerSecond,
    format: (value) => `${rounded.format(value)} messages a second`,
  },
  ...perFlavour(
    'crash-duplicates.backlog',
    'Duplicates per crash',
    ({ duplicated, kills }) => (duplicated === undefined || !kills ? undefined : duplicated / kills),
    counted('message'),
  ),
  lifetime('An unhandled command', 'commandRetentionMs'),
  lifetime('A dead letter', 'deadLetterRetentionMs'),
  ...perFlavour('recovery.killed', 'After a SIGKILL', ({ recoveryMs }) => recoveryMs, seconds),
  ...perFlavour('recovery.frozen', 'After a freeze', ({ recoveryMs }) => recoveryMs, seconds),
]

/** Only a case that passed gives a figure: one that lost a message measured something else. */
export const costsOf: CostsOf = (results) =>
  FIGURES.flatMap(({ name, cases, read, format, worst = Math.max }) => {
    const values = results
      .filter(({ id, status }) => status === 'passed' && `${id}.`.startsWith(`${cases}.`))
      .flatMap(({ measurements }) => read(measurements) ?? [])
    if (values.length === 0) return []
    const value = worst(...values)
    return { name, text: format(value), value }
  })

function perFlavour(cases: string, name: string, read: Figure['read'], format: Figure['format']): Figure[] {
  return ['unordered', 'ordered'].map((flavour) => ({
    name: `${name}, ${flavour}`,
    cases: `${cases}.${flavour}`,
    read,
    format,
  }))
}

function lifetime(name: string, measurement: keyof Measurements): Figure {
  return {
    name,
    cases: 'retention.defaults',
    read: ({ [measurement]: ms }) => (ms === NO_LIMIT ? Infinity : ms),
    format: (ms) => (ms === Infinity ? 'no limit' : counted('day')(ms / DAY_MS)),
    worst: Math.min,
  }
}

function counted(unit: string): Figure['format'] {
  return (value) => {
    const number = tenths.format(value)
    return `${number} ${unit}${number === '1' ? '' : 's'}`
  }
}

function seconds(ms: number): string {
  return `${tenths.format(ms / 1000)} s`
}
