// Checks that the packages' imports point one way.
import { readFileSync } from 'node:fs'
import ts from 'typescript'
import { violation } from './import-rules.js'

const files = ts.sys.readDirectory('packages', ['.ts'], ['**/*.test.ts'], ['*/src/**/*'])
if (files.length === 0) throw new Error('No source files found. Run this from the root of the repository.')

for (const file of files) {
  for (const { fileName } of ts.preProcessFile(readFileSync(file, 'utf8')).importedFiles) {
    const problem = violation(file, fileName)
    if (problem === undefined) continue
    console.error(`${file} imports ${fileName}: ${problem}`)
    process.exitCode = 1
  }
}
