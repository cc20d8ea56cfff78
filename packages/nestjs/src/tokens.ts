// A process may load this package in both module forms, so the tokens are registered symbols and not classes.

/** The name of a bus that was given none. */
export const DEFAULT_BUS = 'default'

/** The `BusHost`, in the module of each bus. */
export const HOST = Symbol.for('waybill.nestjs.host')

/** The application's one `Lifecycle`. */
export const LIFECYCLE = Symbol.for('waybill.nestjs.lifecycle')

/** The transport of `WaybillTestingModule`'s kit. */
export const TEST_TRANSPORT = Symbol.for('waybill.nestjs.test-transport')
