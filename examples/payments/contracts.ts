import { command, event } from 'waybill'
import { z } from 'zod'

const payment = z.object({ paymentId: z.string(), accountId: z.string(), cents: z.int().positive() })

export type Payment = z.infer<typeof payment>

export const ChargeCard = command('payments.charge-card', {
  schema: payment,
  id: (charge) => charge.paymentId,
  orderBy: (charge) => charge.accountId,
  partitions: 4,
})

export const CardCharged = event('payments.card-charged', { schema: payment })
