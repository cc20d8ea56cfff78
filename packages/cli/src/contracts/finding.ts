import { REPLY, type History } from './history.js'
import type { Value } from './shapes/value.js'

export type Topic =
  | 'schema'
  | 'output'
  | 'codec'
  | 'type'
  | 'orderBy'
  | 'id'
  | 'kind'
  | 'removed'
  | 'partitions'
  | 'durability'
  | 'existing'
  | 'typeHeader'

/** Who cannot survive a change. `old-writers` includes all that they have left in queues, outboxes and dead letters. */
export type Affected = 'old-readers' | 'old-writers' | 'both'

export interface Problem {
  /** Such as `payload.cents`. */
  readonly path?: string
  readonly text: string
}

/** A difference from one earlier version that is not proved safe. */
export interface Difference {
  readonly topic: Topic
  readonly verdict: 'breaks' | 'cannot-tell'
  readonly affects: Affected
  readonly problems: readonly Problem[]
  /** A payload that shows it. */
  readonly payload?: Value
  /** What the present schema says to that payload. */
  readonly refusal?: string
}

export interface Finding extends Difference {
  /** The earlier version. */
  readonly version: number
  /** A channel's type, or `reply`. */
  readonly message?: string
}

/** A difference that no order of deploys mends. */
export function ofBoth(topic: Topic, text: string, verdict: Difference['verdict'] = 'breaks'): Difference {
  return { topic, verdict, affects: 'both', problems: [{ text }] }
}

/** How the snapshot names an accepted problem. Only a codec's conflict has no place to go by but its text. */
export function keyOf({ message, topic, affects }: Omit<Finding, 'problems' | 'verdict'>, problem: Problem): string {
  const place = topic === 'codec' && affects !== 'both' ? problem.text : problem.path
  return [message, topic, affects === 'both' ? undefined : affects, place]
    .filter((part) => part !== undefined)
    .join(' ')
}

export type DeployOrder = 'any' | 'readers-first' | 'writers-first' | 'none'

/** What cannot be told counts as a break. A query's readers are its responders, who write the reply. */
export function deployOrderOf(findings: readonly Finding[], kind: History['kind']): DeployOrder {
  const orders = new Set(
    findings.map((finding): DeployOrder => {
      if (finding.affects === 'both') return 'none'
      return (finding.affects === 'old-readers') === isOfReply(finding, kind) ? 'writers-first' : 'readers-first'
    }),
  )
  return orders.size > 1 ? 'none' : ([...orders][0] ?? 'any')
}

export function isOfReply({ message }: Finding, kind: History['kind']): boolean {
  return kind === 'query' && message === REPLY
}
