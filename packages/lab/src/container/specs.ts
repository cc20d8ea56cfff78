import {
  account,
  erlangFlags,
  kafkaJvm,
  kafkaProperties,
  postgresArguments,
  redisArguments,
  toolVersions,
  versions,
  type ServerKind,
} from '../catalog.js'
import { fauxqsProgram } from '../fauxqs-program.js'

/** How a server runs in a container. The field names are those of a Compose service, apart from `port`. */
export interface ContainerSpec {
  image: string
  /** The port inside the container to which clients connect. */
  port: number
  hostname?: string
  command?: string[]
  environment?: Record<string, string>
}

// Connections through a published port do not come from the container's loopback address.
const redisCommand = [...redisArguments, '--protected-mode', 'no']

/** The container of a server whose clients are told to connect to `advertisedPort` on the host. */
export function containerSpec(kind: ServerKind, advertisedPort: number): ContainerSpec {
  const version = versions[kind]
  switch (kind) {
    case 'kafka':
      return { image: `apache/kafka:${version}`, port: 9092, environment: kafkaEnvironment(advertisedPort) }
    case 'rabbitmq':
      return {
        image: `rabbitmq:${version}`,
        port: 5672,
        // The node keeps its data under its host name.
        hostname: 'rabbitmq',
        environment: {
          RABBITMQ_DEFAULT_USER: account.user,
          RABBITMQ_DEFAULT_PASS: account.password,
          RABBITMQ_SERVER_ADDITIONAL_ERL_ARGS: erlangFlags,
        },
      }
    case 'nats':
      return { image: `nats:${version}`, port: 4222, command: ['--jetstream', '--store_dir', '/data'] }
    case 'sqs':
      // The npm package, so that both launchers run the same emulator.
      return {
        image: `node:${toolVersions.nodejs}-slim`,
        port: 4566,
        command: [
          'sh',
          '-c',
          `mkdir -p /app && cd /app && npm install --ignore-scripts fauxqs@${version} && printenv PROGRAM > main.mjs && exec node main.mjs 0.0.0.0 4566 /data`,
        ],
        environment: { PROGRAM: fauxqsProgram },
      }
    case 'postgres':
      return {
        image: `postgres:${version}`,
        port: 5432,
        command: ['postgres', ...postgresArguments],
        environment: { POSTGRES_USER: account.user, POSTGRES_PASSWORD: account.password },
      }
    case 'redis':
      return { image: `valkey/valkey:${version}`, port: 6379, command: ['valkey-server', ...redisCommand] }
    case 'redis-server':
      return { image: `redis:${version}`, port: 6379, command: ['redis-server', ...redisCommand] }
    case 'pgbouncer':
      throw new Error('PgBouncer runs only as a native process.')
  }
}

function kafkaEnvironment(advertised: number): Record<string, string> {
  const properties = kafkaProperties({ bind: '0.0.0.0', client: 9092, advertised, internal: 9094, controller: 9093 })
  return {
    ...Object.fromEntries(
      Object.entries(properties).map(([key, value]) => [`KAFKA_${key.toUpperCase().replaceAll('.', '_')}`, value]),
    ),
    KAFKA_LOG_DIRS: '/var/lib/kafka/data',
    // The performance flags stay the image's: its class archive was made with its own collector.
    KAFKA_HEAP_OPTS: kafkaJvm.heap.join(' '),
  }
}
