import type { BrokerName } from '../support/targets.js'

export const BROKER_NAMES: Readonly<Record<BrokerName, string>> = {
  kafka: 'Kafka',
  rabbitmq: 'RabbitMQ',
  nats: 'NATS',
  sqs: 'SQS (emulator)',
}

export interface Pair {
  /** Such as `rabbitmq-kafka`. */
  readonly id: string
  readonly from: BrokerName
  readonly to: BrokerName
}

export function pairOf(from: BrokerName, to: BrokerName): Pair {
  return { id: `${from}-${to}`, from, to }
}

const BROKERS = Object.keys(BROKER_NAMES) as BrokerName[]

/** The twelve ordered pairs, and Kafka to a second Kafka server. */
export const PAIRS: readonly Pair[] = [
  ...BROKERS.flatMap((from) => BROKERS.filter((to) => to !== from).map((to) => pairOf(from, to))),
  pairOf('kafka', 'kafka'),
]
