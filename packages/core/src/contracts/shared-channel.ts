import type { StandardSchemaV1 } from '@standard-schema/spec'
import { z } from 'zod'
import { WaybillError } from '../support/errors.js'
import { label, parseOptions } from '../support/options.js'
import type { Codec } from './codec.js'
import { contractOptions, define, type Contract, type ContractKind, type ContractOptions } from './contract.js'
import { announced } from './defined.js'
import { isReservedHeader } from './metadata.js'

/** A channel's schemas, by the names of its types. */
export type Schemas = Record<string, StandardSchemaV1>

/** One type of message on a channel. */
export interface MessageTypeOptions<Schema extends StandardSchemaV1> {
  schema: Schema
  /** Default: the channel's. */
  codec?: Codec
  /** The message's identity among those of its type, up to 255 bytes. Default: a new UUID. */
  id?: (payload: StandardSchemaV1.InferOutput<Schema>) => string
  /** Default: the channel's. */
  expiresInMs?: number
  /** How messages name this type, as a foreign producer may have decided. Default: `<channel>.<name>`. */
  type?: string
}

/** What all types of a channel share. `Payload` is that of any of them. */
export interface ChannelOptions<Payload> extends Omit<ContractOptions<unknown, Payload>, 'schema' | 'id'> {
  /** The header in which a foreign producer names each message's type. Default: the CloudEvents attribute `type`. */
  typeHeader?: string
}

/** A channel of any types. It can be handled, routed and redriven, and its types are what is sent. */
export interface ChannelContract<Kind extends ContractKind = ContractKind> extends Contract<Kind, never> {
  /** The same as `events` or `commands`. */
  readonly types: Readonly<Record<string, MessageType<Kind>>>
  readonly typeHeader?: string
}

/** One type of a channel, for `send` or `publish`. Its `name` is `<channel>.<name>`. */
export interface MessageType<
  Kind extends ContractKind = ContractKind,
  Input = unknown,
  Output = unknown,
> extends Contract<Kind, Input, Output> {
  /** How messages name it. */
  readonly type: string
  readonly channel: ChannelContract<Kind>
}

/** The contracts of a channel's types, by name. */
export type MessageTypes<Kind extends ContractKind, S extends Schemas> = {
  readonly [Name in keyof S]: MessageType<
    Kind,
    StandardSchemaV1.InferInput<S[Name]>,
    StandardSchemaV1.InferOutput<S[Name]>
  >
}

/** Several types of event under one key. */
export interface EventChannel<S extends Schemas = Schemas> extends ChannelContract<'event'> {
  readonly events: MessageTypes<'event', S>
  /** Never set. From this, TypeScript infers `S` for a channel that another copy of Waybill has made. */
  readonly '~schemas'?: S
}

/** Several types of command under one key. */
export interface CommandChannel<S extends Schemas = Schemas> extends ChannelContract<'command'> {
  readonly commands: MessageTypes<'command', S>
  /** Never set. From this, TypeScript infers `S` for a channel that another copy of Waybill has made. */
  readonly '~schemas'?: S
}

/** It keeps JSON as it is, so that the channel's `orderBy` can find the key of a type that this process does not know. */
const ANY_PAYLOAD = z.unknown()

const types = z
  .record(
    label,
    contractOptions.pick({ schema: true, codec: true, id: true, expiresInMs: true }).extend({ type: label.optional() }),
  )
  .refine((all) => Object.keys(all).length > 0, 'expected at least one type')

const ownOptions = z
  .looseObject({
    events: types.optional(),
    commands: types.optional(),
    typeHeader: z
      .string()
      .regex(/^\w[\w.-]{0,127}$/, 'expected up to 128 letters, digits, "_", "." or "-"')
      .refine((name) => !isReservedHeader(name), 'is reserved. Leave it out to use the CloudEvents type')
      .optional(),
    schema: z.never('belongs to each type').optional(),
    id: z.never('belongs to each type').optional(),
  })
  .refine(({ events, commands }) => (events === undefined) !== (commands === undefined), 'expected events or commands')

/** Defines a channel of several types of event. Its name identifies it on the broker, whatever its types are. */
export function channel<S extends Schemas>(
  name: string,
  options: ChannelOptions<StandardSchemaV1.InferOutput<S[keyof S]>> & {
    events: { [Name in keyof S]: MessageTypeOptions<S[Name]> }
    commands?: never
  },
): EventChannel<S>
/** Defines a channel of several types of command. */
export function channel<S extends Schemas>(
  name: string,
  options: ChannelOptions<StandardSchemaV1.InferOutput<S[keyof S]>> & {
    commands: { [Name in keyof S]: MessageTypeOptions<S[Name]> }
    events?: never
  },
): CommandChannel<S>
export function channel(name: string, options: unknown): ChannelContract {
  const what = `options for the channel "${parseOptions(label, name, 'channel name')}"`
  const { events, commands, typeHeader, ...settings } = parseOptions(ownOptions, options, what)
  const kind = events === undefined ? 'command' : 'event'
  const shared = define(kind, name, { ...settings, schema: ANY_PAYLOAD } as ContractOptions<never, unknown>, 'channel')
  const byName: Record<string, MessageType> = {}
  const whole = Object.freeze({ ...shared, typeHeader, types: byName, [`${kind}s`]: byName })
  // A message that names no type is given the channel's name.
  const taken = new Set([name])
  for (const [key, own] of Object.entries(events ?? commands ?? {})) {
    const { type = `${name}.${key}`, expiresInMs = shared.expiresInMs, codec = shared.codec } = own
    if (taken.has(type)) {
      const problem = `The type of ${key} is "${type}", which already names the channel or another of its types.`
      throw new WaybillError('INVALID_OPTIONS', `Invalid ${what}. ${problem}`)
    }
    taken.add(type)
    const contract = { ...shared, ...own, name: `${name}.${key}`, type, expiresInMs, codec, channel: whole }
    byName[key] = Object.freeze(contract) as MessageType
  }
  Object.freeze(byName)
  return announced(whole)
}

export function isChannel(contract: Contract): contract is ChannelContract {
  return 'types' in contract
}

export function isMessageType(contract: Contract): contract is MessageType {
  return 'channel' in contract
}

/** The contract whose name is on the broker: a type's channel, or else the contract itself. */
export function wholeOf(contract: Contract): Contract {
  return isMessageType(contract) ? contract.channel : contract
}

/** The type that a message of this channel names. It is the channel's own name if the message names none. */
export function typeIn(
  { name, typeHeader }: ChannelContract,
  { type = name, headers }: { readonly type?: string | undefined; readonly headers: Readonly<Record<string, string>> },
): string {
  return (typeHeader !== undefined && Object.hasOwn(headers, typeHeader) && headers[typeHeader]) || type
}

/** The contract of the type that a message names. Any other message has `whole` itself. */
export function contractOfMessage(whole: Contract, message: Parameters<typeof typeIn>[1]): Contract {
  if (!isChannel(whole)) return whole
  const type = typeIn(whole, message)
  return Object.values(whole.types).find((each) => each.type === type) ?? whole
}
