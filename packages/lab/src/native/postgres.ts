import { existsSync } from 'node:fs'
import { chown, mkdir, rm, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { account, host, postgresArguments } from '../catalog.js'
import { installFromConda } from './install.js'
import type { Recipe } from './recipe.js'
import { run } from './run.js'
import { unprivileged } from './unprivileged.js'

/** PostgreSQL from conda-forge. It refuses to run as root, so for root it runs as `nobody`. */
export const postgres: Recipe = async ({ directory, version, ports }, progress) => {
  const { user, cache } = unprivileged('PostgreSQL', directory)
  const prefix = await installFromConda({ name: 'postgresql', version, cache }, progress)

  const data = join(directory, 'data')
  const common = { ...user, cwd: directory, env: { LC_ALL: 'C' } }
  if (!existsSync(join(data, 'PG_VERSION'))) {
    await mkdir(data, { recursive: true, mode: 0o700 })
    if (user) await chown(data, user.uid, user.gid)
    const passwordFile = join(directory, 'password')
    await writeFile(passwordFile, account.password)
    const login = ['--username', account.user, '--pwfile', passwordFile, '--auth', 'scram-sha-256']
    // `--no-sync` covers only initdb's own files. The server syncs as usual.
    const args = ['--pgdata', data, '--encoding', 'UTF8', '--no-sync', ...login]
    await run({ ...common, file: join(prefix, 'bin/initdb'), args })
  }
  // PostgreSQL takes a killed predecessor that is not yet reaped for a running one.
  await rm(join(data, 'postmaster.pid'), { force: true })

  // With `mmap`, what a killed server leaves is in its data directory and not in /dev/shm.
  const settings = ['-c', 'unix_socket_directories=', '-c', 'dynamic_shared_memory_type=mmap', ...postgresArguments]
  const args = ['-D', data, '-h', host, '-p', String(ports.client), ...settings]
  // SIGQUIT is as quick as SIGKILL, and frees the System V memory segment.
  return [{ ...common, file: join(prefix, 'bin/postgres'), args, stopSignal: 'SIGQUIT' }]
}
