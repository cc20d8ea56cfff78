import { CONTRACT, SERVICE } from '../contestants/envelope.js'
import { ArrivalCounter } from '../trial/arrival-counter.js'
import { messageCostOf } from '../trial/message-cost.js'
import { paymentSchema } from '../trial/payment.js'
import { ratioTo, type Measure, type Scenario } from './scenario.js'

/** It builds its own bus, since the other scenarios' helpers import names that the release lacks. */
const measure: Measure = async (trial) => {
  const { command, createBus, transportFromUrl } = await import('waybill')
  const Pay = command(CONTRACT, { schema: paymentSchema })
  const counter = new ArrivalCounter(trial)
  const bus = createBus({ service: SERVICE, transport: await transportFromUrl(trial.url) })
  trial.defer(() => bus.stop())
  bus.handle(Pay, { delivery: 'at-least-once' }, counter.record)
  await bus.start()
  const [cost] = await messageCostOf(trial, counter, (payment) => bus.send(Pay, payment))
  return cost
}

const half = { of: 'waybill', against: ratioTo('release'), target: { atMost: 0.5 } }

export const core: Scenario = {
  name: 'core',
  title: 'One message, with no broker',
  rounds: 5,
  inMemory: true,
  contestants: { waybill: measure, release: measure },
  rows: () => [
    { id: 'cpu', title: 'CPU time, against 0.1.0', metric: 'cpuUs', ...half },
    { id: 'allocated', title: 'Allocation, against 0.1.0', metric: 'allocatedKb', ...half },
  ],
}
