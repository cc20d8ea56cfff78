import type { Subscription } from '../../contracts/channel.js'
import { isContract, type Contract } from '../../contracts/contract.js'
import type { Sender } from '../../sending/sender.js'
import type { Origin, Receipt, SendCall, SendOptions } from '../../sending/types.js'
import type { Transaction } from '../../storage/store.js'
import { ignore, unlessAborted } from '../../support/async.js'
import { SendError, type WaybillError } from '../../support/errors.js'
import type { ListNode } from '../../support/linked-list.js'
import type { Operation } from '../../telemetry/operation.js'
import type { Job } from '../deliveries/job.js'
import type { Context } from '../types.js'
import type { DecodeLimits } from './decode.js'
import { DerivedIds } from './derived-id.js'
import type { Outcome } from './outcome.js'

/** The innermost step of a run, inside its middleware. */
export type Invoke = (run: Run, payload: unknown, ctx: Context) => unknown

/** What makes a run part of a batch. */
export interface BatchMembership {
  /** The batch's transaction, in which the message's id is claimed already. */
  readonly tx: Transaction | undefined
  readonly invoke: Invoke
  readonly onInterrupt: (reason: WaybillError) => void
}

/** How a run's `ctx` reaches the bus. */
export interface Outbound {
  readonly sender: Sender
  readonly requester: {
    /** The request is given up when `run` aborts. */
    request(
      query: Contract,
      payload: unknown,
      options: unknown,
      from?: { origin: Origin; run: AbortSignal },
    ): Promise<unknown>
  }
}

/** One run of a handler: whether it may go on, and what it has sent. */
export class Run implements Origin, DecodeLimits {
  /** Why the run was told to stop. */
  interruption: WaybillError | undefined
  tx: Transaction | undefined
  /** A responder's encoded reply. */
  reply: Uint8Array | undefined
  /** Resolves the promise of the run's outcome. It is set from the run's start until it has been called. */
  conclude: ((outcome: Outcome) => void) | undefined
  /** The run's entry among the timeouts, or among the grace periods once it has timed out. */
  deadline: ListNode | undefined
  private ended = false
  private succeeded = false
  private controller: AbortController | undefined
  /**
   * The sends that must succeed for the run to succeed, whether or not the handler awaits them or catches their errors.
   */
  private parts: Promise<unknown>[] | undefined
  private ids: DerivedIds | undefined

  constructor(
    readonly job: Job,
    private readonly subscription: Subscription,
    private readonly outbound: Outbound,
    readonly operation: Operation | undefined,
    readonly batch?: BatchMembership,
  ) {
    this.tx = batch?.tx
  }

  get headers(): Readonly<Record<string, string>> {
    return this.job.message.headers
  }

  get causationId(): string {
    return this.job.message.id
  }

  get correlationId(): string {
    return this.job.message.correlationId ?? this.job.message.id
  }

  get maxBytes(): number {
    return this.job.maxBodyBytes
  }

  bound<T>(work: Promise<T>): Promise<T> {
    return unlessAborted(work, this.signal)
  }

  /** Made on first use, since most handlers never read `ctx.signal`. */
  get signal(): AbortSignal {
    this.controller ??= new AbortController()
    if (this.interruption !== undefined) this.controller.abort(this.interruption)
    return this.controller.signal
  }

  interrupt(reason: WaybillError): void {
    this.interruption ??= reason
    this.controller?.abort(this.interruption)
    this.batch?.onInterrupt(this.interruption)
  }

  nextId(call: SendCall): string {
    const { subscription, job } = this
    this.ids ??= new DerivedIds({ subscription: subscription.name, id: job.typedId, source: job.idSource })
    return this.ids.next(call)
  }

  send(method: 'send' | 'publish', contract: Contract, payload: unknown, options: unknown): Promise<Receipt> {
    const sent =
      this.ended || this.interruption !== undefined
        ? Promise.reject(this.tooLate(method))
        : this.outbound.sender.send(method, contract, payload, options, this)
    // Only a late send after a success may be an unhandled rejection. After a failed run, the message comes again.
    if (this.succeeded) return sent
    const mustArrive = this.tx !== undefined || !isContract(contract) || contract.durability === 'durable'
    const isUndone = (options as SendOptions | null | undefined)?.tx?.['~nested']?.isRolledBack() === true
    if (mustArrive && !isUndone) return this.require(sent)
    // A transient message may be lost, and a send whose `tx` has rolled back is part of work that was undone. So neither
    // failure is a reason to run the handler again.
    sent.catch(ignore)
    return sent
  }

  /** It never goes through the outbox, since the reply could not come before the commit. */
  request(query: Contract, payload: unknown, options: unknown): Promise<unknown> {
    if (this.ended || this.interruption !== undefined) return Promise.reject(this.tooLate('request'))
    const { headers, causationId, correlationId, operation } = this
    const origin = { headers, causationId, correlationId, operation, tx: undefined, nextId: this.nextId.bind(this) }
    return this.outbound.requester.request(query, payload, options, { origin, run: this.signal })
  }

  require<T>(part: Promise<T>): Promise<T> {
    // `finish` reports the failure.
    part.catch(ignore)
    if (!this.ended) (this.parts ??= []).push(part)
    return part
  }

  /** After the handler returned: waits for all its sends, and throws unless the run has succeeded. */
  finish(): Promise<void> | undefined {
    if (this.parts !== undefined) return this.awaitParts(this.parts)
    this.succeed()
    return undefined
  }

  /** Only the first outcome counts. */
  end(outcome: Outcome): void {
    this.ended = true
    this.deadline?.remove()
    this.conclude?.(outcome)
    this.conclude = undefined
  }

  private async awaitParts(parts: readonly Promise<unknown>[]): Promise<void> {
    // A send's continuation may add another send, which the array's iterator then visits.
    for (const part of parts) await part
    this.succeed()
  }

  private succeed(): void {
    this.ended = true
    if (this.interruption !== undefined) throw this.interruption
    this.succeeded = true
  }

  private tooLate(method: string): SendError {
    const problem = `ctx.${method}() was called after the handler of "${this.subscription.channel.contract}" ended`
    return new SendError('HANDLER_ENDED', `${problem} or was interrupted.`, { cause: this.interruption })
  }
}
