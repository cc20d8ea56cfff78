import { messageOf, WaybillError, type SendResult } from '@waybill/core/transport'
import { addressOf, type Settings } from './options.js'

export const ACCESS_REFUSED = 403
const NOT_FOUND = 404
const PRECONDITION_FAILED = 406

const HUNG_UP = /^Socket closed abruptly|ECONNRESET|frame/i

/** Whether the broker closed a channel with this reply code. */
export function hasReplyCode(error: unknown, code: number): boolean {
  return error instanceof Error && 'code' in error && error.code === code
}

/** Whether the broker says that there is no such queue or exchange. */
export function isMissing(error: unknown): boolean {
  return hasReplyCode(error, NOT_FOUND) && messageOf(error).includes('"NOT_FOUND - no ')
}

/** The same reply code also stands for a queue that exists and cannot be used, as when its node is down. */
export function isUnavailable(error: unknown): boolean {
  return hasReplyCode(error, NOT_FOUND) && !isMissing(error)
}

/** amqplib gives a failed handshake no code, only a text. The core explains what TLS reports. */
export function explainHandshake(error: unknown, settings: Settings): unknown {
  const { tls, saslMechanism, vhost } = settings
  const text = messageOf(error)
  const refusal = (what: string): WaybillError =>
    new WaybillError('AUTHENTICATION_FAILED', `RabbitMQ at ${addressOf(settings)} ${what}`, { cause: error })
  if (text.includes(`${ACCESS_REFUSED} (ACCESS-REFUSED)`)) {
    const suspect =
      saslMechanism === 'plain' ? 'the user name and password' : "that the certificate's subject names a user"
    return refusal(`refused the login. Check ${suspect}.`)
  }
  if (text.startsWith('SASL mechanism')) {
    return refusal(`does not offer the mechanism "${saslMechanism}" here. Check its auth_mechanisms.`)
  }
  // amqplib drops the broker's reason.
  if (text.startsWith('Expected ConnectionOpenOk')) {
    return refusal(
      `refused the virtual host ${JSON.stringify(vhost)}: it does not exist, or this user has no permission on it. ` +
        "If neither, it is down or a connection limit is reached: the broker's log tells which.",
    )
  }
  if (tls !== undefined || !HUNG_UP.test(text)) return error
  return new Error(`${text}. If this port speaks TLS, use amqps:// or the option tls`, { cause: error })
}

/** Whether a failure to connect is the broker's answer, which tells more than another node's silence. */
export function isAnswer(error: unknown): boolean {
  return error instanceof WaybillError || (error instanceof Error && 'code' in error && !('syscall' in error))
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
  if (limit !== undefined && bodyBytes > Number(limit)) return { status: 'invalid', cause }
  return { status: hasReplyCode(cause, ACCESS_REFUSED) && !proven ? 'refused' : 'unknown', cause }
}
