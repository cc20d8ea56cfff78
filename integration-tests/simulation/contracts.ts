import { command, event, type Contract } from 'waybill'
import { z } from 'zod'
import type { ContractPlan } from './program.js'

/** The history knows a message by its `name`, so one that is dropped for having another's id shows as lost. */
export interface Payload {
  readonly name: string
  readonly key: string
  readonly cents: number
  readonly token?: string
}

/** A message that is to be sent. `contract` is an index into the program's contracts. */
export interface Outgoing {
  readonly contract: number
  readonly payload: Payload
}

/** The follow-ups that one handler must send for one message. They are the same in every run and every process. */
export interface Task {
  readonly followUps: readonly Outgoing[]
  /** Those that it has sent, as a real handler would record them in its own database. */
  readonly sent: Set<Outgoing>
}

export type SimulatedContract = Contract<Contract['kind'], unknown, Payload>

const SECRET = 'not for the broker'

export function contractFor({ kind, ordered, generates, transforms }: ContractPlan, index: number): SimulatedContract {
  let tokens = 0
  const schema = z.object({
    name: z.string(),
    key: z.string(),
    cents: transforms ? z.string().transform(Number) : z.number(),
    token: generates ? z.string().default(() => `token-${++tokens}`) : z.string().default('none'),
  })
  const options = { schema, ...(ordered && { orderBy: ({ key }: Payload) => key }) }
  return (kind === 'command' ? command : event)(`contract-${index}`, options)
}

/** What a sender passes, for handlers to get `payload`. */
export function inputFor({ drops, transforms }: ContractPlan, payload: Payload): unknown {
  return { ...payload, ...(transforms && { cents: String(payload.cents) }), ...(drops && { passwordHash: SECRET }) }
}

export function digestOf({ name, key, cents }: Payload): string {
  return JSON.stringify([name, key, cents])
}

export function leaks(body: Uint8Array): boolean {
  return Buffer.from(body).includes(SECRET)
}

export function jsonOf(body: Uint8Array): Partial<Payload> {
  return JSON.parse(Buffer.from(body).toString()) as Partial<Payload>
}
