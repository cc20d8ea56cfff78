// Load this with the config loader `unrun`. A Node that strips types would not find the `.ts` files that it imports.
import { readFileSync } from 'node:fs'
import { defineConfig } from 'tsdown'
import { dashboardPage } from './scripts/build/dashboard-page.js'
import { ENTRY_NAMES, sourcesOf } from './scripts/build/entries.js'
import { esModules, esModuleTypes } from './scripts/build/es-modules.js'
import { forBundlers } from './scripts/build/for-bundlers.js'

// Jest cannot load a dependency that is only an ES module, so the build holds its code, with its licence.
const INLINED = ['tinyqueue']

function licencesFor({ moduleIds }: { moduleIds: string[] }): string {
  return INLINED.filter((name) => moduleIds.some((id) => id.replaceAll('\\', '/').includes(`/node_modules/${name}/`)))
    .map((name) => `/*! ${name}\n${readFileSync(`node_modules/${name}/LICENSE`, 'utf8')}*/`)
    .join('\n')
}

// One CommonJS build with shared chunks, so that all entry points have the same core in both module forms.
export default defineConfig({
  entry: sourcesOf(ENTRY_NAMES),
  format: 'cjs',
  platform: 'node',
  target: 'node20.19',
  fixedExtension: false,
  dts: true,
  deps: { onlyBundle: INLINED },
  inputOptions: (options, _, { cjsDts }) => ({
    ...options,
    plugins: [options.plugins, cjsDts ? esModuleTypes() : [dashboardPage(), esModules(), forBundlers()]],
  }),
  outputOptions: { strict: true, footer: licencesFor },
  // An import that is not among the dependencies is only a warning, and would fail in a user's project.
  failOnWarn: true,
  logLevel: 'warn',
  checks: { pluginTimings: false, legacyCjs: false },
})
