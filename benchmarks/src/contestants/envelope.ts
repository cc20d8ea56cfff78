// What a bare client does by hand to match Waybill: zod on both sides, and the attributes of docs/reference/wire-format.md.
import { randomUUID } from 'node:crypto'
import { paymentSchema, type Payment } from '../trial/payment.js'

export const CONTRACT = 'bench.pay'
export const SERVICE = 'bench'

export interface Attributes {
  readonly id: string
  readonly type: string
  readonly source: string
  readonly time: string
}

export function newAttributes(): Attributes {
  return { id: randomUUID(), type: CONTRACT, source: SERVICE, time: new Date().toISOString() }
}

/** Reads the attributes of a delivery as a handler's context needs them, and gives its id. */
export function idOf({ id, type, source, time }: Record<keyof Attributes, string | undefined>): string {
  if (id === undefined || type !== CONTRACT || source !== SERVICE || Number.isNaN(Date.parse(time ?? ''))) {
    throw new Error('A message arrived without its metadata.')
  }
  return id
}

export function encode(payment: Payment, raw: boolean): string {
  return JSON.stringify(raw ? payment : paymentSchema.parse(payment))
}

export function decode(json: string, raw: boolean): Payment {
  const value: unknown = JSON.parse(json)
  return raw ? (value as Payment) : paymentSchema.parse(value)
}
