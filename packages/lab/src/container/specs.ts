import { imageOf, kafkaJvm, serverSpec, type ContainerSpec } from '@waybill/containers/internal'
import { existsSync } from 'node:fs'
import { dirname } from 'node:path'
import { host } from '../catalog.js'
import { configureKafka } from '../configuration/kafka.js'
import { configureNats } from '../configuration/nats.js'
import { configurePgbouncer } from '../configuration/pgbouncer.js'
import { configureRabbitmq, isPortMapper, rabbitmqEnvironment } from '../configuration/rabbitmq.js'
import type { Instance } from '../instance.js'

const PGBOUNCER_IMAGE = 'ghcr.io/cloudnative-pg/pgbouncer:1.25.2'

/** PgBouncer refuses to run as root. */
const NOBODY = '65534:65534'

/**
 * A plain server runs as `waybill/containers` runs it. Any other takes only its programs from the image: it has the
 * files, ports and user of a native one, so that tests and other nodes find it in the same places.
 */
export async function specOf(instance: Instance): Promise<ContainerSpec> {
  const { kind, version, ports, directory, dataDirectory, configuration, cluster, gid } = instance
  if (kind === 'pgbouncer') {
    const command = await configurePgbouncer(instance)
    return { image: PGBOUNCER_IMAGE, entrypoint: ['/usr/bin/pgbouncer'], command, user: NOBODY, folders: [directory] }
  }
  const image = imageOf(kind, version)
  const isPlain = [configuration, cluster, dataDirectory].every((each) => each === undefined)
  if (isPlain) return serverSpec(kind, { host, port: ports.client }, image)
  const folders = [directory, ...(dataDirectory === undefined ? [] : [dataDirectory]), ...foldersNamedIn(configuration)]
  const user = `${process.getuid?.() ?? 0}:${gid ?? process.getgid?.() ?? 0}`
  return { image, user, folders: [...new Set(folders)], ...(await programOf(instance)) }
}

async function programOf(instance: Instance): Promise<Pick<ContainerSpec, 'entrypoint' | 'command' | 'environment'>> {
  const { kind, directory, cluster } = instance
  if (kind === 'nats') return { command: await configureNats(instance) }
  if (kind === 'rabbitmq') {
    await configureRabbitmq(instance)
    const node = cluster ? 'exec rabbitmq-server' : 'epmd -daemon && exec rabbitmq-server'
    const command = [isPortMapper(instance) ? 'exec epmd' : node]
    return { entrypoint: ['sh', '-c'], command, environment: rabbitmqEnvironment(instance) }
  }
  if (kind !== 'kafka') throw new Error(`In a container, ${kind} takes no configuration and no disk of its own.`)
  const { config, format = [] } = await configureKafka(instance)
  // A restart runs the same command, on storage that is already formatted.
  const script =
    '/opt/kafka/bin/kafka-run-class.sh kafka.tools.StorageTool "$@" --ignore-formatted && ' +
    'exec /opt/kafka/bin/kafka-server-start.sh "$0"'
  const environment = {
    KAFKA_HEAP_OPTS: kafkaJvm.heap.join(' '),
    KAFKA_JVM_PERFORMANCE_OPTS: kafkaJvm.performance.join(' '),
    KAFKA_OPTS: '-Djava.net.preferIPv4Stack=true',
    // By default, JMX would listen on every interface of the host.
    KAFKA_JMX_OPTS: '-Dwaybill.jmx=off',
    LOG_DIR: directory,
  }
  return { entrypoint: ['bash', '-c', script], command: [config, ...format], environment }
}

/** The folders of the certificates and other files that a configuration names by absolute paths. */
function foldersNamedIn(configuration = ''): string[] {
  const paths = configuration.match(/(?<=[\s="'])(\/[\w.-]+){3,}/g) ?? []
  return paths.filter((path) => existsSync(path)).map((path) => dirname(path))
}
