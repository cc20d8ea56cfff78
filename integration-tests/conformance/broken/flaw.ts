import type { Changes } from './wrap.js'

/** A deliberately broken transport, and the case that must catch it. */
export interface Flaw {
  /** Also the host of its URL. */
  readonly name: string
  /** The id of that case. */
  readonly caughtBy: string
  /** What that case must say. */
  readonly detail: RegExp
  /** Set if it shows only for a moment, which a process that is busy with all the other flaws could sleep through. */
  readonly brief?: boolean
  /** Called once, so that all buses of the broker share what it remembers. */
  readonly broken: () => Changes
  /** The same broker without the flaw, which must pass that case. Default: the wrapper with no changes. */
  readonly sound?: () => Changes
}
