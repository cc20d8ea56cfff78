import { writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { account, erlangFlags, host } from '../catalog.js'
import type { Instance } from '../instance.js'
import type { Progress } from '../launcher.js'
import { installFromConda } from './install.js'
import type { Recipe } from './recipe.js'
import { pathWith, run } from './run.js'

/** RabbitMQ from conda-forge, with a port mapper of its own. */
export const rabbitmq: Recipe = async (instance, progress) => {
  const { directory, ports } = instance
  const prefix = await installRabbitmq(instance, progress)
  const config = [
    `listeners.tcp.default = ${host}:${ports.client}`,
    `default_user = ${account.user}`,
    `default_pass = ${account.password}`,
  ]
  await writeFile(join(directory, 'rabbitmq.conf'), `${config.join('\n')}\n`)
  await writeFile(join(directory, 'enabled_plugins'), '[].\n')
  const env = environment(instance, prefix)
  return [
    // Left to Erlang, epmd would detach under a pid that nobody knows, and outlive the node.
    { file: join(prefix, 'bin/epmd'), args: [], env },
    { file: join(prefix, 'lib/rabbitmq/sbin/rabbitmq-server'), args: [], env },
  ]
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

function environment({ directory, ports }: Instance, prefix: string): NodeJS.ProcessEnv {
  return {
    PATH: pathWith(join(prefix, 'bin')),
    // Erlang keeps its cookie there.
    HOME: directory,
    LC_ALL: 'C.UTF-8',
    // These reach every Erlang VM, including rabbitmqctl and the helper that the node starts while it boots.
    ERL_AFLAGS: `${erlangFlags} -start_epmd false -kernel inet_dist_use_interface {${host.replaceAll('.', ',')}}`,
    ERL_EPMD_ADDRESS: host,
    ERL_EPMD_PORT: String(ports.control),
    RABBITMQ_NODENAME: `rabbit-${ports.client}@localhost`,
    RABBITMQ_DIST_PORT: String(ports.peer),
    RABBITMQ_CONFIG_FILE: join(directory, 'rabbitmq.conf'),
    RABBITMQ_ENABLED_PLUGINS_FILE: join(directory, 'enabled_plugins'),
    RABBITMQ_MNESIA_BASE: join(directory, 'data'),
    RABBITMQ_LOG_BASE: directory,
    RABBITMQ_LOGS: '-',
  }
}
