import manifest from '../../package.json' with { type: 'json' }

/** The names of the published entry points. `exports` in package.json is their only list. */
export const ENTRY_NAMES = Object.keys(manifest.exports)
  .filter((path) => path !== './package.json')
  .map((path) => (path === '.' ? 'index' : path.slice('./'.length)))

const SOURCES: Readonly<Record<string, string>> = {
  index: 'packages/connect/src/waybill.ts',
  transport: 'packages/core/src/entry/transport.ts',
}

/** The source file of each of these entry points, by its name. */
export function sourcesOf(names: readonly string[]): Record<string, string> {
  return Object.fromEntries(names.map((name) => [name, SOURCES[name] ?? `packages/${name}/src/index.ts`]))
}

/** The peers that have an ES module form. Waybill must get the same copy of one as the user's code, and the same types. */
export const ES_MODULE_PEER = /^(@bufbuild|@nestjs|drizzle-orm|kysely)(\/|$)/

/** The entry points that import such a peer. Those of their files that do are compiled in both module forms. */
export const COMPILED_TWICE = ['protobuf', 'nestjs', 'drizzle', 'kysely']

/** Files that are run by name, and are ES modules. */
export const PROGRAMS = {
  cli: 'packages/cli/src/main.ts',
  'cost-process': 'packages/conformance/src/cost-process.ts',
  'idle-process': 'packages/conformance/src/idle-process.ts',
  'worker-process': 'packages/conformance/src/worker-process.ts',
  'watchdog-process': 'packages/containers/src/watchdog-process.ts',
  'define-require': 'packages/connect/src/define-require.ts',
}
