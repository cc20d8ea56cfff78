import { existsSync } from 'node:fs'
import { readFile, writeFile } from 'node:fs/promises'
import { format, resolveConfig } from 'prettier'
import { CHART, PAGE, RESULTS } from '../harness/paths.js'
import { scenarios } from '../scenarios/index.js'
import { chartOf } from './chart.js'
import { pageWith } from './page.js'
import { merge, type Result } from './results.js'

export async function saveResults(fresh: readonly Result[]): Promise<void> {
  await writeFile(RESULTS, await formatted(RESULTS, JSON.stringify(merge(await readResults(), fresh))))
}

/** What the page and the chart should hold, by path. */
export async function renderedFiles(): Promise<Map<string, string>> {
  const results = await readResults()
  const page = await formatted(PAGE, pageWith(await readFile(PAGE, 'utf8'), scenarios, results))
  return new Map([
    [PAGE, page],
    [CHART, chartOf(scenarios, results)],
  ])
}

export async function render(): Promise<void> {
  for (const [path, text] of await renderedFiles()) await writeFile(path, text)
}

export async function readResults(): Promise<Result[]> {
  return existsSync(RESULTS) ? (JSON.parse(await readFile(RESULTS, 'utf8')) as Result[]) : []
}

async function formatted(filepath: string, text: string): Promise<string> {
  return format(text, { ...(await resolveConfig(filepath)), filepath })
}
