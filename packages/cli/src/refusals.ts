import { isSameBroker } from '@waybill/core/operating'
import type { Refusal, ResourceDiff } from './brokers.js'

/** Removes repeats: a contract that is both sent and handled is refused for both. */
export function distinct(refusals: readonly Refusal[]): Refusal[] {
  const firstLike = ({ contract, message, broker }: Refusal): Refusal | undefined =>
    refusals.find((each) => each.contract === contract && each.message === message && isSameBroker(each.broker, broker))
  return refusals.filter((refusal) => firstLike(refusal) === refusal)
}

/** Why `topology apply` could not fix this resource. `undefined` if it could, or if nothing is wrong. */
export function obstacleOf(resourceDiff: ResourceDiff): string | undefined {
  const { kind, name, existing } = resourceDiff.resource
  if (resourceDiff.state === 'conflict') return `The ${kind} ${name} ${resourceDiff.difference}.`
  if (resourceDiff.state === 'missing' && existing)
    return `The existing ${kind} ${name} is missing, and is not Waybill's to create.`
  return undefined
}
