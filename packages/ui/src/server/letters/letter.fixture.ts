import type { DeadLetter } from '@waybill/core'

export function letterOf(index: number, fields: Partial<DeadLetter> = {}): DeadLetter {
  const names = { ref: `r${index}`, id: `m${index}`, correlationId: `m${index}`, key: undefined, type: undefined }
  const times = { failedAt: new Date(1), sentAt: undefined, expiresAt: undefined }
  const failure = { reason: 'permanent-error', error: 'declined', attempts: 1 } as const
  return { ...names, ...times, ...failure, headers: {}, body: new Uint8Array(), ...fields }
}
