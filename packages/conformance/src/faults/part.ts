import type { Health } from '@waybill/core'
import type { Subscription } from '@waybill/core/transport'
import { createHash } from 'node:crypto'
import { BY_KEY, itemEvent, TRANSIENT } from '../data.js'
import type { LogLine } from '../scene.js'
import type { Address } from '../target.js'
import type { GroupEntry } from './history.js'
import type { Destination } from './proxy.js'

/** Every run has one contract of each flavour. */
export type Flavour = 'ordered' | 'unordered'

/** How a worker handles messages. */
export interface Handling {
  /** `effectively-once` needs Postgres. It gives every bus a store, and the workers relay the outbox. */
  readonly delivery: GroupEntry['delivery']
  readonly concurrency: number
  /** A handler takes from half of this to all of it. */
  readonly handlerMs: number
  /** The share of messages whose first attempt fails. */
  readonly flakiness: number
  /** The share of messages whose handler sends follow-ups. */
  readonly followUps: number
}

/** What the workers of a drill subscribe to. */
export interface Group {
  readonly contract: Flavour | 'follow-up'
  readonly group: string
  readonly delivery: Handling['delivery']
}

/** The group that handles every contract, sends the follow-ups and springs the traps. */
export const MAIN_GROUP = 'worker'

/** The name of a drill's one outbox. */
export const OUTBOX = 'postgres'

/** The event has a second group, which never has an inbox. `at-most-once` is refused on ordered contracts. */
export function groupsOf({ event }: Pick<Plan, 'event'>, { delivery }: Handling): Group[] {
  const groups: Group[] = [
    ...(['ordered', 'unordered', 'follow-up'] as const).map((contract) => ({ contract, group: MAIN_GROUP, delivery })),
    { contract: event, group: 'audit', delivery: delivery === 'effectively-once' ? 'at-least-once' : delivery },
  ]
  return groups.filter(({ contract }) => delivery !== 'at-most-once' || contract === 'unordered')
}

/** How a sender sends: each key sends a burst without awaiting, waits for all of it, and pauses. */
export interface Load {
  readonly keys: number
  readonly burst: number
  readonly pauseMs: number
}

/** A fault that a worker springs on itself, at the next message of this flavour that gets this far. */
export interface Trap {
  readonly at:
    'before the effect' | 'after the effect' | 'before the acknowledgement' | 'after the dead letter' | 'after relaying'
  readonly flavour: Flavour
  /** `wait`: the handler goes on when it is told to. */
  readonly action: 'SIGKILL' | 'SIGSTOP' | 'wait'
}

/** In place of a run's two contracts, a listener has one of `LISTENED_TO`. */
export type Listening = keyof typeof LISTENED_TO

export const LISTENED_TO = {
  broadcast: itemEvent({ ...BY_KEY, partitions: 2 }, 'test.broadcast'),
  transient: itemEvent(TRANSIENT, 'test.transient'),
}

/** What all processes of a drill are told. */
export interface Plan {
  readonly timing: Readonly<Record<string, number>>
  readonly seed: number
  /** The flavour that is an event. The other is a command. */
  readonly event: Flavour
  readonly historyPath: string
  /** Set if the drill has a store. */
  readonly postgresUrl: string | undefined
}

/** All that an actor process is told at its start. */
export interface Part extends Plan {
  readonly name: string
  readonly address: Address
  readonly namespace: string
  readonly proxyPort: number | undefined
  /** A sender has neither. */
  readonly handling?: Handling
  readonly listening?: Listening
}

/** From the case to an actor. */
export type Order =
  | { readonly type: 'arm'; readonly trap: Trap }
  | { readonly type: 'load'; readonly load: Load }
  | { readonly type: 'stop'; readonly timeoutMs: number }
  | { readonly type: 'go on' | 'weigh' }

/** From an actor to the case. */
export type Report =
  | { readonly type: 'health'; readonly health: Health }
  | { readonly type: 'log'; readonly line: LogLine }
  | { readonly type: 'route'; readonly clientPort: number; readonly destination: Destination }
  | { readonly type: 'broadcast'; readonly subscription: Subscription }
  | { readonly type: 'gap' }
  | { readonly type: 'heap'; readonly bytes: number }

/** A payload's `text` that makes its handler kill the process. */
export const POISON = 'poison'
/** A payload's `text` that makes its handler throw a `PermanentError`. */
export const HOPELESS = 'hopeless'
/** The message of an error that a handler throws on purpose. */
export const PLANNED_FAILURE = 'a planned failure'

/** A number from 0 up to 1 that depends only on the seed and on what it is for. */
export function draw(seed: number, purpose: string): number {
  return createHash('sha256').update(`${seed} ${purpose}`).digest().readUInt32BE() / 2 ** 32
}
