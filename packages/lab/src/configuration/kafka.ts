import { kafkaProperties } from '@waybill/containers/internal'
import { randomBytes } from 'node:crypto'
import { existsSync } from 'node:fs'
import { writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { host } from '../catalog.js'
import { kafkaNodeProperties } from '../cluster/settings.js'
import type { Instance } from '../instance.js'

/** A caller's configuration appends to these properties, since only the lab knows the ports of its own listeners. */
const LISTENER_LISTS = ['listeners', 'advertised.listeners', 'listener.security.protocol.map']

/** Writes a node's properties. Gives their path and, before its first start, the arguments of Kafka's storage tool. */
export async function configureKafka(instance: Instance): Promise<{ config: string; format?: string[] }> {
  const { directory, dataDirectory, ports, cluster, configuration = '' } = instance
  const data = dataDirectory ?? join(directory, 'data')
  const config = join(directory, 'server.properties')
  const properties = kafkaProperties({
    bind: host,
    client: ports.client,
    advertised: `${host}:${ports.client}`,
    internal: ports.peer,
    controller: ports.control,
  })
  if (cluster) Object.assign(properties, kafkaNodeProperties(ports, cluster))
  for (const [, key = '', value = ''] of configuration.matchAll(/^\s*([\w.-]+)=(.*)$/gm)) {
    properties[key] = LISTENER_LISTS.includes(key) ? `${properties[key] ?? ''},${value}` : value
  }
  const lines = Object.entries({ ...properties, 'log.dirs': data }).map(([key, value]) => `${key}=${value}\n`)
  await writeFile(config, lines.join(''))

  if (existsSync(join(data, 'meta.properties'))) return { config }
  const id = cluster?.id ?? randomBytes(16).toString('base64url')
  return { config, format: ['format', `--cluster-id=${id}`, '--config', config] }
}
