import type { TransferData } from './contracts.js'

export const ACCOUNTS = 50

export const TRANSFERS: readonly TransferData[] = Array.from({ length: 5000 }, (_, n) => {
  const account = n % ACCOUNTS
  return { n, account, payee: (account + 1 + ((n * 31) % (ACCOUNTS - 1))) % ACCOUNTS, cents: 1 + ((n * 7919) % 9973) }
})

/** A tenth of the transfers, spread over all accounts. */
export const SENT_TWICE = TRANSFERS.filter(({ n }) => (n + Math.floor(n / ACCOUNTS)) % 10 === 0)

export type Delivery = 'effectively-once' | 'at-least-once'

/** Each handler writes to the table of its name. */
export type Step = 'transfers' | 'statements'

export interface Kill {
  readonly point: 'before the commit' | 'before the acknowledgement' | 'before the outbox delete'
  readonly step: Step
  /** The kill ends the first process that gets to this point with this transfer, or with a later one. */
  readonly from: number
}

export const KILLS: readonly Kill[] = [
  { point: 'before the commit', step: 'transfers', from: 600 },
  { point: 'before the outbox delete', step: 'statements', from: 1200 },
  { point: 'before the acknowledgement', step: 'transfers', from: 1900 },
  { point: 'before the commit', step: 'statements', from: 2600 },
  { point: 'before the outbox delete', step: 'statements', from: 3300 },
  { point: 'before the acknowledgement', step: 'statements', from: 4000 },
]

/** The argument of a child process. */
export interface ProcessSettings {
  readonly role: 'worker' | 'relay'
  readonly delivery: Delivery
  readonly broker: string
  readonly postgres: string
  /** Also the schema. */
  readonly namespace: string
  /** The directory of the run's log. */
  readonly directory: string
}
