import { z } from 'zod'
import type { Channel, Subscription } from '../contracts/channel.js'
import { existingResource } from '../contracts/existing.js'
import type { OrderRiskCause } from '../runtime/events.js'
import type { Cut } from './cut.js'

/** A running process writes its presence this often. */
export const HEARTBEAT_MS = 60_000

/** A process that has been silent for this long counts as gone. */
export const SILENCE_MS = 2.5 * HEARTBEAT_MS

const resourceStem = z.string().regex(/^[a-z0-9_-]{1,64}$/)
const time = z.number().min(0).max(Date.UTC(10_000, 0))

const channel: z.ZodType<Channel> = z
  .object({
    kind: z.enum(['command', 'event']),
    contract: z.string(),
    name: resourceStem,
    ordered: z.boolean(),
    partitions: z.int().optional(),
    retentionMs: z.number(),
    maxMessages: z.number().optional(),
    maxBytes: z.number().optional(),
    transient: z.boolean().optional(),
    existing: z.array(existingResource).optional(),
    types: z.object({ header: z.string().optional() }).optional(),
    query: z.boolean().optional(),
  })
  .transform((read) => ({ ...read, partitions: read.partitions }))

const subscription: z.ZodType<Subscription> = z
  .object({
    channel,
    group: z.string().optional(),
    name: resourceStem,
    queues: z.array(z.enum(['source', 'retry', 'dead-letters'])).optional(),
  })
  .transform((read) => ({ ...read, group: read.group }))

/** A process with `migrating` has set up the broker that holds this entry. */
const presence = z.object({
  kind: z.literal('presence'),
  at: time,
  process: z.string(),
  service: z.string(),
  /** What this broker is to the process, and the name of its other broker. */
  side: z.enum(['from', 'to']),
  other: z.string(),
  cutAt: time.optional(),
  hasStore: z.boolean(),
  /** When the set-up ended. Its groups have missed no event since. */
  since: time,
  stopped: z.boolean(),
  channels: z.array(channel),
  subscriptions: z.array(subscription),
})

/** A worker without `migrating` has seen that its contract is being moved. */
const unprepared = z.object({ kind: z.literal('unprepared'), at: time, service: z.string(), subscription })

const risk = z.object({
  kind: z.literal('risk'),
  at: time,
  cutAt: time.optional(),
  channel: resourceStem,
  contract: z.string(),
  group: z.string().optional(),
  cause: z.enum(['late-sender', 'early-sender', 'unscheduled-cut', 'late-group'] satisfies OrderRiskCause[]),
  detail: z.string(),
  /** For a message that was sent on the old broker after the cut by its sender's own clock. */
  lateSend: z.object({ service: z.string(), sentAt: time }).optional(),
})

/** Every group of the event with this channel name is on the new broker, so copies on the old one can end. */
const groupsChecked = z.object({ kind: z.literal('groups-checked'), at: time, cutAt: time, name: resourceStem })

/** `finish` has found nothing on the old broker of the subscription with this name, for as long as its counts can lag. */
const emptied = z.object({ kind: z.literal('emptied'), at: time, cutAt: time, name: resourceStem })

/** The group with this name was first set up after the cut, on both brokers, so it needs no copy of any event. */
const newGroup = z.object({ kind: z.literal('new-group'), at: time, cutAt: time, name: resourceStem })

/** `finish` is moving the dead letters of the ordered subscription with this name, or has `sorted` them since. */
const letterOrder = z.object({
  kind: z.literal('letter-order'),
  at: time,
  cutAt: time,
  name: resourceStem,
  sorted: z.boolean(),
})

export const journalEntry = z.discriminatedUnion('kind', [
  presence,
  unprepared,
  risk,
  groupsChecked,
  emptied,
  newGroup,
  letterOrder,
])

export type JournalEntry = z.infer<typeof journalEntry>
export type EntryOf<Kind extends JournalEntry['kind']> = Extract<JournalEntry, { kind: Kind }>

export function entriesOf<Kind extends JournalEntry['kind']>(
  entries: readonly JournalEntry[],
  kind: Kind,
): EntryOf<Kind>[] {
  return entries.filter((entry): entry is EntryOf<Kind> => entry.kind === kind)
}

/** Of entries with the same subject, only the latest counts. */
export function subjectOf(entry: JournalEntry): string {
  switch (entry.kind) {
    case 'presence':
      return JSON.stringify([entry.kind, entry.process, entry.side])
    case 'unprepared':
      return JSON.stringify([entry.kind, entry.subscription.name])
    case 'risk':
      return JSON.stringify([entry.kind, entry.cutAt, entry.channel, entry.group, entry.cause, entry.lateSend?.service])
    default:
      return JSON.stringify([entry.kind, entry.cutAt, entry.name])
  }
}

/**
 * Since when the subscription has had every event on this broker. `Infinity` if that is not known. An entry from before
 * the cut with another `cutAt` may be left from a migration that was called off, whose resources have been deleted.
 */
export function joinedAt(entries: readonly JournalEntry[], name: string, cutAt: number): number {
  if (hasRecord(entries, 'new-group', name, cutAt)) return -Infinity
  return membersOf(entries, name)
    .filter((entry) => entry.cutAt === cutAt || entry.at >= cutAt)
    .reduce((earliest, { since }) => Math.min(earliest, since), Infinity)
}

/**
 * The time from which a sender may leave out the group's copies. The group handles those that were made up to 2E after it
 * joined, and with a gap among them it would get a key's later event before an earlier one.
 */
export function copiesNeededUntil(
  entries: readonly JournalEntry[],
  name: string,
  cut: Pick<Cut, 'at' | 'errorMs'>,
): number {
  return joinedAt(entries, name, cut.at) + 4 * cut.errorMs
}

export function isRunning({ stopped, at }: EntryOf<'presence'>, now: number): boolean {
  return !stopped && now - at < SILENCE_MS
}

/** The processes that have set up the subscription with this name. */
export function membersOf(entries: readonly JournalEntry[], name: string): EntryOf<'presence'>[] {
  return entriesOf(entries, 'presence').filter(({ subscriptions }) => subscriptions.some((each) => each.name === name))
}

/**
 * Whether the process has this `cutAt`, and is running or has run since the cut. One that stopped earlier may have been
 * replaced by a release without `migrating`.
 */
export function takesPart(
  { cutAt = Infinity, stopped, at }: EntryOf<'presence'>,
  cut: Pick<Cut, 'at' | 'closesAt'>,
  now: number,
): boolean {
  return cutAt === cut.at && (stopped ? at >= cut.closesAt : at + SILENCE_MS > Math.min(now, cut.closesAt))
}

export function hasRecord(
  entries: readonly JournalEntry[],
  kind: 'groups-checked' | 'emptied' | 'new-group',
  name: string,
  cutAt: number,
): boolean {
  return entriesOf(entries, kind).some((entry) => entry.name === name && entry.cutAt === cutAt)
}

/** Whether a redrive of the subscription's dead letters could be out of order, because their move has not ended. */
export function hasUnsortedLetters(entries: readonly JournalEntry[], name: string, cutAt: number): boolean {
  return entriesOf(entries, 'letter-order').some(
    (entry) => entry.name === name && entry.cutAt === cutAt && !entry.sorted,
  )
}
