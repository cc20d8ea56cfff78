import { figure } from '@waybill/operator/figures'
import type { VNode } from 'preact'
import type { GroupView, LetterRow, ListingView } from '../../protocol.js'
import { amendAddress } from '../address.js'
import { Text } from '../components/text.js'
import { Time } from '../components/time.js'
import { useCall } from '../use-call.js'
import { ChangeButtons } from './change-buttons.js'
import { describeSearch, type Controls } from './controls.js'
import { Letter } from './letter.js'
import { LoadFailure } from './load-failure.js'
import { useShown } from './use-shown.js'

interface GroupProps {
  readonly listing: ListingView
  readonly group: GroupView
  readonly controls: Controls
}

export function Group({ isOpen, ...props }: GroupProps & { isOpen: boolean }): VNode {
  const { listing, group, controls } = props
  const { id, reason, error, count, lastFailedAt } = group
  const description = `Those${describeSearch(controls.search)} with errors like: ${error}`
  return (
    <li class="group">
      <div class="summary">
        <button
          class="disclosure"
          aria-expanded={isOpen}
          onClick={() => amendAddress({ errors: isOpen ? undefined : id, letter: undefined })}
        >
          <span class="count">{figure(count)}</span>{' '}
          <span>
            <strong>
              <Text value={error || '(no message)'} />
            </strong>{' '}
            <span class="detail">
              {reason && <Text value={`${reason} · `} />}
              the latest at <Time value={lastFailedAt} />
            </span>
          </span>
        </button>
        <div class="actions">
          <ChangeButtons
            object={figure(count)}
            selection={{ listing: listing.id, group: id }}
            {...{ description, controls }}
          />
        </div>
      </div>
      {isOpen && <Rows {...props} />}
    </li>
  )
}

function Rows({ listing, group, controls }: GroupProps): VNode {
  const { parameters, search, isBusy, read } = controls
  const { value, error } = useCall('rows', { listing: listing.id, group: group.id }, { identity: group.id })
  const { from = 0, rows = [] } = value ?? {}
  const openRef = listing.matched === 1 ? rows[0]?.ref : parameters.letter
  const openIndex = rows.findIndex(({ ref }) => ref === openRef)
  const [shown, showMore] = useShown(rows, openIndex)
  if (value === undefined) return <LoadFailure error={error} />

  const end = from + shown.length
  const readFrom = (index: number, label: string): VNode => (
    <button disabled={isBusy} onClick={() => read(search, { group: group.id, from: index })}>
      {label}
    </button>
  )
  return (
    <>
      {openRef !== undefined && openIndex < 0 && end - from < group.count && (
        <p class="footer">
          The letter in the address is not among these.
          <button disabled={isBusy} onClick={() => read({ field: 'ref', text: openRef })}>
            Look for it
          </button>
        </p>
      )}
      <div class="row columns" aria-hidden="true">
        {['Id and key', 'Error', 'Payload', 'Failed'].map((title) => (
          <span key={title}>{title}</span>
        ))}
      </div>
      <ul aria-label="Letters">
        {shown.map((row) => (
          <li key={row.ref}>
            <Row row={row} group={group.id} isOpen={row.ref === openRef} />
            {row.ref === openRef && <Letter listing={listing.id} letterRef={row.ref} controls={controls} />}
          </li>
        ))}
      </ul>
      {shown.length < group.count && (
        <p class="footer">
          {shown.length > 0 && `Letters ${figure(from + 1)} to ${figure(end)} of ${figure(group.count)}.`}
          {from > 0 && readFrom(0, 'Read the first ones')}
          {showMore && <button onClick={showMore}>Show more</button>}
          {!showMore && end < group.count && readFrom(end, 'Read the next ones')}
        </p>
      )}
    </>
  )
}

function Row({ row, group, isOpen }: { row: LetterRow; group: string; isOpen: boolean }): VNode {
  const { ref, id, key, error, payload, failedAt, redrives } = row
  return (
    <button
      class="row"
      aria-expanded={isOpen}
      onClick={() => amendAddress({ errors: group, letter: isOpen ? undefined : ref })}
    >
      <span>
        <strong class="one-line">
          <Text value={id} isId />
        </strong>{' '}
        {key !== undefined && (
          <span class="detail one-line">
            <Text value={key} isId />
          </span>
        )}
      </span>{' '}
      <span class="two-lines">
        <Text value={error} />
      </span>{' '}
      <code class="two-lines">
        <Text value={payload} />
      </code>{' '}
      <span>
        <Time value={failedAt} /> {redrives > 0 && <span class="detail alarm">redriven {figure(redrives)}×</span>}
      </span>
    </button>
  )
}
