import { age } from '@waybill/operator/figures'
import type { VNode } from 'preact'
import type { OutboxFigures, OutboxRows } from '../../protocol.js'
import { Facts } from '../components/facts.js'
import { Figure } from '../components/figure.js'
import { Notice } from '../components/notice.js'
import { Table, type Column } from '../components/table.js'
import { Text } from '../components/text.js'
import { useCall } from '../use-call.js'
import { Chart } from './chart.js'

const ROWS_EVERY_MS = 10_000

type Row = OutboxRows['rows'][number]

const STATES = {
  'set-aside': {
    title: 'Set-aside rows',
    advice: 'They cannot be sent, and hold back their keys. Fix the cause, and run',
    command: 'waybill outbox retry',
    last: { title: 'Error', cell: ({ error = '' }: Row) => <Text value={error} /> },
  },
  stranded: {
    title: 'Stranded rows',
    advice: 'No relay runs for the broker that they were written for. Start their service there, or run',
    command: 'waybill outbox retry --stranded',
    last: { title: 'Written for', cell: ({ address = '' }: Row) => <Text value={address} /> },
  },
}

const COLUMNS: Column<Row>[] = [
  { title: 'Contract', cell: ({ contract }) => <Text value={contract} /> },
  { title: 'Position', cell: ({ position }) => position },
  { title: 'Id', cell: ({ id = '' }) => <Text value={id} /> },
  { title: 'Key', cell: ({ key = '' }) => <Text value={key} /> },
  { title: 'Age', cell: ({ ageMs }) => <Figure value={ageMs} format={age} /> },
]

export function Outbox({ figures, timesMs }: { figures: OutboxFigures; timesMs: readonly number[] }): VNode {
  const { problem, backlog, oldestAgeMs, stranded, setAside, blocked, history } = figures
  const waiting = (
    <span class="charted">
      <Figure value={backlog} />
      <Chart name="Waiting rows" series={history} timesMs={timesMs} />
    </span>
  )
  return (
    <section aria-labelledby="outbox">
      <h2 id="outbox">Outbox</h2>
      {problem && (
        <Notice level="error" title="The store cannot be read.">
          Check the database. The page recovers by itself.
          <span class="detail">
            <Text value={problem} />
          </span>
        </Notice>
      )}
      <Facts
        look="tiles"
        facts={[
          ['Waiting', waiting],
          ['Oldest', <Figure value={oldestAgeMs} format={age} />],
          ['Stranded', <Figure value={stranded} alarming />],
          ['Set aside', <Figure value={setAside} alarming />],
          ['Blocked by those', <Figure value={blocked} alarming />],
        ]}
      />
      {(stranded ?? 0) + (setAside ?? 0) > 0 && <StuckRows />}
    </section>
  )
}

function StuckRows(): VNode {
  const { value = [], error } = useCall('outbox', {}, { everyMs: () => ROWS_EVERY_MS })
  if (error?.status)
    return (
      <Notice level="error" title="The rows cannot be read.">
        <Text value={error.message} />
      </Notice>
    )
  return (
    <>
      {value
        .filter(({ rows }) => rows.length > 0)
        .map(({ state, rows, more }) => {
          const { title, advice, command, last } = STATES[state]
          return (
            <div key={state} class="stack">
              <div class="heading">
                <h3>{title}</h3>
                <p class="muted">
                  {advice} <code>{command}</code>.
                </p>
              </div>
              <Table label={title} columns={[...COLUMNS, last]} rows={rows} keyOf={({ position }) => position} />
              {more && (
                <p class="legend">
                  These are the oldest. <code>waybill outbox list --state {state}</code> prints all.
                </p>
              )}
            </div>
          )
        })}
    </>
  )
}
