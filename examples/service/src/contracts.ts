import { command, event } from 'waybill'
import { z } from 'zod'

const identifier = z.string().regex(/^[\w-]{1,64}$/)

export const transferSchema = z
  .object({ id: identifier, payer: identifier, payee: identifier, cents: z.int().min(1).max(1_000_000) })
  .refine(({ payer, payee }) => payer !== payee, 'payer and payee must differ')

export type Transfer = z.infer<typeof transferSchema>

/** One payer's transfers are made in order, so the one that finds the account empty is the later one. */
export const MakeTransfer = command('bank.make-transfer', {
  schema: transferSchema,
  id: ({ id }) => id,
  orderBy: ({ payer }) => payer,
  partitions: 4,
})

export const TransferMade = event('bank.transfer-made', { schema: transferSchema })
