import { Semaphore } from '../../support/semaphore.js'

const ALWAYS = { active: true }

/** Returns a function that runs its work once fewer than `most` others run, in the order of the calls. */
export function limitConcurrency(most: number): <T>(work: () => Promise<T>) => Promise<T> {
  const semaphore = new Semaphore(most)
  return async (work) => {
    await semaphore.acquire(ALWAYS)
    try {
      return await work()
    } finally {
      semaphore.release()
    }
  }
}
