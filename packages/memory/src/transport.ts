import { METADATA_RESERVE_BYTES, timingOf, type BrokerUrl, type Transport } from '@waybill/core/transport'
import { randomBytes } from 'node:crypto'
import { brokerNamed } from './broker.js'
import { connect } from './connection.js'
import { parseSettings, settingsFromUrl, type MemoryOptions, type Settings } from './options.js'

/** What most brokers take by default, so that a payload which passes here passes there. */
const MAX_BODY_BYTES = 1024 * 1024 - METADATA_RESERVE_BYTES

/** A broker inside the process, for tests and demos. Its messages end with the process. */
export function memory(options: MemoryOptions = {}): Transport {
  return transportFor(parseSettings(options))
}

export function fromUrl(url: BrokerUrl): Promise<Transport> {
  return Promise.resolve(transportFor(settingsFromUrl(url)))
}

function transportFor(settings: Settings): Transport {
  const broker = brokerNamed(settings.name)
  return {
    name: 'memory',
    // A broker without a name is reached by no other transport, so the outbox must not take it for another.
    address: `memory://${settings.name ?? `private-${randomBytes(4).toString('hex')}`}`,
    capabilities: {
      maxBodyBytes: { command: MAX_BODY_BYTES, event: MAX_BODY_BYTES },
      bodyCharset: 'unicode',
      maxLeaseMs: Infinity,
      maxRetentionMs: Infinity,
      partitioned: true,
      stuckKeyBlocks: 'key',
      shortestDeferMs: 1,
      replay: true,
      broadcast: true,
      caps: { command: ['maxMessages', 'maxBytes'], event: ['maxMessages', 'maxBytes'] },
    },
    timing: timingOf(settings),
    batch: { messages: 1000, bytes: Infinity, inFlight: 1 },
    connect: (context) => Promise.resolve(connect(broker, context)),
  }
}
