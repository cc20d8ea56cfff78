import { isError, WaybillError } from './errors.js'
import { escapeUnits, messageOf } from './text.js'

/** The part of pino's interface that Waybill uses. An error is in the field `err`. */
export interface Logger {
  debug(fields: object, message: string): void
  info(fields: object, message: string): void
  warn(fields: object, message: string): void
  error(fields: object, message: string): void
}

/** Writes warnings and errors to stderr, one JSON object a line. */
export const stderrLogger: Logger = {
  debug() {},
  info() {},
  warn: (fields, message) => write('warn', fields, message),
  error: (fields, message) => write('error', fields, message),
}

function write(level: string, { err, ...fields }: { err?: unknown }, msg: string): void {
  const entry = { level, time: new Date().toISOString(), name: 'waybill', msg, ...fields, err: summarise(err) }
  // JSON leaves DEL and the C1 controls raw, and terminals obey them.
  console.error(escapeUnits(JSON.stringify(entry), /[\u007f-\u009f]/g))
}

/** Only these fields: a client's error can hold its whole configuration, password included. */
function summarise(error: unknown): object | undefined {
  if (error === undefined) return undefined
  const message = messageOf(error)
  if (error instanceof WaybillError) return { type: error.name, code: error.code, message }
  return isError(error) ? { type: error.name, message, stack: error.stack } : { message }
}

/** A client's error without its fields and cause, which can hold a password and which the user's logger would print. */
export function redactError(error: unknown): Error {
  const copy = error instanceof WaybillError ? new WaybillError(error.code, error.message) : new Error(messageOf(error))
  if (isError(error)) copy.stack = error.stack
  return copy
}

/** Adds `bindings` to every line, and keeps a logger that throws from breaking a delivery. */
export function boundLogger(logger: Logger, bindings: object): Logger {
  const at = (level: keyof Logger) => (fields: object, message: string) => {
    try {
      logger[level]({ ...bindings, ...fields }, message)
    } catch (err) {
      write('error', { err }, `The logger failed on: ${message}`)
    }
  }
  return { debug: at('debug'), info: at('info'), warn: at('warn'), error: at('error') }
}
