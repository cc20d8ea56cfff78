import { Inject } from '@nestjs/common'
import { DEFAULT_BUS } from './tokens.js'

/** The injection token of the bus with this `name`. Default: the bus that has no name. */
export function getBusToken(name: string = DEFAULT_BUS): symbol {
  // The `waybill` command asks an application context for the first of these.
  return Symbol.for(name === DEFAULT_BUS ? 'waybill.bus' : `waybill.bus.${name}`)
}

/** Injects the bus with this `name`. Default: the bus that has no name, which the type `WaybillBus` also injects. */
export function InjectBus(name?: string): PropertyDecorator & ParameterDecorator {
  return Inject(getBusToken(name))
}
