import { writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { host } from '../catalog.js'
import { natsNodeArguments } from '../cluster/settings.js'
import type { Instance } from '../instance.js'

/** Writes a server's configuration file, if it has one, and gives its arguments. */
export async function configureNats({
  directory,
  dataDirectory,
  ports,
  cluster,
  configuration,
}: Instance): Promise<string[]> {
  const data = dataDirectory ?? join(directory, 'data')
  const args = ['--addr', host, '--port', String(ports.client), '--jetstream', '--store_dir', data]
  if (cluster) args.push(...natsNodeArguments(ports, cluster))
  if (configuration === undefined) return args
  const file = join(directory, 'nats.conf')
  await writeFile(file, configuration)
  return [...args, '--config', file]
}
