import type { StandardSchemaV1 } from '@standard-schema/spec'
import { isThenable } from '../support/async.js'
import type { Awaitable } from '../support/sequencer.js'
import { formatPath, messageOf } from '../support/text.js'
import type { Contract } from './contract.js'

export type Validated =
  | { readonly valid: true; readonly value: unknown }
  | { readonly valid: false; readonly problem: string; readonly cause: unknown }

const ISSUES_SHOWN = 5

/** Runs the contract's schema. Synchronous whenever the schema is, and never throws. */
export function validate({ schema }: Pick<Contract, 'schema'>, payload: unknown): Awaitable<Validated> {
  try {
    const result = schema['~standard'].validate(payload)
    return isThenable(result) ? Promise.resolve(result).then(interpret).catch(thrown) : interpret(result)
  } catch (error) {
    return thrown(error)
  }
}

function interpret(result: StandardSchemaV1.Result<unknown>): Validated {
  if (result.issues === undefined) return { valid: true, value: result.value }
  const shown = result.issues.slice(0, ISSUES_SHOWN).map(complaintOf)
  const more = result.issues.length - shown.length
  return { valid: false, problem: shown.join('; ') + (more > 0 ? `; and ${more} more` : ''), cause: result.issues }
}

/** One issue of a schema, with the path of its field. */
export function complaintOf({ path = [], message }: StandardSchemaV1.Issue): string {
  const keys = path.map((step) => (typeof step === 'object' ? step.key : step))
  return `${formatPath(['payload', ...keys])}: ${message}`
}

function thrown(cause: unknown): Validated {
  return { valid: false, problem: `the schema threw: ${messageOf(cause)}`, cause }
}
