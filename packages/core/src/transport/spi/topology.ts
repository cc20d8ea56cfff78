import type { Channel, Subscription } from '../../contracts/channel.js'

/** One thing on the broker, as data. An adapter extends it with the settings that it needs. */
export interface Resource {
  /** The broker's own word for it: `topic`, `queue`, `stream`, `binding`. */
  readonly kind: string
  /** With `kind`, it identifies the resource. */
  readonly name: string
  /**
   * - `source`: a subscription's live messages are read from it.
   * - `dead-letters`: a subscription's dead letters are kept in it. Writing and scanning them needs no other role.
   * - `support`: anything else.
   */
  readonly role: 'source' | 'dead-letters' | 'support'
  /** Someone else's, named by the contract's `existing`. It is inspected, and never applied or destroyed. */
  readonly existing?: boolean
  /** Its deletion gives a consumer no error, and costs the subscription messages. See `Topology.watch`. */
  readonly watched?: boolean
  /** What it is created with, as JSON in the broker's own words, for people who create it with other tools. */
  readonly settings?: Readonly<Record<string, unknown>>
}

/** How a resource on the broker compares with its plan. Each text reads on from its name: `has 6 partitions, not 8`. */
export type Inspection =
  | {
      readonly state: 'present'
      /**
       * Whole sentences on what weakens a guarantee and stops no start. `waybill topology` prints them, and the adapter
       * logs them with the resource's name in the field `resource`.
       */
      readonly warnings?: readonly string[]
    }
  | {
      readonly state: 'missing'
      /** A bus runs without it, and only `waybill topology apply` creates it. */
      readonly optional?: boolean
      /** What is left of its subscription shows that it once existed. A bus that creates it again emits `gap`. */
      readonly deleted?: boolean
    }
  | { readonly state: 'conflict'; readonly difference: string }

/** How a running worker checks the `watched` resources of its subscriptions and their channels. */
export interface ResourceWatch<R extends Resource = Resource> {
  /** The wait before each round over one subscription's resources lasts from half of this to all of it, at random. */
  readonly intervalMs: number
  /** The least time between two checks of one bus. With many subscriptions it makes the rounds longer. */
  readonly spacingMs: number
  /**
   * Answers `missing` only on the broker's word that the resource, or one that it depends on, is gone. Rejects if it
   * cannot tell, as when it is throttled: the next round asks again. It may restore what `inspect` cannot see.
   */
  check(resource: R): Promise<'present' | 'missing'>
}

/**
 * The core inspects a whole plan, several resources at a time, and stops at a conflict. It then applies what is
 * missing, one at a time in the plan's order, and inspects that again. Other processes may be doing the same.
 */
export interface Topology<R extends Resource = Resource> {
  /**
   * What must exist before a send. For a command that includes the queue in which it waits for its first handler.
   * Either plan may throw `UNSUPPORTED` for a combination that only this broker refuses.
   */
  planChannel(channel: Channel): R[]
  /** What a subscription needs beyond its channel. Once that is applied, an event's group misses nothing. */
  planSubscription(subscription: Subscription): R[]
  /**
   * Names the existing queue or consumer group that the subscription takes its messages from, such as `the queue "orders"`.
   * The core refuses two subscriptions with the same text, since each would get only some of the messages. `undefined`:
   * it reads from resources of its own.
   */
  existingSource?(subscription: Subscription): string | undefined
  /** Creates and changes nothing, and needs no right to. */
  inspect(resource: R): Promise<Inspection>
  /** Resolves when the resource is ready for use, also if another process has just created it. */
  apply(resource: R): Promise<void>
  /**
   * Makes the broker save what `apply` has created so far, which may be nothing. The core calls it before it uses a
   * plan. Absent if what `apply` creates outlives a kill of the broker anyway.
   */
  flush?(): Promise<void>
  /**
   * Restores what `inspect` cannot see of a resource that is present, as after an `apply` that was cut short.
   * `waybill topology apply` calls it. Absent if `inspect` sees all.
   */
  mend?(resource: R): Promise<void>
  /** Absent if a consumer hears of every deletion. The core sets a subscription up again when a check finds one. */
  readonly watch?: ResourceWatch<R> | undefined
  /** Deletes the resource and its messages. Resolves also if it is already gone. */
  destroy(resource: R): Promise<void>
}

/** All that a subscription needs, its channel's resources first. */
export function planOf(topology: Topology, subscription: Subscription): Resource[] {
  return [...topology.planChannel(subscription.channel), ...topology.planSubscription(subscription)]
}
