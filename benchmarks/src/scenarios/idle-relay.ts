import { setTimeout as sleep } from 'node:timers/promises'
import type { Pool } from 'pg'
import { CONTRACT, SERVICE } from '../contestants/envelope.js'
import { ArrivalCounter } from '../trial/arrival-counter.js'
import { openDatabase, transaction } from '../trial/database.js'
import { percentilesOf } from '../trial/load.js'
import { paymentSchema } from '../trial/payment.js'
import type { Trial } from '../trial/trial.js'
import { differenceFrom, type Measure, type Scenario } from './scenario.js'

/** A relay must rest before each commit, so several take turns. Each has its own namespace and broker. */
const RELAYS = 12
const COMMITS = 4
const REST_MS = 2500
const COUNTED_MS = 2000

/** Gives the function that commits one payment, and tells the time from that commit to the handler. */
async function startRelay(trial: Trial, pool: Pool, namespace: string): Promise<() => Promise<number>> {
  const { command, createBus, transportFromUrl } = await import('waybill')
  const { postgresStore } = await import('waybill/postgres')
  const Pay = command(CONTRACT, { schema: paymentSchema })
  const counter = new ArrivalCounter(trial)
  const store = postgresStore(pool, { schema: trial.name })
  const bus = createBus({ service: SERVICE, namespace, transport: await transportFromUrl(trial.url), store })
  trial.defer(() => bus.stop())
  bus.handle(Pay, { delivery: 'at-least-once' }, counter.record)
  await bus.start()
  return async () => {
    const committing = await transaction(pool, async (tx) => {
      await bus.send(Pay, counter.next(), { tx })
      return performance.now()
    })
    await counter.until(0)
    return performance.now() - committing
  }
}

const measure: Measure = async (trial) => {
  const pool = await openDatabase(trial)
  const commits: (() => Promise<number>)[] = []
  while (commits.length < RELAYS) commits.push(await startRelay(trial, pool, `relay${commits.length}`))
  const latencies: number[] = []
  await Promise.all(
    commits.map(async (commit) => {
      await commit()
      for (let left = Math.ceil(COMMITS * trial.scale); left > 0; left--) {
        // Without a random pause, the commits would fall into step with the relay's polls.
        await sleep(REST_MS + Math.random() * 250)
        latencies.push(await commit())
      }
    }),
  )
  await sleep(REST_MS)
  // Outside a transaction, a store takes a connection for each statement.
  let queries = 0
  pool.on('acquire', () => queries++)
  await sleep(COUNTED_MS)
  return { ...percentilesOf(latencies), queriesPerSecond: queries / RELAYS / (COUNTED_MS / 1000) }
}

const later = { of: 'waybill', against: differenceFrom('release') }

export const idleRelay: Scenario = {
  name: 'idle-relay',
  title: 'An idle relay',
  rounds: 5,
  published: true,
  inMemory: true,
  needsPostgres: true,
  contestants: { waybill: measure, release: measure },
  rows: () => [
    { id: 'queries', title: 'Queries', metric: 'queriesPerSecond', of: 'waybill', target: { atMost: 5 } },
    { id: 'queries-before', title: 'Queries of 0.1.0', metric: 'queriesPerSecond', of: 'release' },
    { id: 'p50', title: 'Own commit to handler, p50, against 0.1.0', metric: 'p50Ms', ...later },
    { id: 'p99', title: 'The same, p99', metric: 'p99Ms', ...later },
  ],
}
