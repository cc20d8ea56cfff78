// Writes the docs' code blocks to files that `tsc` checks with the rest. Each page gets a folder, and each block is named
// after its line. The first block that names a file gets that name instead, so that the page's other blocks can import it.
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import ts from 'typescript'
import { snippetsOf } from './snippets.js'

const FOLDER = 'doc-snippets'

rmSync(FOLDER, { recursive: true, force: true })
for (const page of ['README.md', ...ts.sys.readDirectory('docs', ['.md'])]) {
  const folder = `${FOLDER}/${page.replaceAll('/', '-')}`
  mkdirSync(folder, { recursive: true })
  for (const { line, code, file } of snippetsOf(readFileSync(page, 'utf8'))) {
    const name = file === undefined || existsSync(`${folder}/${file}`) ? `${line}.ts` : file
    writeFileSync(`${folder}/${name}`, code)
  }
}
