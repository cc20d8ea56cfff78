import { promtool, type Linter } from '@waybill/lab'
import { mkdtemp, readFile, rm, writeFile } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { beforeAll, describe, expect, it, onTestFinished } from 'vitest'
import { channel } from 'waybill'
import { ignore } from '@waybill/core/internal'
import { z } from 'zod'
import { tampered } from '../bus/rig.js'
import { Bank, ONE_TRY, poolOn } from '../stores/bank.js'
import { ROOT, run } from '../support/commands.js'
import { range, reports } from '../support/fixture.js'
import { need } from '../support/servers.js'
import { untilCount } from '../support/wait.js'
import { SCENARIOS, type Scenario } from './scenarios.js'
import { measuring } from './sdk.js'

const FILE = join(ROOT, 'prometheus/alerts.yml')
const MINUTES = 45
const PROMQL = new Set([
  'max',
  'min',
  'sum',
  'by',
  'and',
  'or',
  'offset',
  'increase',
  'max_over_time',
  'last_over_time',
  'time',
])

const urls = await need('postgres')
const rules = (await readFile(FILE, 'utf8'))
  .split('- alert: ')
  .slice(1)
  .map((text) => ({ text, name: /^\w+/.exec(text)?.[0], expr: /expr: \|\n((?: {10}.*\n)+)/.exec(text)?.[1] ?? '' }))

/** Each series comes from two replicas. */
function testOf({ series, onNewBroker = {}, fires }: Scenario): object {
  const inputOn = (broker: string, metrics: Scenario['series']) =>
    Object.entries(metrics).flatMap(([name, valueAt]) =>
      ['a', 'b'].map((instance) => ({
        series: `${name}{job="bank",instance="${instance}",waybill_service="bank",waybill_broker="${broker}",messaging_destination_name="paid"}`,
        values: range(MINUTES + 1)
          .map((minute) => valueAt(minute, instance) ?? '_')
          .join(' '),
      })),
    )
  const input_series = [...inputOn('old', series), ...inputOn('new', onNewBroker)]
  const expr = `count by (alertname) (max_over_time(ALERTS{alertstate="firing"}[${MINUTES}m]))`
  const exp_samples = fires.map((name) => ({ labels: `{alertname="${name}"}`, value: 1 }))
  return { interval: '1m', input_series, promql_expr_test: [{ expr, eval_time: `${MINUTES}m`, exp_samples }] }
}

describe('promtool', () => {
  let program: Linter
  // The first run on a machine builds it.
  beforeAll(async () => void (program = await promtool(console.error)), 20 * 60_000)

  it('finds no fault in the rules', async () => {
    expect(await run(ROOT, ...program, 'check', 'rules', '--lint-fatal', FILE)).toContain(`${rules.length} rules found`)
  })

  it.each(SCENARIOS)('$story: $fires', async (scenario) => {
    const folder = await mkdtemp(join(tmpdir(), 'waybill-alerts-'))
    onTestFinished(() => rm(folder, { recursive: true }))
    await writeFile(join(folder, 'test.yml'), JSON.stringify({ rule_files: [FILE], tests: [testOf(scenario)] }))
    expect(await run(folder, ...program, 'test', 'rules', join(folder, 'test.yml'))).toContain('SUCCESS')
  })
})

it('each rule has a scenario in which it fires, and one with all its metrics in which it does not', () => {
  for (const { name = '', expr } of rules) {
    const metrics = Object.keys(Object.assign({}, ...SCENARIOS.map(({ series }) => series)) as object)
    const read = metrics.filter((metric) => expr.includes(metric))
    const telling = SCENARIOS.filter(({ series }) => read.every((metric) => metric in series))
    expect(new Set(telling.map(({ fires }) => fires.includes(name))), name).toEqual(new Set([true, false]))
  }
})

it.runIf(urls)('each metric of a rule is in a real scrape, with each label that the rule uses', async () => {
  const scrape = await measuring()
  const bank = await Bank.on(poolOn(urls?.postgres ?? ''))
  // The memory broker never deletes a dead letter, so it lacks that figure.
  const transport = tampered(
    (connection) => ({ stats: async (each) => ({ ...(await connection.stats(each)), deadLettersExpireInMs: 1000 }) }),
    bank.transport,
  )
  const bus = bank.busWithStore({}, { transport })
  const processed = reports('processed', bus)
  const ledger = channel('ledger', { orderBy: String, events: { booked: { schema: z.int() } } })
  bus.subscribe(ledger, { ...ONE_TRY, onDeadLetter: 'park-key' }, { booked: ignore })
  await bus.start()
  await bus.publish(ledger.events.booked, 1)
  await untilCount('runs', processed, 1)
  const { samples } = await scrape()
  for (const { name, text, expr } of rules) {
    const grouped = [...expr.matchAll(/by \((.*?)\)/g)].flatMap(([, labels = '']) => labels.split(', '))
    const shown = [...text.matchAll(/\$labels\.(\w+)/g)].map(([, label = '']) => label)
    const metrics = expr.match(/\b[a-z_]\w*/gi)?.filter((word) => !PROMQL.has(word) && !grouped.includes(word)) ?? []
    expect(metrics, name).not.toEqual([])
    expect(grouped, name).toEqual(expect.arrayContaining(shown))
    for (const metric of metrics) {
      const labels = Object.keys(samples.find((sample) => sample.name === metric)?.labels ?? {})
      // Prometheus adds `job` itself.
      expect(['job', ...labels], `${name}: ${metric}`).toEqual(expect.arrayContaining(grouped))
    }
  }
})
