import { parseOptions, timingShape, type BrokerUrl, type TimingOptions } from '@waybill/core/transport'
import { z } from 'zod'

/** Options of the in-process transport. */
export interface MemoryOptions extends TimingOptions {
  /** Transports of the same name share one broker within the process. Default: a broker of this transport's own. */
  name?: string
}

const schema = z.strictObject({ name: z.string().optional(), ...timingShape })

export type Settings = z.output<typeof schema>

export function parseSettings(options: MemoryOptions): Settings {
  return parseOptions(schema, options, 'options for the memory transport')
}

/** `memory://[name]`. Equal URLs reach the same broker, as they do for every other transport. */
export function settingsFromUrl({ hosts, query }: BrokerUrl): Settings {
  return parseOptions(schema, { ...query, name: hosts.join() }, 'memory URL', 'INVALID_URL')
}
