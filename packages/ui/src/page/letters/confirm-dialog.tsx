import { counted, figure, titleOf } from '@waybill/operator/figures'
import type { VNode } from 'preact'
import { useLayoutEffect, useRef, useState } from 'preact/hooks'
import type { ChangeRequest, HandlerView, SelectionSummary } from '../../protocol.js'
import { Facts } from '../components/facts.js'
import { Notice } from '../components/notice.js'
import { Text } from '../components/text.js'
import { useCall } from '../use-call.js'
import type { Proposal } from './controls.js'

interface ConfirmDialogProps {
  readonly proposal: Proposal
  readonly handler: HandlerView
  /** With the request, if it was confirmed. */
  readonly onClose: (request?: ChangeRequest) => void
}

export function ConfirmDialog({ proposal, handler, onClose }: ConfirmDialogProps): VNode {
  const { action, selection, description, payload } = proposal
  const { value: summary, error } = useCall('summary', selection)
  const [typed, setTyped] = useState('')
  const [ignoreExpiry, setIgnoreExpiry] = useState(false)
  const dialog = useRef<HTMLDialogElement>(null)
  const confirmed = useRef<ChangeRequest>(undefined)
  useLayoutEffect(() => dialog.current?.showModal(), [])

  const count = summary?.count ?? 0
  const isPurge = action === 'purge'
  const verb = isPurge ? 'Purge' : 'Redrive'
  const letters = summary ? counted(count, 'dead letter') : 'dead letters'
  const mustType = isPurge && count > 1
  const isReady = count > 0 && (!mustType || typed.replace(/[\s,.]/g, '') === String(count))
  const submit = (event: Event): void => {
    event.preventDefault()
    if (!isReady) return
    confirmed.current = { ...selection, action, count, payload, ignoreExpiry }
    dialog.current?.close()
  }
  return (
    <dialog ref={dialog} aria-labelledby="question" onClose={() => onClose(confirmed.current)}>
      <form class="stack" onSubmit={submit}>
        <h2 id="question">
          {verb} {letters}
          {payload !== undefined && ' with a corrected payload'}?
        </h2>
        <Facts
          facts={[
            ['Subscription', titleOf(handler)],
            ['Letters', description],
          ]}
        />
        {payload !== undefined && (
          <pre tabIndex={0}>
            <Text value={payload} />
          </pre>
        )}
        <p class="muted">
          {isPurge
            ? 'A purge deletes them for good.'
            : 'Each goes back to this subscription alone, with fresh attempts.'}{' '}
          {payload !== undefined && 'It keeps its id, its key and its headers.'}
          {count > 1 && 'Letters that came after the read stay.'}
        </p>
        {error && <Notice level="error">{error.message}</Notice>}
        {isPurge && !!summary?.parkedKeys && (
          <Notice level="warning" title={`This resumes ${counted(summary.parkedKeys, 'parked key')}.`}>
            All messages that wait there will run without what you delete. At the time of the read there were{' '}
            {figure(summary.parkedMessages)}.
          </Notice>
        )}
        {!isPurge && summary && <RedriveWarnings {...summary} onIgnoreExpiry={setIgnoreExpiry} />}
        {mustType && (
          <label>
            Type {figure(count)} to confirm
            <input
              inputMode="numeric"
              autocomplete="off"
              value={typed}
              onInput={(event) => setTyped(event.currentTarget.value)}
            />
          </label>
        )}
        <div class="actions">
          <button type="button" onClick={() => dialog.current?.close()}>
            Go back
          </button>
          <button class={isPurge ? 'primary danger' : 'primary'} disabled={!isReady}>
            {verb} {letters}
          </button>
        </div>
      </form>
    </dialog>
  )
}

function RedriveWarnings(props: SelectionSummary & { onIgnoreExpiry: (ignore: boolean) => void }): VNode {
  const { expired, overtaking, doubtful, parkedKeys, onIgnoreExpiry } = props
  return (
    <>
      {overtaking > 0 && (
        <Notice level="warning" title="This changes the order of a key.">
          {counted(overtaking, 'letter')} would run before an earlier dead letter of the same key, which is not
          selected. To keep the order, search for the key and redrive all of its letters.
        </Notice>
      )}
      {doubtful > 0 && (
        <Notice level="warning" title="The order of a key is in doubt.">
          After earlier redrives, the times of the sends do not tell where {counted(doubtful, 'letter')} belong
          {doubtful === 1 && 's'}. To choose the order, redrive that key's letters one by one.
        </Notice>
      )}
      {expired + parkedKeys > 0 && (
        <Notice level={expired > 0 ? 'warning' : 'info'}>
          {expired > 0 && `${counted(expired, 'letter')} would only become a dead letter again, for having expired. `}
          {parkedKeys > 0 && 'The parked messages run next. One that has expired would park its key again.'}
          <label class="check">
            <input type="checkbox" onChange={(event) => onIgnoreExpiry(event.currentTarget.checked)} />
            Run messages though they have expired
          </label>
        </Notice>
      )}
    </>
  )
}
