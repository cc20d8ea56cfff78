import { isModuleNotFound, WaybillError } from '../../support/errors.js'
import type { Timing } from '../spi/timing.js'
import type { Connection, ConnectionContext, Transport } from '../spi/transport.js'
import type { SettingsParsers } from './define-options.js'
import type { BrokerUrl } from './url.js'

/** What {@link defineTransport} takes. `Settings` are the checked options, with their defaults. */
export interface TransportDefinition<Settings> extends SettingsParsers<Settings> {
  /** The transport's `name`. */
  readonly name: string
  /** What to install when `load` does not find the client library. Default: that error passes as it is. */
  readonly packages?: readonly string[]
  /** Imports the part of the adapter that imports the client library, which can then be an optional peer dependency. */
  readonly load: () => Promise<{
    connect: (settings: NoInfer<Settings>, context: ConnectionContext) => Promise<Connection>
  }>
  /** All that is known without a connection. */
  readonly describe: (settings: Settings) => Omit<Transport, 'name' | 'timing' | 'connect'>
}

/** The two ways to make one broker's transport. */
export interface TransportFactory {
  /** Throws `INVALID_OPTIONS`. The client library is loaded at the first connection. */
  readonly create: (options: unknown) => Transport
  /** Rejects with `INVALID_URL`, or with `MISSING_CLIENT`: it loads the client library now. */
  readonly fromUrl: (url: BrokerUrl) => Promise<Transport>
}

/** Turns an adapter's options, capabilities and `connect` into the functions that make its transport. */
export function defineTransport<Settings extends Timing>(definition: TransportDefinition<Settings>): TransportFactory {
  const { name, packages, load, describe, parseSettings, settingsFromUrl } = definition

  // Loaded once, since in a bundle a module that has failed to load is empty the second time.
  let loading: ReturnType<typeof load> | undefined
  const loadClient = (): ReturnType<typeof load> =>
    (loading ??= load()).catch((cause: unknown) => {
      if (packages === undefined || !isModuleNotFound(cause)) throw cause
      const fix = `npm install ${packages.join(' ')}`
      throw new WaybillError('MISSING_CLIENT', `The ${name} transport needs its client. Run: ${fix}`, { cause })
    })

  function transportOf(settings: Settings): Transport {
    // Field by field, since the other settings hold secrets and a transport may be logged.
    const { connectTimeoutMs, requestTimeoutMs, sendTimeoutMs, leaseMs } = settings
    return {
      name,
      ...describe(settings),
      timing: { connectTimeoutMs, requestTimeoutMs, sendTimeoutMs, leaseMs },
      connect: async (context) => (await loadClient()).connect(settings, context),
    }
  }

  return {
    create: (options) => transportOf(parseSettings(options)),
    async fromUrl(url) {
      const settings = settingsFromUrl(url)
      await loadClient()
      return transportOf(settings)
    },
  }
}
