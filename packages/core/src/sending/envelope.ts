import { randomUUID } from 'node:crypto'
import { z } from 'zod'
import type { Contract } from '../contracts/contract.js'
import { checkHeaders, checkIdentifier } from '../contracts/metadata.js'
import { isMessageType } from '../contracts/shared-channel.js'
import type { Runtime } from '../runtime/runtime.js'
import type { OutboxSend } from '../storage/outbox.js'
import { rootOf, type Transaction } from '../storage/store.js'
import { implementing, lifespan, LONGEST_LIFE_MS, parseOptions } from '../support/options.js'
import { messageOf, truncate } from '../support/text.js'
import type { Operation } from '../telemetry/operation.js'
import { messageWith } from '../transport/kit/instances.js'
import type { Message } from '../transport/spi/message.js'
import { unsendable } from './errors.js'
import { withPassedOnHeaders } from './passed-on-headers.js'
import type { CheckedPayload } from './payload.js'
import type { Origin, Question, SendOptions } from './types.js'

const NAMES_LOGGED = 10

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
  if (origin?.tx === undefined) return options
  if (options.tx === undefined) return { ...options, tx: origin.tx }
  if (rootOf(options.tx) === origin.tx) return options
  throw unsendable('INVALID_OPTIONS', contract, "an effectively-once handler's ctx sends only in its own transaction")
}

/** One call of `send` or `publish`. */
export interface SendRequest {
  readonly contract: Contract
  /** As the caller gave it. */
  readonly payload: unknown
  readonly options: SendOptions
  readonly origin: Origin | undefined
  /** With `tx`, on a bus that has a store. */
  readonly outbox?: OutboxSend | undefined
  readonly operation?: Operation | undefined
  readonly question?: Question | undefined
}

/** Works out the message's id and key, once. From here on they travel with the message. */
export function buildEnvelope(request: SendRequest, { body, value }: CheckedPayload, runtime: Runtime): Message {
  const { contract, payload, options, origin, question } = request
  try {
    const key = contract.orderBy && checkIdentifier(contract.orderBy(value), 'key from orderBy')
    const given = options.id ?? contract.id?.(value)
    const id =
      given !== undefined || contract.id !== undefined
        ? checkIdentifier(given, 'id')
        : (origin?.nextId({ contract: contract.name, payload, options }) ?? randomUUID())
    const { delayMs, expiresInMs = contract.expiresInMs } = options
    const sentAt = runtime.clock.now()
    return messageWith({
      id,
      type: isMessageType(contract) ? contract.type : contract.name,
      source: runtime.service,
      sentAt,
      dueAt: delayMs ? sentAt + delayMs : undefined,
      expiresAt: question?.expiresAt ?? (expiresInMs && sentAt + expiresInMs),
      replyTo: question?.replyTo,
      key,
      correlationId:
        options.correlationId === undefined
          ? origin?.correlationId
          : checkIdentifier(options.correlationId, 'correlationId'),
      causationId: origin?.causationId,
      headers: options.headers ?? {},
      body,
    })
  } catch (cause) {
    throw unsendable('INVALID_METADATA', contract, messageOf(cause), cause)
  }
}

/** Checks the headers after the middleware, which may add some, and copies them so that it cannot change them later. */
export function withCheckedHeaders(
  { contract, origin }: Pick<SendRequest, 'contract' | 'origin'>,
  message: Message,
  { logger }: Pick<Runtime, 'logger'>,
): Message {
  try {
    if (origin !== undefined && Object.keys(message.headers).some((name) => Object.hasOwn(origin.headers, name))) {
      const { headers, crowdedOut } = withPassedOnHeaders(message.headers, origin.headers)
      if (crowdedOut.length > 0) {
        const fields = {
          contract: contract.name,
          id: message.id,
          count: crowdedOut.length,
          names: crowdedOut.slice(0, NAMES_LOGGED).map((name) => truncate(name, 128)),
        }
        logger.warn(fields, 'A send left out headers of the handled message, for which it has no room')
      }
      return { ...message, headers }
    }
    const headers = { ...message.headers }
    checkHeaders(headers)
    return { ...message, headers }
  } catch (cause) {
    throw unsendable('INVALID_METADATA', contract, messageOf(cause), cause, message.id)
  }
}

/** Names the type also where the channel's other readers look for it. */
export function withTypeHeader(contract: Contract, message: Message): Message {
  const name = isMessageType(contract) ? contract.channel.typeHeader : undefined
  return name === undefined ? message : { ...message, headers: { ...message.headers, [name]: message.type } }
}
