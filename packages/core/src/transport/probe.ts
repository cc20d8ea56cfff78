import type { Channel } from '../contracts/channel.js'

/** What the conformance suite does to a broker behind Waybill's back, with the bare client. The channel exists already. */
export interface Probe {
  /** Set for a broker inside the process, which worker processes cannot share. */
  readonly inProcess?: boolean
  /** Whether the broker carries only text that is not empty, so that some bad bodies cannot occur. */
  readonly textOnly: boolean
  /** Sends these bytes as a producer would that knows nothing of Waybill, with only what the broker itself demands. */
  sendRaw(channel: Channel, body: Uint8Array): Promise<void>
  /** The largest body that `sendRaw` can send on a command's channel. */
  readonly maxRawBytes: number
  /** On a log: drops all that the channel holds now, as retention would. */
  readonly expire?: (channel: Channel) => Promise<void>
}
