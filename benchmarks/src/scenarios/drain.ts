import { serverOf, type Server } from '../brokers.js'
import { loadWaybill, waybill } from '../contestants/index.js'
import { keepLeftovers } from '../contestants/clean-up.js'
import { runConcurrently, ratesOf } from '../trial/load.js'
import { watchMemory } from '../trial/memory.js'
import { paymentOf } from '../trial/payment.js'
import { ArrivalCounter } from '../trial/arrival-counter.js'
import { timed } from '../trial/timed.js'
import type { Trial } from '../trial/trial.js'
import { ratioTo, type Measure, type Scenario } from './scenario.js'

const LARGE: Record<Server, number> = { kafka: 1_000_000, rabbitmq: 1_000_000, nats: 1_000_000, sqs: 100_000 }
const FILLING_IN_FLIGHT = 2048

/** The untimed share of the small backlog. The large one gets the same number of messages to warm up on. */
const WARM_UP = 0.3

function backlogOf({ broker, scale }: Trial, contestant: string): number {
  return Math.ceil((LARGE[serverOf(broker)] * scale) / (contestant === 'tenth' ? 10 : 1))
}

/** Fills the backlog in a separate process, so that the sender's memory does not count. */
async function fill(trial: Trial): Promise<void> {
  const { busOf, payCommand } = await loadWaybill()
  const Pay = payCommand()
  const bus = await busOf(trial, { sends: [Pay] })
  await bus.start()
  let serial = 0
  await runConcurrently(backlogOf(trial, trial.contestant), FILLING_IN_FLIGHT, () => bus.send(Pay, paymentOf(serial++)))
  // An interrupted fill deletes its channel. After a complete fill, the draining process deletes it.
  keepLeftovers()
}

const measure: Measure = async (trial) => {
  const peakMb = watchMemory()
  const backlog = backlogOf(trial, trial.contestant)
  const counter = new ArrivalCounter(trial, { alreadySent: backlog })
  await waybill(trial, counter.record, {})
  await counter.until(backlog - Math.ceil(WARM_UP * backlogOf(trial, 'tenth')))
  const count = counter.outstanding
  if (count === 0) throw new Error('The backlog was gone before the clock started. Raise --scale.')
  const timing = await timed(trial, () => counter.until(0))
  return { ...ratesOf(count, timing), peakMb: peakMb() }
}

const both = { of: 'waybill', against: ratioTo('tenth') }

export const drain: Scenario = {
  name: 'drain',
  title: 'Large backlog',
  rounds: 5,
  published: true,
  prepare: fill,
  contestants: { waybill: measure, tenth: measure },
  rows: () => [
    { id: 'rate', title: 'Rate against a tenth of the backlog', metric: 'rate', ...both, target: { atLeast: 0.9 } },
    { id: 'growth', title: 'Peak memory against the same', metric: 'peakMb', ...both, target: { atMost: 1.2 } },
    { id: 'peak', title: 'Peak memory', metric: 'peakMb', of: 'waybill', target: { atMost: 250 } },
  ],
}
