import { readFile } from 'node:fs/promises'
import { join } from 'node:path'
import { expect, it } from 'vitest'
import { snippetsOf } from '../../scripts/snippets.js'
import { ROOT } from '../support/commands.js'

const read = (...path: string[]) => readFile(join(ROOT, ...path), 'utf8')

/** A guide may show only a part of a file, which needs fewer imports. */
const withoutImports = (code: string) => code.replace(/^(\/\/ \S+\.ts|import .*)\n/gm, '')

it.for([
  { guide: 'sagas.md', folder: 'service/src', files: ['saga.ts', 'contracts.ts', 'sql.ts'] },
  { guide: 'recurring.md', folder: 'recurring', files: ['recurring.ts'] },
])('$guide shows the code that the tests run', async ({ guide, folder, files }) => {
  const named = snippetsOf(await read('docs/guides', guide)).filter(({ file }) => file !== undefined)
  expect(named.map(({ file }) => file)).toEqual(files)
  for (const { file = '', code } of named) expect(await read('examples', folder, file)).toContain(withoutImports(code))
})
