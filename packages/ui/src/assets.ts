import { build } from 'esbuild'
import { readFile } from 'node:fs/promises'
import { createRequire } from 'node:module'
import { fileURLToPath } from 'node:url'
import type { Content } from './server/http.js'

/** The page's files, by their paths on the server. */
export type Assets = Readonly<Record<string, Content>>

const pathOf = (file: string): string => fileURLToPath(new URL(`page/${file}`, import.meta.url))

/** Builds the page from its source. The package's build replaces this module with its result. */
export async function loadAssets(): Promise<Assets> {
  const preact = createRequire(import.meta.url).resolve('preact/package.json')
  const licence = await readFile(preact.replace(/package\.json$/, 'LICENSE'), 'utf8')
  return {
    '/': { type: 'text/html', text: await readFile(pathOf('index.html'), 'utf8') },
    '/icon.svg': { type: 'image/svg+xml', text: await readFile(pathOf('icon.svg'), 'utf8') },
    '/page.js': { type: 'text/javascript', text: `${await bundle('main.tsx')}/*! Preact\n${licence}*/\n` },
    '/page.css': { type: 'text/css', text: await bundle('styles/page.css') },
  }
}

async function bundle(entry: string): Promise<string> {
  const options = { bundle: true, minify: true, write: false, format: 'esm', target: 'es2022' } as const
  const { outputFiles } = await build({ ...options, entryPoints: [pathOf(entry)] })
  return outputFiles.map(({ text }) => text).join('')
}
