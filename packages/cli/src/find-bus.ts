import { applicationOf } from '@waybill/core/operating'

/** What a module exports, by name. */
export type Exports = Readonly<Record<string, unknown>>

/** Releases what loading the application has opened. */
export type Close = () => unknown

// A framework's package, such as `waybill/nestjs`, knows these symbols, and the command knows no framework.
/** A method that starts the framework's container, and resolves to `{ bus, close }`. */
const LOAD = Symbol.for('waybill.load')
/** The bus's token in a container that has `get` and `close`. */
const BUS = Symbol.for('waybill.bus')

/**
 * Gives a file's exports with its bus as `default`, or with whatever stood in the place of the bus. It awaits or calls
 * only the export `bus`, or else the default export. `onOpened` gets what to close, also if this rejects afterwards.
 */
export async function findBus(module: Exports, onOpened: (close: Close) => void): Promise<Exports> {
  const exports = withCommonJs(module)
  const exported = isBus(exports.default) ? exports.default : (exports.bus ?? exports.default)
  let value: unknown = await exported
  if (isFactory(value)) value = await value()
  if (hasMethod(value, LOAD)) value = await value[LOAD]()
  return { ...exports, default: isBus(value) ? value : await busIn(value, onOpened) }
}

/** To Node, all that a CommonJS file exports is its default export, `exports.default` included. */
function withCommonJs(module: Exports): Exports {
  const { default: whole } = module
  // Contracts can be properties of a bus or a factory, too.
  const exports = { ...module, ...(Object(whole) as object) }
  return isBus(whole) ? { ...exports, default: whole } : exports
}

/** The bus of `{ bus, close }`, or of a container. Anything else comes back as it is. */
async function busIn(holder: unknown, onOpened: (close: Close) => void): Promise<unknown> {
  if (!isObject(holder)) return holder
  const { bus } = holder
  if (hasMethod(holder, 'close')) onOpened(() => holder.close())
  if (bus !== undefined) return bus
  if (!hasMethod(holder, 'get') || !hasMethod(holder, 'close')) return holder
  // A container that has only been created has not yet registered its handlers.
  if (hasMethod(holder, 'init')) await holder.init()
  return holder.get(BUS)
}

function isBus(value: unknown): value is object {
  return applicationOf(value) !== undefined
}

function isObject(value: unknown): value is Exports {
  return typeof value === 'object' && value !== null
}

/** Whether it is a class, which cannot be called. */
export function isClass(value: unknown): boolean {
  return typeof value === 'function' && /^class\b/.test(Function.prototype.toString.call(value))
}

function isFactory(value: unknown): value is () => unknown {
  return typeof value === 'function' && !isClass(value) && !(LOAD in value)
}

function hasMethod<Key extends PropertyKey>(
  value: unknown,
  key: Key,
): value is Record<Key, (...args: unknown[]) => unknown> {
  return typeof Reflect.get(Object(value) as object, key) === 'function'
}
