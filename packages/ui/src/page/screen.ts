import type { AppView, HandlerView, Overview } from '../protocol.js'
import type { Parameters } from './address.js'

export interface ScreenProps {
  readonly app: AppView
  readonly overview: Overview
  /** Whether the server has stopped answering, so that `overview` is old. */
  readonly isStale: boolean
  readonly parameters: Parameters
}

export function handlersOf({ routes }: AppView): HandlerView[] {
  return routes.flatMap(({ contracts }) => contracts.flatMap(({ handlers }) => handlers))
}

/** `undefined` if the count is unknown. */
export function deadLettersOf({ subscriptions }: Overview, subscription: string): number | undefined {
  return subscriptions.find(({ id }) => id === subscription)?.deadLetters
}
