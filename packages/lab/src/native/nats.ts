import { join } from 'node:path'
import { configureNats } from '../configuration/nats.js'
import { install } from './install.js'
import type { Recipe } from './recipe.js'
import { run } from './run.js'
import { go } from './tools.js'

/** NATS with JetStream, built from its Go module. */
export const nats: Recipe = async (instance, progress) => {
  const { version } = instance
  const home = await install({ name: 'nats-server', version }, progress, async (bin) => {
    const args = ['install', `github.com/nats-io/nats-server/v2@v${version}`]
    await run({ file: await go(progress), args, env: { GOBIN: bin, CGO_ENABLED: '0' }, cwd: bin })
  })
  return [{ file: join(home, 'nats-server'), args: await configureNats(instance) }]
}
