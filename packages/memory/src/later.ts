/** Runs `work` as a real broker's client would: asynchronously, with a failure as a rejection. */
export function later<T>(work: () => T): Promise<T> {
  return Promise.resolve().then(work)
}
