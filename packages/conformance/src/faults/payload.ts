import {
  channel,
  command,
  event,
  type CommandChannel,
  type EventChannel,
  type CommandContract,
  type EventContract,
} from '@waybill/core'
import { createHash, randomUUID } from 'node:crypto'
import { z } from 'zod'
import { seededRandom, type Group, type RunConfig } from './config.js'
import type { MessageEntry } from './history.js'

const schema = z.object({
  /** The message's name in the history. */
  name: z.string(),
  key: z.string(),
  text: z.string().optional(),
  content: z.string(),
  generated: z.string().default(() => randomUUID()),
})

export type Payload = z.output<typeof schema>
type Input = z.input<typeof schema>
type RunContract = CommandContract<Input, Payload> | EventContract<Input, Payload>

/** The names that a run's contracts have in the history. */
type ContractName = Group['contract']

export interface RunContracts extends Record<ContractName, RunContract> {
  readonly 'follow-up': CommandContract<Input, Payload>
}

/** The value of a field that every send has and the schema drops. */
const SECRET = 'must-not-leave-the-process'

/** Of the two flavours, one is a command and the other an event. Only handlers send follow-ups. */
export function contractsFor({ event: flavour }: Pick<RunConfig, 'event'>): RunContracts {
  const byKey = { schema, orderBy: ({ key }: Payload) => key }
  const ordered = { ...byKey, partitions: 8 }
  return {
    ordered: flavour === 'ordered' ? event('test.ordered', ordered) : command('test.ordered', ordered),
    unordered: flavour === 'unordered' ? event('test.unordered', { schema }) : command('test.unordered', { schema }),
    'follow-up': command('test.follow-up', { ...byKey, partitions: 4 }),
  }
}

const TYPES = { first: { schema }, second: { schema } }

type Schemas = Record<keyof typeof TYPES, typeof schema>

/** What stands for a flavour's contract in a run with `channels`. It has the contract's name, kind and order. */
function channelFor(contract: RunContract): CommandChannel<Schemas> | EventChannel<Schemas> {
  const { kind, name, partitions } = contract
  const shape = { orderBy: contract.orderBy?.bind(contract), partitions }
  return kind === 'event' ? channel(name, { ...shape, events: TYPES }) : channel(name, { ...shape, commands: TYPES })
}

/** In a run with `channels`, the type of the message with this name. */
export function typeOf(name: string): keyof Schemas {
  return seededRandom(0, `type of ${name}`) < 0.5 ? 'first' : 'second'
}

/** What is handled and has the dead letters: the contract, or in a run with `channels` its channel. */
export function wholeFor(
  config: Pick<RunConfig, 'event' | 'channels'>,
  name: ContractName,
): RunContract | ReturnType<typeof channelFor> {
  const contract = contractsFor(config)[name]
  return config.channels && name !== 'follow-up' ? channelFor(contract) : contract
}

/** What a sender passes. It depends on the arguments alone, so a rerun passes the same. */
export function inputFor(name: string, key: string, text?: string): Input & { readonly secret: string } {
  return { name, key, text, content: `Grüße "🧾" ${seededRandom(0, name)}`, secret: SECRET }
}

/** The fields of a history's entry that follow from a payload. */
export function describe(contract: ContractName, payload: Input): Omit<MessageEntry, 'type'> {
  const { name, key, text, content, generated } = payload
  const digest = createHash('sha256')
    .update(JSON.stringify([name, key, text, content]))
    .digest('hex')
    .slice(0, 12)
  return { id: name, contract, key: contract === 'unordered' ? undefined : key, digest, generated }
}

/** As `describe`, for a body on the broker. `undefined` if it is no message of a run. */
export function describeBody(contract: string, body: Uint8Array): Omit<MessageEntry, 'type'> | undefined {
  const name = (['ordered', 'unordered', 'follow-up'] as const).find((each) => contract === `test.${each}`)
  try {
    const payload = JSON.parse(Buffer.from(body).toString()) as Input
    return name && typeof payload.name === 'string' ? describe(name, payload) : undefined
  } catch {
    return undefined
  }
}

export function leaks(body: Uint8Array): boolean {
  return Buffer.from(body).includes(SECRET)
}
