import type { BrokerReport, Report } from '@waybill/conformance'
import { matrixOf, VERDICTS, type Cell, type Guarantee } from '@waybill/conformance/report'
import type { Transport } from '@waybill/core/internal'
import type { Application } from '@waybill/core/operating'
import { MATTERS_TO, reliesOn } from '../reliance.js'
import type { Aspect } from './aspects.js'
import type { Use } from './uses.js'

/** These follow from the capabilities, which the aspects and refusals state more exactly. */
const STATED_ELSEWHERE: readonly Guarantee[] = [
  'dedup',
  'key-isolation',
  'replay',
  'stats',
  'ordered-at-most-once',
  'fidelity',
  'leases',
]

/** A transport's column of the run that ships with this version. */
export function columnOf({ brokers }: Report, { name }: Transport): BrokerReport | undefined {
  return brokers.find((broker) => broker.name === name)
}

/** An aspect for each row of the comparison in which these two transports differ, or which ran on only one of them. */
export function verdictAspects(
  application: Application,
  report: Report,
  present: Transport,
  target: Transport,
): Aspect[] {
  const [first, second] = [columnOf(report, present), columnOf(report, target)]
  if (first === undefined || second === undefined) return []
  // The page leaves the broker in a process out of its differences, but an application can move from or to it.
  const brokers = [first, second].map((column) => ({ ...column, inProcess: false }))
  return matrixOf({ ...report, brokers }).flatMap(({ guarantee, title, cells, differs, contrasts }) => {
    const ranOnOne = cells.filter(({ verdict }) => verdict === 'not-run').length === 1
    if (STATED_ELSEWHERE.includes(guarantee) || !(differs || ranOnOne)) return []
    // A fault that cannot occur in a process matters only if the server has something to say about it.
    const inProcessAt = [first, second].findIndex(
      ({ inProcess }, at) => inProcess && cells[at]?.verdict === 'not-applicable',
    )
    if (inProcessAt >= 0 && simplyHolds(cells[1 - inProcessAt], contrasts[1 - inProcessAt])) return []
    // Costs are contrasts only beside other costs.
    const shown = cells.map(({ verdict, figures }, at) =>
      verdict === 'measured' && cells[1 - at]?.verdict !== 'measured' ? figures : contrasts[at],
    )
    const on = (transport: Transport, use: Use): string => {
      const at = transport === target ? 1 : 0
      return describe(cells[at], shown[at]?.filter(isAbout(use)), brokers[at]?.emulator)
    }
    return {
      topic: `guarantee:${guarantee}`,
      title,
      matters: (use: Use) => MATTERS_TO[guarantee](use, application),
      on,
    }
  })
}

/** The losses that were measured on a broker, in the rows that matter to the application. */
export function lossNotes(application: Application, report: Report, target: Transport): string[] {
  const column = columnOf(report, target)
  if (column === undefined) return []
  return matrixOf({ ...report, brokers: [column] }).flatMap(({ guarantee, title, cells: [cell] }) => {
    if (cell?.verdict !== 'loses' || !reliesOn(application, guarantee)) return []
    return `This does not hold on ${target.name}: "${title}" (${[...cell.figures, cell.note ?? []].flat().join('; ')}).`
  })
}

function simplyHolds(cell: Cell | undefined, contrasts: readonly string[] = []): boolean {
  return (cell?.verdict === 'native' || cell?.verdict === 'waybill') && contrasts.length === 0
}

/** A cost is measured for an ordered and an unordered contract, and only one of those figures touches a use. */
function isAbout({ channel }: Use): (figure: string) => boolean {
  return (figure) => !figure.includes(channel.ordered ? ', unordered:' : ', ordered:')
}

function describe(cell: Cell | undefined, contrasts: readonly string[] = [], emulator = false): string {
  const { verdict = 'not-run' } = cell ?? {}
  const emulated = emulator ? ', on an emulator' : ''
  if (verdict === 'measured') return contrasts.length === 0 ? '' : contrasts.join('; ') + emulated
  return `${VERDICTS[verdict].meaning}${emulated}${contrasts.length === 0 ? '' : ` (${contrasts.join('; ')})`}`
}
