// The IPC messages between a run and its processes.
import type { Resource } from 'waybill/transport'
import type { Outgoing } from './contracts.js'

export type Side = 'old' | 'new'
export type Role = 'worker' | 'sender'

export interface Settings {
  readonly brokers: Readonly<Record<Side, string>>
  readonly postgres: string
  /** Also the schema of its tables. */
  readonly namespace: string
  readonly historyPath: string
}

/** What stands in a process's `transport`. */
export interface Release {
  readonly transport: Side | 'migrating'
  readonly cutAt?: number
  /** Sets the process's clock ahead, and makes the broker deliver its waiting messages now. */
  readonly aheadMs?: number
}

export type Order =
  /** Stops the process's bus, if it has one, and starts another. */
  { readonly release: Release } | { readonly send: Outgoing }

export type ParentMessage = Order & { readonly call: number }

export type ChildMessage =
  | { readonly call: number; readonly error?: string }
  | { readonly created: Resource; readonly side: Side }
  | { readonly risk: string }
