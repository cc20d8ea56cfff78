import { setTimeout as sleep } from 'node:timers/promises'
import { serverOf, type Server } from '../brokers.js'
import type { Contestant } from '../contestants/contestant.js'
import { orderedPeer, PEER_TITLES, waybill } from '../contestants/index.js'
import { burstOf, throughputOf } from '../trial/load.js'
import type { Payment } from '../trial/payment.js'
import { ArrivalCounter } from '../trial/arrival-counter.js'
import { ratioTo, type Measure, type Scenario } from './scenario.js'

const HANDLER_MS = 10
const TARGETS: Record<Server, number> = { kafka: 10, rabbitmq: 40, nats: 40, sqs: 15 }

function measure(contestant: Contestant, seconds: number): Measure {
  return async (trial) => {
    const counter = new ArrivalCounter(trial, { ordered: true })
    const busy = new Set<string>()
    const handle = async (payment: Payment): Promise<void> => {
      // Runs of equal length finish in the order in which they began, even if they overlap.
      if (busy.has(payment.accountId)) trial.fail(new Error(`Two payments of ${payment.accountId} ran at once.`))
      busy.add(payment.accountId)
      await sleep(HANDLER_MS)
      busy.delete(payment.accountId)
      counter.record(payment)
    }
    return throughputOf(trial, counter, burstOf(counter, await contestant(trial, handle, { ordered: true })), seconds)
  }
}

export const ordered: Scenario = {
  name: 'ordered',
  title: 'In order, 10 ms handler',
  rounds: 5,
  published: true,
  // The handler's duration sets the peer's rate, so a short run is enough.
  contestants: { waybill: measure(waybill, 2), peer: measure(orderedPeer, 0.6) },
  rows: (broker) => [
    {
      id: 'peer',
      title:
        broker === 'kafka'
          ? 'kafkajs `eachMessage` on 6 partitions'
          : `${PEER_TITLES[serverOf(broker)]}, one at a time`,
      metric: 'rate',
      of: 'waybill',
      against: ratioTo('peer'),
      target: { atLeast: TARGETS[serverOf(broker)] },
    },
  ],
}
