import { isMessageType } from '@waybill/core/internal'
import type { Operator, OutboxRow, OutboxState } from '@waybill/core/operating'
import type { App } from '@waybill/operator'
import { loadApp, withOperator } from '../app.js'
import type { Cli } from '../cli.js'
import { CliError } from '../errors.js'
import { EXIT } from '../exit.js'
import { warn } from '../warning.js'

/** The options that all `waybill outbox` commands share. */
export interface RowOptions {
  readonly app: string
  readonly position?: readonly string[]
  readonly id?: readonly string[]
  readonly contract?: readonly string[]
  readonly writtenFor?: readonly string[]
  readonly state?: readonly OutboxState[]
  readonly json?: boolean
}

type Admin = NonNullable<Operator['outbox']>

/** An application's outbox, for as long as one command takes. */
export interface OpenOutbox {
  readonly app: App
  readonly operator: Operator
  readonly admin: Admin
  /** Aborts at Ctrl-C. */
  readonly signal: AbortSignal
  /** The rows in these states that the command's filters select, oldest first. */
  matching(states: readonly OutboxState[], bodies?: boolean): AsyncIterable<OutboxRow>
}

/** Without `broker` it needs only the database, so that it works during the outage that made the rows wait. */
export async function withOutbox(
  cli: Cli,
  options: RowOptions,
  broker: boolean,
  work: (outbox: OpenOutbox) => Promise<void>,
): Promise<void> {
  const app = await loadApp(cli, options.app)
  const type = app.known.filter(isMessageType).find(({ name }) => options.contract?.includes(name))
  if (type !== undefined) {
    const message = `Its rows are under the name of its channel, so select them with --contract ${type.channel.name}.`
    await warn(cli, { contract: type.name, message }, options.json)
  }
  await withOperator(
    cli,
    app,
    async (operator) => {
      const admin = operator.outbox
      if (admin === undefined) throw new CliError('USAGE', 'The application has no store, and so no outbox.')
      const signal = cli.host.interruption('Stopping after the rows in hand.')
      async function* matching(states: readonly OutboxState[], bodies = false): AsyncIterable<OutboxRow> {
        for await (const row of (admin as Admin).list({ states, bodies })) {
          if (signal.aborted) return
          if (matches(row, options)) yield row
        }
      }
      await work({ app, operator, admin, signal, matching })
      if (signal.aborted) cli.exitCode = EXIT.interrupted
    },
    { broker },
  )
}

function matches(row: OutboxRow, { position, id, contract, writtenFor }: RowOptions): boolean {
  const allows = (wanted: readonly string[] | undefined, value = ''): boolean => wanted?.includes(value) ?? true
  return (
    allows(position, row.position) &&
    allows(id, row.id) &&
    allows(contract, row.contract) &&
    allows(writtenFor, row.address)
  )
}
