import { messageOf, WaybillError, type SendResult } from 'waybill/transport'
import { addressOf, type Settings } from './options.js'

const ACCESS_REFUSED = 403
const NOT_FOUND = 404
const PRECONDITION_FAILED = 406

/** How a plain connection fails on a port that speaks TLS. */
const WRONG_PROTOCOL = /^Socket closed abruptly|ECONNRESET|frame/i

/** Whether the broker closed a channel with this reply code. */
function hasReplyCode(error: unknown, code: number): boolean {
  return error instanceof Error && 'code' in error && error.code === code
}

export function isAccessRefused(error: unknown): boolean {
  return hasReplyCode(error, ACCESS_REFUSED)
}

export function isPreconditionFailed(error: unknown): boolean {
  return hasReplyCode(error, PRECONDITION_FAILED)
}

/** Whether the broker says that there is no such queue or exchange. */
export function isMissing(error: unknown): boolean {
  return hasReplyCode(error, NOT_FOUND) && messageOf(error).includes('"NOT_FOUND - no ')
}

/** `NOT_FOUND` also stands for a queue that exists and cannot be used, as when its node is down. */
export function isUnavailable(error: unknown): boolean {
  return hasReplyCode(error, NOT_FOUND) && !isMissing(error)
}

/** amqplib gives a failed handshake no code, only a text. The core explains TLS errors. */
export function explainHandshake(error: unknown, settings: Settings): unknown {
  const { tls, saslMechanism, vhost } = settings
  const text = messageOf(error)
  const refusal = (what: string): WaybillError =>
    new WaybillError('AUTHENTICATION_FAILED', `RabbitMQ at ${addressOf(settings)} ${what}`, { cause: error })
  if (text.includes(`${ACCESS_REFUSED} (ACCESS-REFUSED)`)) {
    const login =
      saslMechanism === 'plain' ? 'the user name and password' : "that the certificate's subject names a user"
    return refusal(`refused the login. Check ${login}.`)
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
  if (tls !== undefined || !WRONG_PROTOCOL.test(text)) return error
  return new Error(`${text}. If this port speaks TLS, use amqps:// or the option tls`, { cause: error })
}

/** The setting in which a declaration differs from what exists. */
export interface Mismatch {
  readonly setting: string
  /** Absent if it is not set, or if the broker cut its reply short. */
  readonly current: string | undefined
}

/** AMQP cannot read a resource's settings. The reply to a declaration that differs is the only place that shows one. */
export function mismatchOf(error: unknown): Mismatch | undefined {
  if (!isPreconditionFailed(error)) return undefined
  const text = messageOf(error)
  const setting = /inequivalent arg '([^']+)'/.exec(text)?.[1]
  if (setting === undefined) return undefined
  return { setting, current: /but current is (?:the value )?'([^']*)'/.exec(text)?.[1] }
}

/**
 * The result of a message that was unconfirmed when its channel closed. If the channel `hadAccess` before, the message
 * may have been stored before the permission was withdrawn.
 */
export function resultOfClose(cause: unknown, bodyBytes: number, hadAccess: boolean): SendResult {
  const limit = /is larger than (?:configured )?max size (\d+)/.exec(messageOf(cause))?.[1]
  if (limit !== undefined && bodyBytes > Number(limit)) return { status: 'invalid', cause }
  return { status: isAccessRefused(cause) && !hadAccess ? 'refused' : 'unknown', cause }
}
