import { defineOptions, type TimingOptions } from 'waybill/transport'
import { z } from 'zod'
import { brokerNamed } from './broker.js'

/** Options of the in-process transport. */
export interface MemoryOptions extends TimingOptions {
  /** Transports of the same name share one broker within the process. Default: a broker of this transport's own. */
  name?: string
}

export const { parseSettings, settingsFromUrl } = defineOptions({
  transport: 'memory',
  schema: z.strictObject({ name: z.string().optional() }),
  finish: (options) => ({ ...options, broker: brokerNamed(options.name) }),
  // `memory://[name]`. Equal URLs reach the same broker, as they do for every other transport.
  url: { options: ({ hosts }) => ({ name: hosts.join() }) },
})

export type Settings = ReturnType<typeof parseSettings>
