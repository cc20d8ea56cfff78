import { command, event } from 'waybill'
import { z } from 'zod'

const schema = z.object({
  id: z.string(),
  key: z.string().optional(),
  /**
   * - `retried`: it fails until the cut has passed.
   * - `delayed`: it is sent with a delay, and only a worker on the new broker alone lets it succeed.
   * - `dead`: it becomes a dead letter on any other worker than that.
   */
  fate: z.enum(['retried', 'delayed', 'dead']).optional(),
})

export type Payload = z.output<typeof schema>

const unordered = { schema, id: ({ id }: Payload) => id }
const ordered = { ...unordered, orderBy: ({ key = '' }: Payload) => key, partitions: 8 }

export const CONTRACTS = {
  posted: event('posted', ordered),
  entry: command('entry', ordered),
  noticed: event('noticed', unordered),
  task: command('task', unordered),
}

export type ContractName = keyof typeof CONTRACTS

export interface Handled {
  readonly contract: ContractName
  readonly group?: string
  readonly delivery: 'at-least-once' | 'effectively-once'
}

export const SUBSCRIPTIONS: readonly Handled[] = [
  { contract: 'posted', group: 'ledger', delivery: 'effectively-once' },
  { contract: 'posted', group: 'audit', delivery: 'at-least-once' },
  { contract: 'entry', delivery: 'at-least-once' },
  { contract: 'noticed', group: 'ledger', delivery: 'effectively-once' },
  { contract: 'noticed', group: 'audit', delivery: 'at-least-once' },
  { contract: 'task', delivery: 'effectively-once' },
]

export interface Outgoing extends Payload {
  readonly contract: ContractName
  readonly delayMs?: number
  readonly throughOutbox?: boolean
}
