import { OUTBOX_STATES, type OutboxRow } from '@waybill/core/operating'
import { age, bodyFields } from '@waybill/operator'
import type { Cli } from '../cli.js'
import { growingTable, type Row } from '../table.js'
import { withOutbox, type RowOptions } from './rows.js'

export interface ListOptions extends RowOptions {
  readonly limit?: number
}

/** How many rows share their column widths. */
const PAGE_ROWS = 100

const COLUMNS = [
  { title: 'POSITION', right: true },
  ...['STATE', 'AGE', 'CONTRACT', 'ID', 'KEY', 'SERVICE', 'WRITTEN FOR', 'ERROR'].map((title) => ({ title })),
]

export function list(cli: Cli, options: ListOptions): Promise<void> {
  const { state = OUTBOX_STATES, limit, json = false } = options
  const { out, err } = cli
  return withOutbox(cli, options, false, async (outbox) => {
    const linesOf = growingTable(COLUMNS)
    const page: Row[] = []
    let count = 0
    for await (const row of outbox.matching(state, json)) {
      if (json) await out.jsonLine({ ...row, channel: undefined, ...(row.body && bodyFields(row.body)) })
      else if (page.push(cellsOf(row)) === PAGE_ROWS) await out.lines(linesOf(page.splice(0)))
      if (++count === limit || out.closed) break
    }
    if (page.length > 0) await out.lines(linesOf(page))
    if (count === 0 && !json && !outbox.signal.aborted) await err.line('No row of the outbox matches.')
  })
}

function cellsOf({ position, state, createdAt, contract, type, id, key, service, address, error }: OutboxRow): Row {
  const shownState = state === 'waiting' ? state : ({ text: state, style: 'red' } as const)
  return [
    position,
    shownState,
    age(Math.max(0, Date.now() - createdAt.getTime())),
    type === undefined ? contract : `${contract} (${type})`,
    id,
    key,
    service,
    address,
    error,
  ]
}
