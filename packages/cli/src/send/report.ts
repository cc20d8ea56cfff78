import type { Contract } from '@waybill/core'
import { brokerTitle } from '@waybill/core/operating'
import { counted, figure, type BrokerName } from '@waybill/operator'
import type { Line } from '../output.js'
import type { SendResults, Range } from './results.js'

/** What `waybill send` prints at its end. A dry run has no `results`. */
export interface SendSummary {
  readonly contract: Contract
  /** The contract's. Absent if the application has one broker. */
  readonly brokers?: readonly BrokerName[] | undefined
  readonly messages: number
  readonly results?: SendResults
  /** How many of the sent messages the broker may have dropped as duplicates, without telling. */
  readonly unconfirmed: number
}

export function summaryAsJson({ contract, brokers, messages, results, unconfirmed }: SendSummary): object {
  const head = { contract: contract.name, brokers, dryRun: results === undefined, messages }
  if (results === undefined) return head
  const { sent, duplicates, duplicateLines, failures, lastId } = results
  const lines = { ...results.lines, duplicates: duplicateLines }
  return { ...head, sent, duplicates, unconfirmed, id: messages === 1 ? lastId : undefined, lines, failures }
}

export function summaryAsLines({ contract, brokers, messages, results, unconfirmed }: SendSummary): Line[] {
  const where = brokers === undefined ? '' : ` to ${brokers.map(brokerTitle).join(' or ')}`
  const all = `${counted(messages, 'message')} of "${contract.name}"${where}`
  if (results === undefined) return [`Would send ${all}. No fault found.`]
  const { sent, duplicates, duplicateLines, lines, failures, lastId } = results
  const which = messages === 1 ? '' : `: ${ranges(duplicateLines)}`
  const repeats = [
    ...(duplicates > 0
      ? [`The broker dropped ${counted(duplicates, 'duplicate')}, whose id it already had${which}.`]
      : []),
    ...(unconfirmed > 0
      ? ['The broker does not tell whether it stored a message, or dropped it for an id that it already had.']
      : []),
  ]
  const verb = repeats.length > 0 ? 'Offered' : 'Sent'
  if (sent === messages) return [`${verb} ${all}${messages === 1 ? `, with the id ${lastId}` : ''}.`, ...repeats]
  const isStored = repeats.length === 0 && contract.durability !== 'transient'
  const rejection = failures.find(({ outcome }) => outcome === 'rejected')
  const unknown = failures.filter(({ outcome }) => outcome === 'unknown')
  return [
    `${verb} ${figure(sent)} of ${all}.`,
    ...repeats,
    `${isStored ? 'Stored: ' : `${verb}:`.padEnd(8)} ${ranges(lines.sent)}`,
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
