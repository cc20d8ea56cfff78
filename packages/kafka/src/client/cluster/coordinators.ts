import { unlessAborted } from '@waybill/core/transport'
import type { AnyBroker } from './metadata-connection.js'
import { titleOf } from './kafkajs-broker.js'
import type { Dialer } from './dialer.js'
import { check, isPassing } from '../errors.js'
import { SocketLine, type Line } from './broker-connection.js'
import type { Address } from '../../options.js'
import { Pool, type PoolShape } from './connection-pool.js'
import type { Broker } from '../protocol/broker.js'

/** Each kind has sockets of its own: a join waits for the whole group, and a commit for the replicas. */
export type Traffic = 'heartbeats' | 'joins' | 'offsets'

/** Remembers each group's coordinator. All groups of one coordinator share its sockets. */
export class Coordinators {
  private readonly addresses = new Map<string, Promise<Address>>()
  private readonly pools = new Map<string, Pool>()
  private readonly shapes: Record<Traffic, PoolShape>

  constructor(
    private readonly any: AnyBroker,
    private readonly dialer: Dialer,
  ) {
    this.shapes = {
      heartbeats: { patienceMs: Math.min(500, dialer.settings.leaseMs / 20), spare: 1 },
      joins: { patienceMs: 100, spare: 0 },
      // An `at-most-once` handler waits for its commit.
      offsets: { patienceMs: 5, spare: 1 },
    }
  }

  /** Follows one group's coordinator. Its requests reject once `signal` aborts. */
  of(groupId: string, traffic: Traffic, signal: AbortSignal): Line {
    return {
      ask: async <T>(request: (broker: Broker) => Promise<T>, waitMs = 0): Promise<T> => {
        signal.throwIfAborted()
        const found = this.addresses.get(groupId) ?? this.find(groupId)
        try {
          return await this.poolAt(await unlessAborted(found, signal), traffic).ask(request, waitMs, signal)
        } catch (error) {
          // A broker that is silent, or says that it is not the coordinator, may have been replaced.
          if (isPassing(error) && !signal.aborted) this.forget(groupId, found)
          throw error
        }
      },
    }
  }

  private find(groupId: string): Promise<Address> {
    const found = this.any.ask(async (broker) => {
      const { errorCode, coordinator } = await broker.findGroupCoordinator({ groupId, coordinatorType: 0 })
      check(errorCode, `group ${groupId}`)
      return coordinator
    })
    found.catch(() => this.forget(groupId, found))
    this.addresses.set(groupId, found)
    return found
  }

  private forget(groupId: string, found: Promise<Address>): void {
    if (this.addresses.get(groupId) !== found) return
    this.addresses.delete(groupId)
    this.any.distrust()
  }

  private poolAt(address: Address, traffic: Traffic): Pool {
    const { dialer } = this
    const key = `${traffic} ${titleOf(address)}`
    let pool = this.pools.get(key)
    if (pool === undefined) {
      const createLine = (): SocketLine => new SocketLine(() => address, dialer, dialer.context.signal)
      this.pools.set(key, (pool = new Pool(createLine, this.shapes[traffic], dialer.context)))
    }
    return pool
  }
}
