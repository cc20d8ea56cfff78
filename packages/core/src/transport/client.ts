import { WaybillError } from '../support/errors.js'
import { timingOf, type Timing } from './spi/timing.js'
import type { Connection, ConnectionContext, Transport } from './spi/transport.js'

/** An adapter whose client is an optional peer, so that its entry point must not import it. */
export interface LazyAdapter<Settings> {
  /** The transport's `name`. */
  readonly name: string
  /** What to install for the client. */
  readonly packages: readonly string[]
  /** Imports the part of the adapter that imports the client. */
  load(): Promise<{ connect(settings: Settings, context: ConnectionContext): Promise<Connection> }>
  describe(settings: Settings): Pick<Transport, 'system' | 'address' | 'capabilities' | 'batch'>
}

/** A transport that loads its client when it first connects. */
export function lazyTransport<Settings extends Timing>(adapter: LazyAdapter<Settings>, settings: Settings): Transport {
  return {
    name: adapter.name,
    ...adapter.describe(settings),
    timing: timingOf(settings),
    connect: async (context) => (await loadClient(adapter)).connect(settings, context),
  }
}

/** As `lazyTransport`, but a missing client is reported now. */
export async function loadedTransport<Settings extends Timing>(
  adapter: LazyAdapter<Settings>,
  settings: Settings,
): Promise<Transport> {
  await loadClient(adapter)
  return lazyTransport(adapter, settings)
}

/** Turns a module that is not installed into `MISSING_CLIENT`. */
async function loadClient<Settings>(adapter: LazyAdapter<Settings>): ReturnType<LazyAdapter<Settings>['load']> {
  try {
    return await adapter.load()
  } catch (cause) {
    if ((cause as NodeJS.ErrnoException).code !== 'ERR_MODULE_NOT_FOUND') throw cause
    const fix = `npm install ${adapter.packages.join(' ')}`
    throw new WaybillError('MISSING_CLIENT', `The ${adapter.name} transport needs its client. Run: ${fix}`, { cause })
  }
}
