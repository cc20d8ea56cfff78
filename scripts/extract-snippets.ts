// Writes the docs' code blocks to files that `tsc` checks with the rest. Each is named after its page and line.
import { mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import ts from 'typescript'
import { snippetsOf } from './snippets.js'

const FOLDER = 'doc-snippets'

rmSync(FOLDER, { recursive: true, force: true })
mkdirSync(FOLDER)
for (const page of ['README.md', ...ts.sys.readDirectory('docs', ['.md'])]) {
  for (const { line, code } of snippetsOf(readFileSync(page, 'utf8'))) {
    writeFileSync(`${FOLDER}/${page.replaceAll('/', '-')}-${line}.ts`, code)
  }
}
