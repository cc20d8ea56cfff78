import { formatAddress, type Address } from '../config.js'
import { isRetriable, throwOnError } from '../errors.js'
import type { Broker } from '../protocol/broker.js'
import { BrokerConnection, type RequestSender } from './broker-connection.js'
import { ConnectionPool, type PoolOptions } from './connection-pool.js'
import type { Dialer } from './dialer.js'
import type { MetadataConnection } from './metadata-connection.js'

/** Each kind has its own sockets, because a join waits for the whole group and a commit for the replicas. */
export type CoordinatorTraffic = 'heartbeats' | 'joins' | 'offsets'

/** Remembers each group's coordinator. All groups of one coordinator share its sockets. */
export class Coordinators {
  private readonly addresses = new Map<string, Promise<Address>>()
  private readonly pools = new Map<string, ConnectionPool>()
  private readonly poolOptions: Record<CoordinatorTraffic, PoolOptions>

  constructor(
    private readonly metadataConnection: MetadataConnection,
    private readonly dialer: Dialer,
  ) {
    this.poolOptions = {
      heartbeats: { growAfterMs: Math.min(500, dialer.config.sessionTimeoutMs / 20), spare: 1 },
      joins: { growAfterMs: 100, spare: 0 },
      // Grows quickly, because a consumer may wait for a commit before it processes a record.
      offsets: { growAfterMs: 5, spare: 1 },
    }
  }

  /** Sends to the group's current coordinator. Requests reject once `signal` aborts. */
  of(groupId: string, traffic: CoordinatorTraffic, signal: AbortSignal): RequestSender {
    return {
      request: async <T>(request: (broker: Broker) => Promise<T>, waitMs = 0): Promise<T> => {
        signal.throwIfAborted()
        const found = this.addresses.get(groupId) ?? this.find(groupId)
        try {
          const address = await this.dialer.runtime.unlessAborted(found, signal)
          return await this.poolAt(address, traffic).request(request, waitMs, signal)
        } catch (error) {
          // The broker is silent or says that it is not the coordinator, so look the coordinator up again.
          if (isRetriable(error) && !signal.aborted) this.forget(groupId, found)
          throw error
        }
      },
    }
  }

  private find(groupId: string): Promise<Address> {
    const found = this.metadataConnection.request(async (broker) => {
      const { errorCode, coordinator } = await broker.findGroupCoordinator({ groupId, coordinatorType: 0 })
      throwOnError(errorCode, `group ${groupId}`)
      return coordinator
    })
    found.catch(() => this.forget(groupId, found))
    this.addresses.set(groupId, found)
    return found
  }

  private forget(groupId: string, found: Promise<Address>): void {
    if (this.addresses.get(groupId) !== found) return
    this.addresses.delete(groupId)
    this.metadataConnection.rotateSoon()
  }

  private poolAt(address: Address, traffic: CoordinatorTraffic): ConnectionPool {
    const { dialer } = this
    const key = `${traffic} ${formatAddress(address)}`
    let pool = this.pools.get(key)
    if (pool === undefined) {
      const createConnection = (): BrokerConnection =>
        new BrokerConnection(() => address, dialer, dialer.runtime.signal)
      this.pools.set(key, (pool = new ConnectionPool(createConnection, this.poolOptions[traffic], dialer.runtime)))
    }
    return pool
  }
}
