import { relative, resolve, sep } from 'node:path'
import { Rolldown } from 'tsdown'
import { COMPILED_TWICE, ENTRY_NAMES, ES_MODULE_PEER, PROGRAMS, sourcesOf } from './entries.js'

const REEXPORTED = ENTRY_NAMES.filter((name) => !COMPILED_TWICE.includes(name))

/**
 * Adds the package's ES modules to its CommonJS build. They hold no second copy of the core: an entry point only
 * exports again what its CommonJS file does, and the few files that are compiled import the rest from CommonJS.
 */
export function esModules(): Rolldown.Plugin {
  return {
    name: 'es-modules',
    async buildStart() {
      const { chunks, imported } = await compile()
      for (const [id, fileName] of imported) this.emitFile({ type: 'chunk', id, fileName, preserveSignature: 'strict' })
      for (const { fileName, code, isEntry } of chunks) {
        this.emitFile({ type: 'prebuilt-chunk', fileName, code, isEntry })
      }
    },
    generateBundle(_, bundle) {
      for (const name of REEXPORTED) {
        // `export *` would also export the names that Node adds to a CommonJS module.
        const { exports } = bundle[`${name}.cjs`] as Rolldown.OutputChunk
        const source = `export { ${exports.join(', ')} } from './${name}.cjs'\n`
        this.emitFile({ type: 'asset', fileName: `${name}.js`, source })
      }
    },
  }
}

/** Adds the types of the ES modules. Each of the core's types is declared once, so both forms agree on its classes. */
export function esModuleTypes(): Rolldown.Plugin {
  return {
    name: 'es-module-types',
    generateBundle: {
      order: 'post',
      handler(_, bundle) {
        for (const name of ENTRY_NAMES) {
          const { code } = bundle[`${name}.d.cts`] as Rolldown.OutputChunk
          // Under this file name, the same text imports the types of the peer's ES module form.
          const source = COMPILED_TWICE.includes(name) ? code : `export * from './${name}.cjs'\n`
          this.emitFile({ type: 'asset', fileName: `${name}.d.ts`, source })
        }
      },
    },
  }
}

/** `imported` gives the name of the CommonJS file that the chunks expect for each source file that they import. */
async function compile(): Promise<{ chunks: Rolldown.OutputChunk[]; imported: Map<string, string> }> {
  const onPeers = await filesOnPeers()
  const published = Object.entries(sourcesOf(REEXPORTED))
  const publishedAs = new Map(published.map(([name, source]) => [resolve(source), `${name}.cjs`]))
  const imported = new Map<string, string>()
  const { output } = await build({ ...sourcesOf(COMPILED_TWICE), ...PROGRAMS }, (file) => {
    if (onPeers.has(file)) return undefined
    const fileName = publishedAs.get(file) ?? `_${pathInPackages(file).join('-').replace(/\.ts$/, '.cjs')}`
    if (!publishedAs.has(file)) imported.set(file, fileName)
    return `./${fileName}`
  })
  return { chunks: output.filter((file) => file.type === 'chunk'), imported }
}

/** The source files that import a peer with an ES module form, directly or through each other. */
async function filesOnPeers(): Promise<Set<string>> {
  const importsOf = new Map<string, string[]>()
  const graph: Rolldown.Plugin = {
    name: 'graph',
    moduleParsed: ({ id, importedIds }) => void importsOf.set(id, importedIds),
  }
  const outside = (file: string): string | undefined =>
    COMPILED_TWICE.includes(pathInPackages(file)[0] ?? '') ? undefined : file
  await build(sourcesOf(COMPILED_TWICE), outside, graph)
  const isOnPeer = (id: string): boolean => ES_MODULE_PEER.test(id) || (importsOf.get(id) ?? []).some(isOnPeer)
  return new Set([...importsOf.keys()].filter(isOnPeer))
}

/** Compiles `input` in memory. `externalOf` gives what to import in place of a source file, if that is to be left out. */
function build(
  input: Record<string, string>,
  externalOf: (file: string) => string | undefined,
  ...plugins: Rolldown.Plugin[]
): Promise<Rolldown.RolldownOutput> {
  const externals: Rolldown.Plugin = {
    name: 'externals',
    async resolveId(specifier, importer) {
      if (importer === undefined) return null
      if (!/^(\.|@waybill\/|waybill(\/|$))/.test(specifier)) return false
      const resolved = await this.resolve(specifier, importer)
      const id = resolved === null ? undefined : externalOf(resolved.id)
      return id === undefined ? resolved : { id, external: true }
    },
  }
  return Rolldown.build({
    input,
    platform: 'node',
    transform: { target: 'node20.19' },
    makeAbsoluteExternalsRelative: false,
    plugins: [externals, ...plugins],
    checks: { pluginTimings: false },
    write: false,
  })
}

/** `['core', 'entry', 'index.ts']` for `packages/core/src/entry/index.ts`. */
function pathInPackages(file: string): string[] {
  return relative('packages', file).split(sep).toSpliced(1, 1)
}
