import { messageOf } from '@waybill/core/internal'
import { isInteger, isSafeNumber, parse } from 'lossless-json'

/** Throws where `JSON.parse` would quietly round a number, or keep only the last of two values of one property. */
export function parsePayload(text: string): unknown {
  let payload: unknown
  try {
    payload = JSON.parse(text)
  } catch (cause) {
    throw new Error(`not JSON: ${messageOf(cause)}`, { cause })
  }
  parse(text, undefined, checkNumber)
  return payload
}

function checkNumber(literal: string): number {
  const value = Number(literal)
  const exact = isInteger(literal) ? Number.isSafeInteger(value) : isSafeNumber(literal)
  if (exact) return value
  throw new Error(`a JavaScript number cannot hold ${literal.slice(0, 50)} exactly. Send it as a string`)
}
