import { figure, titleOf } from '@waybill/operator/figures'
import type { VNode } from 'preact'
import { useEffect, useRef, useState } from 'preact/hooks'
import { MAX_SEARCH_LENGTH, SEARCH_FIELDS, type HandlerView, type Overview, type Search } from '../../protocol.js'
import { deadLettersOf } from '../screen.js'
import { FIELD_TITLES, hrefOfSearch } from './controls.js'

interface SearchFormProps {
  readonly handler: HandlerView
  readonly handlers: readonly HandlerView[]
  readonly overview: Overview
  /** That of the address. */
  readonly search: Search
  readonly isBusy: boolean
  readonly onRead: (search: Search) => void
}

export function SearchForm({ handler, handlers, overview, search, isBusy, onRead }: SearchFormProps): VNode {
  const [draft, setDraft] = useState(search)
  const input = useRef<HTMLInputElement>(null)
  useEffect(() => setDraft(search), [search.field, search.text])
  useEffect(() => {
    const focusOnSlash = (event: KeyboardEvent): void => {
      if (event.key !== '/' || (event.target as Element).closest('input, textarea, select, dialog')) return
      event.preventDefault()
      input.current?.focus()
    }
    addEventListener('keydown', focusOnSlash)
    return () => removeEventListener('keydown', focusOnSlash)
  }, [])

  const labelOf = (each: HandlerView): string => {
    const count = deadLettersOf(overview, each.id)
    return `${titleOf(each)}: ${count === undefined ? 'unknown' : figure(count)}`
  }
  const choose = (subscription: string): void => {
    location.hash = hrefOfSearch(subscription, search)
  }
  const submit = (event: Event): void => {
    event.preventDefault()
    if (!isBusy) onRead(draft)
  }
  return (
    <form class="fields" role="search" onSubmit={submit}>
      <label class="wide">
        Subscription
        <select value={handler.id} onChange={(event) => choose(event.currentTarget.value)}>
          {handlers.map((each) => (
            <option key={each.id} value={each.id}>
              {labelOf(each)}
            </option>
          ))}
        </select>
      </label>
      <label>
        Only where
        <select
          value={draft.field}
          onChange={({ currentTarget }) => setDraft({ ...draft, field: currentTarget.value as Search['field'] })}
        >
          {SEARCH_FIELDS.map((field) => (
            <option key={field} value={field}>
              {FIELD_TITLES[field]}
            </option>
          ))}
        </select>
      </label>
      <label class="wide">
        Text
        <input
          ref={input}
          type="search"
          placeholder="Leave empty for all letters"
          aria-keyshortcuts="/"
          maxLength={MAX_SEARCH_LENGTH}
          spellcheck={false}
          value={draft.text}
          onInput={({ currentTarget }) => setDraft({ ...draft, text: currentTarget.value })}
        />
      </label>
      <button class="primary" aria-disabled={isBusy}>
        Read dead letters
      </button>
    </form>
  )
}
