import { ContextIdFactory, ModuleRef, Reflector } from '@nestjs/core'
import { WaybillError } from '@waybill/core'
import { isSingleton } from './container.js'
import type { ProvidedHandler } from './discovery.js'

type Handler = (message: unknown, context: unknown) => Promise<unknown>
type Instance = Record<string | symbol, (message: unknown, context: unknown) => unknown>

/** The metadata keys of the decorators that only Nest's own routers obey. */
const ENHANCERS = {
  __guards__: '@UseGuards()',
  __interceptors__: '@UseInterceptors()',
  __pipes__: '@UsePipes()',
  __exceptionFilters__: '@UseFilters()',
}

/** What the bus takes as the handler: a function, or for a channel a function or `ignore` for each type. */
export function handlerOf(provided: ProvidedHandler): Handler | Record<string, Handler | 'ignore'> {
  const { methods } = provided.declaration
  if (typeof methods !== 'object') return callerOf(provided, methods)
  return Object.fromEntries(
    Object.entries(methods).map(([type, name]) => [type, name === 'ignore' ? name : callerOf(provided, name)]),
  )
}

/** It looks the method up at each call, so that whatever wraps or spies on it later takes effect. */
function callerOf(provided: ProvidedHandler, name: string | symbol): Handler {
  const { wrapper, module } = provided
  checkMethod(provided, name)
  const call = (instance: Instance, message: unknown, context: unknown): Promise<unknown> =>
    resultOf((instance[name] as Instance[string])(message, context))
  if (isSingleton(wrapper)) return (message, context) => call(wrapper.instance as Instance, message, context)

  const moduleRef = module.getProviderByKey<ModuleRef>(ModuleRef).instance
  return async (message, context) => {
    const contextId = ContextIdFactory.create()
    moduleRef.registerRequestByContextId(context, contextId)
    return call(await moduleRef.resolve<Instance>(wrapper.token, contextId, { strict: true }), message, context)
  }
}

function checkMethod({ sample }: ProvidedHandler, name: string | symbol): void {
  const method = sample[name]
  if (typeof method !== 'function') throw new WaybillError('INVALID_OPTIONS', `It has no method "${String(name)}".`)
  for (const [key, decorator] of Object.entries(ENHANCERS)) {
    if (new Reflector().get<unknown>(key, method) === undefined) continue
    const text = `${decorator} would have no effect on a message. Add middleware with bus.use() instead.`
    throw new WaybillError('UNSUPPORTED', text)
  }
}

/** An Observable does nothing until it has a subscriber, so its message would be acknowledged with the work undone. */
async function resultOf(returned: unknown): Promise<unknown> {
  const result = await returned
  if (!isObservable(result)) return result
  let last: unknown
  await result.forEach((value) => void (last = value))
  return last
}

function isObservable(value: unknown): value is { forEach(next: (value: unknown) => void): Promise<void> } {
  const { subscribe, forEach } = Object(value) as Record<string, unknown>
  return typeof subscribe === 'function' && typeof forEach === 'function'
}
