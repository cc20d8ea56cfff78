import { parseOptions } from '@waybill/core/internal'
import { z } from 'zod'
import type { Case, CaseResult } from './case.js'
import { describeTarget, describeSetup } from './report/describe.js'
import { INTERRUPTED, LEFT_OUT, REPORT_VERSION, type Report } from './report/report.js'
import { redactorFor } from './report/text.js'
import { runCase, type RunOptions } from './run.js'
import { suite } from './suite.js'
import type { Target } from './target.js'

/** Told of each case as it ends. `total` counts the cases that were chosen. */
export type Progress = (step: { broker: string; result: CaseResult; done: number; total: number }) => void

/** Options of {@link runSuite}. */
export interface SuiteOptions extends RunOptions {
  /** Default: the whole `suite`. */
  readonly cases?: readonly Case[]
  /**
   * Chooses cases. A text, in any letter case, is a case's id or the id's first parts (`order.competing-workers`), a
   * guarantee's key, or a part of a case's name. The cases that are not chosen are reported as not run. Default: all.
   */
  readonly match?: string | ((theCase: Case) => boolean)
  /** Cases at once: half as many with process and network faults, and one if it needs a server of its own or measures a rate. Default: 4. */
  readonly concurrency?: number
  /** Default: nobody is told. */
  readonly progress?: Progress
  /** No case starts after it aborts. Those under way end and clean up, and the report says which were not run. */
  readonly signal?: AbortSignal
  /** Default: what the server says, if its protocol tells. */
  readonly serverVersion?: string
}

const numbers = z.object({ concurrency: z.int().min(1).default(4), seed: z.int().default(1) })

/** Runs cases on one broker, each in a namespace of its own. Rejects if the broker cannot be reached at the start. */
export async function runSuite(target: Target, options: SuiteOptions = {}): Promise<Report> {
  const { cases = suite, match = '', progress, signal } = options
  const { concurrency, seed } = parseOptions(numbers, options, 'options for runSuite()')
  const broker = await describeTarget(target, options.serverVersion)
  const setup = describeSetup(seed)
  const redact = redactorFor([target.url, target.postgresUrl ?? ''])
  const chosen = new Set(cases.filter(typeof match === 'string' ? (each) => matches(each, match) : match))
  const results = new Map<Case, CaseResult>()

  const runOne = async (theCase: Case): Promise<void> => {
    const { detail, timeline, ...outcome } = await runCase(theCase, target, { seed })
    let result: CaseResult = {
      ...outcome,
      ...(detail !== undefined && { detail: redact(detail) }),
      ...(timeline && { timeline: timeline.map((entry) => ({ ...entry, subject: redact(entry.subject) })) }),
    }
    // Ctrl-C also ends the case's worker processes, so a failure after it says nothing about the broker.
    if (signal?.aborted && result.status === 'failed') {
      result = { ...result, status: 'not-run', detail: `interrupted: ${result.detail ?? ''}`, measurements: {} }
    }
    results.set(theCase, result)
    progress?.({ broker: broker.name, result, done: results.size, total: chosen.size })
  }

  const widths = { plain: concurrency, processes: Math.ceil(concurrency / 2), alone: 1 }
  for (const [stage, width] of Object.entries(widths)) {
    const waiting = [...chosen].filter((each) => stageOf(each) === stage)
    const runNext = async (): Promise<void> => {
      for (let next = waiting.shift(); next && !signal?.aborted; next = waiting.shift()) await runOne(next)
    }
    await Promise.all(Array.from({ length: Math.min(width, waiting.length) }, runNext))
  }

  const all = cases.map((each) => results.get(each) ?? notRun(each, chosen.has(each) ? INTERRUPTED : LEFT_OUT))
  return { version: REPORT_VERSION, brokers: [{ ...broker, setup, results: all, findings: [] }] }
}

/** A server of its own takes much of a small machine, and a rate is true only if nothing else runs. */
function stageOf({ fault, guarantee }: Case): 'plain' | 'processes' | 'alone' {
  if (guarantee === 'hot-key' || guarantee === 'crash-duplicates') return 'alone'
  if (fault === undefined) return 'plain'
  return fault === 'process' || fault === 'network' ? 'processes' : 'alone'
}

/** Whether the filter `text` chooses this case. */
export function matches({ id, name, guarantee }: Case, text: string): boolean {
  const wanted = text.toLowerCase()
  return `${id}.`.startsWith(`${wanted}.`) || guarantee === wanted || name.toLowerCase().includes(wanted)
}

function notRun({ id, name, guarantee, fault }: Case, detail: string): CaseResult {
  return { id, name, guarantee, fault, status: 'not-run', detail, durationMs: 0, measurements: {} }
}
