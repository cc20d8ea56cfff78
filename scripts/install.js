// Installs the workspace with the pinned pnpm, so that a machine needs only Node and npm.
import { spawnSync } from 'node:child_process'
import { existsSync, readFileSync } from 'node:fs'
import process from 'node:process'

const read = (path) => (existsSync(path) ? readFileSync(path, 'utf8') : undefined)

// pnpm keeps a copy of the lock file that it last installed.
if (read('node_modules/.pnpm/lock.yaml') !== read('pnpm-lock.yaml')) {
  const { packageManager } = JSON.parse(read('package.json'))
  const install = 'install --frozen-lockfile --ignore-scripts --config.confirm-modules-purge=false'
  // Progress goes to stderr: the command that follows may print JSON.
  const { status } = spawnSync(`npx --yes ${packageManager} ${install}`, { shell: true, stdio: ['ignore', 2, 2] })
  process.exit(status ?? 1)
}
