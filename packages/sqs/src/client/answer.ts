import type { IncomingMessage } from 'node:http'

/** What plain JSON leaves in another form than the SDK does. */
const NEEDS_REVIVING = /"\s*:\s*null|"BinaryValue"/

/** Reads an answer of SQS's JSON protocol as the SDK does, and throws if it is an error. */
export function parseAnswer(
  { statusCode = 0, headers }: Pick<IncomingMessage, 'statusCode' | 'headers'>,
  text: string,
): object {
  const succeeded = statusCode >= 200 && statusCode < 300
  const output = parseObject(text)
  if (succeeded && output !== undefined) return output
  const { __type: type, message = output?.Message } = output ?? {}
  // `Code;Sender`, or else `namespace#Code`.
  const spelling = headers['x-amzn-query-error'] ?? (typeof type === 'string' ? type : 'Error')
  const name = String(spelling).replace(/^.*#|;.*$/g, '')
  const detail = typeof message === 'string' ? message : `an answer with status ${statusCode} that is not SQS's`
  throw Object.assign(new Error(detail), { name, $metadata: { httpStatusCode: statusCode } })
}

function parseObject(text: string): Record<string, unknown> | undefined {
  try {
    const value: unknown = JSON.parse(text || '{}', NEEDS_REVIVING.test(text) ? revive : undefined)
    return typeof value === 'object' && value !== null ? (value as Record<string, unknown>) : undefined
  } catch {
    return undefined
  }
}

function revive(key: string, value: unknown): unknown {
  return key === 'BinaryValue' && typeof value === 'string' ? Buffer.from(value, 'base64') : (value ?? undefined)
}
