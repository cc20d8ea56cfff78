import { loadWaybill } from '../contestants/index.js'
import { burstOf, SENDS_IN_FLIGHT, throughputOf } from '../trial/load.js'
import { ArrivalCounter } from '../trial/arrival-counter.js'
import { ratioTo, type Measure, type Scenario } from './scenario.js'

const SECONDS = 1.5

/** Nothing slows a transient send, so an unlimited sender would measure how fast messages are dropped. */
const UNHANDLED = 2 * SENDS_IN_FLIGHT

function measure(durability: 'transient' | 'durable', delivery: 'at-most-once' | 'at-least-once'): Measure {
  return async (trial) => {
    const { busOf, payCommand } = await loadWaybill()
    const Pay = payCommand({ durability })
    const counter = new ArrivalCounter(trial, { lossy: durability === 'transient' })
    const bus = await busOf(trial)
    bus.handle(Pay, { delivery }, counter.record)
    await bus.start()
    const burst = burstOf(counter, (payment) => bus.send(Pay, payment), UNHANDLED)
    return throughputOf(trial, counter, burst, SECONDS)
  }
}

const rate = { metric: 'rate', of: 'waybill' } as const

export const transient: Scenario = {
  name: 'transient',
  title: 'A transient contract',
  rounds: 3,
  contestants: {
    waybill: measure('transient', 'at-most-once'),
    'at-most-once': measure('durable', 'at-most-once'),
    'at-least-once': measure('durable', 'at-least-once'),
  },
  rows: () => [
    { id: 'at-most-once', title: 'Durable, at most once', ...rate, against: ratioTo('at-most-once') },
    { id: 'at-least-once', title: 'Durable, at least once', ...rate, against: ratioTo('at-least-once') },
    { id: 'lost', title: 'Messages lost in a trial', metric: 'lost', of: 'waybill' },
  ],
}
