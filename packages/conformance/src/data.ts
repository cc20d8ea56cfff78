import {
  command,
  event,
  query,
  type CommandContract,
  type ContractOptions,
  type EventContract,
  type QueryContract,
} from '@waybill/core'
import { z } from 'zod'

export const item = z.object({ n: z.int(), key: z.string().default('k'), text: z.string().optional() })

export type Item = z.output<typeof item>
export type ItemInput = z.input<typeof item>
export type ItemCommand = CommandContract<ItemInput, Item>
export type ItemEvent = EventContract<ItemInput, Item>
export type ItemContract = ItemCommand | ItemEvent
export type ItemQuery = QueryContract<ItemInput, Item, number, number>
type Options = Omit<ContractOptions<ItemInput, Item>, 'schema'>

/** The options of an ordered contract. */
export const BY_KEY: Options = { orderBy: ({ key }) => key, partitions: 8 }

export function itemCommand(options: Options = {}, name = 'test.work'): ItemCommand {
  return command(name, { schema: item, ...options })
}

export function itemEvent(options: Options = {}, name = 'test.happened'): ItemEvent {
  return event(name, { schema: item, ...options })
}

/** Its responders reply with the number that they were asked. */
export function itemQuery(options: Pick<Options, 'orderBy' | 'partitions'> = {}): ItemQuery {
  return query('test.echo', { schema: item, reply: z.int(), partitions: 2, ...options })
}

/** Brokers build ordered channels differently from unordered ones, so many cases run on both. */
export const FLAVOURS: readonly (readonly [name: string, options: Options])[] = [
  ['unordered', {}],
  ['ordered', BY_KEY],
]

/** As `FLAVOURS`, with two partitions, which are quicker to create. */
export const SMALL_FLAVOURS: typeof FLAVOURS = [
  ['unordered', { partitions: 2 }],
  ['ordered', { ...BY_KEY, partitions: 2 }],
]

export const KINDS = [
  ['command', itemCommand],
  ['event', itemEvent],
] as const

export const TRANSIENT: Options = { durability: 'transient', partitions: 2 }

export const AT_LEAST_ONCE = { delivery: 'at-least-once' } as const
export const AT_MOST_ONCE = { delivery: 'at-most-once' } as const

const KEYS = 5

/** An item with one of five keys, which follow each other as `n` rises. */
export function keyed(n: number): ItemInput {
  return { n, key: `k${Math.abs(n) % KEYS}` }
}

/** Makes two histories of `keyed` items equal if they differ in no order that the contract promises. */
export function comparable(contract: { readonly orderBy?: unknown }, numbers: readonly number[]): number[] {
  return contract.orderBy === undefined ? sorted(numbers) : numbers.toSorted((a, b) => (a % KEYS) - (b % KEYS))
}

/** `from` up to, but without, `to`. */
export function range(from: number, to: number): number[] {
  return Array.from({ length: to - from }, (_, index) => from + index)
}

export function sorted(numbers: readonly number[]): number[] {
  return numbers.toSorted((a, b) => a - b)
}

export async function collect<T>(items: AsyncIterable<T>): Promise<T[]> {
  const all: T[] = []
  for await (const each of items) all.push(each)
  return all
}

/** Text that trips up one broker or another. */
export const AWKWARD_TEXT = [
  'Grüße, 世界 🧾👩‍👩‍👧',
  'line\nbreak\r\nand\ttab',
  ' padded ',
  '100% "quoted" %41 \\ a.b *>',
  'nul\u0000 del\u007f \u2028 \ufeff \ufffe\uffff',
]
