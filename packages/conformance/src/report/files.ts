import { mkdir, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { toHtml } from './html.js'
import { toJson } from './json.js'
import { toJunit } from './junit.js'
import { toMarkdown } from './markdown.js'
import type { Report } from './report.js'

const WRITERS = { 'report.json': toJson, 'junit.xml': toJunit, 'report.md': toMarkdown, 'report.html': toHtml }

/** Writes `report.json`, `junit.xml`, `report.md` and `report.html` into `directory`, which it creates if need be. */
export async function writeReports(report: Report, directory: string): Promise<void> {
  await mkdir(directory, { recursive: true })
  await Promise.all(Object.entries(WRITERS).map(([file, write]) => writeFile(join(directory, file), write(report))))
}
