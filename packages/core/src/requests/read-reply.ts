import { replyContractOf, type QueryContract } from '../contracts/query.js'
import { remoteError, REPLY_TYPES } from '../contracts/replies.js'
import { decode } from '../receiving/execution/decode.js'
import type { ReceivedMessage } from '../transport/spi/message.js'
import { RequestError } from './request-error.js'

/** The reply as the query's schema gives it. Throws the responder's error, if the message carries one. */
export async function readReply(
  query: QueryContract,
  { type, causationId: id, body }: ReceivedMessage,
): Promise<unknown> {
  const isError = type === REPLY_TYPES.error
  const decoded = await decode({ ...replyContractOf(query), ...(isError && { schema: remoteError }) }, body)
  if ('reason' in decoded) {
    throw new RequestError('INVALID_REPLY', `The reply to "${query.name}" is invalid: ${decoded.error}`, { id })
  }
  if (!isError) return decoded.payload
  const remote = remoteError.parse(decoded.payload)
  throw new RequestError('REQUEST_FAILED', `The responder of "${query.name}" failed: ${remote.message}`, { id, remote })
}
