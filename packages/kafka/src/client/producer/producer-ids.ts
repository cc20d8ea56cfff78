import { withoutProducerId } from './produce-results.js'
import type { Broker } from '../protocol/broker.js'
import type { ProducerId } from './sequence.js'

/**
 * Each socket has a producer id of its own. A cluster that is rebuilt gives out its ids again, and of two producers with
 * one id it would drop one's records as the other's duplicates. No socket outlives a cluster.
 */
export class ProducerIds {
  private readonly known = new WeakMap<Broker, ProducerId>()
  private readonly asked = new WeakMap<Broker, Promise<undefined>>()

  of(broker: Broker): ProducerId | undefined {
    const producer = this.known.get(broker)
    return producer?.retired === false ? producer : undefined
  }

  obtain(broker: Broker): Promise<undefined> {
    const asking = this.asked.get(broker) ?? this.ask(broker).finally(() => this.asked.delete(broker))
    this.asked.set(broker, asking)
    return asking
  }

  private async ask(broker: Broker): Promise<undefined> {
    const answer = await broker
      .initProducerId({ transactionalId: null, transactionTimeout: -1 })
      .catch((error: unknown) => {
        throw withoutProducerId(error)
      })
    this.known.set(broker, { id: BigInt(answer.producerId), epoch: answer.producerEpoch, retired: false })
  }
}
