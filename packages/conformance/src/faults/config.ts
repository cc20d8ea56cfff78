import type { Health, SendOptions } from '@waybill/core'
import type { Subscription } from '@waybill/core/internal'
import { createHash } from 'node:crypto'
import type { LogLine } from '../context.js'
import { BY_KEY, itemEvent, itemQuery, TRANSIENT } from '../data.js'
import type { Address } from '../target.js'
import type { GroupEntry } from './history.js'
import type { Destination } from './proxy.js'

/** Every run has one contract of each flavour. */
export type Flavour = 'ordered' | 'unordered'

/** How a worker handles messages. */
export interface HandlerConfig {
  /** `effectively-once` needs Postgres. It gives every bus a store, and the workers relay the outbox. */
  readonly delivery: GroupEntry['delivery']
  readonly concurrency: number
  /** A handler takes from half of this to all of it. */
  readonly handlerMs: number
  /** The share of messages whose first attempt fails. */
  readonly failureRate: number
  /** The share of messages whose handler sends follow-ups. */
  readonly followUps: number
  /** Every handler then takes batches of up to this size. Not with `channels`. Default: single messages. */
  readonly batchSize?: number
  /** Whether a dead letter of the ordered contract parks its key. Only with `effectively-once`. Default: no. */
  readonly parksKeys?: boolean
}

/** One subscription that every worker of a run has. */
export interface Group {
  readonly contract: Flavour | 'follow-up'
  readonly group: string
  readonly delivery: HandlerConfig['delivery']
}

/** The group that handles every contract, sends the follow-ups and has the failpoints. */
export const MAIN_GROUP = 'worker'

/** The name of a run's one outbox. */
export const OUTBOX = 'postgres'

/** The event has a second group, which never has an inbox. `at-most-once` is refused on ordered contracts. */
export function groupsOf({ event }: Pick<RunConfig, 'event'>, { delivery }: HandlerConfig): Group[] {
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

/** About 40 messages a second on each contract, of which several are in a handler at any moment. */
export const STEADY: Load = { keys: 24, burst: 2, pauseMs: 1200 }

/** A fault that a worker injects into itself, when the next message of this flavour reaches this point. */
export interface Failpoint {
  readonly at:
    'before the effect' | 'after the effect' | 'before the acknowledgement' | 'after the dead letter' | 'after relaying'
  readonly flavour: Flavour
  /** `wait`: the handler waits for the instruction `resume`. */
  readonly action: 'SIGKILL' | 'SIGSTOP' | 'wait'
}

/** A listener process subscribes to one of `LISTENER_CONTRACTS` or takes a side of `QUERY`, and leaves the run's own contracts alone. */
export type ListenerKind = keyof typeof LISTENER_CONTRACTS | 'asker' | 'responder'

export const QUERY = itemQuery()

export const LISTENER_CONTRACTS = {
  broadcast: itemEvent({ ...BY_KEY, partitions: 2 }, 'test.broadcast'),
  transient: itemEvent(TRANSIENT, 'test.transient'),
}

/** What all processes of a run share. */
export interface RunConfig {
  readonly timing: Readonly<Record<string, number>>
  readonly seed: number
  /** The flavour that is an event. The other is a command. */
  readonly event: Flavour
  /** Whether the two flavours are channels of several types. Default: no. */
  readonly channels?: boolean | undefined
  readonly historyPath: string
  /** Set if the run has a store. */
  readonly postgresUrl: string | undefined
}

/** What one child process is given at its start. */
export interface ProcessConfig extends RunConfig {
  readonly name: string
  readonly address: Address
  readonly namespace: string
  readonly proxyPort: number | undefined
  /** How far its wall clock is ahead. Default: it is right. */
  readonly clockSkewMs?: number
  /** A sender has neither `handlers` nor `listener`. */
  readonly handlers?: HandlerConfig
  readonly listener?: ListenerKind
}

export type SendTimes = Pick<SendOptions, 'delayMs' | 'expiresInMs'>

/** From the case to a child process. */
export type Instruction =
  | { readonly type: 'set-failpoint'; readonly failpoint: Failpoint }
  | { readonly type: 'load'; readonly load: Load; readonly flavours?: readonly Flavour[] }
  | { readonly type: 'send'; readonly flavour: Flavour; readonly id: string; readonly times: SendTimes }
  | { readonly type: 'ask'; readonly numbers: readonly number[] }
  /** It repairs the ordered contract's dead letters, and kills itself when it comes to the one with this id. */
  | { readonly type: 'repair'; readonly killAt: string }
  | { readonly type: 'stop'; readonly timeoutMs: number }
  | { readonly type: 'resume' | 'measure-heap' }

/** From a child process to the case. */
export type Notification =
  | { readonly type: 'health'; readonly health: Health }
  | { readonly type: 'log'; readonly line: LogLine }
  | { readonly type: 'connection'; readonly clientPort: number; readonly destination: Destination }
  | { readonly type: 'broadcast'; readonly subscription: Subscription }
  | { readonly type: 'gap' }
  | { readonly type: 'heap'; readonly bytes: number }

/** A payload's `text` that makes its handler kill the process. */
export const POISON = 'poison'
/** A payload's `text` that makes its handler throw a `PermanentError`. */
export const PERMANENT_FAILURE = 'hopeless'
/** The message of an error that a handler throws on purpose. */
export const PLANNED_FAILURE = 'a planned failure'

/** A number from 0 up to 1 that depends only on the seed and on what it is for. */
export function seededRandom(seed: number, purpose: string): number {
  return createHash('sha256').update(`${seed} ${purpose}`).digest().readUInt32BE() / 2 ** 32
}
