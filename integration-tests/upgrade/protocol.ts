// The IPC messages between a test and an application process.
import type { Resource } from 'waybill/transport'
import type { DeadLetter, RedriveOptions, SendOptions, Stats } from 'waybill'
import type { Age, ContractName, Group, Payload } from './contracts.js'

export interface Settings {
  readonly age: Age
  readonly service: string
  /** Also the schema of its tables. */
  readonly namespace: string
  readonly broker: string
  readonly postgres: string
  readonly redis?: string
  readonly relay?: boolean
  /** The contracts that the process handles. It subscribes to an event with each of `groups`. */
  readonly handles?: readonly ContractName[]
  readonly groups?: readonly Group[]
  /** This group is set up and gathers events, but takes none. */
  readonly pausedGroup?: Group
  /** How long the behaviour `retry` waits. */
  readonly retryAfterMs?: number
}

export interface Outgoing extends Omit<SendOptions, 'tx' | 'signal'> {
  readonly contract: ContractName
  readonly payload: Payload
}

export interface Sent extends Outgoing {
  readonly id: string
  readonly causationId?: string
  readonly duplicate: boolean
  /** The clock before and after the call. */
  readonly between: readonly [number, number]
}

export interface Delivered {
  readonly contract: string
  readonly group: string | undefined
  readonly id: string
  readonly attempt: number
}

/** All that a handler was given. */
export interface Run extends Delivered {
  readonly age: Age
  readonly payload: Payload
  readonly key: string | undefined
  readonly headers: Readonly<Record<string, string>>
  readonly correlationId: string
  readonly causationId: string | undefined
  readonly sentAt: number
  readonly startedAt: number
}

/** What an `effectively-once` handler has committed. */
export interface Effect {
  readonly age: Age
  readonly contract: ContractName
  readonly group?: Group
  readonly name: string
  readonly key?: string
}

/** What a process reports without being asked, by topic. */
export interface Reports {
  sent: Sent
  run: Run
  accepted: { readonly contract: string; readonly id: string }
  processed: Delivered
  acknowledged: Delivered
  duplicate: Delivered
  retrying: Delivered & { readonly error: string }
  created: Resource
}

export interface Calls {
  start(): Promise<void>
  stop(timeoutMs: number): Promise<void>
  send(message: Outgoing): Promise<Sent>
  /** Sends in a transaction of its own. With `hold`, that stays open after the send until `proceed`. */
  write(message: Outgoing, hold?: boolean): Promise<Sent>
  /** Lets all handlers and transactions go on that are held, now or later. */
  proceed(): Promise<void>
  letters(contract: ContractName, group?: Group): Promise<DeadLetter[]>
  redrive(
    contract: ContractName,
    group?: Group,
    options?: Pick<RedriveOptions, 'ids' | 'ignoreExpiry'>,
  ): Promise<number>
  stats(): Promise<Stats>
}

export interface Request {
  readonly call: number
  readonly method: keyof Calls
  readonly args: unknown[]
}

export type ChildMessage =
  | { readonly call: number; readonly result?: unknown; readonly error?: string }
  | { readonly topic: keyof Reports; readonly report: Reports[keyof Reports] }

/** A dead letter without what the first release does not list. */
export function asFirstListed<Letter extends DeadLetter>(letter: Letter): Letter {
  return { ...letter, type: undefined, correlationId: undefined }
}
