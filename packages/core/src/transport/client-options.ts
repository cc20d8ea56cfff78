import { z } from 'zod'

/**
 * The zod schema of an adapter's `clientOptions`, which go to its client as they are. `reserved` gives, for each
 * option that Waybill must control, what to do instead or why.
 */
export function clientOptionsSchema<Options extends object>(
  reserved: Readonly<Record<string, string>>,
): z.ZodType<Options | undefined> {
  return z
    .custom<Options>(
      (given) => typeof given === 'object' && given !== null && !Array.isArray(given),
      'expected an object',
    )
    .superRefine((given, context) => {
      for (const [name, advice] of Object.entries(reserved)) {
        if (name in given) context.addIssue({ code: 'custom', path: [name], message: `is set by Waybill: ${advice}` })
      }
    })
    .optional()
}
