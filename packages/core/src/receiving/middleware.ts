import type { HandleMiddleware, IncomingMessage } from './types.js'

/** Runs `handle` inside the middleware. A layer that forgets to await `next` cannot get the message acknowledged early. */
export async function throughMiddleware(
  middleware: readonly HandleMiddleware[],
  message: IncomingMessage,
  handle: () => Promise<void>,
  index = 0,
): Promise<void> {
  const layer = middleware[index]
  if (layer === undefined) return handle()
  const unfinished = new Set<Promise<void>>()
  const next = (): Promise<void> => {
    const inner = throughMiddleware(middleware, message, handle, index + 1)
    const finish = (): void => void unfinished.delete(inner)
    unfinished.add(inner)
    inner.then(finish, finish)
    return inner
  }
  try {
    await layer(message, next)
  } finally {
    await Promise.all(unfinished)
  }
}
