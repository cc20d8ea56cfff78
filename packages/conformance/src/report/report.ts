import { z } from 'zod'
import type { CaseResult } from '../case.js'
import { GUARANTEES, type Guarantee } from '../guarantees.js'
import type { Measurements } from '../measurements.js'
import { idOfOldName } from './old-names.js'

/** Goes up when a reader of the older JSON would misread the newer. */
export const REPORT_VERSION = 1

/** The `detail` of a case that a run did not choose. Unlike other reasons, it says nothing about the target. */
export const LEFT_OUT = 'left out of this run'

/** The detail of a case that had not begun when its run was stopped. */
export const INTERRUPTED = 'interrupted'

/** When, where and how a run took place. */
export interface Setup {
  /** ISO 8601, in UTC. */
  readonly date: string
  readonly seed: number
  readonly node: string
  readonly machine: string
}

/** A merged report sets `earlier` on each result that it keeps from an older run. */
interface Carried {
  readonly earlier?: Setup
}

export type Recorded = CaseResult & Carried

/** One experiment on the broker's own "exactly-once", made with its bare client. */
export interface Finding extends Carried {
  /** What the broker is expected to do. */
  readonly name: string
  readonly status: 'passed' | 'failed' | 'not-run'
  /** What was observed, or why nothing was. */
  readonly detail: string
  readonly durationMs: number
  readonly measurements: Measurements
}

/** A transport's capabilities as JSON can hold them: `null` is no limit. */
interface StatedCapabilities {
  readonly maxBodyBytes: { readonly command: number | null; readonly event: number | null }
  readonly maxLeaseMs: number | null
  readonly maxRetentionMs: number | null
  readonly dedup?: { readonly windowMs: number | null; readonly channels: 'all' | 'ordered' }
  readonly stuckKeyBlocks: 'key' | 'partition'
  readonly replay?: boolean
  readonly broadcast?: boolean
  readonly caps?: { readonly command: readonly string[]; readonly event: readonly string[] }
  readonly [other: string]: unknown
}

/** A broker, as it and its adapter describe it. It holds no address. */
export interface Broker {
  /** The name of Waybill's adapter, or the URL's scheme for another. */
  readonly id: string
  readonly name: string
  /** Absent if it is not known. */
  readonly serverVersion?: string
  /** The client's package and version. */
  readonly client?: string
  readonly emulator: boolean
  readonly inProcess: boolean
  readonly capabilities: StatedCapabilities
  readonly native: readonly string[]
  readonly notes: Readonly<Record<string, string>>
  /** What the adapter warns of when it connects, such as the known faults of that version. Absent if there is nothing. */
  readonly warnings?: readonly string[]
}

/** All that is known of one broker: a column of the comparison. */
export interface BrokerReport extends Broker {
  readonly setup: Setup
  /** Every case, whether it ran or not. */
  readonly results: readonly Recorded[]
  readonly findings: readonly Finding[]
}

/** The evidence of a run, as plain JSON. */
export interface Report {
  readonly version: typeof REPORT_VERSION
  readonly brokers: readonly BrokerReport[]
}

const limit = z.number().nullable()
const setup = z.object({ date: z.iso.datetime(), seed: z.number(), node: z.string(), machine: z.string() })
const outcome = { durationMs: z.number(), measurements: z.record(z.string(), z.number()), earlier: setup.optional() }

export const capabilitiesSchema: z.ZodType<StatedCapabilities> = z.looseObject({
  maxBodyBytes: z.object({ command: limit, event: limit }),
  maxLeaseMs: limit,
  maxRetentionMs: limit,
  dedup: z.looseObject({ windowMs: limit, channels: z.enum(['all', 'ordered']) }).optional(),
  stuckKeyBlocks: z.enum(['key', 'partition']),
  replay: z.boolean().optional(),
  broadcast: z.boolean().optional(),
  caps: z.object({ command: z.array(z.string()), event: z.array(z.string()) }).optional(),
})

const result = z.object({
  id: z.string().optional(),
  name: z.string(),
  guarantee: z.enum(Object.keys(GUARANTEES) as Guarantee[]),
  fault: z.enum(['process', 'network', 'broker', 'cluster']).optional(),
  status: z.enum(['passed', 'failed', 'broker-loss', 'not-run', 'cannot-occur']),
  detail: z.string().optional(),
  timeline: z
    .array(z.object({ atMs: z.number(), actor: z.string(), type: z.string(), subject: z.string() }))
    .optional(),
  ...outcome,
})

const finding = z.object({
  name: z.string(),
  status: z.enum(['passed', 'failed', 'not-run']),
  detail: z.string(),
  ...outcome,
})

const report: z.ZodType<Report> = z.object({
  version: z.literal(REPORT_VERSION),
  brokers: z.array(
    z.object({
      id: z.string(),
      name: z.string(),
      serverVersion: z.string().optional(),
      client: z.string().optional(),
      emulator: z.boolean(),
      inProcess: z.boolean(),
      capabilities: capabilitiesSchema,
      native: z.array(z.string()),
      notes: z.record(z.string(), z.string()),
      warnings: z.array(z.string()).optional(),
      setup,
      results: z.array(result.transform(({ id, ...rest }) => ({ id: id ?? idOfOldName(rest.name), ...rest }))),
      findings: z.array(finding),
    }),
  ),
})

/** Throws if `json` is not a report of this version. Results from 0.1.0, which wrote no ids, get theirs here. */
export function parseReport(json: string): Report {
  const parsed = report.safeParse(JSON.parse(json))
  if (parsed.success) return parsed.data
  throw new Error(`This is not a conformance report of version ${REPORT_VERSION}:\n${z.prettifyError(parsed.error)}`)
}

export function hasFailure({ brokers }: Report): boolean {
  return brokers.some(({ results, findings }) => [...results, ...findings].some(({ status }) => status === 'failed'))
}

export function isLeftOut({ status, detail }: Recorded | Finding): boolean {
  return status === 'not-run' && detail === LEFT_OUT
}
