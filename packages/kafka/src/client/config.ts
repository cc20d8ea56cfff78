/** All that the client is given from outside. */
import type { Socket } from 'node:net'
import type { ConnectionOptions } from 'node:tls'
import type { KafkaConfig } from 'kafkajs'

/** The options of kafkajs's `Kafka`. */
export type KafkajsConfig = KafkaConfig

export interface Address {
  readonly host: string
  readonly port: number
}

export function formatAddress({ host, port }: Address): string {
  return `${host}:${port}`
}

export interface SocketOptions extends Address {
  readonly ssl: ConnectionOptions | null
  readonly onConnect: () => void
}

export interface ClientConfig {
  /** The brokers to ask for the rest of the cluster. */
  readonly seeds: readonly Address[]
  readonly clientId: string
  /** Called for each socket, so that certificates can be rotated. `undefined` means no TLS. */
  readonly loadTls: () => Promise<ConnectionOptions | undefined>
  /** Whether a failure to connect shows that the broker refuses this client's TLS, and is not just down. */
  readonly isTlsRefusal: (error: unknown) => boolean
  readonly sasl: KafkaConfig['sasl']
  readonly socketFactory: ((options: SocketOptions) => Socket) | undefined
  readonly connectTimeoutMs: number
  readonly requestTimeoutMs: number
  /** A consumer group's `session.timeout.ms`. */
  readonly sessionTimeoutMs: number
  /** How long after its first request a batch may still be resent. */
  readonly deliveryTimeoutMs: number
  /** The most that `LogReader` decompresses of one batch. */
  readonly maxDecompressedBytes: number
}

export interface Clock {
  /** Milliseconds since the epoch. */
  now(): number
  /** Milliseconds on a scale that only moves forward. */
  monotonic(): number
  /** Calls `callback` after `ms`. Returns a function that cancels the call. */
  after(ms: number, callback: () => void): () => void
}

export interface Deferred<T> {
  readonly promise: Promise<T>
  readonly resolve: (value: T) => void
  readonly reject: (error: unknown) => void
}

interface RetryPolicy {
  readonly when: (error: unknown) => boolean
  readonly backoff: (failures: number, elapsedMs: number) => number
  /** No attempt starts once this long has passed since the first. */
  readonly timeoutMs: (error: unknown) => number
}

/** Time, logging and async helpers. The client borrows them, so that it needs no copies of its own. */
export interface ClientRuntime {
  readonly clock: Clock
  readonly logger: Record<'debug' | 'warn', (fields: object, message: string) => void>
  /** When it aborts, the client closes every socket and timer for good. */
  readonly signal: AbortSignal
  /** Reports a lasting problem, such as a quota. `undefined` says that the problem is over. */
  readonly report: (component: string, error: unknown) => void
  readonly deferred: <T = void>() => Deferred<T>
  /** A controller that also aborts with `parent`, and whose signal takes any number of listeners. */
  readonly lifetime: (parent?: AbortSignal) => AbortController
  /** Resolves after `ms`, or as soon as `signal` aborts. */
  readonly sleep: (ms: number, signal: AbortSignal) => Promise<void>
  /** Settles as `work` does, or rejects with the signal's reason if that comes first. */
  readonly unlessAborted: <T>(work: Promise<T>, signal: AbortSignal) => Promise<T>
  /** As `unlessAborted`, and also rejects after `ms`. */
  readonly within: <T>(work: Promise<T>, ms: number, signal: AbortSignal) => Promise<T>
  /** Calls `work` until it succeeds. Rejects with the last error when the policy gives up or the client closes. */
  readonly retry: <T>(work: () => Promise<T>, policy: RetryPolicy) => Promise<T>
  /** Loops over `step` until `signal` aborts, and backs off while it fails. `report` gets `undefined` at a recovery. */
  readonly repeat: (step: () => Promise<void>, signal: AbortSignal, report: (error: unknown) => void) => Promise<void>
  /** Returns a function that collects items, and passes those of one tick to `flush` together. */
  readonly batchPerTick: <Item>(flush: (items: Item[]) => Promise<void>) => (item: Item) => void
}
