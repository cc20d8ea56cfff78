import type { StandardSchemaV1 } from '@standard-schema/spec'
import { z } from 'zod'
import { label, parseOptions } from '../support/options.js'
import { define, standardSchema, type Contract, type ContractOptions } from './contract.js'
import { announced } from './defined.js'

/** What the asker and the responder must agree on. */
export interface QueryOptions<Input, Output, ReplyInput, Reply> extends Omit<
  ContractOptions<Input, Output>,
  'expiresInMs' | 'existing'
> {
  /** The responder returns its input type, and `request` resolves to its output type. It travels as JSON, whatever the `codec`. */
  reply: StandardSchemaV1<ReplyInput, Reply>
}

/** A question that one logical responder answers. On the broker it travels as a command does. */
export interface QueryContract<
  Input = unknown,
  Output = Input,
  ReplyInput = unknown,
  Reply = ReplyInput,
> extends Contract<'command', Input, Output> {
  readonly reply: StandardSchemaV1<ReplyInput, Reply>
}

const ownOptions = z.looseObject({
  reply: standardSchema,
  expiresInMs: z.never("is each request's timeoutMs").optional(),
  existing: z.never('does not go with a query, since only Waybill knows where its reply goes').optional(),
})

/** Defines a query. Its name identifies it on the broker. */
export function query<Input, Output, ReplyInput, Reply>(
  name: string,
  options: QueryOptions<Input, Output, ReplyInput, Reply>,
): QueryContract<Input, Output, ReplyInput, Reply> {
  parseOptions(ownOptions, options, `options for the query "${parseOptions(label, name, 'query name')}"`)
  const { reply, ...settings } = options
  return announced(Object.freeze({ ...define('command', name, settings, 'query'), reply }))
}

export function isQuery(contract: Contract): contract is QueryContract {
  return 'reply' in contract
}
