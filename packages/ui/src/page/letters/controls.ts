import type { Change, ReadRequest, Search, Selection } from '../../protocol.js'
import { hrefOf, type Parameters } from '../address.js'

/** A change that waits for the operator's confirmation. */
export interface Proposal {
  readonly action: Change
  readonly selection: Selection
  /** Which letters they are, for people. */
  readonly description: string
  readonly payload?: string
}

/** What each part of a listing may know and do. */
export interface Controls {
  readonly allowChanges: boolean
  /** Whether a read or a change is under way. */
  readonly isBusy: boolean
  readonly search: Search
  readonly parameters: Parameters
  readonly read: (search: Search, page?: ReadRequest['page']) => void
  readonly propose: (proposal: Proposal) => void
}

export const FIELD_TITLES: Record<Search['field'], string> = {
  any: 'Anything contains',
  id: 'Id is',
  key: 'Key is',
  correlation: 'Correlation id is',
  payload: 'Payload contains',
  ref: 'Ref is',
}

/** Empty without a search. */
export function describeSearch({ field, text }: Search): string {
  return text === '' ? '' : ` where ${FIELD_TITLES[field].toLowerCase()} “${text}”`
}

export function hrefOfSearch(subscription: string, search: Search): string {
  return hrefOf('dead-letters', { subscription, ...(search.text !== '' && search) })
}
