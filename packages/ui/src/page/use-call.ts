import { useEffect, useState } from 'preact/hooks'
import type { Calls } from '../protocol.js'
import { call, type ApiError } from './api.js'

const RETRY_MS = 2000

export interface Answer<Value> {
  /** The latest, which stays when a later call fails. */
  readonly value?: Value | undefined
  readonly error?: ApiError | undefined
  /** Calls again now. */
  readonly refresh: () => void
}

export interface CallOptions<Value> {
  /** The wait before the next call. Default: there is none. */
  readonly everyMs?: (value: Value) => number
  /** While this is the same, the value stays until the next arrives. Default: a change of the request drops it. */
  readonly identity?: string
}

/** Makes a call that changes nothing, and repeats it while the server gives no answer. A hidden page calls no more. */
export function useCall<Name extends keyof Calls>(
  name: Name,
  request: Calls[Name][0],
  { everyMs, identity }: CallOptions<Calls[Name][1]> = {},
): Answer<Calls[Name][1]> {
  const json = JSON.stringify(request)
  const key = identity ?? json
  const [latest, setLatest] = useState<{ key?: string } & Omit<Answer<Calls[Name][1]>, 'refresh'>>({})
  const [round, setRound] = useState(0)
  const refresh = (): void => setRound((before) => before + 1)

  useEffect(() => {
    const ended = new AbortController()
    const { signal } = ended
    const callAgainIn = (ms: number): void => {
      const timer = setTimeout(() => {
        if (document.hidden) document.addEventListener('visibilitychange', refresh, { signal })
        else refresh()
      }, ms)
      signal.addEventListener('abort', () => clearTimeout(timer))
    }
    call(name, request).then(
      (value) => {
        if (signal.aborted) return
        setLatest({ key, value })
        if (everyMs) callAgainIn(everyMs(value))
      },
      (cause: unknown) => {
        if (signal.aborted) return
        const error = cause as ApiError
        setLatest((before) => ({ key, value: before.key === key ? before.value : undefined, error }))
        if (everyMs || error.status === undefined) callAgainIn(RETRY_MS)
      },
    )
    return () => ended.abort()
  }, [name, json, round])

  return latest.key === key ? { value: latest.value, error: latest.error, refresh } : { refresh }
}
