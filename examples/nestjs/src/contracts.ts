import { command, event, query } from 'waybill'
import { z } from 'zod'

const schema = z.object({ id: z.string().min(1), account: z.string().min(1), cents: z.int32().positive() })
export type Payment = z.infer<typeof schema>

export const Charge = command('payments.charge', { schema, id: ({ id }) => id })
export const Charged = event('payments.charged', { schema })
export const Total = query('payments.total', { schema: z.string(), reply: z.int() })
