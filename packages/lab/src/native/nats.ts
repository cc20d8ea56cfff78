import { writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { host } from '../catalog.js'
import { natsNodeArguments } from '../cluster/settings.js'
import { install } from './install.js'
import type { Recipe } from './recipe.js'
import { run } from './run.js'
import { go } from './tools.js'

/** NATS with JetStream, built from its Go module. */
export const nats: Recipe = async ({ directory, dataDirectory, version, ports, cluster, configuration }, progress) => {
  const home = await install({ name: 'nats-server', version }, progress, async (bin) => {
    const args = ['install', `github.com/nats-io/nats-server/v2@v${version}`]
    await run({ file: await go(progress), args, env: { GOBIN: bin, CGO_ENABLED: '0' }, cwd: bin })
  })
  const args = [
    '--addr',
    host,
    '--port',
    String(ports.client),
    '--jetstream',
    '--store_dir',
    dataDirectory ?? join(directory, 'data'),
  ]
  if (cluster) args.push(...natsNodeArguments(ports, cluster))
  if (configuration !== undefined) {
    const file = join(directory, 'nats.conf')
    await writeFile(file, configuration)
    args.push('--config', file)
  }
  return [{ file: join(home, 'nats-server'), args }]
}
