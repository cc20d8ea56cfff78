// Compares the types of the built package with the committed report. `--update` rewrites the report.
import { Extractor, ExtractorConfig, ExtractorLogLevel } from '@microsoft/api-extractor'
import { rm, writeFile } from 'node:fs/promises'
import { join, resolve } from 'node:path'
import { parseArgs } from 'node:util'
import { build } from 'tsdown'
import { ENTRY_NAMES } from './build/entries.js'

const { update } = parseArgs({ options: { update: { type: 'boolean', default: false } } }).values
const folder = resolve('api/build')
await build({ outDir: folder, configLoader: 'unrun', logLevel: 'warn' })

// One entry for all, so that a type which several entry points share stands in the report once.
const entry = join(folder, 'all.d.ts')
const lines = ENTRY_NAMES.map((name) => {
  const namespace = `waybill_${name.replaceAll('-', '_')}`
  return `import * as ${namespace} from './${name}.cjs'\nexport { ${namespace} }\n`
})
await writeFile(entry, lines.join(''))

const config = ExtractorConfig.prepare({
  packageJsonFullPath: resolve('package.json'),
  configObjectFullPath: undefined,
  configObject: {
    projectFolder: resolve(),
    mainEntryPointFilePath: entry,
    newlineKind: 'lf',
    compiler: {
      overrideTsconfig: {
        files: [entry],
        compilerOptions: { module: 'NodeNext', skipLibCheck: true, types: ['node'] },
      },
    },
    apiReport: { enabled: true, reportFolder: resolve('api'), reportTempFolder: folder, includeForgottenExports: true },
    messages: { extractorMessageReporting: { default: { logLevel: ExtractorLogLevel.None } } },
  },
})
const { succeeded } = Extractor.invoke(config, { localBuild: update, printApiReportDiff: true })
await rm(folder, { recursive: true })
if (!succeeded) {
  console.error('The public API has changed. If every released program still works, run: npm run api -- --update')
  process.exitCode = 1
}
