import { z } from 'zod'
import { contractSchema } from '../contracts/contract.js'
import { EVENT_NAMES } from '../runtime/events.js'
import type { Store } from '../storage/store.js'
import type { Logger } from '../support/logger.js'
import { callback, implementing, label, LONGEST_WAIT_MS } from '../support/options.js'
import { transportSchema } from '../routing/brokers.js'

export const busOptions = z.strictObject({
  service: label,
  namespace: label.optional(),
  transport: transportSchema,
  routes: z
    .array(z.strictObject({ contracts: z.array(contractSchema).min(1), transport: transportSchema }))
    .default([]),
  store: implementing<Store>('the result of postgresStore()', 'open').optional(),
  sends: z.array(contractSchema).default([]),
  provision: z.boolean().default(true),
  sendBuffer: z
    .strictObject({
      messages: z.int().min(1).default(100_000),
      bytes: z
        .int()
        .min(1)
        .default(256 * 1024 * 1024),
    })
    .prefault({}),
  logger: implementing<Logger>(
    'a logger with debug, info, warn and error',
    'debug',
    'info',
    'warn',
    'error',
  ).optional(),
})

export const stopOptions = z
  .strictObject({ timeoutMs: z.int().min(0).max(LONGEST_WAIT_MS).default(10_000) })
  .prefault({})

export const middlewareSchema = z
  .object({ send: callback.optional(), handle: callback.optional() })
  .refine(({ send, handle }) => send !== undefined || handle !== undefined, 'expected a send or a handle function')

export const listenerSchema = z.object({ name: z.enum(EVENT_NAMES), listener: callback })
