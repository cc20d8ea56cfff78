// The recorded runs of `npm run test:migrations`, and their section of the comparison.
import { z } from 'zod'
import { figuresSchema } from '../integration-tests/migration/figures.js'
import { BROKER_NAMES, PAIRS, type Pair } from '../integration-tests/migration/pairs.js'
import * as plan from '../integration-tests/migration/plan.js'

export const MIGRATION_RUNS = 'docs/evidence/migrations.json'

const runSchema = z.strictObject({
  pair: z.enum(PAIRS.map(({ id }) => id)),
  date: z.iso.date(),
  node: z.string(),
  machine: z.string(),
  /** The versions of the old and the new server. */
  servers: z.tuple([z.string(), z.string()]),
  figures: figuresSchema,
})

export type MigrationRun = z.output<typeof runSchema>

/** In the order of `PAIRS`, with the last run of each pair. */
export function parseMigrationRuns(json: string): MigrationRun[] {
  const runs = z.array(runSchema).parse(JSON.parse(json))
  return PAIRS.flatMap(({ id }) => runs.findLast(({ pair }) => pair === id) ?? [])
}

const seconds = (ms: number): string => `${(ms / 1000).toFixed(1)} s`
const whole = (count: number): string => count.toLocaleString('en-US')

const COLUMNS: Record<string, (figures: MigrationRun['figures']) => string> = {
  Pause: ({ pauseMs }) => seconds(pauseMs),
  'Longest unordered send': ({ unorderedPauseMs }) => `${whole(unorderedPauseMs)} ms`,
  'Time to hand over': ({ handOverMs }) => seconds(handOverMs),
  Messages: ({ messages }) => whole(messages),
  'Backlog at the cut': ({ backlog }) => whole(backlog),
  Lost: ({ lost }) => whole(lost),
  Reordered: ({ reordered }) => whole(reordered),
  Stuck: ({ stuck }) => whole(stuck),
  'Double effects': ({ doubled }) => whole(doubled),
}

export function toMigrationTable(runs: readonly MigrationRun[], pairs: readonly Pair[] = PAIRS): string {
  const head = ['From', 'To', ...Object.keys(COLUMNS)]
  const rows = pairs.map(({ id, from, to }) => {
    const figures = runs.find(({ pair }) => pair === id)?.figures
    const cells = Object.values(COLUMNS).map((cell) => (figures ? cell(figures) : 'not run'))
    return [BROKER_NAMES[from], `${from === to ? 'another ' : ''}${BROKER_NAMES[to]}`, ...cells]
  })
  return [head, head.map(() => '---'), ...rows].map((cells) => `| ${cells.join(' | ')} |`).join('\n')
}

export function toMigrationSection(runs: readonly MigrationRun[]): string {
  const setups = new Set(runs.map(({ date, node, machine }) => `${date}, Node ${node}, ${machine}`))
  const servers = new Set(runs.flatMap((run) => run.servers))
  const blocks = [
    '## Moving between brokers',
    'Each row is one [run of a migration under load](../contributing/testing.md#migrations), from `migrations.json`, which ' +
      '`npm run test:migrations -- --update` writes. Three senders share every key, and three workers have a backlog at the cut. ' +
      'A worker and a sender are killed just before, in and just after the pause.',
    toMigrationTable(runs),
    [
      `- **Pause:** the longest ordered send within ${seconds(plan.NEAR_MS)} of the cut, with the default \`maxClockErrorMs\` of ${whole(plan.CLOCK_ERROR_MS)}. ` +
        'Sends through the outbox are left out.',
      "- **Time to hand over:** from the cut until every key's first message from the new broker has taken effect in every group. " +
        'It includes working off the backlog, and recovering from the kills of workers and relays. ' +
        `\`leaseMs\` is ${whole(plan.LEASE_MS)}, except on RabbitMQ, which sees a killed worker's socket close.`,
      '- **Backlog at the cut:** the smallest among the three ordered subscriptions.',
      `- **SQS is an emulator,** so its rows do not show the real service. The wait for its counts to settle, which is minutes, is cut to ${seconds(plan.LONGEST_COUNTS_LAG_MS)}.`,
    ].join('\n'),
    ...(runs.length > 0 ? [`Servers: ${[...servers].join(', ')}. Run on ${[...setups].join('; ')}.`] : []),
  ]
  return `${blocks.join('\n\n')}\n`
}
