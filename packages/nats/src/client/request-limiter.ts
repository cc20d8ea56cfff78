import { ignore, limitConcurrency, within, type ConnectionContext } from 'waybill/transport'

/** The server answers info requests only while it has nothing to create, so creations yield to one that is this old. */
const INFO_WAIT_MS = 1000

/**
 * Limits the API requests that a connection has open. A service with many ordered contracts makes thousands as it
 * starts, and the last would time out in the server's queue. A request's time limit counts from its turn.
 */
export class RequestLimiter {
  private readonly limitInfos = limitConcurrency(256)
  private readonly limitCreations = limitConcurrency(16)
  /** When each open info request was sent, oldest first. */
  private readonly openInfos = new Map<Promise<unknown>, number>()

  constructor(private readonly context: ConnectionContext) {}

  info<T>(request: () => Promise<T>): Promise<T> {
    return this.limitInfos(() => {
      const answer = request()
      this.openInfos.set(answer, this.context.clock.monotonic())
      return answer.finally(() => this.openInfos.delete(answer))
    })
  }

  create<T>(request: () => Promise<T>): Promise<T> {
    return this.limitCreations(async () => {
      const [oldest = Infinity] = this.openInfos.values()
      if (this.context.clock.monotonic() - oldest > INFO_WAIT_MS) {
        await within(Promise.allSettled(this.openInfos.keys()), INFO_WAIT_MS, this.context).catch(ignore)
      }
      return request()
    })
  }
}
