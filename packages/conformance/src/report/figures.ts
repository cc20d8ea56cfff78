import type { Guarantee } from '../guarantees.js'
import { NO_LIMIT, type Measurements } from '../measurements.js'
import type { Quantity } from './agreement.js'
import { costsOf } from './costs.js'
import type { Cell } from './cell.js'
import type { BrokerReport, Recorded } from './report.js'

const number = new Intl.NumberFormat('en', { maximumFractionDigits: 1 })
const ratio = new Intl.NumberFormat('en', { maximumSignificantDigits: 2 })

/** In other rows, the longest wait says more of the case's own backlog or latency than of the broker. */
const TIMED: readonly Guarantee[] = ['acknowledgement', 'leases', 'outages', 'restart', 'failover']

/** The rows that promise an order. */
const ORDERED: readonly Guarantee[] = ['order', 'channels', 'parked-keys', 'batches']

/** Costs and losses vary from run to run, so less than this is no difference between brokers. */
const NOISY_FACTOR = 2

/** A window is measured by sending again every second, so it comes out a little longer than it is. */
const WINDOW_FACTOR = 1.1

export function duration(ms: number): string {
  if (ms < 1000) return `${Math.round(ms)} ms`
  return ms < 120_000 ? `${number.format(ms / 1000)} s` : `${number.format(ms / 60_000)} min`
}

function size(bytes: number): string {
  return bytes < 1024 ? `${bytes} B` : `${number.format(Math.floor(bytes / 1024))} KiB`
}

/** All that one case measured, under the names that the JSON has. */
export function measured(measurements: Measurements): string {
  return Object.entries(measurements)
    .map(([name, value]) => `${name} ${value === NO_LIMIT ? 'no limit' : number.format(value)}`)
    .join(', ')
}

/** The numbers in a cell, from the cases of its row. */
export function figuresOf(guarantee: Guarantee, results: readonly Recorded[], broker: BrokerReport): string[] {
  const all = results.map(({ measurements }) => measurements)
  const recoveryMs = Math.max(...values(all, 'recoveryMs'))
  return [
    losses(all),
    unsyncedLoss(all)?.figure,
    ORDERED.includes(guarantee) ? count(all, 'reordered', 'reordered') : undefined,
    guarantee === 'transactions' || guarantee === 'batches' ? count(all, 'doubled', 'doubled') : undefined,
    // A case can pass with stale or disagreeing messages, so both are shown in any row that has some.
    sum(all, 'stale') > 0 ? count(all, 'stale', 'repeated behind a newer message, with no inbox') : undefined,
    sum(all, 'disagreeing') > 0 ? count(all, 'disagreeing', 'in another order in a second group') : undefined,
    guarantee === 'acknowledgement' ? duplicatesPerCrash(all) : undefined,
    recoveryMs >= 0 && TIMED.includes(guarantee)
      ? `${guarantee === 'failover' ? 'failover' : 'recovery'} within ${duration(recoveryMs)}`
      : undefined,
    guarantee === 'dedup' ? dedupWindow(all, broker)?.figure : undefined,
    batchOfOneKey(all)?.figure,
    ...lateness(results),
    ...largest(all),
  ].filter((figure) => figure !== undefined)
}

export function costQuantities(results: readonly Recorded[], broker: BrokerReport): Quantity[] {
  return costsOf(results, broker).map(({ name, text, value }) => ({
    name,
    figure: `${name}: ${text}`,
    value,
    factor: NOISY_FACTOR,
  }))
}

/** The figures of a cell that {@link costQuantities} made, taken apart again. */
export function costsIn({ verdict, figures }: Cell): { figure: string; name: string; amount: string }[] {
  if (verdict !== 'measured') return []
  return figures.flatMap((figure) => {
    const at = figure.lastIndexOf(': ')
    return at < 0 ? [] : { figure, name: figure.slice(0, at), amount: figure.slice(at + 2) }
  })
}

/** The share of confirmed messages that these cases lost. */
export function lossQuantities(results: readonly Recorded[]): Quantity[] {
  const all = results.map(({ measurements }) => measurements)
  const figure = losses(all)
  if (figure === undefined) return []
  return [{ name: 'loss', figure, value: sum(all, 'lost') / sum(all, 'accepted'), factor: NOISY_FACTOR }]
}

/** The limits up to which a guarantee holds: the dedup window, what is lost without syncing, and the largest batch or message. */
export function limitQuantities(guarantee: Guarantee, results: readonly Recorded[], broker: BrokerReport): Quantity[] {
  const all = results.map(({ measurements }) => measurements)
  const limit = guarantee === 'dedup' ? dedupWindow(all, broker) : (unsyncedLoss(all) ?? batchOfOneKey(all))
  if (limit !== undefined) return [limit]
  const figures = largest(all)
  return (['largestCommandBytes', 'largestEventBytes'] as const).flatMap((name, at) => {
    const figure = figures[at] ?? figures[0]
    const sizes = values(all, name)
    // Sizes are shown in whole KiB, so a difference of a few bytes could not be seen.
    const value = Math.floor(Math.min(...sizes) / 1024)
    return figure === undefined || sizes.length === 0 ? [] : { name, figure, value, factor: 1 }
  })
}

function losses(all: readonly Measurements[]): string | undefined {
  const counted = all.filter(({ accepted, lost }) => accepted !== undefined && lost !== undefined)
  if (counted.length === 0) return undefined
  return `${number.format(sum(counted, 'lost'))} of ${number.format(sum(counted, 'accepted'))} lost`
}

/** What the same power cut took where the adapter did not ask the broker to sync. */
function unsyncedLoss(all: readonly Measurements[]): Quantity | undefined {
  const figure = count(all, 'lostUnsynced', "lost with the broker's own default")
  return figure === undefined
    ? undefined
    : { name: 'unsynced', figure, value: sum(all, 'lostUnsynced'), factor: NOISY_FACTOR }
}

/** A plain count, since `accepted` includes unordered messages and so gives no fair share. */
function count(all: readonly Measurements[], name: keyof Measurements, words: string): string | undefined {
  return values(all, name).length === 0 ? undefined : `${number.format(sum(all, name))} ${words}`
}

function duplicatesPerCrash(all: readonly Measurements[]): string | undefined {
  const crashes = all.filter(({ kills = 0, duplicated }) => kills > 0 && duplicated !== undefined)
  if (crashes.length === 0) return undefined
  const each = ratio.format(sum(crashes, 'duplicated') / sum(crashes, 'kills'))
  return `${each} ${each === '1' ? 'duplicate' : 'duplicates'} per crash`
}

function dedupWindow(all: readonly Measurements[], { capabilities, findings }: BrokerReport): Quantity | undefined {
  if (capabilities.dedup === undefined) return undefined
  const observed = findings.filter(({ status }) => status === 'passed').map(({ measurements }) => measurements)
  const windows = values([...all, ...observed], 'dedupWindowMs')
  const value = windows.length > 0 ? Math.min(...windows) : (capabilities.dedup.windowMs ?? Infinity)
  const figure = `window ${value === Infinity ? 'unlimited' : duration(value)}, ${windows.length > 0 ? 'measured' : 'declared'}`
  return { name: 'window', figure, value, factor: WINDOW_FACTOR }
}

function batchOfOneKey(all: readonly Measurements[]): Quantity | undefined {
  const { batchOfOneKey: value, batchSize } = all.find((each) => each.batchOfOneKey !== undefined) ?? {}
  if (value === undefined || batchSize === undefined) return undefined
  return { name: 'batch', figure: `one key fills ${value} of a batch of ${batchSize}`, value, factor: NOISY_FACTOR }
}

function lateness(results: readonly Recorded[]): string[] {
  const latest = (fault: Recorded['fault'], when: string): string[] => {
    const all = results.filter((result) => result.fault === fault).map(({ measurements }) => measurements)
    const lateMs = Math.max(...values(all, 'lateMs'))
    return lateMs >= 0 ? [`${duration(lateMs)} late ${when}`] : []
  }
  return [...latest(undefined, 'at most'), ...latest('broker', 'after a restart')]
}

/** The largest message of each kind. The smallest measurement counts, since that size holds for every contract. */
function largest(all: readonly Measurements[]): (string | undefined)[] {
  const [command, event] = [values(all, 'largestCommandBytes'), values(all, 'largestEventBytes')].map((sizes) =>
    sizes.length === 0 ? undefined : size(Math.min(...sizes)),
  )
  if (command === event) return [command && `up to ${command}`]
  return [command && `commands up to ${command}`, event && `events up to ${event}`]
}

function values(all: readonly Measurements[], name: keyof Measurements): number[] {
  return all.flatMap((each) => each[name] ?? [])
}

function sum(all: readonly Measurements[], name: keyof Measurements): number {
  return values(all, name).reduce((total, value) => total + value, 0)
}
