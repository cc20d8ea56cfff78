import { vi } from 'vitest'

export { gate, quiet, until, untilCount } from '../../packages/conformance/src/wait.js'

/** Repeats `check` until it no longer throws. The limit is far beyond what a busy machine needs. */
export function eventually<T>(check: () => T | Promise<T>): Promise<T> {
  return vi.waitFor(check, { timeout: 60_000, interval: 50 })
}
