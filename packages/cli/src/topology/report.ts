import { isSameBroker, type TopologyDiff } from '@waybill/core/operating'
import { nameOf, type BrokerName } from '@waybill/operator'
import type { Refusal, ResourceDiff } from '../brokers.js'
import { distinct, obstacleOf } from '../refusals.js'

export type Action = 'plan' | 'apply' | 'check'

/** One resource, as `--json` prints it. */
export interface ResourceStatus {
  /** Absent if the application has one broker. */
  readonly broker?: BrokerName | undefined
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
  /** The first of `brokers`, if there are several. */
  readonly broker: BrokerName
  /** Absent if the application has one. */
  readonly brokers?: readonly BrokerName[] | undefined
  readonly resources: readonly ResourceStatus[]
  readonly refusals: readonly Refusal[]
  readonly store?: TopologyDiff['store'] | 'migrated'
}

/** Whether `apply` would go ahead. */
export function canApply({ resourceDiffs, refusals, store }: TopologyDiff): boolean {
  return (
    store !== 'blocked' &&
    refusals.length === 0 &&
    resourceDiffs.every((resourceDiff) => obstacleOf(resourceDiff) === undefined)
  )
}

/** Whether the application would start without creating anything. */
export function isInPlace(diff: TopologyDiff): boolean {
  const lacks = (resourceDiff: ResourceDiff): boolean => resourceDiff.state === 'missing' && !isOptional(resourceDiff)
  return canApply(diff) && !diff.resourceDiffs.some(lacks) && diff.store !== 'outdated'
}

function isOptional(resourceDiff: ResourceDiff): boolean {
  return resourceDiff.onFirstUse || (resourceDiff.state === 'missing' && resourceDiff.optional === true)
}

export function reportOf(diff: TopologyDiff, brokers: readonly BrokerName[], ok: boolean): Report {
  const { resourceDiffs, refusals, store } = diff
  const names = brokers.map(nameOf)
  return {
    ok,
    broker: names[0] as BrokerName,
    brokers: names.length > 1 ? names : undefined,
    resources: resourceDiffs.map(entryOf),
    refusals: distinct(refusals),
    store,
  }
}

/** The report after `apply` has created these. */
export function withCreated(report: Report, created: readonly ResourceDiff[]): Report {
  const isCreated = ({ kind, name, broker }: ResourceStatus): boolean =>
    created.some(
      (each) => each.resource.kind === kind && each.resource.name === name && isSameBroker(each.broker, broker),
    )
  const resources = report.resources.map((each): ResourceStatus =>
    isCreated(each) ? { ...each, state: 'created' } : each,
  )
  return { ...report, resources }
}

export function entryOf(resourceDiff: ResourceDiff): ResourceStatus {
  const { resource, state, contract, group, broker } = resourceDiff
  return {
    broker,
    kind: resource.kind,
    name: resource.name,
    state,
    difference: resourceDiff.state === 'conflict' ? resourceDiff.difference : undefined,
    warnings: resourceDiff.state === 'present' ? resourceDiff.warnings : undefined,
    contract,
    group,
    deadLetters: resource.role === 'dead-letters',
    existing: resource.existing === true,
    optional: isOptional(resourceDiff),
    settings: resource.existing ? undefined : resource.settings,
  }
}
