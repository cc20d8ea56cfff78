import { counted, figure } from '@waybill/operator/figures'
import type { VNode } from 'preact'
import { useEffect, useState } from 'preact/hooks'
import type { TaskView } from '../../protocol.js'
import { Notice } from '../components/notice.js'
import { Text } from '../components/text.js'
import { Time } from '../components/time.js'

const WORDS = {
  read: { doing: 'Reading', done: 'Read' },
  redrive: { doing: 'Redriving', done: 'Redrove' },
  purge: { doing: 'Purging', done: 'Purged' },
}

const PATIENCE_MS = 5000

export function isActive(task: TaskView | undefined): boolean {
  return task?.state === 'running' || task?.state === 'cancelling'
}

interface TaskStatusProps {
  readonly task: TaskView | undefined
  /** How many letters the broker has counted. */
  readonly expected: number | undefined
  readonly onCancel: (task: string) => void
}

export function TaskStatus({ task, expected, onCancel }: TaskStatusProps): VNode {
  return (
    <>
      {task && isActive(task) && <Progress {...{ task, expected, onCancel }} />}
      <div role="status">{task && !isActive(task) && <Outcome {...task} />}</div>
    </>
  )
}

function Progress({ task, expected, onCancel }: TaskStatusProps & { task: TaskView }): VNode {
  const { id, action, state, scanned, count, total } = task
  const { doing } = WORDS[action]
  const [isSlow, setSlow] = useState(false)
  useEffect(() => {
    const timer = setTimeout(() => setSlow(true), PATIENCE_MS)
    return () => clearTimeout(timer)
  }, [])
  const [value, max] = total === undefined ? [scanned, expected] : [count, total]
  const text =
    total === undefined
      ? `${doing}: ${counted(scanned, 'letter')} so far, of which ${figure(count)} match.`
      : `${doing}: ${figure(count)} of ${figure(total)}, with ${counted(scanned, 'letter')} read.`
  return (
    <div class="panel progress">
      <p>
        {state === 'cancelling' ? 'Stopping after the letters in hand. The others stay.' : text}
        {isSlow && scanned === 0 && (
          <span class="detail">The broker has given no letter yet. Another reader may hold them.</span>
        )}
      </p>
      {max ? <progress aria-label={doing} value={value} max={max} /> : <progress key="open" aria-label={doing} />}
      <button aria-disabled={state === 'cancelling'} onClick={() => onCancel(id)}>
        Cancel
      </button>
    </div>
  )
}

function Outcome({ action, state, startedAt, count, total, error = '' }: TaskView): VNode | null {
  const { done } = WORDS[action]
  const began = (
    <span class="muted">
      Begun at <Time value={startedAt} />.
    </span>
  )
  if (state === 'failed') {
    const progress = count > 0 ? `${done} at least ${figure(count)}.` : 'It may have changed a few letters.'
    return (
      <Notice level="error" title={`The ${action} failed.`}>
        {total === undefined ? 'The letters stay where they are.' : `${progress} Read again to see what is left.`}{' '}
        {began}
        <span class="detail">
          <Text value={error} />
        </span>
      </Notice>
    )
  }
  if (total === undefined) return null
  if (count === total) {
    return (
      <Notice level="success" title={`${done} ${counted(count, 'dead letter')}.`}>
        {action === 'redrive' && 'One that fails again comes back as a new letter. '}
        {began}
      </Notice>
    )
  }
  return (
    <Notice level="warning" title={`${done} ${figure(count)} of ${counted(total, 'dead letter')}.`}>
      {state === 'cancelled'
        ? 'It was cancelled, and the others stay.'
        : 'Not all were found: someone else has taken some, or is reading them.'}{' '}
      Read again to see what is left. {began}
    </Notice>
  )
}
