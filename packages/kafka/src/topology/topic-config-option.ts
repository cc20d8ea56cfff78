/** Validates the option `topicConfig`. The rules that depend on a contract are in `checkOverrides`. */
import { z } from 'zod'
import { MIN_TOMBSTONE_MS } from '../limits.js'
import { LEGACY_ORDER_MARK } from './order-marker.js'

const URL_PREFIX = 'topicConfig.'

const isCount = (value: string): boolean => /^[1-9]\d*$/.test(value)

/** For each setting on which a promise rests: which values keep it, and why the others are refused. */
const RULES = new Map<string, [keeps: (value: string) => boolean, otherwise: string]>([
  ['retention.ms', [(value) => value === '-1' || isCount(value), 'expected milliseconds, or -1']],
  ['retention.bytes', [() => false, "follows from the contract's maxBytes, and can only be removed"]],
  ['max.message.bytes', [isCount, 'expected a number of bytes']],
  ['segment.bytes', [isCount, 'expected a number of bytes']],
  ['min.insync.replicas', [isCount, 'expected a number of replicas']],
  ['unclean.leader.election.enable', [(value) => value === 'false', 'an unclean election loses confirmed messages']],
  ['flush.messages', [(value) => value === '1', 'only 1 syncs a message before it is confirmed']],
  ['write.caching', [(value) => value === 'false', 'Redpanda would confirm a message before it is synced']],
  [
    'message.timestamp.type',
    [(value) => value === 'LogAppendTime', "only LogAppendTime keeps a sender's slow clock from expiring messages"],
  ],
  [
    'delete.retention.ms',
    [
      (value) => isCount(value) && Number(value) >= MIN_TOMBSTONE_MS && !LEGACY_ORDER_MARK.has(value),
      `expected ${MIN_TOMBSTONE_MS} or more, except ${[...LEGACY_ORDER_MARK.keys()].join(' and ')}, which stand for orderBy`,
    ],
  ],
])

export const topicConfigSchema = z
  .record(
    z.string().regex(/^[a-z][\w.-]*$/),
    z.union([z.string(), z.number(), z.boolean(), z.null()], 'expected a string, a number, a boolean or null'),
    { error: ({ code }) => (code === 'invalid_key' ? 'expected the name of a Kafka topic setting' : undefined) },
  )
  .default({})
  .transform((config, context) => {
    const texts = Object.entries(config).map(([name, value]) => [name, value === null ? null : String(value)] as const)
    for (const [name, value] of texts) {
      const refuse = (message: string): void => context.addIssue({ code: 'custom', path: [name], message })
      const [keeps, otherwise = ''] = RULES.get(name) ?? []
      if (name === 'cleanup.policy') refuse('follows from what each topic holds, and cannot be changed')
      else if (value !== null && keeps?.(value) === false) refuse(otherwise)
    }
    return Object.fromEntries(texts)
  })

export function isTopicConfigParameter(name: string): boolean {
  return name.startsWith(URL_PREFIX)
}

/** Takes the parameters `topicConfig.NAME=value` out of a URL's query. An empty value removes the setting. */
export function splitTopicConfig(query: Readonly<Record<string, string | number>>): {
  topicConfig: Record<string, string | number | null>
  rest: Record<string, string | number>
} {
  const entries = Object.entries(query)
  const own = entries.filter(([name]) => isTopicConfigParameter(name))
  return {
    topicConfig: Object.fromEntries(
      own.map(([name, value]) => [name.slice(URL_PREFIX.length), value === '' ? null : value]),
    ),
    rest: Object.fromEntries(entries.filter((entry) => !own.includes(entry))),
  }
}
