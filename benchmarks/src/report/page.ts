import type { Scenario } from '../scenarios/scenario.js'
import type { Result } from './results.js'
import { linesOf, tableOf } from './tables.js'

/** `page` with the table, and the list of machines, between their markers. */
export function pageWith(page: string, scenarios: readonly Scenario[], results: readonly Result[]): string {
  const lines = scenarios.flatMap((scenario) =>
    linesOf(scenario, results).map((line, index) => ({ ...line, work: index === 0 ? scenario.title : '' })),
  )
  return fill(fill(page, 'results', tableOf(lines)), 'machine', machinesOf(results))
}

function machinesOf(results: readonly Result[]): string {
  const distinct = (values: readonly string[]): string[] => [...new Set(values)]
  return distinct(results.map(({ machine }) => machine))
    .map((machine) => {
      const own = results.filter((result) => result.machine === machine)
      const servers = distinct(own.flatMap((result) => result.servers.split(', ')).filter(Boolean))
      const dates = distinct(own.map(({ date }) => date)).sort()
      return `${machine}. Servers: ${servers.join(', ')}. Measured on ${dates.join(', ')}.`
    })
    .join('\n\n')
}

function fill(page: string, marker: string, content: string): string {
  const [opening, closing] = [`<!-- ${marker} -->`, `<!-- /${marker} -->`]
  const [from, to] = [page.indexOf(opening), page.indexOf(closing)]
  if (from < 0 || to < from) throw new Error(`docs/evidence/performance.md lacks ${opening} and ${closing}.`)
  return `${page.slice(0, from)}${opening}\n\n${content}\n\n${page.slice(to)}`
}
