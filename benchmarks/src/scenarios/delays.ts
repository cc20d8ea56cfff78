import { setTimeout as sleep } from 'node:timers/promises'
import { loadWaybill } from '../contestants/index.js'
import { Tally } from '../trial/tally.js'
import { timed } from '../trial/timed.js'
import type { Metric } from '../trial/trial.js'
import type { Measure, Row, Scenario } from './scenario.js'

/** The longest goes first, so that a wait which holds back shorter ones shows. */
const DELAYS = [
  { delayMs: 10_000, metric: 'late10sMs' },
  { delayMs: 3000, metric: 'late3sMs' },
  { delayMs: 1000, metric: 'late1sMs' },
] satisfies { delayMs: number; metric: Metric }[]

const OF_EACH = 20

/** Spreads the sends over all parts of a second. */
const PAUSE_MS = 53

/** It ignores the scale, since the delays are what it is about. */
const measure: Measure = async (trial) => {
  const { busOf, payCommand } = await loadWaybill()
  const Pay = payCommand()
  const tally = new Tally(trial)
  const bus = await busOf(trial)
  bus.handle(Pay, { delivery: 'at-least-once' }, tally.record)
  await bus.start()
  await bus.send(Pay, tally.next())
  await tally.until(0)

  // By the wall clock, as a due time is.
  const arrivedAt = new Map<number, number>()
  tally.onArrival = (serial) => arrivedAt.set(serial, Date.now())
  const sent: { serial: number; metric: Metric; dueAt: number }[] = []
  await timed(trial, async () => {
    for (let index = 0; index < OF_EACH; index++) {
      for (const { delayMs, metric } of DELAYS) {
        const payment = tally.next()
        sent.push({ serial: payment.serial, metric, dueAt: Date.now() + delayMs })
        await bus.send(Pay, payment, { delayMs })
      }
      await sleep(PAUSE_MS)
    }
    await tally.until(0)
  })

  const latest: Partial<Record<Metric, number>> = {}
  for (const { serial, metric, dueAt } of sent) {
    const lateMs = (arrivedAt.get(serial) ?? NaN) - dueAt
    if (!(lateMs >= 0)) throw new Error(`A delayed message came ${-lateMs} ms early.`)
    latest[metric] = Math.max(latest[metric] ?? 0, lateMs)
  }
  return latest
}

function rowOf({ delayMs, metric }: (typeof DELAYS)[number]): Row {
  const title = `A delay of ${delayMs / 1000} s, the latest of ${OF_EACH}`
  return { id: `${delayMs}`, title, metric, of: 'waybill', target: { atMost: Math.max(1000, delayMs / 10) } }
}

export const delays: Scenario = {
  name: 'delays',
  title: 'How late a delayed message comes on an idle system',
  rounds: 1,
  contestants: { waybill: measure },
  rows: () => DELAYS.toReversed().map(rowOf),
}
