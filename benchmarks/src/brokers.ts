/** What a trial can run on. */
export const BROKERS = ['kafka', 'rabbitmq', 'nats', 'sqs', 'memory'] as const
export type Broker = (typeof BROKERS)[number]

/** A broker that is a server, and so has a client and peers to compare with. */
export type Server = Exclude<Broker, 'memory'>

export const BROKER_TITLES: Record<Broker, string> = {
  kafka: 'Kafka',
  rabbitmq: 'RabbitMQ',
  nats: 'JetStream',
  sqs: 'SQS emulator',
  memory: 'Memory',
}

/** For the scenarios that need a server. */
export function serverOf(broker: Broker): Server {
  if (broker === 'memory') throw new Error('This scenario needs a server.')
  return broker
}
