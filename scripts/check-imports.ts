// Checks the packages' imports and folders against the rules in import-rules.ts.
import { readFileSync } from 'node:fs'
import ts from 'typescript'
import { problemsOf } from './import-rules.js'

const files = ts.sys.readDirectory('packages', ['.ts', '.tsx'], undefined, ['*/src/**/*'])
if (files.length === 0) throw new Error('No source files found. Run this from the root of the repository.')

function specifiersOf(file: string): string[] {
  return ts.preProcessFile(readFileSync(file, 'utf8')).importedFiles.map(({ fileName }) => fileName)
}

// A specifier ends in `.js` for both kinds of file, so the rules know a `.tsx` file as `.ts`.
for (const problem of problemsOf(new Map(files.map((file) => [file.replace(/x$/, ''), specifiersOf(file)])))) {
  console.error(problem)
  process.exitCode = 1
}
