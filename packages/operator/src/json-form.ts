import type { Contract } from '@waybill/core'
import { messageOf } from '@waybill/core/internal'
import { isUtf8 } from 'node:buffer'
import { isUint8Array } from 'node:util/types'

/** The payload that the user's JSON stands for. */
export function fromJson({ codec }: Contract, json: unknown): unknown {
  try {
    return codec?.fromJson === undefined ? json : codec.fromJson(json)
  } catch (cause) {
    throw new Error(`the contract's codec cannot take this JSON: ${messageOf(cause)}`, { cause })
  }
}

/** What a codec has decoded, as a value that JSON can show. */
export function toJson({ codec }: Contract, payload: unknown): unknown {
  const shown = codec?.toJson === undefined || payload === null ? payload : codec.toJson(payload)
  return JSON.parse(JSON.stringify([shown], showingCodecValues).slice(1, -1))
}

function showingCodecValues(this: Record<string, unknown>, key: string, value: unknown): unknown {
  // A Buffer's `toJSON` has run by now.
  const given = this[key]
  if (isUint8Array(given)) return Buffer.from(given).toString('base64')
  return typeof value === 'bigint' || (typeof value === 'number' && !Number.isFinite(value)) ? String(value) : value
}

/** A body for `--json`. It stays text, since parsing it could alter a number. */
export function bodyFields(body: Uint8Array): { bodyEncoding: 'utf8' | 'base64'; body: string } {
  const bodyEncoding = isUtf8(body) ? 'utf8' : 'base64'
  return { bodyEncoding, body: Buffer.from(body).toString(bodyEncoding) }
}
