import type { Store } from '@waybill/core'

const done = (): Promise<void> => Promise.resolve()

/** Enough of a store for an `effectively-once` handler that writes and sends nothing. */
export function inboxOnly(): Store {
  const handled = new Set<string>()
  const refuse = (): Promise<never> => Promise.reject(new Error('this store has only an inbox'))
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
      start: done,
      write: refuse,
      stop: done,
    }),
  }
}
