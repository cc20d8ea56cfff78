import { WaybillError } from 'waybill/transport'
import type { Client } from '../client/client.js'
import { manage } from '../client/jetstream.js'
import type { AccountLimits } from '../client/types.js'
import { Code, hasCode, JetStreamError } from '../errors.js'
import { dropsOldest, type StreamResource } from './plan.js'

interface Tier {
  readonly reserved_storage?: number
  readonly limits: AccountLimits
}

/** An account has limits of its own, or a tier for each number of replicas. */
interface Account extends Tier {
  readonly tiers?: Readonly<Record<string, Tier>>
}

/** Turns a limit that kept a stream from being created into an error that says what to change. */
export async function explainAccountLimit(client: Client, plan: StreamResource, cause: unknown): Promise<unknown> {
  const advice = cause instanceof JetStreamError ? await adviceOn(client, plan, cause) : undefined
  if (advice === undefined) return cause
  return new WaybillError('BROKER_ERROR', `Cannot create the NATS stream ${plan.name}. ${advice}`, { cause })
}

async function adviceOn(client: Client, plan: StreamResource, cause: JetStreamError): Promise<string | undefined> {
  const { channel, settings } = plan
  const sizedByContract = channel !== undefined && (channel.maxBytes !== undefined || dropsOldest(channel))
  const option = sizedByContract ? `maxBytes of "${channel.contract}"` : 'the transport option streamMaxBytes'
  if (hasCode(cause, Code.maxBytesRequired)) {
    return `The account demands a size for each stream: set ${option}. ${await storageOf(client)}`
  }
  const noRoom = hasCode(cause, Code.storageExhausted) || /insufficient storage/.test(cause.message)
  if ((noRoom || hasCode(cause, Code.streamTooLarge)) && (settings.max_bytes ?? 0) > 0) {
    const problem = `There is no room for a stream of ${String(settings.max_bytes)} bytes`
    return `${problem}: lower ${option}, or raise the limit of the account or server. ${await storageOf(client)}`
  }
  if (hasCode(cause, Code.noTier)) {
    return `The account has no tier for ${settings.num_replicas ?? 3} replicas: set the transport option replicas to one that it has.`
  }
  if (hasCode(cause, Code.tooManyStreams)) {
    const needs = 'An unordered command takes 3, an ordered one 2, and an event 1 and up to 2 for each group.'
    return `The account has all the streams that it may have: raise its max_streams. ${needs}`
  }
  const window = /duplicates window .* server limit of (\S+)/.exec(cause.message)?.[1]
  if (window === undefined) return undefined
  const fix = 'set the transport option duplicateWindowMs to that or less, and sendTimeoutMs no higher'
  return `The server limits the duplicate window to ${window}: ${fix}.`
}

async function storageOf(client: Client): Promise<string> {
  const account = (await manage(client, (manager) => manager.getAccountInfo())) as Account
  const tiers = Object.entries(account.tiers ?? { 'The account': account }).flatMap(([name, tier]) => {
    const { max_storage: total, storage_max_stream_bytes: largest } = tier.limits
    return [
      ...(total > 0 ? [`${name} has ${total} bytes, of which ${tier.reserved_storage ?? 0} are reserved.`] : []),
      ...(largest > 0 ? [`${name} allows ${largest} bytes a stream.`] : []),
    ]
  })
  return [...tiers, 'Each replica of a stream reserves its whole size, and a command takes up to 3 streams.'].join(' ')
}
