import type { Contestant } from '../contestants/contestant.js'
import { bare, waybill } from '../contestants/index.js'
import { burstOf, latencyOf, warmUp } from '../trial/load.js'
import { ArrivalCounter } from '../trial/arrival-counter.js'
import { differenceFrom, type Measure, type Scenario } from './scenario.js'

const WARM_UP_SECONDS = 0.7
const SECONDS = 2.5

export function measureLatency(contestant: Contestant): Measure {
  return async (trial) => {
    const counter = new ArrivalCounter(trial)
    const send = await contestant(trial, counter.record, { trickle: true })
    // Warm up with bursts: at the paced rate, V8 would take minutes to optimise the code.
    await warmUp(burstOf(counter, send), WARM_UP_SECONDS * trial.scale)
    return latencyOf(trial, counter, send, SECONDS)
  }
}

const both = { of: 'waybill', against: differenceFrom('bare') }

export const latency: Scenario = {
  name: 'latency',
  title: 'Latency',
  rounds: 5,
  published: true,
  contestants: { waybill: measureLatency(waybill), bare: measureLatency(bare) },
  rows: () => [
    {
      id: 'p50',
      title: 'p50 against the fastest client',
      metric: 'p50Ms',
      withCpu: true,
      ...both,
      target: { atMost: 1 },
    },
    { id: 'p99', title: 'p99 against the fastest client', metric: 'p99Ms', ...both, target: { atMost: 3 } },
  ],
}
