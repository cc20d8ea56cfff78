import { statSync } from 'node:fs'
import { dirname } from 'node:path'
import { cacheDirectory } from '../directories.js'

const nobody = { uid: 65534, gid: 65534 }

/** For a server that refuses to run as root: the user to run it as, and a cache which that user can read. */
export function unprivileged(server: string, directory: string): { user?: typeof nobody; cache?: string } {
  if (process.getuid?.() !== 0) return {}
  if (!isOpenToAll(directory)) {
    throw new Error(
      `${server} cannot run as root, and other users cannot enter ${directory}. ` +
        'Set WAYBILL_LAB_STATE to a directory that they can enter, or run the lab as another user.',
    )
  }
  // Root's home directory, and so its cache, is usually closed to other users.
  return { user: nobody, cache: isOpenToAll(cacheDirectory()) ? undefined : '/var/cache/waybill-lab' }
}

function isOpenToAll(path: string): boolean {
  const mode = statSync(path, { throwIfNoEntry: false })?.mode
  if (mode !== undefined && (mode & 0o001) === 0) return false
  return dirname(path) === path || isOpenToAll(dirname(path))
}
