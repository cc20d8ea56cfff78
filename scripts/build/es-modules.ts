import { isAbsolute, relative, resolve } from 'node:path'
import { Rolldown } from 'tsdown'
import { COMPILED_TWICE, ENTRY_NAMES, PROGRAMS, sourcesOf } from './entries.js'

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
  const published = Object.entries(sourcesOf(REEXPORTED))
  const publishedAs = new Map(published.map(([name, source]) => [resolve(source), `${name}.cjs`]))
  const imported = new Map<string, string>()
  const importCommonJs: Rolldown.Plugin = {
    name: 'import-commonjs',
    async resolveId(specifier, importer) {
      if (importer === undefined) return null
      if (!/^(\.|@waybill\/|waybill(\/|$))/.test(specifier) && !isAbsolute(specifier)) return false
      const resolved = await this.resolve(specifier, importer)
      if (resolved === null) return null
      const [, owner = '', , ...rest] = relative('.', resolved.id).split(/[\\/]/)
      if (COMPILED_TWICE.includes(owner)) return resolved
      const fileName = publishedAs.get(resolved.id) ?? `_${[owner, ...rest].join('-').replace(/\.ts$/, '.cjs')}`
      if (!publishedAs.has(resolved.id)) imported.set(resolved.id, fileName)
      return { id: `./${fileName}`, external: true }
    },
  }
  const { output } = await Rolldown.build({
    input: { ...sourcesOf(COMPILED_TWICE), ...PROGRAMS },
    platform: 'node',
    transform: { target: 'node20.19' },
    makeAbsoluteExternalsRelative: false,
    plugins: [importCommonJs],
    checks: { pluginTimings: false },
    write: false,
  })
  return { chunks: output.filter((file) => file.type === 'chunk'), imported }
}
