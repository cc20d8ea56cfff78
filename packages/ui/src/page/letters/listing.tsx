import { counted, figure } from '@waybill/operator/figures'
import type { VNode } from 'preact'
import type { ListingView } from '../../protocol.js'
import { Empty, Notice } from '../components/notice.js'
import { Text } from '../components/text.js'
import { Time } from '../components/time.js'
import { useCall } from '../use-call.js'
import { ChangeButtons } from './change-buttons.js'
import { describeSearch, type Controls } from './controls.js'
import { Group } from './group.js'
import { LoadFailure } from './load-failure.js'
import { useShown } from './use-shown.js'

const PARTIAL = {
  cancelled: 'The read was cancelled, so there may be more letters than these.',
  full: 'One read takes no more matching letters. Act on these and read again, or narrow the search.',
}

export function Listing({ id, controls }: { id: string; controls: Controls }): VNode {
  const { value, error } = useCall('listing', { listing: id }, { identity: JSON.stringify(controls.search) })
  if (value) return <Results listing={value} controls={controls} />
  return <LoadFailure error={error} />
}

function Results({ listing, controls }: { listing: ListingView; controls: Controls }): VNode {
  const { id, at, scanned, matched, ending, groups } = listing
  const { search, parameters, allowChanges } = controls
  const openId = groups.length === 1 ? groups[0]?.id : parameters.errors
  const [shown, showMore] = useShown(
    groups,
    groups.findIndex((group) => group.id === openId),
  )
  const scope = describeSearch(search)
  const description = `All that ${ending === 'complete' ? 'the read' : 'the unfinished read'} found${scope}`
  return (
    <section aria-labelledby="results">
      <div class="heading">
        <div>
          <h2 id="results">
            {counted(matched, 'dead letter')}
            <Text value={scope} />
          </h2>
          <p class="muted">
            {scope && `Among ${counted(scanned, 'letter')}. `}
            Read at <Time value={at} />, and not updated.{' '}
            {!allowChanges && matched > 0 && (
              <>
                To redrive, correct or purge, start <code>waybill ui</code> with <code>--allow-changes</code>.
              </>
            )}
          </p>
        </div>
        <div class="actions">
          {matched > 0 && (
            <ChangeButtons
              object={`all ${figure(matched)}`}
              selection={{ listing: id }}
              {...{ description, controls }}
            />
          )}
        </div>
      </div>
      {ending !== 'complete' && <Notice level="warning">{PARTIAL[ending]}</Notice>}
      {matched === 0 && <NoLetters listing={listing} text={search.text} />}
      <ul class="groups" aria-label="Errors">
        {shown.map((group) => (
          <Group key={group.id} {...{ listing, group, controls }} isOpen={group.id === openId} />
        ))}
      </ul>
      {showMore && (
        <button class="more" onClick={showMore}>
          Show more of the {figure(groups.length)} errors
        </button>
      )}
    </section>
  )
}

function NoLetters({ listing: { scanned, changed }, text }: { listing: ListingView; text: string }): VNode {
  if (changed > 0) return <Empty title="None of these is left.">Read again to look for new ones.</Empty>
  if (scanned === 0) return <Empty title="The read found no dead letter.">Read again to look for new ones.</Empty>
  return (
    <Empty title="No dead letter matches.">
      {text !== text.trim() && 'Your text begins or ends with a space. '}
      An id, a key and a correlation id must match whole. Try “Anything contains”, or another subscription.
    </Empty>
  )
}
