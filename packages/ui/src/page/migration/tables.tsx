import { figure, titleOf } from '@waybill/operator/figures'
import type { VNode } from 'preact'
import type { MigrationStatusView } from '../../protocol.js'
import { Figure } from '../components/figure.js'
import { Empty } from '../components/notice.js'
import { SubscriptionName } from '../components/subscription-name.js'
import { Table, type Column } from '../components/table.js'
import { Text } from '../components/text.js'
import { Time } from '../components/time.js'

type Service = MigrationStatusView['services'][number]
type Subscription = MigrationStatusView['subscriptions'][number]

const SERVICE_COLUMNS: Column<Service>[] = [
  { title: 'Service', cell: ({ service }) => <Text value={service} /> },
  {
    title: 'Processes',
    cell: ({ ready, processes }) => (
      <span class={`badge ${ready === processes ? 'ok' : 'error'}`}>
        {figure(ready)} of {figure(processes)} ready
      </span>
    ),
  },
  {
    title: 'Its cut',
    cell: ({ cutAts }) => cutAts.map((cutAt) => <div key={cutAt}>{cutAt ? <Time value={cutAt} exact /> : 'none'}</div>),
  },
]

const EMPTINESS = { yes: ['ok', 'Empty'], no: ['warning', 'Not empty'], unknown: ['', 'Unknown'] } as const

const COUNTS = {
  unfinished: 'Unfinished',
  backlog: 'Backlog',
  delayed: 'Delayed',
  deadLetters: 'Dead letters',
  workers: 'Workers',
} as const

const SUBSCRIPTION_COLUMNS: Column<Subscription>[] = [
  { title: 'Subscription', cell: (row) => <SubscriptionName {...row} /> },
  {
    title: 'Old broker',
    cell: ({ empty, reason }) => (
      <>
        <span class={`badge ${EMPTINESS[empty][0]}`}>{EMPTINESS[empty][1]}</span>
        {reason && (
          <span class="detail">
            <Text value={reason} />
          </span>
        )}
      </>
    ),
  },
  ...Object.entries(COUNTS).map(([name, title]) => ({
    title,
    numeric: true,
    cell: (row: Subscription) => <Figure value={row[name as keyof typeof COUNTS]} />,
  })),
  {
    title: 'New broker',
    cell: ({ ready }) => <span class={`badge ${ready ? 'ok' : 'error'}`}>{ready ? 'Ready' : 'Unprepared'}</span>,
  },
]

export function Services({ services }: MigrationStatusView): VNode {
  if (services.length > 0) {
    return <Table label="Services" columns={SERVICE_COLUMNS} rows={services} keyOf={({ service }) => service} />
  }
  return (
    <Empty title="No process is running with migrating().">
      Deploy each service with the same <code>migrating()</code> transport as this application.
    </Empty>
  )
}

export function WhatIsLeft({ subscriptions }: MigrationStatusView): VNode {
  if (subscriptions.length > 0) {
    return <Table label="What is left" columns={SUBSCRIPTION_COLUMNS} rows={subscriptions} keyOf={titleOf} />
  }
  return <Empty title="No subscription is known.">Each one appears here when its service has started.</Empty>
}
