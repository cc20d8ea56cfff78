import { randomUUID } from 'node:crypto'
import { z } from 'zod'
import type { Channel } from '../contracts/channel.js'
import type { Contract } from '../contracts/contract.js'
import { encodeJson, type Encoded } from '../contracts/json.js'
import { checkHeaders, checkIdentifier } from '../contracts/metadata.js'
import type { Validated } from '../contracts/validate.js'
import { SendError, type ErrorCode } from '../support/errors.js'
import type { Transaction } from '../storage/store.js'
import { implementing, lifespan, LONGEST_LIFE_MS, parseOptions } from '../support/options.js'
import { messageOf } from '../support/text.js'
import type { Runtime } from '../runtime/runtime.js'
import type { Operation } from '../telemetry/operation.js'
import type { Message } from '../transport/message.js'
import type { Transport } from '../transport/transport.js'
import type { Origin, SendOptions } from './types.js'

const sendOptions = z.strictObject({
  id: z.string().optional(),
  headers: z.record(z.string(), z.string()).optional(),
  correlationId: z.string().optional(),
  delayMs: z.number().min(0).max(LONGEST_LIFE_MS).transform(Math.ceil).optional(),
  expiresInMs: z.number().transform(Math.ceil).pipe(lifespan).optional(),
  tx: implementing<Transaction>('a transaction with a query method', 'query').optional(),
  signal: z.instanceof(AbortSignal).optional(),
})

/** Returns a copy, so that what the caller changes afterwards changes nothing. */
export function parseSendOptions(contract: Contract, given: unknown, origin: Origin | undefined): SendOptions {
  if (given === undefined) return { tx: origin?.tx }
  const options = parseOptions(sendOptions, given, `options to send "${contract.name}"`)
  const { delayMs = 0, expiresInMs = contract.expiresInMs ?? Infinity } = options
  if (delayMs >= expiresInMs) {
    throw unsendable('INVALID_OPTIONS', contract, `it would expire after ${expiresInMs} ms, before its delay is over`)
  }
  if (origin?.tx === undefined || options.tx === origin.tx) return options
  if (options.tx === undefined) return { ...options, tx: origin.tx }
  throw unsendable('INVALID_OPTIONS', contract, "an effectively-once handler's ctx sends only in its own transaction")
}

/** The error of a message that never left the process. */
export function unsendable(
  code: ErrorCode,
  contract: Pick<Contract, 'name'>,
  problem: string,
  cause?: unknown,
  id?: string,
): SendError {
  return new SendError(code, `Cannot send "${contract.name}": ${problem}.`, { cause, id })
}

export function encodePayload(contract: Contract, payload: unknown, transport: Transport): Encoded {
  let encoded: Encoded
  try {
    encoded = encodeJson(payload, transport.capabilities.bodyCharset)
  } catch (cause) {
    throw unsendable('PAYLOAD_NOT_JSON', contract, messageOf(cause), cause)
  }
  checkSize({ kind: contract.kind, contract: contract.name }, encoded.body, transport)
  return encoded
}

export function checkSize(
  { kind, contract }: Pick<Channel, 'kind' | 'contract'>,
  body: Uint8Array,
  { name, capabilities }: Transport,
): void {
  const limit = capabilities.maxBodyBytes[kind]
  if (body.length <= limit) return
  const problem = `the payload takes ${body.length} bytes and the limit on ${name} is ${limit}`
  throw unsendable('PAYLOAD_TOO_LARGE', { name: contract }, `${problem}. Store it elsewhere and send a reference`)
}

/** One call of `send` or `publish`. */
export interface SendRequest {
  readonly contract: Contract
  readonly body: Uint8Array
  readonly options: SendOptions
  readonly origin: Origin | undefined
  readonly operation?: Operation | undefined
}

/** Works out id and key, once. From here on they travel with the message. */
export function seal({ contract, body, options, origin }: SendRequest, checked: Validated, runtime: Runtime): Message {
  if (!checked.valid) throw unsendable('INVALID_PAYLOAD', contract, checked.problem, checked.cause)
  try {
    const key = contract.orderBy && checkIdentifier(contract.orderBy(checked.value), 'key from orderBy')
    const id =
      options.id ?? (contract.id ? contract.id(checked.value) : (origin?.nextId(contract, key) ?? randomUUID()))
    const { delayMs, expiresInMs = contract.expiresInMs } = options
    const sentAt = runtime.clock.now()
    return {
      id: checkIdentifier(id, 'id'),
      type: contract.name,
      source: runtime.service,
      sentAt,
      dueAt: delayMs ? sentAt + delayMs : undefined,
      expiresAt: expiresInMs && sentAt + expiresInMs,
      key,
      correlationId:
        options.correlationId === undefined
          ? origin?.correlationId
          : checkIdentifier(options.correlationId, 'correlationId'),
      causationId: origin?.causationId,
      headers: options.headers ?? {},
      body,
    }
  } catch (cause) {
    throw unsendable('INVALID_METADATA', contract, messageOf(cause), cause)
  }
}

/** Checked last, since middleware may have added some. The copy is beyond its reach. */
export function withSoundHeaders(contract: Contract, message: Message): Message {
  try {
    const headers = { ...message.headers }
    checkHeaders(headers)
    return { ...message, headers }
  } catch (cause) {
    throw unsendable('INVALID_METADATA', contract, messageOf(cause), cause, message.id)
  }
}
