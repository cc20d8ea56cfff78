import type { Store } from '@waybill/core'

const done = (): Promise<void> => Promise.resolve()

/** Enough of a store for an `effectively-once` handler that writes and sends nothing. */
export function inboxOnly(): Store {
  const handled = new Set<string>()
  const unsupported = (): never => {
    throw new Error('this store has only an inbox')
  }
  const refuse = (): Promise<never> => done().then(unsupported)
  return {
    kind: 'store',
    open: () => ({
      inbox: {
        name: "the suite's inbox",
        ping: done,
        async once({ subscription, id }, work) {
          if (handled.has(`${subscription} ${id}`)) return 'duplicate'
          await work({ query: refuse })
          handled.add(`${subscription} ${id}`)
          return 'done'
        },
      },
      tables: () => Promise.resolve('current'),
      migrate: done,
      stats: refuse,
      outbox: () => ({ list: unsupported, retry: refuse, handOver: refuse, discard: refuse }),
      prepare: done,
      keepIds: done,
      start: done,
      startRelay: () => undefined,
      beginSend: unsupported,
      stop: done,
    }),
  }
}
