import { Logger as NestLogger } from '@nestjs/common'
import type { Logger } from '@waybill/core'
import { escapeUnits } from '@waybill/core/hosting'
import { messageOf } from '@waybill/core/internal'

/** Writes to Nest's logger. An entry is one text that ends with its fields, since Nest's loggers differ on objects. */
export function nestLogger(): Logger {
  const logger = new NestLogger('Waybill')
  return {
    debug: (fields, message) => logger.debug(lineOf(fields, message)),
    info: (fields, message) => logger.log(lineOf(fields, message)),
    warn: (fields, message) => logger.warn(lineOf(fields, message)),
    error: (fields, message) => logger.error(lineOf(fields, message), stackOf(fields)),
  }
}

/** Of an error it has only the message, since a client's error can hold its whole configuration. */
function lineOf({ err, ...fields }: { err?: unknown }, message: string): string {
  const error = err === undefined ? undefined : messageOf(err)
  return escapeUnits(`${message} ${JSON.stringify({ ...fields, error })}`, /\p{Cc}/gu)
}

function stackOf({ err }: { err?: unknown }): string | undefined {
  const { stack } = Object(err) as { stack?: unknown }
  // Only the line breaks before frames stay, since the error's message may quote a payload.
  return typeof stack === 'string' ? escapeUnits(stack, /(?!\n {4}at )\p{Cc}/gu) : undefined
}
