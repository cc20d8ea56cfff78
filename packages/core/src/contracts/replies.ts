import { z } from 'zod'
import { label } from '../support/options.js'
import type { Channel, Subscription } from './channel.js'
import { broadcastName, resourceName } from './names.js'

/** A reply only has to last until its asker, which is listening, has read it. */
const REPLY_RETENTION_MS = 3_600_000

/** The `type` of a message whose body is the reply, and of one whose body is a `RemoteError`. */
export const REPLY_TYPES = { reply: 'waybill.reply', error: 'waybill.error' } as const

/** Why a responder gave no reply. */
export interface RemoteError {
  /** The `name` of what the responder threw, such as `PermanentError`. */
  readonly name: string
  /** Up to 2 KiB. */
  readonly message: string
  /** The error's own `code`, if that is a string. */
  readonly code?: string | undefined
}

export const remoteError = z.object({ name: z.string(), message: z.string(), code: z.string().optional() })

/** The process that waits for a reply. */
export interface Asker {
  readonly service: string
  /** 12 hex digits, new at each `start()`. */
  readonly instance: string
}

const REPLY_TO = /^([0-9a-f]{12})\/\d{1,16}\/(.+)$/s

/** `Message.replyTo`. `call` tells one request from the asker's others, also from a repeat with the same id. */
export function formatReplyTo({ service, instance }: Asker, call: number): string {
  return `${instance}/${call}/${service}`
}

/** A reply's id, by which the asker finds the call that waits for it. */
export function replyIdOf(replyTo: string): string {
  return replyTo.slice(0, replyTo.indexOf('/', replyTo.indexOf('/') + 1))
}

/** The responder works out every name itself, so that no request can direct a reply into some other queue. */
export function parseReplyTo(replyTo: string | undefined): Asker | undefined {
  const [, instance, service] = REPLY_TO.exec(replyTo ?? '') ?? []
  return instance !== undefined && service !== undefined && label.safeParse(service).success
    ? { service, instance }
    : undefined
}

/** The channel of all replies to one service. */
export function replyChannelOf(namespace: string | undefined, service: string): Channel {
  const contract = `waybill.replies.${service}`
  const name = resourceName({ namespace, kind: 'replies', contract })
  const retentionMs = REPLY_RETENTION_MS
  return { kind: 'event', contract, name, ordered: false, partitions: undefined, retentionMs, addressed: true }
}

/** Where one process reads its replies. It is a broadcast, and so is swept as one if the process dies. */
export function replySubscriptionOf(namespace: string | undefined, asker: Asker, lingerMs: number): Subscription {
  const channel = replyChannelOf(namespace, asker.service)
  const { prefix, name } = broadcastName(namespace, channel.contract, asker.instance)
  return { channel, group: undefined, name, queues: ['source'], broadcast: { prefix, lingerMs } }
}
