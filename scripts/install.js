// Installs the workspace with the pinned pnpm, so that a machine needs only Node and npm.
import { spawnSync } from 'node:child_process'
import { existsSync, readFileSync } from 'node:fs'
import process from 'node:process'

const read = (path) => (existsSync(path) ? readFileSync(path, 'utf8') : undefined)

// When npm installs Waybill from Git, it has already fetched what the build needs.
// Otherwise: pnpm keeps a copy of the lock file that it last installed.
const installed = process.argv.includes('--for-build')
  ? existsSync('node_modules/tsdown')
  : read('node_modules/.pnpm/lock.yaml') === read('pnpm-lock.yaml')

if (!installed) {
  const { packageManager } = JSON.parse(read('package.json'))
  const install = 'install --frozen-lockfile --ignore-scripts --config.confirm-modules-purge=false'
  const { status } = spawnSync(`npx --yes ${packageManager} ${install}`, {
    shell: true,
    // Progress goes to stderr: the command that follows may print JSON.
    stdio: ['ignore', 2, 2],
    env: { ...process.env, npm_config_loglevel: 'warn', npm_config_dry_run: 'false' },
  })
  process.exitCode = status ?? 1
}
