import { age, counted } from '@waybill/operator/figures'
import type { VNode } from 'preact'
import type { Concern, HandlerView, SubscriptionFigures } from '../../protocol.js'
import { hrefOf } from '../address.js'
import { Figure, NotUsed, Unknown } from '../components/figure.js'
import { SubscriptionName } from '../components/subscription-name.js'
import { Table, type Column } from '../components/table.js'
import { Text } from '../components/text.js'
import { handlersOf, type ScreenProps } from '../screen.js'
import { Chart } from './chart.js'

type Row = SubscriptionFigures & { readonly handler: HandlerView }

const STATES: Record<Concern, { label: string; level: string; advice?: string }> = {
  unread: { label: 'Not read', level: 'error' },
  expiring: { label: 'May be deleted', level: 'error', advice: 'The broker deletes old messages. Run a worker.' },
  parked: { label: 'Keys parked', level: 'error', advice: 'They wait for their dead letters.' },
  behind: { label: 'Behind', level: 'warning', advice: 'Check that its workers run.' },
  'dead-letters': { label: 'Dead letters', level: 'warning' },
  uncounted: { label: 'Not counted', level: '' },
  none: { label: 'OK', level: 'ok' },
}

export function Subscriptions({ app, overview }: Pick<ScreenProps, 'app' | 'overview'>): VNode {
  const { subscriptions, timesMs } = overview
  const handlers = handlersOf(app)
  const rows = subscriptions.flatMap((figures) =>
    handlers.filter(({ id }) => id === figures.id).map((handler) => ({ ...figures, handler })),
  )
  const columns: Column<Row>[] = [
    { title: 'Subscription', cell: ({ handler }) => <SubscriptionName {...handler} /> },
    { title: 'State', cell: (row) => <State {...row} /> },
    {
      title: 'Backlog',
      numeric: true,
      hasChart: true,
      cell: ({ backlog, history }) => (
        <span class="charted">
          <Figure value={backlog} />
          <Chart name="Backlog" series={history.backlog} timesMs={timesMs} />
        </span>
      ),
    },
    { title: 'Oldest', numeric: true, cell: ({ oldestAgeMs }) => <Figure value={oldestAgeMs} format={age} /> },
    { title: 'In flight', numeric: true, cell: ({ inFlight }) => <Figure value={inFlight} /> },
    { title: 'Delayed', numeric: true, cell: ({ delayed }) => <Figure value={delayed} /> },
    { title: 'Dead letters', numeric: true, hasChart: true, cell: (row) => <DeadLetters {...row} timesMs={timesMs} /> },
    { title: 'Parked keys', numeric: true, cell: (row) => <ParkedKeys {...row} /> },
  ]
  return (
    <>
      <Table label="Subscriptions" columns={columns} rows={rows} keyOf={({ id }) => id} />
      <p class="legend">
        <Unknown />: the broker does not tell it now. A dash: the subscription has no such thing. Where “In flight” is
        unknown, the backlog may include it.
      </p>
    </>
  )
}

function State({ concern, problems }: Row): VNode {
  const { label, level, advice } = STATES[concern]
  return (
    <>
      <span class={`badge ${level}`}>{label}</span>
      {advice && <span class="detail">{advice}</span>}
      {problems.map((problem) => (
        <span key={problem} class="detail problem">
          <Text value={problem} />
        </span>
      ))}
    </>
  )
}

function DeadLetters(row: Row & { timesMs: readonly number[] }): VNode {
  const { id, handler, deadLetters, deadLettersExpireInMs: leftMs, history, timesMs, concern } = row
  if (!handler.hasDeadLetters) return <NotUsed why="It keeps no dead letters" />
  return (
    <>
      <span class="charted">
        <a href={hrefOf('dead-letters', { subscription: id })} title="Go to these dead letters">
          <Figure value={deadLetters} alarming />
        </a>
        <Chart name="Dead letters" series={history.deadLetters} timesMs={timesMs} alarming />
      </span>
      {concern === 'expiring' && leftMs !== undefined && <span class="detail">kept for {age(leftMs)}</span>}
    </>
  )
}

function ParkedKeys({ handler, parkedKeys, parkedMessages }: Row): VNode {
  if (!handler.parksKeys) return <NotUsed why="It parks no keys" />
  return (
    <>
      <Figure value={parkedKeys} alarming />
      {!!parkedMessages && <span class="detail">{counted(parkedMessages, 'message')}</span>}
    </>
  )
}
