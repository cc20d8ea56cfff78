import { isSingleton, type NestModule, type Wrapper } from './container.js'
import { declaredOn, idOf, methodsOf, titleOf, type Declaration } from './declarations.js'

/** A declaration, and the provider or controller that has its methods. */
export interface ProvidedHandler {
  readonly declaration: Declaration
  readonly module: NestModule
  readonly wrapper: Wrapper
  /** The instance, or the prototype of the instances that Nest will make. */
  readonly sample: Readonly<Record<string | symbol, unknown>>
  /** For people: `Class.method in Module`. */
  readonly title: string
}

export interface Discovery {
  readonly handlers: readonly ProvidedHandler[]
  /** The ids of their declarations, and of those that a subclass has replaced. */
  readonly used: ReadonlySet<string>
}

/** Finds the handlers among the providers and controllers of these modules. */
export function discover(modules: Iterable<NestModule>): Discovery {
  const handlers: ProvidedHandler[] = []
  const used = new Set<string>()
  for (const module of modules) {
    for (const wrapper of [...module.providers.values(), ...module.controllers.values()]) {
      const sample = sampleOf(wrapper)
      if (sample === undefined) continue
      // A provider may stand in for the class that is its token without extending it, as a mock does.
      const prototypes = new Set([...chainOf(sample), ...chainOf(prototypeOf(wrapper.token))])
      const { own, replaced } = declarationsAlong(prototypes)
      for (const declaration of replaced) used.add(idOf(declaration))
      for (const declaration of own) {
        const hasMethods = methodsOf(declaration).some((method) => typeof sample[method] === 'function')
        const standsIn = !chainOf(sample).some((prototype) => declaredOn(prototype).includes(declaration))
        if (standsIn && !hasMethods) continue
        used.add(idOf(declaration))
        // A factory may return another provider's instance, and one value may have several tokens.
        const isSame = (other: ProvidedHandler): boolean => other.declaration === declaration && other.sample === sample
        if (isSingleton(wrapper) && handlers.some(isSame)) continue
        const className = standsIn ? declaration.className : sample.constructor.name
        const title = `${titleOf({ ...declaration, className })} in ${module.name}`
        handlers.push({ declaration, module, wrapper, sample, title })
      }
    }
  }
  return { handlers, used }
}

/** A factory that has not run says nothing about its class, but its token may. */
function sampleOf(wrapper: Wrapper): ProvidedHandler['sample'] | undefined {
  if (wrapper.isAlias) return undefined
  const sample: unknown = isSingleton(wrapper)
    ? wrapper.instance
    : prototypeOf(wrapper.isFactory ? wrapper.token : wrapper.metatype)
  return typeof sample === 'object' && sample !== null ? (sample as ProvidedHandler['sample']) : undefined
}

function prototypeOf(value: unknown): object | undefined {
  return typeof value === 'function' ? (value.prototype as object | undefined) : undefined
}

/** The object and all its prototypes, the nearest first. */
function chainOf(object: object | null | undefined): object[] {
  return object ? [object, ...chainOf(Reflect.getPrototypeOf(object))] : []
}

/** A subclass inherits a declaration, unless it decorates the same method, or itself with the same channel. */
function declarationsAlong(prototypes: Iterable<object>): Record<'own' | 'replaced', Declaration[]> {
  const placeOf = ({ methods, contract }: Declaration): string | symbol =>
    typeof methods === 'object' ? `channel ${contract.name}` : methods
  const own: Declaration[] = []
  const replaced: Declaration[] = []
  for (const prototype of prototypes) {
    const taken = new Set(own.map(placeOf))
    for (const declaration of declaredOn(prototype))
      (taken.has(placeOf(declaration)) ? replaced : own).push(declaration)
  }
  return { own, replaced }
}
