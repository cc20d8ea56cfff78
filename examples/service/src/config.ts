import { z } from 'zod'

const parsed = z
  .object({
    DATABASE_URL: z.string().min(1),
    BROKER_URL: z.string().min(1),
    NAMESPACE: z.string().optional(),
    SERVICE: z.enum(['orders', 'payments', 'warehouse']).optional(),
    PAYMENT_TIMEOUT_MS: z.coerce.number().int().min(1).max(86_400_000).default(900_000),
    HOST: z.string().min(1).default('127.0.0.1'),
    PORT: z.coerce.number().int().min(1).max(65_535).optional(),
  })
  .safeParse(process.env)

if (!parsed.success) throw new Error(`Check the environment:\n${z.prettifyError(parsed.error)}`)

export const config = parsed.data
