import type { Contract } from '@waybill/core'
import { isChannel, isQuery } from '@waybill/core/internal'
import type { ControlOptions } from './bus.js'

/** The method of the bus that registers a handler. */
export type Registrar = 'handle' | 'subscribe' | 'handleBatch' | 'subscribeBatch' | 'respond'

/** One use of a decorator. */
export interface Declaration {
  readonly className: string
  readonly registrar: Registrar
  readonly contract: Contract
  readonly options: ControlOptions
  readonly bus: string
  /** The decorated method, or for a decorated class the method or `ignore` for each type of its channel. */
  readonly methods: string | symbol | Readonly<Record<string, string>>
}

interface Registry {
  readonly byPrototype: WeakMap<object, Declaration[]>
  readonly byId: Map<string, Declaration>
}

/** Both module forms of this package share the registry, so that a module of one finds the handlers of the other. */
function registry(): Registry {
  const shared = globalThis as Record<symbol, Registry | undefined>
  return (shared[Symbol.for('waybill.nestjs.declarations')] ??= { byPrototype: new WeakMap(), byId: new Map() })
}

/** It is kept with the prototype and not with the method's function, which another decorator may replace. */
export function declare(prototype: object, declaration: Declaration): void {
  const { byPrototype, byId } = registry()
  byPrototype.set(prototype, [...declaredOn(prototype), declaration])
  byId.set(idOf(declaration), declaration)
}

/** Without those that the prototype inherits. */
export function declaredOn(prototype: object): readonly Declaration[] {
  return registry().byPrototype.get(prototype) ?? []
}

/** Those of every class that the process has loaded. */
export function allDeclarations(): Declaration[] {
  return [...registry().byId.values()]
}

/** It is made of names, so that a class which hot reloading has evaluated again replaces its earlier self. */
export function idOf(declaration: Declaration): string {
  return JSON.stringify([titleOf(declaration), declaration.bus, subscriptionIdOf(declaration, '')])
}

/** A bus takes one handler for each of these. */
export function subscriptionIdOf(
  { contract, options }: Pick<Declaration, 'contract' | 'options'>,
  service: string,
): string {
  const { kind, name, durability } = contract
  const group = options.broadcast === true ? null : (options.group ?? service)
  return JSON.stringify([kind, name, durability, isQuery(contract), isChannel(contract), group])
}

/** For people: `Class.method`, or the class alone if it handles a channel. */
export function titleOf({ className, methods }: Pick<Declaration, 'className' | 'methods'>): string {
  return typeof methods === 'object' ? className : `${className}.${String(methods)}`
}

export function methodsOf({ methods }: Declaration): (string | symbol)[] {
  return typeof methods === 'object' ? Object.values(methods).filter((method) => method !== 'ignore') : [methods]
}
