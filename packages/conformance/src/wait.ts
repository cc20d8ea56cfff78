import type { SubscriptionControl } from '@waybill/core'
import { setTimeout as delay } from 'node:timers/promises'

/** Shorter than the default lease, so that a message which comes back only when its lease runs out fails the wait. */
const WAIT_TIMEOUT_MS = 25_000

/** Waits for a condition. `what` completes "Timed out waiting for". */
export async function until(
  what: string | (() => string),
  condition: () => boolean | Promise<boolean>,
  timeoutMs: number = WAIT_TIMEOUT_MS,
): Promise<void> {
  const deadline = performance.now() + timeoutMs
  while (!(await condition())) {
    if (performance.now() > deadline)
      throw new Error(`Timed out waiting for ${typeof what === 'string' ? what : what()}`)
    await delay(20)
  }
}

/** Waits until `items` has grown to `count`. It fails only when the growth stalls, however slow the machine. */
export async function untilCount(what: string, items: { readonly length: number }, count: number): Promise<void> {
  while (items.length < count) {
    const before = items.length
    await until(`${count} ${what}; there are ${before}`, () => items.length > before)
  }
}

/**
 * Waits a second, in which something that must not happen could happen. It waits in ten steps, so that one stall of the
 * process cannot use up the whole second.
 */
export async function quiet(): Promise<void> {
  for (let step = 0; step < 10; step++) await delay(100)
}

/** Resolves when a pause has taken full effect. */
export async function pause(control: SubscriptionControl): Promise<void> {
  let drained = false
  control.pause()
  void control.drained().then(() => (drained = true))
  await until('the pause to take effect', () => drained)
}

interface Gate {
  readonly opened: Promise<void>
  readonly open: () => void
}

/** Holds a handler until the case lets it go. */
export function gate(): Gate {
  let open!: () => void
  const opened = new Promise<void>((resolve) => (open = resolve))
  return { opened, open }
}
