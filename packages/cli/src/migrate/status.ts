import type { MigrationAdmin, MigrationStatus } from '@waybill/core/operating'
import { brokersIn, notesOn } from '@waybill/operator'
import type { Cli } from '../cli.js'
import { problemOf, type Problem } from '../errors.js'
import { EXIT } from '../exit.js'
import type { Line } from '../output.js'
import { brokerLines, printResults, withMigrations, type Brokers } from './migrations.js'
import { statusLines } from './status-text.js'

type Step = MigrationStatus['next']['step']

export const STEPS: readonly Step[] = ['prepare', 'schedule', 'wait', 'finish', 'remove']

export interface StatusOptions {
  readonly app: string
  readonly reached: Step
  readonly json?: boolean
}

/** What `status --json` prints of one migration. */
export type Reading =
  | (MigrationStatus & { readonly notes: readonly string[]; readonly problem?: undefined })
  | (Brokers & { readonly problem: Problem })

export function status(cli: Cli, { app, reached, json }: StatusOptions): Promise<void> {
  return withMigrations(cli, app, async (admins) => {
    const migrations: Reading[] = []
    for (const admin of admins) migrations.push(await readingOf(cli, admin, () => admin.status()))
    const ok = migrations.every((each) => hasReached(each, reached))
    await printResults(cli, { ok, migrations }, readingLines, json)
    if (!ok) cli.exitCode = migrations.some(({ problem }) => problem) ? EXIT.unable : EXIT.failed
  })
}

/** Never rejects. */
export async function readingOf(
  { host }: Cli,
  { transport }: MigrationAdmin,
  read: () => Promise<MigrationStatus>,
): Promise<Reading> {
  try {
    const found = await read()
    return { ...found, notes: notesOn(found) }
  } catch (error) {
    return { ...brokersIn(transport), problem: problemOf(error, host.env) }
  }
}

export function hasReached(reading: Reading, step: Step): boolean {
  return reading.problem === undefined && STEPS.indexOf(reading.next.step) >= STEPS.indexOf(step)
}

export function readingLines(reading: Reading): Line[] {
  if (reading.problem === undefined) return statusLines(reading, reading.notes)
  return [...brokerLines(reading), '', { text: 'What is left on the old broker is not known.', style: 'red' }]
}
