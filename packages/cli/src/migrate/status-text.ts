import type { MigrationStatus, SubscriptionStatus } from '@waybill/core/operating'
import { counted, describeRisk, figure, groupOf } from '@waybill/operator'
import type { Line, Span } from '../output.js'
import { table, type Column } from '../table.js'
import { brokerLines, indented, section } from './migrations.js'

const SERVICE_COLUMNS: readonly Column[] = [
  { title: 'SERVICE' },
  { title: 'PROCESSES', right: true },
  { title: 'READY', right: true },
  { title: 'CUT AT' },
]

const SUBSCRIPTION_COLUMNS: readonly Column[] = [
  { title: 'CONTRACT' },
  { title: 'GROUP' },
  { title: 'NEW BROKER' },
  ...['WORKERS', 'LEFT', 'BACKLOG', 'DELAYED', 'DEAD'].map((title) => ({ title, right: true })),
  { title: 'OLD BROKER' },
]

export function statusLines(status: MigrationStatus, notes: readonly string[]): Line[] {
  const { cutAt, phase, outboxRows, uncheckedEvents, risks, blockers, next } = status
  return [
    ...brokerLines(status),
    `Cut:  ${cutAt === undefined ? 'not scheduled' : `${cutAt.toISOString()}, ${phase === 'cut' ? 'passed' : 'to come'}`}`,
    '',
    ...serviceLines(status),
    ...subscriptionLines(status),
    ...(outboxRows === undefined
      ? []
      : ['', `This service's outbox has ${counted(outboxRows, 'row')} for the old broker.`]),
    ...section(
      'Events whose groups you must check on the old broker',
      indented(
        uncheckedEvents.map(({ contract, name, problem }) => `${contract}: ${name}${problem ? `. ${problem}` : ''}`),
      ),
    ),
    ...section('Reported risks', indented(risks.map(describeRisk))),
    ...section('To put right', indented(blockers)),
    ...section('Notes', indented(notes)),
    '',
    [{ text: `Next (${next.step}): `, style: next.step === 'remove' ? 'green' : 'yellow' }, next.text],
  ]
}

function serviceLines({ services }: MigrationStatus): Line[] {
  if (services.length === 0) return ['No process is running with migrating().']
  return table(
    SERVICE_COLUMNS,
    services.map(({ service, processes, unready, cutAts }) => [
      service,
      figure(processes),
      { text: figure(processes - unready), style: unready > 0 ? 'red' : 'green' },
      cutAts.map((cutAt) => cutAt?.toISOString() ?? 'none').join(', '),
    ]),
  )
}

function subscriptionLines({ subscriptions }: MigrationStatus): Line[] {
  const rows = subscriptions.map((each) => {
    const { contract, state, workers, unfinished, backlog, delayed, deadLetters } = each
    const counts = [workers, unfinished, backlog, delayed, deadLetters]
    return [
      contract,
      groupOf(each),
      { text: state, style: state === 'ready' ? 'green' : 'red' } as const,
      ...counts.map((count) => (count === undefined ? undefined : figure(count))),
      emptinessOf(each),
    ]
  })
  return rows.length === 0 ? [] : ['', ...table(SUBSCRIPTION_COLUMNS, rows)]
}

function emptinessOf({ empty, reason }: SubscriptionStatus): Span {
  if (empty === 'unknown') return { text: `not known: ${reason}`, style: 'yellow' }
  return empty === 'yes' ? { text: 'empty', style: 'green' } : 'not empty'
}
