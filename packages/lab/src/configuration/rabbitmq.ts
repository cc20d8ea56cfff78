import { erlangFlags } from '@waybill/containers/internal'
import { writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { account, host } from '../catalog.js'
import { nodeName, rabbitmqNodeConfig } from '../cluster/settings.js'
import type { Instance } from '../instance.js'

/** Writes the files that {@link rabbitmqEnvironment} names. */
export async function configureRabbitmq({ directory, ports, cluster, configuration = '' }: Instance): Promise<void> {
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
}

/** The variables of a node, of its port mapper and of `rabbitmqctl`. */
export function rabbitmqEnvironment({ directory, dataDirectory, ports, cluster }: Instance): Record<string, string> {
  return {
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

/** Whether the instance is no node, but the port mapper that the nodes of a cluster share. */
export function isPortMapper({ cluster, ports }: Instance): boolean {
  return cluster?.portMapper === ports.control
}
