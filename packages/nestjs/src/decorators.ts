import { WaybillError } from '@waybill/core'
import { isContract } from '@waybill/core/hosting'
import { isChannel, parseOptions } from '@waybill/core/internal'
import { z } from 'zod'
import { declare, titleOf, type Declaration, type Registrar } from './declarations.js'
import type { BatchDecorator, MessageDecorator, QueryDecorator } from './decorator-types.js'
import { busName } from './options.js'

/** As `bus.handle`: makes a provider's method the handler of a command, or its class that of a command channel. */
export const Handle: MessageDecorator<'command'> = decoratorFor('handle')

/** As `bus.subscribe`: makes a provider's method one group's handler of an event, or its class that of an event channel. */
export const Subscribe: MessageDecorator<'event'> = decoratorFor('subscribe')

/** As `bus.handleBatch`: makes a provider's method the handler of many commands at once. */
export const HandleBatch: BatchDecorator<'command'> = decoratorFor('handleBatch')

/** As `bus.subscribeBatch`: makes a provider's method one group's handler of many events at once. */
export const SubscribeBatch: BatchDecorator<'event'> = decoratorFor('subscribeBatch')

/** As `bus.respond`: makes a provider's method the responder of a query. */
export const Respond: QueryDecorator = decoratorFor('respond')

/** The bus checks the other options when the application boots. */
const handlerOptions = z.looseObject({ bus: busName })
const methodNames = z.record(z.string(), z.string("expected the name of a method, or 'ignore'"))

type Decorator = (target: object, name?: string | symbol, descriptor?: PropertyDescriptor) => void

function decoratorFor(registrar: Registrar): (contract: unknown, options: unknown, methods?: unknown) => Decorator {
  const decorator = `@${registrar.charAt(0).toUpperCase()}${registrar.slice(1)}()`
  const refuse = (problem: string): WaybillError => new WaybillError('INVALID_OPTIONS', `${decorator} ${problem}`)

  return (contract, given, names) => (target, name, descriptor) => {
    // A standard decorator gets its context where Nest's kind gets a name.
    if (typeof name === 'object') throw refuse('needs "experimentalDecorators": true in tsconfig.json, as Nest does.')
    const isClass = typeof target === 'function'
    const { name: className, prototype } = (isClass ? target : target.constructor) as {
      name: string
      prototype: object
    }
    const title = titleOf({ className, methods: name ?? {} })
    if (!isContract(contract)) {
      throw refuse(`on ${title} was not given a contract. If you imported one, look for a circle of imports.`)
    }

    let methods: Declaration['methods']
    if (isChannel(contract) && !registrar.endsWith('Batch')) {
      if (name !== undefined)
        throw refuse(`on ${title} has a channel. Put it on the class, and name each type's method.`)
      methods = parseOptions(methodNames, names, `methods for ${decorator} on ${title}`)
    } else if (name === undefined || isClass || typeof descriptor?.value !== 'function') {
      throw refuse(`on ${title} must be on a method that is not static.`)
    } else methods = name

    const { bus, ...options } = parseOptions(handlerOptions, given, `options for ${decorator} on ${title}`)
    declare(prototype, { className, registrar, contract, options, bus, methods })
  }
}
