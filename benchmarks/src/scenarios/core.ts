import { randomUUID } from 'node:crypto'
import { batcher } from '../contestants/batcher.js'
import { CONTRACT, decode, encode, SERVICE } from '../contestants/envelope.js'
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

/** What any library must do: validate, name and encode a payment, confirm it later, and decode and validate it again. */
const measureWithoutBus: Measure = async (trial) => {
  const counter = new ArrivalCounter(trial)
  const utf8 = new TextDecoder('utf-8', { fatal: true })
  const send = batcher<{ id: string; body: Buffer }>({ size: 1000, inFlight: 1 }, (messages) => {
    for (const { body } of messages) counter.record(decode(utf8.decode(body), false))
    return Promise.resolve()
  })
  const [cost] = await messageCostOf(trial, counter, (payment) =>
    send({ id: randomUUID(), body: Buffer.from(encode(payment, false)) }),
  )
  return cost
}

const least = { of: 'bare', against: ratioTo('release') }
const half = { of: 'waybill', against: ratioTo('release'), target: { atMost: 0.5 } }

export const core: Scenario = {
  name: 'core',
  title: 'No broker',
  rounds: 5,
  published: true,
  inMemory: true,
  contestants: { waybill: measure, release: measure, bare: measureWithoutBus },
  rows: () => [
    { id: 'cpu', title: 'CPU time, against 0.1.0', metric: 'cpuUs', ...half },
    { id: 'allocated', title: 'Allocation, against 0.1.0', metric: 'allocatedKb', ...half },
    { id: 'bare-cpu', title: 'Only zod, JSON and an id: CPU time, against 0.1.0', metric: 'cpuUs', ...least },
    {
      id: 'bare-allocated',
      title: 'Only zod, JSON and an id: allocation, against 0.1.0',
      metric: 'allocatedKb',
      ...least,
    },
  ],
}
