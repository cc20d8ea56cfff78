import type { Broker } from '../protocol/broker.js'
import { producerIdError } from './produce-results.js'
import type { ProducerId } from './sequence.js'

/**
 * Gives each socket a producer id of its own. A rebuilt cluster gives out the same ids again, and would drop one
 * producer's records as duplicates of another's with that id. A socket never outlives its cluster, so its id is safe.
 */
export class ProducerIds {
  private readonly known = new WeakMap<Broker, ProducerId>()
  private readonly pending = new WeakMap<Broker, Promise<undefined>>()

  of(broker: Broker): ProducerId | undefined {
    const producer = this.known.get(broker)
    return producer?.retired === false ? producer : undefined
  }

  obtain(broker: Broker): Promise<undefined> {
    const requesting = this.pending.get(broker) ?? this.request(broker).finally(() => this.pending.delete(broker))
    this.pending.set(broker, requesting)
    return requesting
  }

  private async request(broker: Broker): Promise<undefined> {
    const response = await broker
      .initProducerId({ transactionalId: null, transactionTimeout: -1 })
      .catch((error: unknown) => {
        throw producerIdError(error)
      })
    this.known.set(broker, { id: BigInt(response.producerId), epoch: response.producerEpoch, retired: false })
  }
}
