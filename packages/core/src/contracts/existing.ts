import { z } from 'zod'

/**
 * A topic, exchange, subject or queue that someone else made. Each adapter has functions that name one, such as
 * `kafkaTopic`. Waybill uses it as it is, and never creates, alters or deletes it.
 */
export interface ExistingResource {
  /** The `name` of the transport on which it counts. */
  readonly transport: string
  /** The broker's own word for it. */
  readonly kind: string
  /** In full: no namespace is put before it. */
  readonly name: string
  /** What else its adapter needs, such as a routing key. */
  readonly settings?: Readonly<Record<string, string>>
}

export const existingResource = z.object(
  {
    transport: z.string(),
    kind: z.string(),
    name: z.string(),
    settings: z.record(z.string(), z.string()).optional(),
  },
  "expected the result of an adapter's function that names a topic, exchange, subject or queue",
)

/** One resource or a list, as a list. */
export const existingResources = z
  .preprocess((given) => [given].flat(), z.array(existingResource))
  .refine((all) => new Set(all.map(({ transport }) => transport)).size === all.length, 'at most one for each broker')

/** What a channel names on this transport. `undefined`: it has resources of its own there. */
export function existingOn(
  channel: { readonly existing?: readonly ExistingResource[] | undefined },
  transport: string,
): ExistingResource | undefined {
  return channel.existing?.find((resource) => resource.transport === transport)
}

/** What lets a contract use an existing resource that keeps messages for only this long. It ends an error's sentence. */
export function retentionFix(keptMs: number): string {
  // A contract's retentionMs is at least a minute.
  return `give the contract ${keptMs < 60_000 ? "`durability: 'transient'`" : `\`retentionMs: ${Math.floor(keptMs)}\``}`
}
