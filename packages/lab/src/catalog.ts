/** The servers that `up` starts and that tests share. */
export const serverNames = ['kafka', 'rabbitmq', 'nats', 'sqs', 'postgres', 'redis'] as const

/** A shared server. `redis` is Valkey. */
export type ServerName = (typeof serverNames)[number]

/** What `startServer` can start: every shared server, `redis-server`, which is Redis itself, and `pgbouncer`. */
export const serverKinds = [...serverNames, 'redis-server', 'pgbouncer'] as const

/** One of {@link serverKinds}. */
export type ServerKind = (typeof serverKinds)[number]

/** The version of each server, for both launchers and for `docker-compose.yml`. That of `sqs` is fauxqs's. */
export const versions: Readonly<Record<ServerKind, string>> = {
  kafka: '4.4.0',
  rabbitmq: '4.2.5',
  nats: '2.14.8',
  sqs: '2.8.0',
  postgres: '18.6',
  redis: '9.1.0',
  'redis-server': '8.8.0',
  // The lab takes the PgBouncer of the machine or of its distribution, in any version.
  pgbouncer: 'system',
}

/** The versions of what builds or runs a server, where the machine has nothing suitable. */
export const toolVersions = { go: '1.26.3', maven: '3.9.16', nodejs: '24.16.0', openjdk: '21.0.10' } as const

/** The only address on which the lab listens. */
export const host = '127.0.0.1'

/** The account on RabbitMQ and PostgreSQL. */
export const account = { user: 'waybill', password: 'waybill' } as const

/** Where a Kafka node listens, and what it tells its clients. */
export interface KafkaListeners {
  bind: string
  client: number
  advertised: number
  internal: number
  controller: number
}

/** Kafka's settings, apart from its data directory. */
export function kafkaProperties(listeners: KafkaListeners): Record<string, string> {
  const { bind, client, advertised, internal, controller } = listeners
  return {
    'node.id': '1',
    'process.roles': 'broker,controller',
    'controller.quorum.voters': `1@${host}:${controller}`,
    'controller.listener.names': 'CONTROLLER',
    // The broker's calls to itself, such as transaction markers, must not pass through a fault proxy.
    'inter.broker.listener.name': 'INTERNAL',
    listeners: `CLIENT://${bind}:${client},INTERNAL://${host}:${internal},CONTROLLER://${host}:${controller}`,
    'advertised.listeners': `CLIENT://${host}:${advertised},INTERNAL://${host}:${internal}`,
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

/** The URL of a server whose clients connect to `port`. */
export function urlOf(kind: ServerKind, port: number): string {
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
