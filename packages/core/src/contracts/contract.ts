import type { StandardSchemaV1 } from '@standard-schema/spec'
import { z } from 'zod'
import { callback, label, lifespan, parseOptions } from '../support/options.js'
import { codecSchema, type Codec } from './codec.js'
import { announced } from './defined.js'
import { existingResources, type ExistingResource } from './existing.js'

/** What every process that sends or handles a message must agree on. */
export interface ContractOptions<Input, Output> {
  /** A zod schema, or any other Standard Schema. `send` takes its input type; handlers get its output type. */
  schema: StandardSchemaV1<Input, Output>
  /** How the payload becomes bytes. Default: UTF-8 JSON. */
  codec?: Codec
  /** The message's stable identity, up to 255 bytes. Default: a new UUID. */
  id?: (payload: Output) => string
  /** Messages with the same key, of up to 255 bytes, are handled one at a time and in order. Default: no order. */
  orderBy?: (payload: Output) => string
  /** How many partitions the broker spreads keys over, from 1 to 256. Default: see the broker's page. */
  partitions?: number
  /** The least time for which the broker keeps a message that is not yet handled. Default: 7 days. */
  retentionMs?: number
  /** A message that no handler has started this long after its send never reaches one. Default: it does not expire. */
  expiresInMs?: number
  /** Caps the channel. A command beyond it is rejected; an event displaces the oldest. Default: no cap. */
  maxMessages?: number
  /** As `maxMessages`, in bytes as the broker counts them. Default: no cap. */
  maxBytes?: number
  /** `transient` gives up storage for speed: a message may be lost, and is handled `at-most-once`. Default: `durable`. */
  durability?: 'durable' | 'transient'
  /** What to use in place of resources of Waybill's own, at most one for each broker. Default: none. */
  existing?: ExistingResource | readonly ExistingResource[]
}

export type ContractKind = 'command' | 'event'

/** A command or an event. With no type arguments: any of them. */
export interface Contract<Kind extends ContractKind = ContractKind, Input = unknown, Output = unknown> {
  readonly kind: Kind
  readonly name: string
  readonly schema: StandardSchemaV1<Input, Output>
  readonly codec?: Codec
  id?(payload: Output): string
  orderBy?(payload: Output): string
  readonly partitions?: number
  readonly retentionMs: number
  readonly expiresInMs?: number
  readonly maxMessages?: number
  readonly maxBytes?: number
  readonly durability: 'durable' | 'transient'
  readonly existing?: readonly ExistingResource[]
}

/** An instruction that one logical handler carries out. */
export type CommandContract<Input = unknown, Output = Input> = Contract<'command', Input, Output>

/** A fact that every subscribed group receives. */
export type EventContract<Input = unknown, Output = Input> = Contract<'event', Input, Output>

const WEEK_MS = 7 * 86_400_000

export const standardSchema = z.custom<StandardSchemaV1>(
  (schema) => typeof (schema as Partial<StandardSchemaV1> | undefined)?.['~standard']?.validate === 'function',
  'expected a zod schema or another Standard Schema',
)

export const contractOptions = z.strictObject({
  schema: standardSchema,
  codec: codecSchema.optional(),
  id: callback.optional(),
  orderBy: callback.optional(),
  partitions: z.int().min(1).max(256).optional(),
  retentionMs: z.int().min(60_000).default(WEEK_MS),
  expiresInMs: lifespan.optional(),
  maxMessages: z.int().min(1).optional(),
  maxBytes: z.int().min(1).optional(),
  durability: z.enum(['durable', 'transient']).default('durable'),
  existing: existingResources.optional(),
})

/** Each of these is a promise about stored messages. */
const ONLY_IF_DURABLE = ['orderBy', 'maxMessages', 'maxBytes'] as const

const coherentOptions = contractOptions.superRefine((options, context) => {
  if (options.durability === 'durable') return
  for (const option of ONLY_IF_DURABLE.filter((name) => options[name] !== undefined)) {
    context.addIssue({ code: 'custom', path: [option], message: 'does not go with a transient contract' })
  }
})

/** Defines a command. Its name identifies it on the broker. */
export function command<Input, Output>(
  name: string,
  options: ContractOptions<Input, Output>,
): CommandContract<Input, Output> {
  return announced(define('command', name, options))
}

/** Defines an event. Its name identifies it on the broker. */
export function event<Input, Output>(
  name: string,
  options: ContractOptions<Input, Output>,
): EventContract<Input, Output> {
  return announced(define('event', name, options))
}

export function define<Kind extends ContractKind, Input, Output>(
  kind: Kind,
  name: string,
  options: ContractOptions<Input, Output>,
  noun: string = kind,
): Contract<Kind, Input, Output> {
  parseOptions(label, name, `${noun} name`)
  const { retentionMs, durability, existing } = parseOptions(
    coherentOptions,
    options,
    `options for the ${noun} "${name}"`,
  )
  return Object.freeze({ ...options, kind, name, retentionMs, durability, existing })
}

export function isContract(value: unknown): value is Contract {
  const { kind, schema } = (value ?? {}) as Partial<Contract>
  return (kind === 'command' || kind === 'event') && schema !== undefined
}

export const contractSchema = z.custom<Contract>(
  isContract,
  'expected a contract made by command(), event(), channel() or query()',
)
