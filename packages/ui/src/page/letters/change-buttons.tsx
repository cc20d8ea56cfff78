import type { VNode } from 'preact'
import type { Controls, Proposal } from './controls.js'

interface ChangeButtonsProps extends Omit<Proposal, 'action'> {
  /** Follows the verb on each button. */
  readonly object: string
  readonly controls: Controls
}

export function ChangeButtons({ object, controls, ...proposal }: ChangeButtonsProps): VNode | null {
  const { allowChanges, isBusy, propose } = controls
  if (!allowChanges) return null
  return (
    <>
      <button disabled={isBusy} onClick={() => propose({ ...proposal, action: 'redrive' })}>
        Redrive {object}
      </button>
      <button class="danger" disabled={isBusy} onClick={() => propose({ ...proposal, action: 'purge' })}>
        Purge {object}
      </button>
    </>
  )
}
