import { serverOf } from '../brokers.js'
import type { Contestant, Style } from '../contestants/contestant.js'
import { bare, CLIENT_TITLES, peer, PEER_TITLES, waybill } from '../contestants/index.js'
import { burstOf, throughputOf } from '../trial/load.js'
import { ArrivalCounter } from '../trial/arrival-counter.js'
import { ratioTo, type Measure, type Row, type Scenario } from './scenario.js'

const SECONDS = 2

function measure(contestant: Contestant, style: Style = {}): Measure {
  return async (trial) => {
    const counter = new ArrivalCounter(trial)
    const send = await contestant(trial, counter.record, style)
    return throughputOf(trial, counter, burstOf(counter, send), SECONDS)
  }
}

function against(contestant: string, title: string, atLeast: number): Row {
  return { id: contestant, title, metric: 'rate', of: 'waybill', against: ratioTo(contestant), target: { atLeast } }
}

export const throughput: Scenario = {
  name: 'throughput',
  title: 'Unordered',
  rounds: 5,
  published: true,
  contestants: {
    waybill: measure(waybill),
    bare: measure(bare),
    raw: measure(bare, { raw: true }),
    peer: measure(peer),
  },
  rows: (broker) => [
    against('bare', `${CLIENT_TITLES[serverOf(broker)]}, same validation and metadata`, 0.95),
    against('raw', `${CLIENT_TITLES[serverOf(broker)]}, with neither`, 0.8),
    against('peer', PEER_TITLES[serverOf(broker)], 1),
  ],
}
