import { execFileSync } from 'node:child_process'
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { expect, it, onTestFinished } from 'vitest'
import { brokenLinks, pagesNamedIn, resolves } from './links.js'

const ROOT = fileURLToPath(new URL('..', import.meta.url))
const SOURCE_PATH = /(?<=`)(?:packages|integration-tests|scripts|benchmarks\/src|examples)\/[a-z\d./-]+(?=`)/g

const files = execFileSync('git', ['ls-files', '-z', '--cached', '--others', '--exclude-standard'], { cwd: ROOT })
  .toString()
  .split('\0')
  .filter((file) => file !== '' && existsSync(join(ROOT, file)))
const pages = files.filter((file) => file.endsWith('.md'))
const read = (file: string): string => readFileSync(join(ROOT, file), 'utf8')

it('every relative link and anchor in the repository resolves', () => {
  expect(pages).toContain('docs/tutorial.md')
  expect(brokenLinks(ROOT, pages)).toEqual([])
})

it('every page that the code or an alert names exists', () => {
  const sources = files.filter((file) => /\.(ts|js|yml)$/.test(file) && file !== 'scripts/links.test.ts')
  const named = sources.flatMap((file) => pagesNamedIn(read(file)).map((page) => ({ file, page })))
  expect(named).not.toEqual([])
  expect(named.filter(({ page }) => !resolves(ROOT, page))).toEqual([])
})

it('every source path that a page gives in backticks exists', () => {
  const named = pages.flatMap((page) => (read(page).match(SOURCE_PATH) ?? []).map((path) => ({ page, path })))
  expect(named).not.toEqual([])
  expect(named.filter(({ path }) => !resolves(ROOT, path))).toEqual([])
})

it('the README lists every guide and reference page', () => {
  const listed = pages.filter((page) => /^docs\/(guides|reference|brokers)\//.test(page))
  expect(listed.filter((page) => !read('README.md').includes(`](${page})`))).toEqual([])
})

it('a link is broken if its file or heading is missing, or lies outside the root', () => {
  const folder = mkdtempSync(join(tmpdir(), 'waybill-links-'))
  onTestFinished(() => rmSync(folder, { recursive: true }))
  const root = join(folder, 'root')
  mkdirSync(root)
  writeFileSync(join(folder, 'outside.md'), '')
  const good = ['a.md', '#the-run-command', 'a.md#the-run-command-1', 'https://example.com/b.md']
  const bad = ['b.md', '#comment', 'a.md#the-run-command-2', '../outside.md']
  const links = [...good, ...bad].map((link) => `[\`text\`](${link})`)
  const code = ['```sh', '# comment', '[text](in-a-block.md)', '```', '`[text](in-a-span.md)`']
  const headings = ['# The `run` command', '## The run command!']
  writeFileSync(join(root, 'a.md'), [...headings, ...code, ...links, '[label]: c.md'].join('\n'))
  expect(brokenLinks(root, ['a.md'])).toEqual([...bad, 'c.md'].map((link) => `a.md: ${link}`))
})

it("a page is named by its path in this package, and not by another project's URL", () => {
  const text = 'See docs/a.md#b, node_modules/waybill/docs/c/d.md or https://example.com/docs/e.md.'
  expect(pagesNamedIn(text)).toEqual(['docs/a.md#b', 'docs/c/d.md'])
})
