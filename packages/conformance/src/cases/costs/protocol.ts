import { itemCommand, type ItemCommand } from '../../data.js'
import type { Address } from '../../target.js'
import type { SocketReading } from './socket-meter.js'

export const FLAVOURS = ['unordered', 'ordered'] as const

export type Flavour = (typeof FLAVOURS)[number]

/** What a case tells `cost-process.ts` at its start. */
export interface CostConfig {
  readonly address: Address
  readonly namespace: string
  readonly flavour: Flavour
  /** The commands that it handles. */
  readonly names: readonly string[]
  /** Set if no handler returns before the process is told to stop. */
  readonly holds?: boolean
  /** It appends each message's number to this file, and kills itself in the next handler after so many. */
  readonly crash?: { readonly effectsPath: string; readonly after: number }
}

/** `send` sends one command of each contract. */
export type Request = 'report' | 'send' | 'stop'

/** The process reports this when it has started, when it takes a message, and when it is asked. */
export interface Status extends SocketReading {
  /** How many handlers have begun. */
  readonly taken: number
  /** On the process's own monotonic clock. */
  readonly atMs: number
}

/** A command with every setting at its default, the number of partitions included. */
export function contractOf(flavour: Flavour, name = 'work'): ItemCommand {
  return itemCommand(flavour === 'ordered' ? { orderBy: ({ key }) => key } : {}, `test.${flavour}-${name}`)
}
