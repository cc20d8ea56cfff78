import { setTimeout as sleep } from 'node:timers/promises'
import { loadWaybill } from '../contestants/index.js'
import { ArrivalCounter } from '../trial/arrival-counter.js'
import { timed } from '../trial/timed.js'
import type { Metric } from '../trial/trial.js'
import type { Measure, Row, Scenario } from './scenario.js'

/** The longest delay is sent first, to show whether it holds back shorter ones. */
const DELAYS = [
  { delayMs: 10_000, metric: 'late10sMs' },
  { delayMs: 3000, metric: 'late3sMs' },
  { delayMs: 1000, metric: 'late1sMs' },
] satisfies { delayMs: number; metric: Metric }[]

const OF_EACH = 20

/** Spreads the sends over all parts of a second. */
const PAUSE_MS = 53

/** This scenario ignores `--scale`, since it measures these exact delays. */
const measure: Measure = async (trial) => {
  const { busOf, payCommand } = await loadWaybill()
  const Pay = payCommand()
  const counter = new ArrivalCounter(trial)
  const bus = await busOf(trial)
  bus.handle(Pay, { delivery: 'at-least-once' }, counter.record)
  await bus.start()
  await bus.send(Pay, counter.next())
  await counter.until(0)

  // Use the wall clock, because a due time is a wall-clock time.
  const arrivedAt = new Map<number, number>()
  counter.onArrival = (serial) => arrivedAt.set(serial, Date.now())
  const sent: { serial: number; metric: Metric; dueAt: number }[] = []
  await timed(trial, async () => {
    for (let index = 0; index < OF_EACH; index++) {
      for (const { delayMs, metric } of DELAYS) {
        const payment = counter.next()
        sent.push({ serial: payment.serial, metric, dueAt: Date.now() + delayMs })
        await bus.send(Pay, payment, { delayMs })
      }
      await sleep(PAUSE_MS)
    }
    await counter.until(0)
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
