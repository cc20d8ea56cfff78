import type { Contract } from '@waybill/core'
import { brokerTitle } from '@waybill/core/operating'
import type { BrokerName } from '../brokers.js'
import { counted, figure } from '../figures.js'
import type { Line } from '../output.js'
import type { SendResults, Range } from './results.js'

/** What `waybill send` prints at its end. A dry run has no `results`. */
export interface SendSummary {
  readonly contract: Contract
  /** The contract's. Absent if the application has one broker. */
  readonly brokers?: readonly BrokerName[] | undefined
  readonly messages: number
  readonly results?: SendResults
}

export function summaryAsJson({ contract, brokers, messages, results }: SendSummary): object {
  const head = { contract: contract.name, brokers, dryRun: results === undefined, messages }
  if (results === undefined) return head
  const { sent, duplicates, lines, failures, lastId } = results
  return { ...head, sent, duplicates, id: messages === 1 ? lastId : undefined, lines, failures }
}

export function summaryAsLines({ contract, brokers, messages, results }: SendSummary): Line[] {
  const where = brokers === undefined ? '' : ` to ${brokers.map(brokerTitle).join(' or ')}`
  const all = `${counted(messages, 'message')} of "${contract.name}"${where}`
  if (results === undefined) return [`Would send ${all}. No fault found.`]
  const { sent, duplicates, lines, failures, lastId } = results
  const repeats =
    duplicates > 0 ? [`The broker dropped ${counted(duplicates, 'duplicate')}, whose id it already had.`] : []
  if (sent === messages) return [`Sent ${all}${messages === 1 ? `, with the id ${lastId}` : ''}.`, ...repeats]
  const rejection = failures.find(({ outcome }) => outcome === 'rejected')
  const unknown = failures.filter(({ outcome }) => outcome === 'unknown')
  return [
    `Sent ${figure(sent)} of ${all}.`,
    ...repeats,
    `${contract.durability === 'transient' ? 'Sent:   ' : 'Stored: '} ${ranges(lines.sent)}`,
    `Unknown: ${ranges(lines.unknown)}`,
    `Unsent:  ${ranges(lines.unsent)}`,
    ...[rejection, unknown[0]].flatMap((first) => (first ? [`Line ${first.line} failed: ${first.message}`] : [])),
    ...unknown.flatMap(({ line, id }) => (id === undefined ? [] : [`Line ${line} has the id ${id}`])),
  ]
}

function ranges(runs: readonly Range[]): string {
  const text = runs.map(([first, last]) => (first === last ? first : `${first}-${last}`)).join(', ')
  if (text === '') return 'none'
  return `${/\D/.test(text) ? 'lines' : 'line'} ${text}`
}
