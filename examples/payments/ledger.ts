import type { PGlite } from '@electric-sql/pglite'
import { isDeepStrictEqual } from 'node:util'
import type { Payment } from './contracts.js'

export const OPENING_CENTS = 10_000

interface Charge extends Payment {
  worker: string
  attempt: number
}

const money = (cents: number): string => (cents / 100).toFixed(2).padStart(7)

export async function receiptIds(db: PGlite): Promise<string[]> {
  const { rows } = await db.query<{ id: string }>('select payment_id as id from receipts order by 1')
  return rows.map(({ id }) => id)
}

/** Prints the ledger, and tells whether it agrees with the payments that were sent. `brokerOf` is by payment id. */
export async function checkLedger(
  db: PGlite,
  sent: readonly Payment[],
  revenue: Map<string, number>,
  brokerOf: ReadonlyMap<string, string> | undefined,
): Promise<boolean> {
  const { rows: accounts } = await db.query<{ id: string; cents: number }>('select id, cents from accounts order by id')
  const { rows: charges } = await db.query<Charge>(
    'select payment_id as "paymentId", account_id as "accountId", cents, worker, attempt from charges order by position',
  )
  const of = <T extends Payment>(payments: readonly T[], id: string): T[] =>
    payments.filter((each) => each.accountId === id)
  const ids = (payments: readonly Payment[]): string[] => payments.map(({ paymentId }) => paymentId)
  const total = (payments: readonly Payment[]): number => payments.reduce((sum, { cents }) => sum + cents, 0)

  for (const { id, cents } of accounts) {
    console.log(`\n  ${id.padEnd(8)}${money(OPENING_CENTS)}  opening balance`)
    for (const charge of of(charges, id)) {
      const broker = brokerOf === undefined ? '' : `, ${brokerOf.get(charge.paymentId)}`
      console.log(
        `    ${charge.paymentId.padEnd(6)}${money(-charge.cents)}  ${charge.worker}, attempt ${charge.attempt}${broker}`,
      )
    }
    console.log(`          ${money(cents)}  closing balance`)
  }

  const checks = {
    'every balance is exact': accounts.every(({ id, cents }) => cents === OPENING_CENTS - total(of(sent, id))),
    'every payment was charged once, in its account’s order': accounts.every(({ id }) =>
      isDeepStrictEqual(ids(of(charges, id)), ids(of(sent, id))),
    ),
    'the receipts group wrote one receipt for each': isDeepStrictEqual(await receiptIds(db), ids(sent).sort()),
    'the revenue group counted each': isDeepStrictEqual(
      revenue,
      new Map(sent.map((each) => [each.paymentId, each.cents])),
    ),
  }
  console.log()
  for (const [claim, holds] of Object.entries(checks)) console.log(`  ${holds ? 'ok    ' : 'FAILED'} ${claim}`)
  return Object.values(checks).every(Boolean)
}
