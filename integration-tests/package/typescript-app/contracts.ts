import { command } from 'waybill'
import { z } from 'zod'

enum Currency {
  Euro = 'EUR',
}

export const charge = command('charge', {
  schema: z.object({ currency: z.enum(Currency) }),
  id: ({ currency }) => `charge-${currency}`,
})
