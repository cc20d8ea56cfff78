import type { Contestant } from '../contestants/contestant.js'
import { loadWaybill, waybill } from '../contestants/index.js'
import { measureLatency } from './latency.js'
import { ratioTo, type Measure, type Scenario } from './scenario.js'

/** A payment arrives when its reply does. */
const asking: Contestant = async (trial, handle) => {
  const { busOf, payQuery } = await loadWaybill()
  const Pay = payQuery()
  const bus = await busOf(trial, { sends: [Pay] })
  bus.respond(Pay, { delivery: 'at-least-once' }, (payment) => payment)
  await bus.start()
  return (payment) => bus.request(Pay, payment).then(handle)
}

const twiceOneWay: Measure = async (trial) => {
  const { p50Ms = NaN, cpuUs = NaN } = await measureLatency(waybill)(trial)
  return { p50Ms: 2 * p50Ms, cpuUs: 2 * cpuUs }
}

export const requests: Scenario = {
  name: 'requests',
  title: 'From request to reply, at 200 requests a second',
  rounds: 5,
  contestants: { waybill: measureLatency(asking), 'one-way': twiceOneWay },
  rows: () => [
    {
      id: 'p50',
      title: 'p50 against two one-way sends',
      metric: 'p50Ms',
      withCpu: true,
      of: 'waybill',
      against: ratioTo('one-way'),
      target: { atMost: 1.3 },
    },
    { id: 'p99', title: 'p99', metric: 'p99Ms', of: 'waybill' },
  ],
}
