import { sleep, type Clock } from '../support/clock.js'

const PAUSES_MS = [10, 100, 500]

/** For a "no" that a broker gives wrongly while another process creates the resource. Only the fourth is believed. */
export async function askAgain<T>(
  ask: () => Promise<T>,
  isDoubtful: (error: unknown) => boolean,
  { clock, signal }: { readonly clock: Clock; readonly signal: AbortSignal },
): Promise<T> {
  for (const pauseMs of PAUSES_MS) {
    try {
      return await ask()
    } catch (error) {
      if (!isDoubtful(error)) throw error
    }
    await sleep(clock, pauseMs, signal)
  }
  return ask()
}
