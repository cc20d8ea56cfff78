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

const FLAVOURS = ['unordered', 'ordered'] as const

type Flavour = (typeof FLAVOURS)[number]

interface Figure {
  readonly name: string
  /** The id of the case that measures it. */
  readonly id: string
  readonly measurement: keyof Measurements
  readonly format: (value: number, all: Measurements) => string
}

const FIGURES: readonly Figure[] = [
  ...FLAVOURS.map((flavour): Figure => ({
    name: `Resources, ${flavour}`,
    id: `footprint.resources.${flavour}`,
    measurement: 'resources',
    format: (value, { partitions }) =>
      counted('resource')(value) + (partitions === undefined ? '' : `, with ${counted('partition')(partitions)}`),
  })),
  ...perFlavour('Sockets of a bus', 'footprint.sockets', (each) => `${each}Sockets`, counted('socket')),
  ...perFlavour('Each further contract', 'footprint.sockets', (each) => `${each}SocketsPerContract`, counted('socket')),
  ...perFlavour('Writes to the broker', 'idle-requests.worker', (each) => `${each}WritesPerMinute`, perMinute),
  { name: 'One key, end to end', id: 'hot-key.rate', measurement: 'messagesPerSecond', format: perSecond },
  ...perFlavour('Per crash', 'crash-duplicates.backlog', (each) => `${each}DuplicatesPerCrash`, counted('duplicate')),
  { name: 'An unhandled command', id: 'retention.defaults', measurement: 'commandRetentionMs', format: days },
  {
    name: 'A dead letter, with no worker',
    id: 'retention.defaults',
    measurement: 'deadLetterRetentionMs',
    format: days,
  },
  ...perFlavour('After a SIGKILL', 'recovery.killed', (each) => `${each}RecoveryMs`, seconds),
  ...perFlavour('After a freeze', 'recovery.frozen', (each) => `${each}RecoveryMs`, seconds),
]

/** Only a case that passed gives a figure: one that lost a message measured something else. */
export const costsOf: CostsOf = (results) =>
  FIGURES.flatMap(({ name, id, measurement, format }) => {
    const { measurements = {} } = results.find((result) => result.id === id && result.status === 'passed') ?? {}
    const measured = measurements[measurement]
    if (measured === undefined) return []
    const value = measured === NO_LIMIT ? Infinity : measured
    return { name, text: format(value, measurements), value }
  })

function perFlavour(
  name: string,
  id: string,
  measurementOf: (flavour: Flavour) => keyof Measurements,
  format: Figure['format'],
): Figure[] {
  return FLAVOURS.map((flavour) => ({ name: `${name}, ${flavour}`, id, measurement: measurementOf(flavour), format }))
}

function perMinute(value: number): string {
  return `${whole.format(value)} a minute`
}

function perSecond(value: number): string {
  return `${rounded.format(value)} messages a second`
}

function days(ms: number): string {
  if (ms === Infinity) return 'no limit'
  return counted('day')(ms / DAY_MS)
}

function counted(unit: string): (value: number) => string {
  return (value) => {
    const number = tenths.format(value)
    return `${number} ${unit}${number === '1' ? '' : 's'}`
  }
}

function seconds(ms: number): string {
  return ms < 1000 ? `${whole.format(ms)} ms` : `${tenths.format(ms / 1000)} s`
}
