import type { Transport } from '@waybill/core/internal'
import { brokerTitle, OUTBOX_STATES, type OutboxState } from '@waybill/core/operating'
import { allBrokers, counted, nameOf } from '@waybill/operator'
import type { Cli } from '../cli.js'
import { checkCanConfirm, confirm } from '../confirm.js'
import { EXIT } from '../exit.js'
import { destinationOf } from './destinations.js'
import { withOutbox, type OpenOutbox, type RowOptions } from './rows.js'

export interface ChangeOptions extends RowOptions {
  readonly stranded?: boolean
  readonly yes?: boolean
  readonly dryRun?: boolean
}

interface Change {
  readonly action: 'retry' | 'hand over' | 'discard'
  readonly states: readonly OutboxState[]
  /** What to ask first, if the change cannot be undone. */
  readonly question?: (batches: readonly Batch[]) => string
}

/** Rows that get the same change. */
interface Batch {
  /** Set if the rows are handed over. */
  readonly broker: Transport | undefined
  readonly positions: string[]
  /** The brokers that they were written for. */
  readonly addresses: Set<string>
  /** How many have been changed, or would be in a dry run. */
  count: number
}

const DONE = { retry: 'Retried', 'hand over': 'Handed over', discard: 'Discarded' } as const

const ROWS_PER_STATEMENT = 5000

export function retry(cli: Cli, options: ChangeOptions): Promise<void> {
  if (!options.stranded) return perform(cli, options, { action: 'retry', states: ['set-aside'] })
  const move = (batch: Batch): string => `${rowsOf(batch)} to ${batch.broker?.address}`
  const question = (batches: readonly Batch[]): string => `Send ${batches.map(move).join(', and ')} instead?`
  return perform(cli, options, { action: 'hand over', states: ['stranded'], question })
}

export function discard(cli: Cli, options: ChangeOptions): Promise<void> {
  const states = options.state ?? (options.position === undefined ? ['set-aside'] : OUTBOX_STATES)
  const question = (batches: readonly Batch[]): string => `Delete ${batches.map(rowsOf).join()} for good?`
  return perform(cli, options, { action: 'discard', states, question })
}

function rowsOf({ positions, addresses }: Batch): string {
  return `${counted(positions.length, 'row')} written for ${[...addresses].join(' and ')}`
}

async function perform(cli: Cli, options: ChangeOptions, change: Change): Promise<void> {
  const { action, states, question } = change
  const { yes = false, dryRun = false } = options
  const asks = question !== undefined && !yes && !dryRun
  if (asks) checkCanConfirm(cli, 'This command')
  await withOutbox(cli, options, action === 'hand over' && !dryRun, async (outbox) => {
    const { operator, signal } = outbox
    const { batches, unmatched, unrouted } = await select(outbox, change, options)
    for (const { broker } of batches) if (broker !== undefined && !dryRun) operator.checkReachable(broker)
    const declined = asks && batches.length > 0 && !(await confirm(cli, question(batches), signal))
    for (const batch of declined ? [] : batches) {
      batch.count = dryRun ? batch.positions.length : await apply(outbox, action, batch)
    }
    await report(cli, outbox, action, batches, options, !declined && !signal.aborted && unrouted.length === 0)
    if (signal.aborted) return
    for (const filter of unmatched)
      await cli.err.line(
        `No row that is ${states.join(' or ')} has the ${filter}. "waybill outbox list" shows each row's state.`,
      )
    for (const name of unrouted)
      await cli.err.line(
        `The rows of "${name}" stay stranded, since the application does not have exactly one route for that name. ` +
          'Run this with the application that sends it, or export the contract from this one.',
      )
    if (declined || unmatched.length + unrouted.length > 0) cli.exitCode = EXIT.failed
  })
}

/** Oldest first, so that a relay which takes up the first rows at once keeps each key's order. */
async function apply({ admin, signal }: OpenOutbox, action: Change['action'], batch: Batch): Promise<number> {
  const { positions, broker } = batch
  let count = 0
  for (let at = 0; at < positions.length && !signal.aborted; at += ROWS_PER_STATEMENT) {
    const some = positions.slice(at, at + ROWS_PER_STATEMENT)
    if (broker !== undefined) count += await admin.handOver(some, broker)
    else count += await (action === 'discard' ? admin.discard(some) : admin.retry(some))
  }
  return count
}

function report(
  { out }: Cli,
  { app }: OpenOutbox,
  action: Change['action'],
  batches: readonly Batch[],
  { json, dryRun = false }: ChangeOptions,
  complete: boolean,
): Promise<void> {
  const count = batches.reduce((sum, batch) => sum + batch.count, 0)
  const named = action === 'hand over' && allBrokers(app.application).length > 1
  const brokers = named
    ? batches.flatMap(({ broker, count }) => (broker ? { ...nameOf(broker), count } : []))
    : undefined
  if (json) return out.json({ action, dryRun, count, brokers, complete })
  return out.lines([
    `${dryRun ? `Would ${action}` : DONE[action]} ${counted(count, 'row')}.`,
    ...(brokers ?? []).map((each) => `  ${counted(each.count, 'row')} to ${brokerTitle(each)}`),
  ])
}

/** Exactly the rows that the user is told of, so that none that comes meanwhile is changed. */
async function select(
  outbox: OpenOutbox,
  { action, states }: Change,
  { position = [], id = [] }: RowOptions,
): Promise<{ batches: Batch[]; unmatched: string[]; unrouted: string[] }> {
  const batches = new Map<Transport | undefined, Batch>()
  // Asked once for each contract, so that a cut which passes meanwhile does not split a key's rows.
  const destinations = new Map<string, Transport | undefined>()
  const unmatched = new Set([...position.map((each) => `position ${each}`), ...id.map((each) => `id ${each}`)])
  for await (const row of outbox.matching(states)) {
    const { contract } = row
    unmatched.delete(`position ${row.position}`)
    unmatched.delete(`id ${row.id ?? ''}`)
    if (action === 'hand over' && !destinations.has(contract))
      destinations.set(contract, destinationOf(outbox.app, contract))
    const broker = destinations.get(contract)
    if (action === 'hand over' && broker === undefined) continue
    const batch = batches.get(broker) ?? { broker, positions: [], addresses: new Set(), count: 0 }
    batches.set(broker, batch)
    batch.positions.push(row.position)
    batch.addresses.add(row.address ?? 'any broker')
  }
  const unrouted = [...destinations].flatMap(([contract, broker]) => (broker === undefined ? contract : []))
  return { batches: [...batches.values()], unmatched: [...unmatched], unrouted }
}
