import { ignore } from '../support/async.js'
import type { Logger } from '../support/logger.js'
import { messageOf } from '../support/text.js'
import { unsendable } from './errors.js'
import type { OutgoingMessage, Receipt, SendMiddleware } from './types.js'

/** Runs `store` inside the middleware. Whatever they return or swallow, the caller learns what `store` did. */
export async function throughMiddleware(
  middleware: readonly SendMiddleware[],
  message: OutgoingMessage,
  store: () => Promise<Receipt>,
  logger: Logger,
): Promise<Receipt> {
  const from = async (index: number): Promise<Receipt> => {
    const layer = middleware[index]
    if (layer === undefined) return store()
    let inner: Promise<Receipt> | undefined
    let ended = false
    const next = (): Promise<Receipt> => {
      inner ??= ended ? Promise.reject(new Error('next() was called after the middleware returned')) : from(index + 1)
      inner.catch(ignore)
      return inner
    }
    try {
      await layer(message, next)
    } catch (err) {
      if (inner === undefined) {
        throw unsendable(
          'MIDDLEWARE_FAILED',
          message.contract,
          `a middleware threw: ${messageOf(err)}`,
          err,
          message.id,
        )
      }
      await inner
      logger.error({ err, contract: message.contract.name }, 'A middleware threw after its message was stored')
    } finally {
      ended = true
    }
    if (inner !== undefined) return inner
    const problem = 'a middleware returned without calling next()'
    throw unsendable('MIDDLEWARE_FAILED', message.contract, problem, undefined, message.id)
  }
  return from(0)
}
