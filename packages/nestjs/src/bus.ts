/** This file imports nothing of Nest, so that both module forms of the package share its class. */
import type { Contract, GroupOptions, SubscriptionControl, Transaction, TransactionalBus } from '@waybill/core'

/** Tells an event's handlers apart. */
export interface ControlOptions extends GroupOptions {
  /** Means the handler that has `broadcast: true`. Default: `false`. */
  broadcast?: boolean
}

/** The bus, as providers inject it. Nest starts and stops it. With a store, `Tx` is the type of `ctx.tx`. */
// eslint-disable-next-line @typescript-eslint/no-unused-vars, @typescript-eslint/no-unnecessary-type-parameters, @typescript-eslint/no-unsafe-declaration-merging -- Nest injects by class.
export abstract class WaybillBus<Tx extends Transaction = Transaction> {
  /** Pauses and resumes the decorated handler of this contract. Call it from `onModuleInit` or later. */
  abstract controlOf(contract: Contract, options?: ControlOptions): SubscriptionControl
}

// eslint-disable-next-line @typescript-eslint/no-empty-object-type -- It gives the class its methods.
export interface WaybillBus<Tx extends Transaction = Transaction> extends TransactionalBus<Tx> {}
