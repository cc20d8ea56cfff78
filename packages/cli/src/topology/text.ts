import { brokerTitle } from '@waybill/core/operating'
import { counted, titleOf, type BrokerName } from '@waybill/operator'
import type { Line, Span, Style } from '../output.js'
import type { Action, ResourceStatus, Report } from './report.js'

const LABEL_WIDTH = 10
const SETTINGS_INDENT = ' '.repeat(LABEL_WIDTH + 2)

/** Lists every resource, with its settings. */
export function planLines(report: Report): Line[] {
  const titles = [...new Set(report.resources.map(ownerOf))]
  const section = (title: string): Line[] => [
    '',
    { text: title, style: 'bold' },
    ...report.resources
      .filter((entry) => ownerOf(entry) === title)
      .flatMap((entry) => [
        entryLine(entry, 'plan'),
        ...settingLines(entry.settings ?? {}, SETTINGS_INDENT),
        ...warningLines(entry),
      ]),
  ]
  return [heading(report), ...titles.flatMap(section), '', ...ending(report, 'plan'), planSummary(report)]
}

/** Lists only the resources that are missing or in conflict. */
export function faultLines(report: Report, action: Action): Line[] {
  const isFault = ({ state, existing, optional }: ResourceStatus): boolean =>
    state === 'conflict' || (state === 'missing' && (action === 'check' ? !optional : existing))
  const faults = report.resources.filter(isFault).map((entry) => ownedLine(entry, action))
  return [...faults, ...ending(report, action)]
}

export function warningLines({ kind, name, broker, warnings = [] }: ResourceStatus): Line[] {
  return warnings.map((warning) => [label('warning', 'yellow'), `${kind} ${name}${on(broker)} ${warning}`])
}

export function heading({ broker, brokers = [broker] }: Report): Line {
  return brokers.map(brokerTitle).join(' and ')
}

export function ownedLine(entry: ResourceStatus, action: Action): Line {
  return [...entryLine(entry, action), { text: `, for ${ownerOf(entry)}`, style: 'dim' }]
}

export function checkSummary({ ok }: Report): Line {
  return ok
    ? { text: 'All that the application needs to start is in place.', style: 'green' }
    : { text: 'The topology is not as the application needs it.', style: 'red' }
}

export function applySummary({ ok, resources, store }: Report): Line {
  if (!ok) return { text: 'Nothing was created. Resolve the above first.', style: 'red' }
  const created = resources.filter(({ state }) => state === 'created').length
  if (created === 0 && store !== 'migrated') return 'Nothing to do.'
  return `Created ${counted(created, 'resource')}${store === 'migrated' ? ", and migrated the store's tables" : ''}.`
}

function planSummary({ ok, resources }: Report): Line {
  const count = (state: ResourceStatus['state']): number =>
    resources.filter((entry) => entry.state === state && !(state === 'missing' && entry.existing)).length
  const tally = `${count('missing')} to create, ${count('present')} in place, ${count('conflict')} in conflict.`
  return ok ? tally : [tally, { text: ' As things stand, apply would create nothing.', style: 'red' }]
}

function ending({ refusals, store }: Report, action: Action): Line[] {
  const lines: Line[] = refusals.map(({ message, broker }) => [
    label('refused', 'red'),
    broker ? `On ${brokerTitle(broker)}: ${message}` : message,
  ])
  if (store === 'current' && action === 'plan') lines.push([label('exists', 'dim'), "the store's tables"])
  if (store === 'blocked') {
    lines.push([label('missing', 'red'), "the store's tables. With migrate: false, apply migrationSql() yourself"])
  }
  if (store === 'outdated' && action !== 'apply') {
    const mark = action === 'plan' ? label('migrate', 'green') : label('missing', 'red')
    lines.push([mark, "the store's tables, which are absent or of an older version"])
  }
  return lines
}

function ownerOf(entry: ResourceStatus): string {
  return titleOf(entry) + on(entry.broker)
}

function on(broker: BrokerName | undefined): string {
  return broker === undefined ? '' : ` on ${brokerTitle(broker)}`
}

function entryLine(entry: ResourceStatus, action: Action): Span[] {
  const { kind, name, existing, difference } = entry
  const what = `${existing ? 'existing ' : ''}${kind} ${name}`
  return [markOf(entry, action), difference === undefined ? what : `${what} ${difference}`]
}

function markOf({ state, existing }: ResourceStatus, action: Action): Span {
  if (state === 'present') return label('exists', 'dim')
  if (state === 'created') return label('created', 'green')
  return state === 'missing' && action === 'plan' && !existing ? label('create', 'green') : label(state, 'red')
}

function label(text: string, style: Style): Span {
  return { text: text.padEnd(LABEL_WIDTH), style }
}

/** A list has one item to a line, as JSON. */
function settingLines(settings: object, indent: string): Line[] {
  return Object.entries(settings).flatMap(([name, value]: [string, unknown]) => {
    if (value === undefined) return []
    if (typeof value !== 'object' || value === null) {
      return `${indent}${name}: ${typeof value === 'string' && value !== '' ? value : JSON.stringify(value)}`
    }
    const inner = Array.isArray(value)
      ? value.map((item) => `${indent}  - ${JSON.stringify(item)}`)
      : settingLines(value, `${indent}  `)
    return inner.length === 0 ? [] : [`${indent}${name}:`, ...inner]
  })
}
