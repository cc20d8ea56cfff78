import { writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { account, host } from '../catalog.js'
import type { Instance } from '../instance.js'

/** Writes PgBouncer's files, for transaction mode, and gives its arguments. */
export async function configurePgbouncer({ directory, ports, upstreamPort }: Instance): Promise<string[]> {
  if (upstreamPort === undefined) throw new Error('PgBouncer needs the port of a PostgreSQL as upstreamPort.')
  const users = join(directory, 'users.txt')
  const settings = join(directory, 'pgbouncer.ini')
  await writeFile(users, `"${account.user}" "${account.password}"\n`)
  await writeFile(
    settings,
    `[databases]
* = host=${host} port=${upstreamPort}
[pgbouncer]
listen_addr = ${host}
listen_port = ${ports.client}
unix_socket_dir =
auth_type = scram-sha-256
auth_file = ${users}
pool_mode = transaction
default_pool_size = 4
server_round_robin = 1
`,
  )
  return [settings]
}
