import type { ContainerSpec } from './container.js'
import {
  account,
  erlangFlags,
  kafkaJvm,
  kafkaProperties,
  pinnedVersions,
  postgresArguments,
  redisArguments,
  type ServerKind,
} from './settings.js'

/** The servers that need no files of their own, and so run behind one published port. */
type PlainKind = Exclude<ServerKind, 'pgbouncer'>

const REPOSITORIES: Readonly<Record<PlainKind, string>> = {
  kafka: 'apache/kafka',
  rabbitmq: 'rabbitmq',
  nats: 'nats',
  sqs: 'kibertoad/fauxqs',
  postgres: 'postgres',
  redis: 'valkey/valkey',
  'redis-server': 'redis',
}

/** The image that the server's own makers publish. */
export function imageOf(kind: PlainKind, version: string = pinnedVersions[kind]): string {
  return `${REPOSITORIES[kind]}:${version}`
}

/** The container of a server whose clients connect to this address of the engine's host. */
export function serverSpec(
  kind: PlainKind,
  { host, port: outside }: { readonly host: string; readonly port: number },
  image: string,
): ContainerSpec {
  const at = (inside: number): Pick<ContainerSpec, 'image' | 'port'> => ({ image, port: { inside, host, outside } })
  // Connections through a published port do not come from the container's loopback address.
  const redisCommand = [...redisArguments, '--protected-mode', 'no']
  switch (kind) {
    case 'kafka':
      if (/redpanda/.test(image)) return { ...at(9092), command: redpandaCommand(`${host}:${outside}`) }
      return { ...at(9092), environment: kafkaEnvironment(`${host}:${outside}`) }
    case 'rabbitmq':
      return {
        ...at(5672),
        // The node keeps its data under its host name.
        hostname: 'rabbitmq',
        environment: {
          RABBITMQ_DEFAULT_USER: account.user,
          RABBITMQ_DEFAULT_PASS: account.password,
          RABBITMQ_SERVER_ADDITIONAL_ERL_ARGS: erlangFlags,
        },
      }
    case 'nats':
      return { ...at(4222), command: ['--jetstream', '--store_dir', '/data', '--http_port', '8222'] }
    case 'sqs':
      // The emulator's persistence stays off: with it, a message is lost when its visibility is set to 0.
      // MOTO_PORT is for moto's image, which has another port by default.
      return { ...at(4566), inMemory: true, environment: /moto/.test(image) ? { MOTO_PORT: '4566' } : undefined }
    case 'postgres':
      return {
        ...at(5432),
        command: ['postgres', ...postgresArguments],
        environment: { POSTGRES_USER: account.user, POSTGRES_PASSWORD: account.password },
      }
    case 'redis':
      return { ...at(6379), command: ['valkey-server', ...redisCommand] }
    case 'redis-server':
      return { ...at(6379), command: ['redis-server', ...redisCommand] }
  }
}

function kafkaEnvironment(advertised: string): Record<string, string> {
  const properties = kafkaProperties({ bind: '0.0.0.0', client: 9092, advertised, internal: 9094, controller: 9093 })
  return {
    // Apache's image has a default, and Confluent's does not.
    CLUSTER_ID: 'd2F5YmlsbC1rYWZrYS0wMQ',
    ...Object.fromEntries(
      Object.entries(properties).map(([key, value]) => [`KAFKA_${key.toUpperCase().replaceAll('.', '_')}`, value]),
    ),
    KAFKA_LOG_DIRS: '/var/lib/kafka/data',
    // The performance flags stay the image's: its class archive was made with its own collector.
    KAFKA_HEAP_OPTS: kafkaJvm.heap.join(' '),
  }
}

/** Redpanda's own mode for containers is not used, since it turns off the syncing of writes. */
function redpandaCommand(advertised: string): string[] {
  const listener = ['--kafka-addr', '0.0.0.0:9092', '--advertise-kafka-addr', advertised]
  return [
    'redpanda',
    'start',
    ...listener,
    '--smp',
    '1',
    '--overprovisioned',
    '--reserve-memory',
    '0M',
    '--check=false',
  ]
}
