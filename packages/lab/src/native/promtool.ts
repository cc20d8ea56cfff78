import { mkdir, readdir, rm, symlink, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import type { Progress } from '../launcher.js'
import { install } from './install.js'
import { run, which } from './run.js'
import { go } from './tools.js'

/** Prometheus 3.5.0, as its Go module numbers it. */
const VERSION = '0.305.0'

/** Prometheus's checker of rules: from PATH, or else built from its Go module, since conda-forge's package lacks it. */
export async function nativePromtool(progress: Progress): Promise<string> {
  const own = which('promtool')
  if (own) return own
  const home = await install({ name: 'promtool', version: VERSION }, progress, async (bin) => {
    const file = await go(progress)
    // `go install` refuses a module that has a `replace`.
    const download = ['mod', 'download', '-json', `github.com/prometheus/prometheus@v${VERSION}`]
    const { Dir: original } = JSON.parse(await run({ file, args: download, cwd: bin })) as { Dir: string }
    const source = join(bin, 'source')
    await withoutPlugins(original, source)
    const quickly = ['-gcflags=all=-N -l -dwarf=false', '-ldflags=-s -w', '-buildvcs=false']
    const args = ['build', ...quickly, '-o', bin, './cmd/promtool']
    await run({ file, args, env: { CGO_ENABLED: '0' }, cwd: source })
    await rm(source, { recursive: true })
  })
  return join(home, 'promtool')
}

/** Rules need no service discovery, whose plugins bring the SDK of every cloud and most of the time to build. */
async function withoutPlugins(original: string, copy: string): Promise<void> {
  await mkdir(join(copy, 'plugins'), { recursive: true })
  await writeFile(join(copy, 'plugins/plugins.go'), 'package plugins\n')
  for (const name of await readdir(original)) {
    if (name !== 'plugins') await symlink(join(original, name), join(copy, name))
  }
}
