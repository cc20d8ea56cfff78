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
        onceEach: refuse,
        keepReply: refuse,
        replyTo: refuse,
        async once({ subscription, id }, work) {
          if (handled.has(`${subscription} ${id}`)) return 'duplicate'
          await work({ query: refuse })
          handled.add(`${subscription} ${id}`)
          return 'done'
        },
      },
      parkedKeys: () => ({
        canRenew: true,
        lookUp: refuse,
        wasPurged: refuse,
        park: refuse,
        append: refuse,
        take: refuse,
        async *letters() {},
        stats: () => Promise.resolve({ parkedKeys: 0, parkedMessages: 0, oldestParkedAgeMs: 0, deadLetters: 0 }),
      }),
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
