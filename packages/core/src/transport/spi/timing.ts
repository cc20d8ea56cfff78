/** Options that every transport takes, also as query parameters of its URL. */
export interface TimingOptions {
  /** How long one try to connect may take. Default: 5,000. */
  connectTimeoutMs?: number
  /** How long the broker may take to answer one request. Default: 10,000. */
  requestTimeoutMs?: number
  /** How long a send may take, resends included, once the earlier sends of its key are done. Default: 30,000. */
  sendTimeoutMs?: number
  /** How long a worker may be silent before the broker gives its messages to another. At least 1,000. Default: 30,000. */
  leaseMs?: number
}

/** The timing of a transport, with every default filled in. */
export type Timing = Readonly<Required<TimingOptions>>
