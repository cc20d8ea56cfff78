import { brokerTitle, type MigrationAdmin, type MigrationStatus } from '@waybill/core/operating'
import { loadApp, withOperator } from '../app.js'
import type { Cli } from '../cli.js'
import { CliError, type Problem } from '../errors.js'
import type { Line } from '../output.js'

export type Brokers = Pick<MigrationStatus, 'from' | 'to'>

/** Connects to the application's brokers and store, and gives `work` each of its migrations. */
export async function withMigrations<Result>(
  cli: Cli,
  file: string,
  work: (admins: readonly MigrationAdmin[]) => Promise<Result>,
): Promise<Result> {
  const app = await loadApp(cli, file)
  const { transports } = app.application
  if (transports.every(({ migration }) => migration === undefined)) {
    const fix = 'Run "waybill migrate plan --to URL" to see how to begin.'
    throw new CliError('NOT_MIGRATING', `The bus of ${file} has no migrating() transport. ${fix}`)
  }
  return withOperator(cli, app, ({ migrations }) => work(migrations))
}

export function brokerLines({ from, to }: Brokers): Line[] {
  return [`From: ${brokerTitle(from)}`, `To:   ${brokerTitle(to)}`]
}

export function section(title: string, lines: readonly Line[]): Line[] {
  return lines.length === 0 ? [] : ['', { text: title, style: 'bold' }, ...lines]
}

export function indented(texts: readonly string[]): Line[] {
  return texts.map((text) => `  ${text}`)
}

/** Prints the result for each migration. One that could not be read does not hide the others. */
export async function printResults<Result extends { readonly problem?: Problem | undefined }>(
  { out, err }: Cli,
  { ok, migrations }: { ok: boolean; migrations: readonly Result[] },
  linesOf: (result: Result) => Line[],
  json: boolean | undefined,
): Promise<void> {
  if (json) await out.json({ ok, migrations })
  else await out.lines(migrations.flatMap((each) => ['', ...linesOf(each)]).slice(1))
  for (const { problem } of migrations) {
    if (problem && json) await err.jsonLine({ error: problem })
    else if (problem) await err.line({ text: 'error: ', style: 'red' }, problem.message)
  }
}
