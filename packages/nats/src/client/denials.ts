import { EventEmitter } from 'node:events'
import type { Status } from 'nats'
import { Denied } from '../errors.js'

export function toDenied({ operation, subject }: NonNullable<Status['permissionContext']>): Denied {
  return new Denied(`the NATS user may not ${operation === 'publish' ? operation : 'subscribe'} to ${subject}`)
}

/** Passes permission errors on to the code that uses their subject. The server reports them to the whole connection. */
export class Denials {
  private readonly emitter = new EventEmitter<Record<string, [Denied]>>().setMaxListeners(0)

  report(denial: NonNullable<Status['permissionContext']>): void {
    this.emitter.emit(`${denial.operation} ${denial.subject}`, toDenied(denial))
  }

  /** Listens until `signal` aborts, or until the returned function is called. */
  on(
    operation: 'publish' | 'subscription',
    subject: string,
    listener: (denial: Denied) => void,
    signal?: AbortSignal,
  ): () => void {
    const event = `${operation} ${subject}`
    const off = (): void => void this.emitter.off(event, listener)
    if (!signal?.aborted) this.emitter.on(event, listener)
    signal?.addEventListener('abort', off)
    return off
  }
}
