import type { Defect } from './decode.js'

/** How one run ended. */
export type Outcome =
  /** `reply` is a responder's, as its body. */
  | { readonly kind: 'processed' | 'duplicate'; readonly reply?: Uint8Array }
  | { readonly kind: 'failed'; readonly error: unknown }
  | ({ readonly kind: 'defective' } & Defect)
  /**
   * Try again without using an attempt: the store or the codec is unavailable or, with no `error`, another copy of
   * the message is running.
   */
  | { readonly kind: 'postponed'; readonly error?: unknown }

/** A step that a run awaits once it is past its inbox or dedupe, before the handler's time limit starts. */
export type BeforeHandler = (() => Promise<void>) | undefined

export function isSuccess(outcome: Outcome | undefined): boolean {
  return outcome?.kind === 'processed' || outcome?.kind === 'duplicate'
}
