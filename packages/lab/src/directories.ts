import { mkdir, stat } from 'node:fs/promises'
import { homedir, tmpdir } from 'node:os'
import { join, resolve } from 'node:path'

/** Where native servers are installed: `WAYBILL_LAB_CACHE`, or else `waybill-lab` in the XDG cache directory. */
export function cacheDirectory(): string {
  const { WAYBILL_LAB_CACHE, XDG_CACHE_HOME } = process.env
  return resolve(WAYBILL_LAB_CACHE || join(XDG_CACHE_HOME || join(homedir(), '.cache'), 'waybill-lab'))
}

/** Creates the directory of the servers' records, data and logs: `WAYBILL_LAB_STATE`, or else a temporary one. */
export async function stateDirectory(): Promise<string> {
  const uid = process.getuid?.() ?? 0
  const directory = resolve(process.env.WAYBILL_LAB_STATE || join(tmpdir(), `waybill-lab-${uid}`))
  await mkdir(directory, { recursive: true, mode: 0o755 })
  // The records name processes that the lab will kill, so a directory of another user cannot be trusted.
  if ((await stat(directory)).uid !== uid) {
    throw new Error(`${directory} belongs to another user. Set WAYBILL_LAB_STATE to a directory of your own.`)
  }
  return directory
}
