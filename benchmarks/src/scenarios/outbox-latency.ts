import { setTimeout as sleep } from 'node:timers/promises'
import { loadWaybill } from '../contestants/index.js'
import { openDatabase, transaction } from '../trial/database.js'
import { percentilesOf, runConcurrently } from '../trial/load.js'
import { ArrivalCounter } from '../trial/arrival-counter.js'
import { timed } from '../trial/timed.js'
import type { Measure, Scenario } from './scenario.js'

const WARM_UP = 20
const TRANSACTIONS = 200
const LONGEST_PAUSE_MS = 30

const measure: Measure = async (trial) => {
  const pool = await openDatabase(trial)
  const { payCommand, storingBusOf } = await loadWaybill()
  const Pay = payCommand()
  const counter = new ArrivalCounter(trial)
  const bus = await storingBusOf(trial, pool)
  bus.handle(Pay, { delivery: 'at-least-once' }, counter.record)
  await bus.start()

  const latencies: number[] = []
  const commitOne = async (): Promise<void> => {
    // Without a random pause, the commits would fall into step with the relay's polls.
    await sleep(Math.random() * LONGEST_PAUSE_MS)
    const committing = await transaction(pool, async (tx) => {
      await bus.send(Pay, counter.next(), { tx })
      return performance.now()
    })
    await counter.until(0)
    latencies.push(performance.now() - committing)
  }
  await runConcurrently(WARM_UP, 1, commitOne)
  await timed(trial, () => runConcurrently(Math.ceil(TRANSACTIONS * trial.scale), 1, commitOne))
  return percentilesOf(latencies.slice(WARM_UP))
}

export const outboxLatency: Scenario = {
  name: 'outbox-latency',
  title: 'One message through the outbox, from commit to handler',
  rounds: 1,
  needsPostgres: true,
  contestants: { waybill: measure },
  rows: () => [
    { id: 'p50', title: 'p50', metric: 'p50Ms', of: 'waybill' },
    { id: 'p99', title: 'p99', metric: 'p99Ms', of: 'waybill' },
  ],
}
