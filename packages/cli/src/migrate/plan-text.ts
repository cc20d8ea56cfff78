import type { Refusal, SubscriptionStatus } from '@waybill/core/operating'
import { counted, groupOf, titleOf } from '@waybill/operator'
import type { Difference } from '../check/differences.js'
import type { Problem } from '../errors.js'
import type { Line } from '../output.js'
import type { Limit } from './limits.js'
import { brokerLines, indented, section, type Brokers } from './migrations.js'
import type { Step } from './steps.js'

/** What `plan --json` prints of one migration. */
export interface Plan extends Brokers {
  /** `unknown`: nothing is known to be refused, but a broker has not had its say. */
  readonly verdict: 'accepted' | 'refused' | 'unknown'
  readonly problem?: Problem | undefined
  readonly refusals: readonly Refusal[]
  readonly differences: readonly Difference[]
  readonly limits: readonly Limit[]
  /** Absent if a broker could not be asked. */
  readonly unprepared?: readonly Pick<SubscriptionStatus, 'kind' | 'contract' | 'group' | 'name'>[] | undefined
  readonly steps: readonly Step[]
}

const OUTCOMES = {
  accepted: { text: 'The migration can go ahead.', style: 'green' },
  refused: { text: 'The migration cannot go ahead.', style: 'red' },
  unknown: { text: 'Whether the migration can go ahead is not known.', style: 'yellow' },
} as const

export function planLines(plan: Plan): Line[] {
  const { verdict, problem, refusals, differences, limits, unprepared = [], steps } = plan
  return [
    ...brokerLines(plan),
    ...section(
      'Refused',
      refusals.map((refusal) => ['  ', { text: titleOf(refusal), style: 'red' }, `: ${refusal.message}`]),
    ),
    ...section(
      'Different',
      differences.flatMap(({ title, present, target, contracts }): Line[] => [
        ['  ', { text: title, style: 'yellow' }],
        `    old: ${present}`,
        `    new: ${target}`,
        ...contractLines(contracts),
      ]),
    ),
    ...section(
      'Not carried over',
      limits.flatMap(({ text, contracts }) => [`  ${text}`, ...contractLines(contracts)]),
    ),
    ...section(
      'Not yet set up on the new broker',
      indented(unprepared.map((each) => titleOf({ ...each, group: groupOf(each) }))),
    ),
    ...section('Steps', indented(steps.map(({ step, text }) => `${step}: ${text}`))),
    '',
    ...(problem
      ? ['A broker could not be inspected, so there may be more refusals, and groups that are not listed.']
      : []),
    [`${counted(refusals.length, 'refusal')}, ${counted(differences.length, 'difference')}. `, OUTCOMES[verdict]],
  ]
}

function contractLines(contracts: readonly string[]): Line[] {
  return contracts.length === 0 ? [] : [{ text: `    for: ${contracts.join(', ')}`, style: 'dim' }]
}
