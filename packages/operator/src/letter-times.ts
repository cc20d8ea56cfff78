import type { DeadLetter } from '@waybill/core'

/** A running worker renews dead letters before they have so little time left, so less means that none runs. */
export const EXPIRY_WARNING_MS = 3 * 86_400_000

/** From when on a redrive without `ignoreExpiry` only makes the message a dead letter again. */
export function expiryOf({ reason, expiresAt }: DeadLetter): number {
  return reason === 'expired' ? 0 : (expiresAt?.getTime() ?? Infinity)
}

/** An unknown time is 0, and a foreign message can claim one that no date holds. */
export function timeOf(date: Date | undefined): string | undefined {
  return date?.getTime() ? date.toISOString() : undefined
}
