import { writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { account, erlangFlags, host } from '../catalog.js'
import { nodeName, rabbitmqNodeConfig } from '../cluster/settings.js'
import type { Instance } from '../instance.js'
import type { Progress } from '../launcher.js'
import { installFromConda } from './install.js'
import type { Recipe } from './recipe.js'
import { pathWith, run } from './run.js'

/** RabbitMQ from conda-forge, with a port mapper of its own. In a cluster, the port mapper is a separate instance. */
export const rabbitmq: Recipe = async (instance, progress) => {
  const { directory, ports, cluster, configuration = '' } = instance
  const prefix = await installRabbitmq(instance, progress)
  const config = [
    `listeners.tcp.default = ${host}:${ports.client}`,
    `default_user = ${account.user}`,
    `default_pass = ${account.password}`,
    ...(cluster ? rabbitmqNodeConfig(cluster) : []),
    configuration,
  ]
  const plugins = /^auth_mechanisms.*EXTERNAL/m.test(configuration) ? 'rabbitmq_auth_mechanism_ssl' : ''
  if (cluster) await writeFile(join(directory, '.erlang.cookie'), cluster.id, { mode: 0o600 })
  await writeFile(join(directory, 'rabbitmq.conf'), `${config.join('\n')}\n`)
  await writeFile(join(directory, 'enabled_plugins'), `[${plugins}].\n`)
  const env = environment(instance, prefix)
  // If Erlang started epmd, it would detach under an unknown pid, and outlive the node.
  const portMapper = { file: join(prefix, 'bin/epmd'), args: [], env }
  const node = { file: join(prefix, 'lib/rabbitmq/sbin/rabbitmq-server'), args: [], env }
  if (!cluster) return [portMapper, node]
  return [cluster.portMapper === ports.control ? portMapper : node]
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

function environment({ directory, dataDirectory, ports, cluster }: Instance, prefix: string): NodeJS.ProcessEnv {
  return {
    PATH: pathWith(join(prefix, 'bin')),
    // Erlang keeps its cookie in HOME.
    HOME: directory,
    LC_ALL: 'C.UTF-8',
    // These flags reach every Erlang VM, including rabbitmqctl and the helper that the node starts while it boots.
    ERL_AFLAGS: `${erlangFlags} -start_epmd false -kernel inet_dist_use_interface {${host.replaceAll('.', ',')}}`,
    ERL_EPMD_ADDRESS: host,
    ERL_EPMD_PORT: String(cluster?.portMapper ?? ports.control),
    RABBITMQ_NODENAME: nodeName('rabbitmq', ports),
    RABBITMQ_DIST_PORT: String(ports.peer),
    RABBITMQ_CONFIG_FILE: join(directory, 'rabbitmq.conf'),
    RABBITMQ_ENABLED_PLUGINS_FILE: join(directory, 'enabled_plugins'),
    RABBITMQ_MNESIA_BASE: dataDirectory ?? join(directory, 'data'),
    RABBITMQ_LOG_BASE: directory,
    RABBITMQ_LOGS: '-',
  }
}
