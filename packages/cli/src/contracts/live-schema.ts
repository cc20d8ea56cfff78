import type { Contract } from '@waybill/core'
import { systemClock, within } from '@waybill/core/internal'
import { prune, validate } from '@waybill/core/operating'
import { inRun } from './shapes/conditions.js'
import { describe } from './shapes/describe.js'
import { isZod4, runZod } from './shapes/run-zod.js'
import type { Shape } from './shapes/shape.js'
import { storedForm, storedShape } from './shapes/stored.js'
import { isJson, revive, valueOf, type Value } from './shapes/value.js'

/** An asynchronous schema may wait for a server that CI does not have. */
const PATIENCE_MS = 2000

type Schema = Contract['schema']

/** `undefined`: the schema gave no answer. */
type Parsed = Awaited<ReturnType<typeof validate>> | undefined

/** A schema of the application as it is now, which can be asked. */
export class LiveSchema {
  readonly shape: Shape
  /** Whether it has made a caller wait. Its answers may then depend on more than the payload. */
  asynchronous = false
  private silent = false
  private readonly contract: Contract

  constructor(contract: Contract) {
    // It takes the way through JSON that a recorded one has taken, so that the two compare and are written alike.
    this.shape = storedShape.parse(storedForm(describe(contract.schema, contract.codec)))
    this.contract = { ...contract, schema: awaitingEveryRefinement(contract.schema) }
  }

  /** Only a codec carries bigints, bytes and dates. */
  canCarry(payload: Value): boolean {
    return this.contract.codec !== undefined || isJson(payload)
  }

  async parse(payload: Value, run = 0): Promise<Parsed> {
    if (this.silent) return undefined
    const result = inRun(run, () => validate(this.contract, revive(payload)))
    if (!(result instanceof Promise)) return result
    this.asynchronous = true
    return this.patiently(result)
  }

  /** What travels when a sender gives this payload. `undefined` if it cannot be sent. */
  async sent(payload: Value): Promise<Value | undefined> {
    const parsed = this.canCarry(payload) ? await this.parse(payload) : undefined
    if (!parsed?.valid) return undefined
    return this.patiently(prune(this.contract, revive(payload), parsed.value).then(valueOf))
  }

  private patiently<T>(work: Promise<T>): Promise<T | undefined> {
    return within(work, PATIENCE_MS, { clock: systemClock, signal: new AbortController().signal }).catch(() => {
      this.silent = true
      return undefined
    })
  }
}

/** zod first tries a schema without waiting, and drops the promise of a refinement, whose rejection ends the process. */
function awaitingEveryRefinement(schema: Schema): Schema {
  if (!isZod4(schema) || !('safeParseAsync' in schema)) return schema
  const { safeParseAsync } = schema as { safeParseAsync: (value: unknown) => Promise<ZodResult> }
  const standard = (schema as Schema)['~standard']
  const validate: typeof standard.validate = (value) =>
    runZod(schema, value) === 'asynchronous'
      ? safeParseAsync
          .call(schema, value)
          .then(({ data, error }) => (error ? { issues: error.issues } : { value: data }))
      : standard.validate(value)
  return { '~standard': { version: 1, vendor: standard.vendor, validate } }
}

interface ZodResult {
  readonly data?: unknown
  readonly error?: { readonly issues: readonly { readonly message: string }[] }
}
