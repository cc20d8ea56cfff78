import { WaybillError } from '../support/errors.js'
import type { Application } from './application-types.js'

// The command may come from another copy of Waybill than the application, so both use registered symbols. The number
// changes with the shape of `Application`.
export const APPLICATION = Symbol.for('waybill.application.4')
const START_FORBIDDEN = Symbol.for('waybill.start-forbidden')

/** `undefined` unless `bus` was made by `createBus` of this release, or of one that the command understands. */
export function applicationOf(bus: unknown): Application | undefined {
  return (Object(bus) as { [APPLICATION]?: () => Application })[APPLICATION]?.()
}

/** Makes `start()` reject on every bus of the process, until the returned function is called. */
export function forbidStart(): () => void {
  Reflect.set(globalThis, START_FORBIDDEN, true)
  return () => void Reflect.deleteProperty(globalThis, START_FORBIDDEN)
}

const allowed = new WeakSet<object>()

/** Exempts one bus from `forbidStart`, for a command that has loaded an application and runs buses of its own. */
export function allowStart(bus: object): void {
  allowed.add(bus)
}

export function checkStartAllowed(bus: object): void {
  if (!Reflect.has(globalThis, START_FORBIDDEN) || allowed.has(bus)) return
  const fix = 'Export the unstarted bus from one file, and start it in another.'
  throw new WaybillError('UNSUPPORTED', `The waybill command runs no handlers, and this file calls start(). ${fix}`)
}
