import type { Message, Resource, ResourceFacts } from '@waybill/core/internal'
import type { Flaw } from './flaw.js'
import { sends, swallowing, type Changes } from './wrap.js'

const DAY_MS = 86_400_000

const numberOf = ({ body }: Pick<Message, 'body'>): number =>
  (JSON.parse(Buffer.from(body).toString()) as { n: number }).n

/** A broker outside the process, which says this of its resources. */
function saying(facts: (resource: Resource) => Partial<ResourceFacts>): Changes {
  return {
    probe: () => ({
      inProcess: false,
      readBack: (resource) => Promise.resolve({ count: 1, retentionMs: Infinity, ...facts(resource) }),
    }),
  }
}

const expiring = (role: Resource['role'], retentionMs: number) => (): Changes =>
  saying((resource) => (resource.role === role ? { retentionMs } : {}))

/** Transports that the cases which measure costs must not give a figure for. */
export const costFlaws: readonly Flaw[] = [
  {
    name: 'loses-one-of-a-hot-key',
    caughtBy: 'hot-key.rate',
    detail: /^Timed out waiting for \d+ commands/,
    broken: () => swallowing(({ message }) => numberOf(message) === 5),
  },
  {
    name: 'swaps-two-of-a-hot-key',
    caughtBy: 'hot-key.rate',
    detail: /^1 reordered of \d+ accepted/,
    broken: () =>
      sends((message) => {
        const n = numberOf(message)
        return n === 5 || n === 6 ? { ...message, body: Buffer.from(JSON.stringify({ n: 11 - n })) } : message
      }),
  },
  {
    name: 'lacks-a-planned-resource',
    caughtBy: 'footprint.resources.unordered',
    detail: /^The broker does not have the dead-letter queue/,
    sound: () => saying(() => ({})),
    broken: () => saying(({ role }) => (role === 'dead-letters' ? { count: 0 } : {})),
  },
  {
    name: 'expires-commands-early',
    caughtBy: 'retention.defaults',
    detail: /^The queue \S+ keeps a message for 345600000 ms/,
    sound: expiring('source', 7 * DAY_MS),
    broken: expiring('source', 4 * DAY_MS),
  },
  {
    name: 'expires-dead-letters-early',
    caughtBy: 'retention.defaults',
    detail: /^The dead-letter queue \S+ keeps a message for 345600000 ms/,
    sound: expiring('dead-letters', 14 * DAY_MS),
    broken: expiring('dead-letters', 4 * DAY_MS),
  },
]
