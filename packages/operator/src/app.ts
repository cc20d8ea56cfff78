import type { Contract } from '@waybill/core'
import { wholeOf } from '@waybill/core/internal'
import { isContract, type Application } from '@waybill/core/operating'
import { typesOf } from './message-types.js'

/** The user's bus. */
export interface App {
  readonly application: Application
  /**
   * What it handles, subscribes to, lists in `sends` or `routes`, or exports from its file. A channel is there whole and
   * with each of its types. Several can share a name.
   */
  readonly known: readonly Contract[]
}

/** `exported` is all that the application's file exports. */
export function appOf(application: Application, exported: readonly unknown[]): App {
  const contracts = [
    ...application.routed,
    ...exported.filter(isContract),
    ...[...application.sends, ...application.handlers].map(({ contract }) => contract),
  ]
  return { application, known: contracts.map(wholeOf).flatMap((whole) => [...new Set([whole, ...typesOf(whole)])]) }
}
