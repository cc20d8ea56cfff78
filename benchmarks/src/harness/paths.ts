import { join } from 'node:path'

export const BENCHMARKS = join(import.meta.dirname, '../..')
export const ROOT = join(BENCHMARKS, '..')
export const BUILDS = join(BENCHMARKS, 'dist')
export const RESULTS = join(BENCHMARKS, 'results.json')
export const PAGE = join(ROOT, 'docs/evidence/performance.md')
export const CHART = join(ROOT, 'docs/evidence/performance.svg')
