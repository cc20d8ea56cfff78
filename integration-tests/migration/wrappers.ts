// The faults and the flaws of `flaws.test.ts`, as wrappers of a memory transport.
import { ignore } from '@waybill/core/internal'
import { once } from 'node:events'
import type { Transport } from 'waybill'
import type { Delivery } from 'waybill/transport'
import { deliveries, wrap } from '../conformance/broken/wrap.js'
import { sleep } from './in-memory.js'
import { changed } from '../support/transports.js'

/** A fault: sends reach the broker only after `ms`. */
export function slowToStore(transport: Transport, ms: number): Transport {
  return changed(transport, (real) => ({ send: (...request) => sleep(ms).then(() => real.send(...request)) }))
}

/** A fault: deliveries from `since` on reach the worker only after `ms`. */
export function slowToDeliver(transport: Transport, since: number, ms: number): Transport {
  return wrap(transport, {
    intake: (real) => ({
      deliver(delivery) {
        if (Date.now() < since) real.deliver(delivery)
        else void sleep(ms).then(() => delivery.lease.aborted || real.deliver(delivery))
      },
    }),
  })
}

/**
 * A fault: while `isLost`, an acknowledgement gets no answer until its connection ends, and the next consumer gets the message
 * again. Meanwhile the key's later messages are delivered, as on Kafka and RabbitMQ. The memory broker alone would hold them back.
 */
export function losingAcknowledgements(transport: Transport, isLost: () => boolean): Transport {
  const unacknowledged = new Set<Delivery>()
  const lossy = wrap(
    transport,
    deliveries((real) => ({
      async ack() {
        const lost = isLost()
        if (lost) unacknowledged.add(real)
        await real.ack()
        if (!lost) return
        await once(real.lease, 'abort')
        throw new Error('the connection broke')
      },
    })),
  )
  return changed(lossy, (real) => ({
    unfinished: async (subscription) => ((await real.unfinished?.(subscription)) ?? 0) + unacknowledged.size,
    consume(subscription, intake) {
      const { signal: lease } = new AbortController()
      for (const each of unacknowledged) {
        const ack = (): Promise<void> => Promise.resolve(void unacknowledged.delete(each))
        intake.deliver({ ...each, redeliveries: 1, lease, ack, release: ignore })
      }
      return real.consume(subscription, intake)
    },
  }))
}

/** A flaw: a worker takes each acknowledgement as confirmed once it has left. */
export function trustingAcknowledgements(transport: Transport): Transport {
  return wrap(
    transport,
    deliveries((real) => ({ ack: () => Promise.resolve(void real.ack().catch(ignore)) })),
  )
}

/** A flaw: a sender takes the old broker's confirmation however late it comes, and sends nothing again. */
export function trustingLateConfirmations(from: Transport, to: Transport): { from: Transport; to: Transport } {
  const confirmations = new Map<string, Promise<unknown>>()
  return {
    from: changed(from, (real) => ({
      send(channel, batch) {
        const results = real.send(channel, batch)
        for (const { id } of batch) confirmations.set(id, results)
        return results
      },
    })),
    to: changed(to, (real) => ({
      async send(channel, batch) {
        await Promise.all(batch.flatMap(({ id }) => confirmations.get(id) ?? []))
        const unsent = batch.filter(({ id }) => !confirmations.has(id))
        await real.send(channel, unsent)
        return batch.map(() => ({ status: 'stored' }))
      },
    })),
  }
}
