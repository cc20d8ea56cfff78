import { counted, figure } from '@waybill/operator/figures'
import type { VNode } from 'preact'
import { useState } from 'preact/hooks'
import type { BodyView, LetterView } from '../../protocol.js'
import { Facts, type Fact } from '../components/facts.js'
import { Notice } from '../components/notice.js'
import { Text } from '../components/text.js'
import { Time } from '../components/time.js'
import { useCall } from '../use-call.js'
import { ChangeButtons } from './change-buttons.js'
import type { Controls } from './controls.js'
import { Correction, drafts } from './correction.js'
import { LoadFailure } from './load-failure.js'

interface LetterProps {
  readonly listing: string
  readonly letterRef: string
  readonly controls: Controls
}

const FORMS: Record<BodyView['form'], string> = {
  text: '',
  decoded: 'decoded',
  hex: 'not text, so its first bytes are shown',
  none: 'it has no body',
}

export function Letter({ listing, letterRef: ref, controls }: LetterProps): VNode {
  const selection = { listing, ref }
  const { value, error } = useCall('letter', selection, { identity: ref })
  const [isCorrecting, setCorrecting] = useState(drafts.has(ref))
  const toggleCorrection = (): void => {
    drafts.delete(ref)
    setCorrecting(!isCorrecting)
  }
  if (value === undefined) return <LoadFailure error={error} />
  const { letter } = value
  if (letter === undefined) {
    return (
      <p class="footer">
        This read kept only the start of the letter, to save memory.
        <button disabled={controls.isBusy} onClick={() => controls.read({ field: 'ref', text: ref })}>
          Read it whole
        </button>
      </p>
    )
  }

  const { body, headers, contentType, bytes } = letter
  const description = `The one with the id ${letter.id}`
  return (
    <div class="letter stack">
      <div class="side-by-side">
        <div class="stack">
          <div class="heading">
            <h3>Error</h3>
          </div>
          <pre class="error" tabIndex={0}>
            <Text value={letter.error} />
          </pre>
          <Facts facts={factsOf(letter)} />
        </div>
        <div class="stack">
          <div class="heading">
            {' '}
            <h3>
              Payload{' '}
              <span class="muted">
                <Text value={[contentType, counted(bytes, 'byte'), FORMS[body.form]].filter(Boolean).join(', ')} />
              </span>
            </h3>
            {controls.allowChanges && (
              <button onClick={toggleCorrection}>
                {isCorrecting ? 'Discard the correction' : 'Correct the payload'}
              </button>
            )}
          </div>
          {body.problem && (
            <Notice level="warning">
              <Text value={body.problem} />
            </Notice>
          )}
          {isCorrecting ? (
            <Correction {...{ selection, body, description, controls }} />
          ) : (
            <pre class={body.form} tabIndex={0}>
              <Text value={body.text} />
            </pre>
          )}
          {headers.length > 0 && (
            <>
              <h3>Headers</h3>
              <Facts facts={headers} />
            </>
          )}
        </div>
      </div>
      {!isCorrecting && (
        <div class="actions">
          <ChangeButtons object="this letter" {...{ selection, description, controls }} />
        </div>
      )}
    </div>
  )
}

function factsOf(letter: LetterView): Fact[] {
  const { id, type, key, correlationId, reason, attempts, redrives, parked, sentAt, failedAt, expiresAt, ref } = letter
  return [
    ['Id', id],
    ['Type', type],
    ['Key', key],
    ['Correlation id', correlationId],
    ['Reason', reason],
    ['Attempts', figure(attempts)],
    ['Earlier redrives', figure(redrives)],
    ['Parks its key', parked !== undefined && `${counted(parked, 'message')} behind it`],
    ['Sent', <Time value={sentAt} exact />],
    ['Failed', <Time value={failedAt} exact />],
    ['Expires', expiresAt && <Time value={expiresAt} exact />],
    ['Ref', ref],
  ]
}
