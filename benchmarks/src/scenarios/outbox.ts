import { serverOf } from '../brokers.js'
import { loadWaybill, waybill } from '../contestants/index.js'
import { openDatabase, transaction } from '../trial/database.js'
import { burstOf, runConcurrently, ratesOf, warmUp, type Burst } from '../trial/load.js'
import { ArrivalCounter } from '../trial/arrival-counter.js'
import { startTiming } from '../trial/timed.js'
import type { Trial } from '../trial/trial.js'
import { ratioTo, type Measure, type Scenario } from './scenario.js'

/** Writing rows takes longer than relaying them, so this scenario goes by count and not by time. */
const PAYMENTS = { kafka: 20_000, rabbitmq: 20_000, nats: 20_000, sqs: 6000 }
const WARM_UP_SECONDS = 1

/** Writes all rows in one transaction, and starts the clocks at its commit. */
async function throughOutbox(trial: Trial, counter: ArrivalCounter): Promise<Burst> {
  const pool = await openDatabase(trial)
  const { payCommand, storingBusOf } = await loadWaybill()
  const Pay = payCommand()
  const bus = await storingBusOf(trial, pool)
  bus.handle(Pay, { delivery: 'at-least-once' }, counter.record)
  await bus.start()
  // Direct sends warm up the sender and the handler far sooner than rows can.
  await warmUp(
    burstOf(counter, (payment) => bus.send(Pay, payment)),
    WARM_UP_SECONDS * trial.scale,
  )
  return async (count, clocks) => {
    const stopTiming = await transaction(pool, async (tx) => {
      await runConcurrently(count, 1, () => bus.send(Pay, counter.next(), { tx }))
      return startTiming(clocks)
    })
    await counter.until(0)
    return stopTiming()
  }
}

async function directly(trial: Trial, counter: ArrivalCounter): Promise<Burst> {
  const burst = burstOf(counter, await waybill(trial, counter.record, {}))
  await warmUp(burst, WARM_UP_SECONDS * trial.scale)
  return burst
}

function measure(open: (trial: Trial, counter: ArrivalCounter) => Promise<Burst>): Measure {
  return async (trial) => {
    const burst = await open(trial, new ArrivalCounter(trial))
    const count = Math.ceil(PAYMENTS[serverOf(trial.broker)] * trial.scale)
    await burst(Math.ceil(count / 3), { profile: undefined })
    return ratesOf(count, await burst(count, trial))
  }
}

export const outbox: Scenario = {
  name: 'outbox',
  title: 'Outbox relay',
  rounds: 5,
  published: true,
  needsPostgres: true,
  contestants: { waybill: measure(throughOutbox), direct: measure(directly) },
  rows: () => [
    {
      id: 'direct',
      title: 'Direct `send`',
      metric: 'rate',
      of: 'waybill',
      against: ratioTo('direct'),
      target: { atLeast: 0.8 },
    },
  ],
}
