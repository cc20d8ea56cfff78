import { mkdir } from 'node:fs/promises'
import { dirname } from 'node:path'
import { lock } from 'proper-lockfile'

const retryMs = 200
const longestInstallMs = 20 * 60_000

/** Runs `work` while holding a lock on `path` against all processes. The lock of a killed process lapses after 20 seconds. */
export async function withLock<T>(path: string, work: () => Promise<T>): Promise<T> {
  await mkdir(dirname(path), { recursive: true })
  const release = await lock(path, {
    realpath: false,
    stale: 20_000,
    update: 2_000,
    retries: { retries: longestInstallMs / retryMs, factor: 1, minTimeout: retryMs },
  })
  try {
    return await work()
  } finally {
    await release()
  }
}
