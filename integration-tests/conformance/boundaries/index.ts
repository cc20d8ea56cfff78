import { inContext, type Boundary } from './boundary.js'
import { dropsRepeatedId, measureWindow, redeliversDespiteDedup, storesRepeatedId } from './dedup.js'
import { hidesAbortedTransactions, idempotentProducerLosesAMessage } from './kafka.js'

export type { Boundary } from './boundary.js'

const DEDUPLICATING = [
  ['nats', 'JetStream'],
  ['sqs', 'SQS FIFO (on an emulator)'],
] as const

/** Experiments on where each broker's own "exactly-once" ends. */
export const boundaries: readonly Boundary[] = [
  {
    broker: 'kafka',
    title: 'Aborted Kafka transactions stay unseen by a Waybill handler',
    run: inContext(hidesAbortedTransactions),
  },
  {
    broker: 'kafka',
    title:
      "kafkajs's idempotent producer loses one concurrent send and repeats another when an acknowledgement is lost",
    run: inContext(idempotentProducerLosesAMessage),
  },
  { broker: 'rabbitmq', title: 'RabbitMQ stores a repeated id twice', run: inContext(storesRepeatedId) },
  ...DEDUPLICATING.flatMap(([broker, name]): Boundary[] => [
    { broker, title: `${name} drops a repeated id, whatever its payload`, run: inContext(dropsRepeatedId) },
    { broker, title: `${name} takes an id again after its window`, slow: true, run: inContext(measureWindow) },
    {
      broker,
      title: `${name} delivers a message twice when its acknowledgement is lost, despite dedup on send`,
      run: inContext(redeliversDespiteDedup),
    },
  ]),
]
