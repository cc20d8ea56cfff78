import type { VNode } from 'preact'
import { useEffect, useRef, useState } from 'preact/hooks'
import type { BodyView, Selection } from '../../protocol.js'
import { Text, withEscapes } from '../components/text.js'
import { useCall } from '../use-call.js'
import type { Controls } from './controls.js'

const PAUSE_MS = 250

/** The corrections that have been begun, by ref. They outlast their listing, which another operator's change can end. */
export const drafts = new Map<string, string>()

interface CorrectionProps {
  readonly selection: Selection & { readonly ref: string }
  readonly body: BodyView
  readonly description: string
  readonly controls: Controls
}

/** An editor whose text the contract's schema checks at each pause in the typing. */
export function Correction({ selection, body, description, controls }: CorrectionProps): VNode {
  const [text, setText] = useState(drafts.get(selection.ref) ?? (body.form === 'hex' ? '' : withEscapes(body.text)))
  const [payload, setPayload] = useState(text)
  const { value, error } = useCall('check', { ...selection, payload })
  const editor = useRef<HTMLTextAreaElement>(null)
  useEffect(() => editor.current?.focus(), [])
  useEffect(() => {
    drafts.set(selection.ref, text)
    const timer = setTimeout(() => setPayload(text), PAUSE_MS)
    return () => clearTimeout(timer)
  }, [text])

  const complaints = error ? [error.message] : value?.complaints
  const isValid = text === payload && complaints?.length === 0
  const propose = (): void => controls.propose({ action: 'redrive', selection, payload, description })
  return (
    <>
      <textarea
        ref={editor}
        aria-label="Corrected payload, as JSON"
        aria-describedby="complaints"
        aria-invalid={!!complaints?.length}
        rows={Math.min(24, Math.max(6, body.text.split('\n', 24).length + 1))}
        spellcheck={false}
        autocapitalize="off"
        value={text}
        onInput={(event) => setText(event.currentTarget.value)}
      />
      <div id="complaints" class="complaints" role="status">
        {isValid && <p class="valid">The schema accepts this payload.</p>}
        {complaints?.map((complaint) => (
          <p key={complaint} class="alarm">
            <Text value={complaint} />
          </p>
        ))}
      </div>
      <div class="actions">
        <button class="primary" disabled={!isValid || controls.isBusy} onClick={propose}>
          Redrive with this payload
        </button>
      </div>
    </>
  )
}
