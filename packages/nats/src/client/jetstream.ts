import { askAgain, deferred, ignore } from '@waybill/core/transport'
import type { Client } from './client.js'
import { limited } from './request-limiter.js'

/** The first pause before a question is put again. Each later one is twice as long. */
const ASK_AGAIN_MS = 500

/**
 * Asks about a stream or a consumer. A cluster may leave the question unanswered while another process is creating
 * that, so it is put again until one answer comes, or the first request times out.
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
  return limited(client, 'info', () => {
    ask(ASK_AGAIN_MS)
    return promise.finally(() => cancel())
  })
}

class Absent extends Error {}

/** Finds what has been seen to exist. A node that is still creating its copy may say that it does not. */
export function retryNotFound<Info>(
  client: Client,
  what: string,
  find: () => Promise<Info | undefined>,
): Promise<Info> {
  const ask = async (): Promise<Info> => {
    const info = await find()
    if (info === undefined) throw new Absent(`${what} does not exist`)
    return info
  }
  return askAgain(ask, (error) => error instanceof Absent, client.context)
}
