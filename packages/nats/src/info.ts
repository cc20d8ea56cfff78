import { deferred, ignore } from '@waybill/core/transport'
import type { Client } from './client.js'

/** The first pause before a question is put again. Each later one is twice as long. */
const ASK_AGAIN_MS = 500

/**
 * Asks about a stream or a consumer. A cluster leaves the question unanswered while that has no leader, as when another
 * process is creating it. So it is put again until one answer comes, or the first request times out.
 */
export function askInfo<Info>(
  client: Client,
  endpoint: `${'STREAM' | 'CONSUMER'}.INFO.${string}`,
  request?: object,
): Promise<Info> {
  const { promise, resolve, reject } = deferred<Info>()
  let cancel: () => void = ignore
  const ask = (pauseMs: number): void => {
    client.api<Info>(endpoint, request).then(resolve, reject)
    cancel = client.context.clock.after(pauseMs, () => ask(2 * pauseMs))
  }
  ask(ASK_AGAIN_MS)
  return promise.finally(() => cancel())
}
