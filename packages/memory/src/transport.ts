import { randomBytes } from 'node:crypto'
import { defineTransport, METADATA_RESERVE_BYTES, type Transport } from 'waybill/transport'
import { connect } from './connection.js'
import { parseSettings, settingsFromUrl, type MemoryOptions, type Settings } from './options.js'
import { DEFAULT_PARTITIONS } from './stats.js'

/** What most brokers take by default, so that a payload which passes here passes there. */
const MAX_BODY_BYTES = 1024 * 1024 - METADATA_RESERVE_BYTES

const factory = defineTransport<Settings>({
  name: 'memory',
  parseSettings,
  settingsFromUrl,
  load: () => Promise.resolve({ connect: ({ broker }, context) => Promise.resolve(connect(broker, context)) }),
  describe: ({ name }) => ({
    // A broker without a name is reached by no other transport, so the outbox must not take it for another.
    address: `memory://${name ?? `private-${randomBytes(4).toString('hex')}`}`,
    capabilities: {
      maxBodyBytes: { command: MAX_BODY_BYTES, event: MAX_BODY_BYTES },
      bodyCharset: 'unicode',
      maxLeaseMs: Infinity,
      maxRetentionMs: Infinity,
      partitioned: true,
      deadLetterScans: 'concurrent',
      stuckKeyBlocks: 'key',
      shortestDeferMs: 1,
      replay: true,
      broadcast: true,
      caps: { command: ['maxMessages', 'maxBytes'], event: ['maxMessages', 'maxBytes'] },
    },
    batch: { messages: 1000, bytes: Infinity, inFlight: 1 },
    facts: {
      partitions: ({ ordered, partitions = DEFAULT_PARTITIONS }) => (ordered ? partitions : undefined),
      absentStats: [],
      deadLetters: 'seen only by their own process, and gone when it ends',
    },
  }),
})

/** A broker inside the process, for tests and demos. Its messages end with the process. */
export function memory(options: MemoryOptions = {}): Transport {
  return factory.create(options)
}

export const { fromUrl } = factory
