import { brokerTitle } from '@waybill/core/operating'
import { counted, titleOf } from '@waybill/operator'
import type { Line } from '../output.js'
import type { Assessment } from './assess.js'
import type { Difference } from './differences.js'

export function assessmentLines(assessment: Assessment): Line[] {
  const { present, brokers, target, refusals, differences, warnings, notes } = assessment
  const now = brokers?.map((each) => `${brokerTitle(each)}, for ${each.contracts.join(', ')}`) ?? [brokerTitle(present)]
  return [
    ...now.map((text) => `Now:   ${text}`),
    `There: ${brokerTitle(target)}`,
    ...section(
      'Refused',
      refusals.map((refusal) => ['  ', { text: titleOf(refusal), style: 'red' }, `: ${refusal.message}`]),
    ),
    ...section('Different', differences.flatMap(differenceLines)),
    ...section(
      'Warnings',
      warnings.map((warning) => ({ text: `  ${warning}`, style: 'yellow' })),
    ),
    ...section(
      'Notes',
      notes.map((note) => `  ${note}`),
    ),
    '',
    ...conclusion(assessment),
  ]
}

function section(title: string, lines: Line[]): Line[] {
  return lines.length === 0 ? [] : ['', { text: title, style: 'bold' }, ...lines]
}

function differenceLines({ title, present, target, contracts, broker }: Difference): Line[] {
  return [
    ['  ', { text: title, style: 'yellow' }],
    `    now:   ${present}`,
    `    there: ${target}`,
    { text: `    for:   ${contracts.join(', ')}${broker ? `, now on ${brokerTitle(broker)}` : ''}`, style: 'dim' },
  ]
}

function conclusion({ verdict, inspected, problem, refusals, differences, warnings, target }: Assessment): Line[] {
  const warned = warnings.length === 0 ? '' : `, ${counted(warnings.length, 'warning')}`
  const tally = `${counted(refusals.length, 'refusal')}, ${counted(differences.length, 'difference')}${warned}.`
  const why = problem === undefined ? 'was not asked' : 'could not be inspected'
  const outcomes = {
    accepted: { text: `${target.name} refuses nothing that the application declares.`, style: 'green' },
    refused: { text: `The application would not start on ${target.name}.`, style: 'red' },
    unknown: { text: 'Whether the application would start is not known.', style: 'yellow' },
  } as const
  return [
    ...(inspected ? [] : [`The broker ${why}, so it may refuse more than is listed.`]),
    [`${tally} `, outcomes[verdict]],
  ]
}
