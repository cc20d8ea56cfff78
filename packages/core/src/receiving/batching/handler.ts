import type { Runtime } from '../../runtime/runtime.js'
import { WaybillError } from '../../support/errors.js'
import type { SubscriptionTelemetry } from '../../telemetry/subscription-telemetry.js'
import type { Invoke, Run } from '../execution/run.js'
import type { Registration } from '../subscription/registration.js'
import type { Context } from '../types.js'
import type { BatchSettings } from './types.js'

/** A run that has passed its middleware, and waits for the batch handler. */
export interface Entry {
  readonly run: Run
  readonly payload: unknown
  readonly ctx: Context
}

/** What one call of the handler made of its entries. */
export interface CallResult {
  /** In the order of the calls of `fail`. */
  readonly failed: ReadonlyMap<Entry, unknown>
  /** Those behind a failed entry of their key. */
  readonly heldBack: ReadonlySet<Entry>
  readonly thrown: { readonly error: unknown } | undefined
}

/** Calls the user's batch handler. */
export class BatchHandlerCaller {
  private calls = 0
  private messages = 0
  private readonly ordered: boolean
  private readonly harness: Runtime['harness']
  private readonly telemetry: SubscriptionTelemetry | undefined

  constructor(
    private readonly handler: BatchSettings['handler'],
    { subscription, route }: Registration,
    { telemetry, harness }: Runtime,
  ) {
    this.harness = harness
    this.ordered = route.channel.ordered
    this.telemetry = telemetry?.subscription(subscription, route.transport)
  }

  /** Of all calls so far. */
  get figures(): { readonly batches: number; readonly batched: number } {
    return { batches: this.calls, batched: this.messages }
  }

  /** A batch of one, whose failure is its message's own. */
  readonly alone: Invoke = async (run, payload, ctx) => {
    const entry = { run, payload, ctx }
    const { failed, thrown } = await this.call([entry], run.signal)
    if (failed.has(entry)) throw failed.get(entry)
    if (thrown !== undefined) throw thrown.error
  }

  /** Never rejects. */
  async call(entries: readonly Entry[], signal: AbortSignal): Promise<CallResult> {
    const failed = new Map<Entry, unknown>()
    const heldBack = new Set<Entry>()
    let ended = false

    const fail = (entry: Entry, index: number, error: unknown): void => {
      if (ended) throw new WaybillError('HANDLER_ENDED', 'item.fail() was called after the batch handler returned.')
      if (failed.has(entry)) return
      failed.set(entry, error)
      if (!this.ordered || heldBack.has(entry)) return
      for (const [later, { item, entry: each }] of given.entries()) {
        if (later <= index || each.ctx.key !== entry.ctx.key) continue
        item.heldBack = true
        heldBack.add(each)
      }
    }
    const given = entries.map((entry, index) => {
      const { run, payload, ctx } = entry
      const item = {
        type: run.job.typeName,
        payload,
        ctx,
        heldBack: false,
        fail: (error: unknown): void => fail(entry, index, error),
      }
      return { entry, item }
    })
    const items = given.map(({ item }) => item)

    this.calls++
    this.messages += items.length
    const tx = entries[0]?.run.tx
    const batch = tx === undefined ? { signal } : { signal, tx }
    const operation = this.telemetry?.batching(entries.map(({ run }) => run.operation))
    const { harness } = this
    const call = (): unknown => this.handler(items, batch)
    const runs = harness && entries.map(({ run }) => ({ delivery: run.job.delivery, signal: run.signal }))
    const handle = (): unknown => (runs && harness.batching ? harness.batching(runs, call) : call())
    let thrown: CallResult['thrown']
    try {
      await (operation === undefined ? handle() : operation.within(handle))
      operation?.succeed()
    } catch (error) {
      thrown = { error }
      operation?.fail(error)
    }
    ended = true
    return { failed, heldBack, thrown }
  }
}
