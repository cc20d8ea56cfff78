/** The brokers that `startBroker` can start. */
export const brokerNames = ['kafka', 'rabbitmq', 'nats', 'sqs'] as const

/** A broker that `startBroker` can start. `sqs` is fauxqs, an emulator of SQS and SNS. */
export type BrokerName = (typeof brokerNames)[number]

/** `redis` is Valkey, and `redis-server` is Redis itself. */
export type ServerKind = BrokerName | 'postgres' | 'redis' | 'redis-server' | 'pgbouncer'

/** The versions that Waybill is tested on, natively and in containers. That of `sqs` is fauxqs's. */
export const pinnedVersions: Readonly<Record<ServerKind, string>> = {
  kafka: '4.4.0',
  rabbitmq: '4.2.5',
  nats: '2.14.8',
  sqs: '2.8.0',
  postgres: '18.6',
  redis: '9.1.0',
  'redis-server': '8.8.0',
  // Natively, the lab takes the PgBouncer of the machine or of its distribution, in any version.
  pgbouncer: 'system',
}

export const loopback = '127.0.0.1'

/** The account on RabbitMQ and PostgreSQL. */
export const account = { user: 'waybill', password: 'waybill' } as const

/** Where a Kafka node listens, and what it tells its clients. */
export interface KafkaListeners {
  bind: string
  client: number
  /** `HOST:PORT`. */
  advertised: string
  internal: number
  controller: number
}

/** Kafka's settings, apart from its data directory. */
export function kafkaProperties(listeners: KafkaListeners): Record<string, string> {
  const { bind, client, advertised, internal, controller } = listeners
  return {
    'node.id': '1',
    'process.roles': 'broker,controller',
    'controller.quorum.voters': `1@${loopback}:${controller}`,
    'controller.listener.names': 'CONTROLLER',
    // The broker's calls to itself, such as transaction markers, must not pass through a fault proxy.
    'inter.broker.listener.name': 'INTERNAL',
    listeners: `CLIENT://${bind}:${client},INTERNAL://${loopback}:${internal},CONTROLLER://${loopback}:${controller}`,
    'advertised.listeners': `CLIENT://${advertised},INTERNAL://${loopback}:${internal}`,
    'listener.security.protocol.map': 'CLIENT:PLAINTEXT,INTERNAL:PLAINTEXT,CONTROLLER:PLAINTEXT',
    'auto.create.topics.enable': 'false',
    'group.initial.rebalance.delay.ms': '0',
    'group.min.session.timeout.ms': '1000',
    'offsets.topic.num.partitions': '2',
    'offsets.topic.replication.factor': '1',
    'transaction.state.log.num.partitions': '2',
    'transaction.state.log.replication.factor': '1',
    'transaction.state.log.min.isr': '1',
    // The default of 128 MiB would take a quarter of the heap.
    'log.cleaner.dedupe.buffer.size': '16777216',
  }
}

/** Kafka's JVM: a small heap, and the compiler and collector that start fastest on few cores. */
export const kafkaJvm = {
  heap: ['-Xms128m', '-Xmx512m'],
  performance: ['-XX:+UseSerialGC', '-XX:TieredStopAtLevel=1', '-XX:-UsePerfData'],
} as const

/** Idle Erlang schedulers spin by default, which starves the other servers on a small machine. */
export const erlangFlags = '+sbwt none +sbwtdcpu none +sbwtdio none'

/** PostgreSQL's settings. */
export const postgresArguments = ['-c', 'max_connections=500'] as const

/** Valkey's and Redis's settings. With `everysec`, a write can be acknowledged before it has left the process. */
export const redisArguments = ['--appendonly', 'yes', '--appendfsync', 'always'] as const

/** The URL of a server whose clients connect to `host` and `port`. */
export function urlOf(kind: ServerKind, port: number, host: string = loopback): string {
  const address = `${host}:${port}`
  const login = `${account.user}:${account.password}`
  switch (kind) {
    case 'kafka':
    case 'nats':
      return `${kind}://${address}`
    case 'rabbitmq':
      return `amqp://${login}@${address}`
    case 'sqs':
      // With credentials in the URL, the SDK never looks for real ones.
      return `sqs://dummy:dummy@us-east-1?endpoint=http://${address}`
    case 'postgres':
    case 'pgbouncer':
      return `postgres://${login}@${address}/postgres`
    case 'redis':
    case 'redis-server':
      return `redis://${address}`
  }
}
