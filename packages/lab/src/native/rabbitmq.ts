import { join } from 'node:path'
import { configureRabbitmq, isPortMapper, rabbitmqEnvironment } from '../configuration/rabbitmq.js'
import type { Instance } from '../instance.js'
import type { Progress } from '../launcher.js'
import { installFromConda } from './install.js'
import type { Recipe } from './recipe.js'
import { pathWith, run } from './run.js'

/** RabbitMQ from conda-forge, with a port mapper of its own. In a cluster, the port mapper is a separate instance. */
export const rabbitmq: Recipe = async (instance, progress) => {
  const prefix = await installRabbitmq(instance, progress)
  await configureRabbitmq(instance)
  const env = environment(instance, prefix)
  // If Erlang started epmd, it would detach under an unknown pid, and outlive the node.
  const portMapper = { file: join(prefix, 'bin/epmd'), args: [], env }
  const node = { file: join(prefix, 'lib/rabbitmq/sbin/rabbitmq-server'), args: [], env }
  if (!instance.cluster) return [portMapper, node]
  return [isPortMapper(instance) ? portMapper : node]
}

/** Runs `rabbitmqctl` against a native node. */
export async function rabbitmqctl(instance: Instance, args: readonly string[]): Promise<string> {
  const prefix = await installRabbitmq(instance, () => undefined)
  const file = join(prefix, 'lib/rabbitmq/sbin/rabbitmqctl')
  return run({ file, args, env: environment(instance, prefix), cwd: instance.directory })
}

function installRabbitmq({ version }: Instance, progress: Progress): Promise<string> {
  return installFromConda({ name: 'rabbitmq-server', version }, progress)
}

function environment(instance: Instance, prefix: string): NodeJS.ProcessEnv {
  return { PATH: pathWith(join(prefix, 'bin')), ...rabbitmqEnvironment(instance) }
}
