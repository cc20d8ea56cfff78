import { build, type BuildOptions } from 'esbuild'
import { mkdir, mkdtemp, rm, symlink } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { expect, it, onTestFinished } from 'vitest'
import { install, node } from '../support/installed-package.js'
import { need } from '../support/servers.js'
import { schemaOn } from './ledger.js'

const urls = await need('postgres')
const here = (path: string) => fileURLToPath(new URL(path, import.meta.url))

/** A project with the built package, and the program as `app.mjs` and `app.cjs`. */
async function project(): Promise<string> {
  const folder = await mkdtemp(join(tmpdir(), 'waybill-orm-'))
  onTestFinished(() => rm(folder, { recursive: true, force: true }))
  await install(folder, ['pg', 'postgres', 'drizzle-orm', 'kysely'])
  await mkdir(join(folder, 'node_modules/@prisma'))
  for (const name of ['@prisma/client', '@prisma/adapter-pg', 'postgres-3']) {
    await symlink(here(`node_modules/${name}`), join(folder, 'node_modules', name))
  }
  const options: BuildOptions = {
    entryPoints: [here('ledger-program.ts')],
    bundle: true,
    packages: 'external',
    tsconfigRaw: {},
  }
  await build({ ...options, format: 'esm', outfile: join(folder, 'app.mjs') })
  // Prisma's client is generated as an ES module.
  await build({
    ...options,
    format: 'cjs',
    outfile: join(folder, 'app.cjs'),
    define: { 'import.meta.url': '"file:///"' },
  })
  return folder
}

if (urls) {
  const { admin, target } = await schemaOn(urls.postgres)

  it('books each command once with its event through a SIGKILL, from the built package in both module forms', async () => {
    const folder = await project()
    async function run(file: string, numbers: number[], ...kill: string[]) {
      const { code, stdout, stderr } = await node(folder, [
        file,
        target.url,
        target.schema,
        JSON.stringify(numbers),
        ...kill,
      ])
      const { rows } = await admin.query<{ n: number }>('select n from bookings order by n')
      const events = stdout.split('\n').filter(Boolean).map(Number)
      return { code, stderr, bookings: rows.map(({ n }) => n), events: events.sort((a, b) => a - b) }
    }
    const [first, second] = [
      [1, 11, 21, 31],
      [2, 12, 22, 32],
    ]
    expect(await run('app.mjs', [1], 'kill')).toEqual({ code: null, stderr: '', bookings: [], events: [] })
    expect(await run('app.cjs', [1])).toEqual({ code: 0, stderr: '', bookings: first, events: first })
    const all = [...first, ...second].sort((a, b) => a - b)
    expect(await run('app.mjs', [1, 2])).toEqual({ code: 0, stderr: '', bookings: all, events: second })
  })
}
