import { ROOT, run } from '../support/commands.js'
import { notRun } from '../support/servers.js'
import { RELEASES, type Release } from './releases.js'

/** The releases that this clone has. For each of the others, the file gets a test that says how to get it. */
export async function needReleases(): Promise<Release[]> {
  const found: Release[] = []
  for (const release of RELEASES) {
    try {
      await run(ROOT, 'git', 'cat-file', '-e', `${release.commit}^{commit}`)
      found.push(release)
    } catch (error) {
      notRun(
        `needs release ${release.version}`,
        `NOT RUN: release ${release.version} is built from commit ${release.commit}, which Git cannot find here. ` +
          `Use a full clone, or run "git fetch --unshallow". ${String(error).trim()}`,
      )
    }
  }
  return found
}
