import { createHash } from 'node:crypto'
import { MAX_TOKEN_LENGTH } from '../limits.js'

/** Users' messages are stored under these names and in these groups, so no rule in this file can ever change. */

/** The transport's name, by which a contract's `existing` finds it. */
export const TRANSPORT_NAME = 'SQS'

const FIFO = '.fifo'
const HASHED = 'sha256:'
const TOKEN = /^[!-~]+$/

/** The queue or topic of a channel or subscription. */
export function liveName(stem: string, ordered: boolean): string {
  return ordered ? stem + FIFO : stem
}

/** SQS wants a dead-letter queue of the same type as its source. */
export function deadLetterName(stem: string, ordered: boolean): string {
  return liveName(`${stem}_dead`, ordered)
}

export function waitName(stem: string): string {
  return `${stem}_wait`
}

export function isFifo(name: string): boolean {
  return name.endsWith(FIFO)
}

/** What a queue or topic would be called if its contract gained or lost `orderBy`. */
export function toggleFifo(name: string): string {
  return isFifo(name) ? name.slice(0, -FIFO.length) : name + FIFO
}

/** The ARN of a queue or topic in the same account and region as another. */
export function siblingArn(arn: string, service: 'sqs' | 'sns', name: string): string {
  const [, partition, , region, account] = arn.split(':')
  return ['arn', partition, service, region, account, name].join(':')
}

/** A key that SQS can take is its own group, so that it stays in order with a foreign producer's messages. */
export function groupId(key: string): string {
  return isToken(key) ? key : hashed(key)
}

/** Two ids must never share a deduplication id, so an id that looks hashed is hashed again. */
export function deduplicationId(id: string): string {
  return isToken(id) && !id.startsWith(HASHED) ? id : hashed(id)
}

function isToken(text: string): boolean {
  return text.length <= MAX_TOKEN_LENGTH && TOKEN.test(text)
}

function hashed(text: string): string {
  return HASHED + createHash('sha256').update(text).digest('hex')
}
