import { OUTBOX_STATES, type OutboxState } from '@waybill/core/operating'
import type { Cli } from '../cli.js'
import { checkCanConfirm, confirm } from '../confirm.js'
import { EXIT } from '../exit.js'
import { counted } from '../figures.js'
import { withOutbox, type OpenOutbox, type RowOptions } from './rows.js'

export interface ChangeOptions extends RowOptions {
  readonly stranded?: boolean
  readonly yes?: boolean
  readonly dryRun?: boolean
}

interface Change {
  readonly action: 'retry' | 'hand over' | 'discard'
  readonly states: readonly OutboxState[]
  /** What to ask first, if the change cannot be undone. `rows` says how many there are, and for which brokers. */
  readonly question?: (rows: string, outbox: OpenOutbox) => string
}

const ACTIONS = {
  retry: { method: 'retry', done: 'Retried' },
  'hand over': { method: 'handOver', done: 'Handed over' },
  discard: { method: 'discard', done: 'Discarded' },
} as const

const ROWS_PER_STATEMENT = 5000

export function retry(cli: Cli, options: ChangeOptions): Promise<void> {
  if (!options.stranded) return perform(cli, options, { action: 'retry', states: ['set-aside'] })
  return perform(cli, options, {
    action: 'hand over',
    states: ['stranded'],
    question: (rows, { application }) => `Send ${rows} to ${application.transport.address} instead?`,
  })
}

export function discard(cli: Cli, options: ChangeOptions): Promise<void> {
  const states = options.state ?? (options.position === undefined ? ['set-aside'] : OUTBOX_STATES)
  return perform(cli, options, { action: 'discard', states, question: (rows) => `Delete ${rows} for good?` })
}

async function perform(cli: Cli, options: ChangeOptions, { action, states, question }: Change): Promise<void> {
  const { yes = false, dryRun = false, json } = options
  const asks = question !== undefined && !yes && !dryRun
  if (asks) checkCanConfirm(cli, 'This command')
  await withOutbox(cli, options, action === 'hand over' && !dryRun, async (outbox) => {
    const { admin, signal } = outbox
    const { positions, addresses, unmatched } = await select(outbox, states, options)
    const rows = `${counted(positions.length, 'row')} written for ${addresses.join(' and ')}`
    const declined = asks && positions.length > 0 && !(await confirm(cli, question(rows, outbox), signal))
    let count = dryRun ? positions.length : 0
    // Oldest first, so that a relay which takes up the first rows at once keeps each key's order.
    for (let at = 0; at < positions.length && !dryRun && !declined && !signal.aborted; at += ROWS_PER_STATEMENT) {
      count += await admin[ACTIONS[action].method](positions.slice(at, at + ROWS_PER_STATEMENT))
    }
    if (json) await cli.out.json({ action, dryRun, count, complete: !declined && !signal.aborted })
    else await cli.out.line(`${dryRun ? `Would ${action}` : ACTIONS[action].done} ${counted(count, 'row')}.`)
    if (signal.aborted) return
    for (const filter of unmatched)
      await cli.err.line(
        `No row that is ${states.join(' or ')} has the ${filter}. "waybill outbox list" shows each row's state.`,
      )
    if (declined || unmatched.length > 0) cli.exitCode = EXIT.failed
  })
}

/** Exactly the rows that the user is told of, so that none that comes meanwhile is changed. */
async function select(
  outbox: OpenOutbox,
  states: readonly OutboxState[],
  { position = [], id = [] }: RowOptions,
): Promise<{ positions: string[]; addresses: string[]; unmatched: string[] }> {
  const positions: string[] = []
  const addresses = new Set<string>()
  const unmatched = new Set([...position.map((each) => `position ${each}`), ...id.map((each) => `id ${each}`)])
  for await (const row of outbox.matching(states)) {
    positions.push(row.position)
    addresses.add(row.address ?? 'any broker')
    unmatched.delete(`position ${row.position}`)
    unmatched.delete(`id ${row.id ?? ''}`)
  }
  return { positions, addresses: [...addresses], unmatched: [...unmatched] }
}
