import { mkdir, readdir, rm } from 'node:fs/promises'
import { join } from 'node:path'
import { configurePgbouncer } from '../configuration/pgbouncer.js'
import type { Progress } from '../launcher.js'
import { install, type Package } from './install.js'
import type { Recipe } from './recipe.js'
import { run, which, type Command } from './run.js'
import { unprivileged } from './unprivileged.js'

/** PgBouncer in transaction mode. conda-forge lacks it, so it comes from PATH or from the distribution. */
export const pgbouncer: Recipe = async (instance, progress) => {
  const { directory, version } = instance
  const { user, cache } = unprivileged('PgBouncer', directory)
  const own = which('pgbouncer')
  const program = own ? { file: own } : await unpacked({ name: 'pgbouncer', version, cache }, progress)

  return [{ ...program, ...user, args: await configurePgbouncer(instance) }]
}

async function unpacked(wanted: Package, progress: Progress): Promise<Pick<Command, 'file' | 'env'>> {
  const root = await install(wanted, progress, unpack)
  const libraries = (await readdir(join(root, 'usr/lib'))).map((name) => join(root, 'usr/lib', name))
  return { file: join(root, 'usr/sbin/pgbouncer'), env: { LD_LIBRARY_PATH: libraries.join(':') } }
}

/** With package lists of its own, apt needs no root and works where the system's lists are absent or old. */
async function unpack(root: string): Promise<void> {
  if (!which('apt-get')) throw new Error('this machine has no apt-get. To get it, put pgbouncer on PATH.')
  const scratch = join(root, 'apt')
  await mkdir(join(scratch, 'lists/partial'), { recursive: true })
  const own = ['-o', `Dir::State::Lists=${scratch}/lists`, '-o', `Dir::Cache=${scratch}`]
  const apt = (file: string, ...args: string[]): Promise<string> =>
    run({ file, args: [...own, ...args], cwd: scratch, env: { LC_ALL: 'C' } })

  await apt('apt-get', 'update')
  // The libraries that a base system lacks. Their packages' names differ between releases.
  const libraries = (await apt('apt-cache', 'depends', 'pgbouncer')).match(/(?<=Depends: )lib(c-?ares|event)\S*/g)
  await apt('apt-get', 'download', 'pgbouncer', ...(libraries ?? []))
  for (const name of await readdir(scratch)) {
    if (name.endsWith('.deb')) await run({ file: 'dpkg-deb', args: ['--extract', join(scratch, name), root] })
  }
  await rm(scratch, { recursive: true })
}
