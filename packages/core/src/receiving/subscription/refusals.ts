import { titleOf } from '../../contracts/channel.js'
import { subscriptionRefusals } from '../../routing/refusals.js'
import { backoffMs } from '../../support/backoff.js'
import type { Transport } from '../../transport/spi/transport.js'
import { totalWaitMs } from '../failure/retry-policy.js'
import { RATE_LIMITED_PREFETCH_MS } from '../flow-control/adaptive-prefetch.js'
import type { Registration } from './registration.js'

/** Each reason why the broker cannot give a handler its guarantee. */
export function* registrationRefusals(registration: Registration, transport: Transport): Generator<string> {
  const { subscription } = registration
  yield* subscriptionRefusals(subscription, transport)
  for (const reason of handlerRefusals(registration, transport)) {
    yield `Cannot handle ${titleOf(subscription)} on ${transport.name}: ${reason}.`
  }
}

function* handlerRefusals(registration: Registration, transport: Transport): Generator<string> {
  const { subscription, delivery, timeoutMs, retry, concurrency, rateLimit } = registration
  const { ordered, retentionMs } = subscription.channel
  const { maxLeaseMs } = transport.capabilities
  const waits = totalWaitMs(retry)
  if (ordered && delivery === 'at-most-once') {
    yield (
      'at-most-once acknowledges before the handler runs, which frees the key for another worker and breaks orderBy. ' +
      'Use at-least-once with retry: { attempts: 1 }'
    )
  }
  if (timeoutMs > maxLeaseMs) yield `a lease lasts at most ${maxLeaseMs} ms. Lower timeoutMs`
  if (rateLimit && RATE_LIMITED_PREFETCH_MS + (concurrency * rateLimit.perMs) / rateLimit.messages > maxLeaseMs) {
    yield `at this rate a message can wait longer than a lease, which lasts at most ${maxLeaseMs} ms. Lower concurrency`
  }
  if (ordered && waits > maxLeaseMs) {
    yield (
      `an ordered message retries in place, these retries can wait ${waits} ms in all, and a lease lasts at most ` +
      `${maxLeaseMs} ms. Lower retry.attempts or retry.maxDelayMs`
    )
  }
  if ((ordered ? waits : backoffMs(retry, retry.attempts - 1, 1)) > retentionMs && retry.attempts > 1) {
    yield `a retry can wait longer than the retention of ${retentionMs} ms. Shorten the retries, or raise retentionMs`
  }
}
