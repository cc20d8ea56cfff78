// Wrappers of a transport. They import no test runner, so a program that a test starts can use them.
import { ignore, type Clock } from '@waybill/core/internal'
import type { Connection, ConnectionContext, DeadLetterQueue, Subscription, Transport } from 'waybill/transport'

/** `transport`, with some methods of each connection replaced. */
export function changed(
  transport: Transport,
  change: (real: Connection, context: ConnectionContext) => Partial<Connection>,
): Transport {
  return {
    ...transport,
    async connect(context) {
      const real = await transport.connect(context)
      return { ...real, ...change(real, context) }
    },
  }
}

/** `transport`, with some methods of each dead-letter queue replaced. */
export function withDeadLetters(
  transport: Transport,
  change: (real: DeadLetterQueue, subscription: Subscription) => Partial<DeadLetterQueue>,
): Transport {
  return changed(transport, (connection) => ({
    deadLetters(subscription) {
      const real = connection.deadLetters(subscription)
      return {
        write: (letter) => real.write(letter),
        requeue: (message) => real.requeue(message),
        scan: () => real.scan(),
        ...change(real, subscription),
      }
    },
  }))
}

/** `transport`, whose buses use this clock. */
export function onClock(transport: Transport, clock: Clock): Transport {
  return { ...transport, harness: { clock, register: ignore, track: ignore, entered: ignore } }
}
