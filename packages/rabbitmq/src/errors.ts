import { messageOf, WaybillError, type SendResult } from '@waybill/core/transport'

export const ACCESS_REFUSED = 403
export const NOT_FOUND = 404
const PRECONDITION_FAILED = 406

/** Whether the broker closed a channel with this reply code. */
export function hasReplyCode(error: unknown, code: number): boolean {
  return error instanceof Error && 'code' in error && error.code === code
}

/** amqplib gives a failed handshake no code, only a text. */
export function explainHandshake(error: unknown, address: string): unknown {
  const text = messageOf(error)
  if (text.includes(`${ACCESS_REFUSED} (ACCESS-REFUSED)`)) {
    const message = `RabbitMQ at ${address} refused the login. Check the user name and password.`
    return new WaybillError('AUTHENTICATION_FAILED', message, { cause: error })
  }
  if (!text.startsWith('Expected ConnectionOpenOk')) return error
  return new Error('the virtual host does not exist, is down, or is closed to this user', { cause: error })
}

/** The setting in which a declaration differs from what exists. */
export interface Mismatch {
  readonly setting: string
  /** Absent if it is not set, or if the broker cut its reply short. */
  readonly current: string | undefined
}

/** AMQP cannot read a resource's settings. The reply to a declaration that differs is the only place that shows one. */
export function mismatchOf(error: unknown): Mismatch | undefined {
  if (!hasReplyCode(error, PRECONDITION_FAILED)) return undefined
  const text = messageOf(error)
  const setting = /inequivalent arg '([^']+)'/.exec(text)?.[1]
  if (setting === undefined) return undefined
  return { setting, current: /but current is (?:the value )?'([^']*)'/.exec(text)?.[1] }
}

/**
 * What became of a message that was unconfirmed when its channel closed. `proven`: the channel had taken messages
 * before, so this one may have got in ahead of whatever changed.
 */
export function resultOfClose(cause: unknown, bodyBytes: number, proven: boolean): SendResult {
  const limit = /is larger than (?:configured )?max size (\d+)/.exec(messageOf(cause))?.[1]
  const refused = limit === undefined ? hasReplyCode(cause, ACCESS_REFUSED) && !proven : bodyBytes > Number(limit)
  return { status: refused ? 'refused' : 'unknown', cause }
}
