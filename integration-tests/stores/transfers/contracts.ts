import { command, event } from 'waybill'
import { z } from 'zod'

const schema = z.object({ n: z.int(), account: z.int(), payee: z.int(), cents: z.int() })
const options = {
  schema,
  id: ({ n }: TransferData) => String(n),
  orderBy: ({ account }: TransferData) => String(account),
  partitions: 8,
}

export type TransferData = z.output<typeof schema>

export const Transfer = command('bank.transfer', options)
export const Transferred = event('bank.transferred', options)
export const GROUP = 'statements'
