import { loadWaybill } from '../contestants/index.js'
import { burstOf, throughputOf } from '../trial/load.js'
import type { Payment } from '../trial/payment.js'
import { ArrivalCounter } from '../trial/arrival-counter.js'
import { ratioTo, type Measure, type Scenario } from './scenario.js'

const SECONDS = 2

function measure(orderBy: (payment: Payment) => string): Measure {
  return async (trial) => {
    const { busOf, payCommand } = await loadWaybill()
    const Pay = payCommand({ orderBy })
    const counter = new ArrivalCounter(trial, { ordered: true })
    const bus = await busOf(trial)
    bus.handle(Pay, { delivery: 'at-least-once' }, counter.record)
    await bus.start()
    const burst = burstOf(counter, (payment) => bus.send(Pay, payment))
    return throughputOf(trial, counter, burst, SECONDS)
  }
}

export const hotKey: Scenario = {
  name: 'hot-key',
  title: 'One hot key',
  rounds: 5,
  published: true,
  contestants: { waybill: measure(() => 'one'), keys: measure(({ accountId }) => accountId) },
  rows: (broker) => [
    {
      id: 'keys',
      title: 'The same over 1,000 keys',
      metric: 'rate',
      of: 'waybill',
      against: ratioTo('keys'),
      ...(broker === 'kafka' && { target: { atLeast: 0.5 } }),
    },
  ],
}
