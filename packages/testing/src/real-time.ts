/** Waits that go on working when the test runner has faked the timers, even before this module was loaded. */
import { unlessAborted } from '@waybill/core/internal'
import { once } from 'node:events'
import { scheduler } from 'node:timers/promises'
import { MessageChannel } from 'node:worker_threads'

/** A blocked event loop, as while PGlite compiles, uses up one slice of a wait and not all of it. */
const SLICES = 10

/** One turn of the event loop. */
export function turn(): Promise<void> {
  return scheduler.yield()
}

/** True once `ms` of real time have passed, or false as soon as `signal` aborts. */
export async function elapses(ms: number, signal: AbortSignal): Promise<boolean> {
  // The timer of `AbortSignal.timeout` alone would let the process end in the middle of the wait.
  const { port1: anchor } = new MessageChannel()
  anchor.ref()
  try {
    for (let slice = 0; slice < Math.min(ms, SLICES); slice++) {
      await unlessAborted(once(AbortSignal.timeout(Math.ceil(ms / SLICES)), 'abort'), signal)
    }
    await turn()
    return !signal.aborted
  } catch {
    return false
  } finally {
    anchor.close()
  }
}
