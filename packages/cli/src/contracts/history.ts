import { z } from 'zod'
import { storedShape } from './shapes/stored.js'

/** What `orderBy` or `id` gave. `null`: no string, or another one in each call. */
const answer = z.string().nullable().optional()

const sample = z.strictObject({
  payload: z.json(),
  /** The schema refused it, so `orderBy` and `id` got it as it is. */
  refused: z.literal(true).optional(),
  orderBy: answer,
  id: answer,
})

const message = z.strictObject({
  codec: z.strictObject({ contentType: z.string(), layout: z.json().optional() }).optional(),
  /** Present if the contract has the function. The text is its outline, such as `<accountId>`. */
  orderBy: z.string().optional(),
  id: z.string().optional(),
  schema: storedShape,
  samples: z.array(sample),
})

const version = z.strictObject({
  version: z.int().min(1),
  /** The breaks that were accepted with this version, by the number of the version that they break. */
  accepted: z.record(z.string().regex(/^\d+$/), z.array(z.string())).optional(),
  durability: z.enum(['durable', 'transient']),
  partitions: z.int().optional(),
  existing: z.array(z.json()).optional(),
  typeHeader: z.string().optional(),
  /** `payload`, and for a query `reply`. A channel has one for each type, by the name that travels. */
  messages: z.record(z.string(), message),
})

export const history = z
  .strictObject({
    name: z.string(),
    kind: z.enum(['command', 'event', 'query', 'command channel', 'event channel']),
    /** The versions that the application had at the last snapshot. Empty once the contract is removed. */
    current: z.array(z.int()),
    versions: z.array(version).min(1),
  })
  .refine(
    ({ versions }) => versions.every((each, index) => each.version > (versions[index - 1]?.version ?? 0)),
    'the numbers of its versions must rise',
  )
  .refine(
    ({ current, versions }) => current.every((number) => versions.some((each) => each.version === number)),
    '"current" names a version that is not there',
  )

/** Every recorded version of one contract, oldest first. */
export type History = z.output<typeof history>
export type Version = z.output<typeof version>
export type RecordedMessage = z.output<typeof message>
export type Sample = z.output<typeof sample>

/** The labels of the messages of a contract that is no channel. */
export const PAYLOAD = 'payload'
export const REPLY = 'reply'

/** Contracts of two kinds share nothing, even under one name. */
export function identityOf({ name, kind }: Pick<History, 'name' | 'kind'>): string {
  return `${name} ${kind}`
}
