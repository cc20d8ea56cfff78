import type { Changes } from './wrap.js'

/** A deliberately broken transport, and the case that must catch it. */
export interface Flaw {
  /** Also the host of its URL. */
  readonly name: string
  /** The id of that case. */
  readonly caughtBy: string
  /** What the failure of that case must say. */
  readonly detail: RegExp
  /** Set if the flaw shows only for a moment, which a busy process could miss. Such flaws run while the process is idle. */
  readonly brief?: boolean
  /** Called once, so that all buses of the broker share what it remembers. */
  readonly broken: () => Changes
  /** The same broker without the flaw, which must pass that case. Default: the wrapper with no changes. */
  readonly sound?: () => Changes
}
