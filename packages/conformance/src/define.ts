import type { Case } from './case.js'
import { runCase, type RunOptions } from './run.js'
import { suite } from './suite.js'
import type { Target } from './target.js'

/** Cases bound their own waits. This is only a backstop, far above a test runner's default of seconds. */
const TIMEOUT_MS = 10 * 60_000

/** Registers one test. vitest's `it` and `it.concurrent` fit. */
export type DefineTest = (
  name: string,
  run: (context: { readonly skip: (note: string) => void }) => Promise<void>,
  timeoutMs: number,
) => unknown

/** Options of `defineConformance`. */
export interface DefineOptions extends RunOptions {
  /** Default: the whole `suite`. */
  readonly cases?: readonly Case[]
}

/** Makes a test of each case. One that cannot run on this target is skipped, with the reason. */
export function defineConformance(
  test: DefineTest,
  target: Target,
  { cases = suite, ...options }: DefineOptions = {},
): void {
  for (const each of cases) {
    test(
      each.name,
      async ({ skip }) => {
        const { status, detail = '' } = await runCase(each, target, options)
        if (status === 'failed') throw new Error(detail)
        if (status !== 'passed') skip(`${status}: ${detail}`)
      },
      TIMEOUT_MS,
    )
  }
}
