import type { ConfigurableModuleAsyncOptions } from '@nestjs/common'
import type { BusOptions, Logger } from '@waybill/core'
import { stopOptions } from '@waybill/core/hosting'
import { z } from 'zod'
import { DEFAULT_BUS } from './tokens.js'

/** The options of `createBus`, and those of the module. */
export interface WaybillOptions extends BusOptions {
  /** A pino logger, or anything of its shape. Default: Nest's logger, with the context `Waybill`. */
  logger?: Logger
  /** How long running handlers get to finish when the application closes, and then the sends under way. Default: 10,000. */
  shutdownTimeoutMs?: number
  /**
   * Lets the application boot although the process has loaded a class with handlers that none of its modules provides.
   * Default: `false`, or with a test kit `true`.
   */
  allowUnusedHandlers?: boolean
}

/** Tells the buses of one application apart. */
export interface BusName {
  /** What `@InjectBus()` and a handler's `bus` option call this bus. Default: none. */
  name?: string
}

/** What `useClass` and `useExisting` of `forRootAsync` implement. */
export interface WaybillOptionsFactory {
  createWaybillOptions(): WaybillOptions | Promise<WaybillOptions>
}

/** Options of `forRootAsync`: `imports`, and `useFactory` with `inject`, `useClass` or `useExisting`. */
export type WaybillAsyncOptions = ConfigurableModuleAsyncOptions<WaybillOptions, 'createWaybillOptions'> & BusName

export const busName = z.string().min(1).default(DEFAULT_BUS)

/** `createBus` checks the other options. */
export const moduleOptions = z.looseObject({
  name: z.never('goes beside useFactory, since Nest needs it before the factory runs').optional(),
  shutdownTimeoutMs: stopOptions.unwrap().shape.timeoutMs,
  allowUnusedHandlers: z.boolean().optional(),
})
