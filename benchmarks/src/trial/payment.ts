import { z } from 'zod'

export const PAYLOAD_BYTES = 250
const ACCOUNTS = 1000

export const paymentSchema = z.object({
  serial: z.int(),
  accountId: z.string(),
  cents: z.int(),
  currency: z.enum(['EUR', 'USD']),
  memo: z.string(),
})

export type Payment = z.output<typeof paymentSchema>

export const accountIds = Array.from({ length: ACCOUNTS }, (_, index) => `account-${String(index).padStart(3, '0')}`)

const SHORTEST = JSON.stringify({ serial: 0, accountId: accountIds[0], cents: 500, currency: 'EUR', memo: '' }).length

/** The memo that fills a payload, by the length of its serial. */
const memos = Array.from({ length: 18 }, (_, digits) => 'm'.repeat(PAYLOAD_BYTES - SHORTEST + 1 - digits))

/** The same payment in every trial, with exactly `PAYLOAD_BYTES` of JSON. */
export function paymentOf(serial: number): Payment {
  return {
    serial,
    accountId: accountIds[scatter(serial) % ACCOUNTS] ?? '',
    cents: 500,
    currency: 'EUR',
    memo: memos[String(serial).length] ?? '',
  }
}

/** Hashes the serial. With keys in rotation, two payments of one key would never be in flight together, which is the hardest case for order. */
function scatter(serial: number): number {
  const once = Math.imul(serial ^ (serial >>> 16), 0x85ebca6b)
  const twice = Math.imul(once ^ (once >>> 13), 0xc2b2ae35)
  return (twice ^ (twice >>> 16)) >>> 0
}
