import type { Finding, Refusal, Survey } from '@waybill/core/operating'
import type { Transport } from '@waybill/core/internal'
import { distinct, obstacleOf } from '../refusals.js'

export type Action = 'plan' | 'apply' | 'check'

/** One resource, as `--json` prints it. */
export interface ResourceStatus {
  readonly kind: string
  readonly name: string
  readonly state: 'present' | 'missing' | 'conflict' | 'created'
  readonly difference?: string | undefined
  /** What weakens a guarantee, and stops no start. */
  readonly warnings?: readonly string[] | undefined
  readonly contract: string
  readonly group?: string | undefined
  readonly deadLetters: boolean
  /** It is a contract's `existing` resource, which Waybill never creates. */
  readonly existing: boolean
  /** The application starts without it. */
  readonly optional: boolean
  readonly settings?: Readonly<Record<string, unknown>> | undefined
}

/** What each of the three commands prints with `--json`. */
export interface Report {
  readonly ok: boolean
  readonly broker: { readonly name: string; readonly address: string }
  readonly resources: readonly ResourceStatus[]
  readonly refusals: readonly Refusal[]
  readonly store?: Survey['store'] | 'migrated'
}

/** Whether `apply` would go ahead. */
export function canApply({ findings, refusals, store }: Survey): boolean {
  return store !== 'blocked' && refusals.length === 0 && findings.every((finding) => obstacleOf(finding) === undefined)
}

/** Whether the application would start without creating anything. */
export function isInPlace(survey: Survey): boolean {
  const lacks = (finding: Finding): boolean => finding.state === 'missing' && !isOptional(finding)
  return canApply(survey) && !survey.findings.some(lacks) && survey.store !== 'outdated'
}

function isOptional(finding: Finding): boolean {
  return finding.onFirstUse || (finding.state === 'missing' && finding.optional === true)
}

export function reportOf(survey: Survey, { name, address }: Transport, ok: boolean): Report {
  const { findings, refusals, store } = survey
  return { ok, broker: { name, address }, resources: findings.map(entryOf), refusals: distinct(refusals), store }
}

/** The report after `apply` has created these. */
export function withCreated(report: Report, created: readonly Finding[]): Report {
  const isCreated = ({ kind, name }: ResourceStatus): boolean =>
    created.some(({ resource }) => resource.kind === kind && resource.name === name)
  const resources = report.resources.map((each): ResourceStatus =>
    isCreated(each) ? { ...each, state: 'created' } : each,
  )
  return { ...report, resources }
}

export function entryOf(finding: Finding): ResourceStatus {
  const { resource, state, contract, group } = finding
  return {
    kind: resource.kind,
    name: resource.name,
    state,
    difference: finding.state === 'conflict' ? finding.difference : undefined,
    warnings: finding.state === 'present' ? finding.warnings : undefined,
    contract,
    group,
    deadLetters: resource.role === 'dead-letters',
    existing: resource.existing === true,
    optional: isOptional(finding),
    settings: resource.existing ? undefined : resource.settings,
  }
}
