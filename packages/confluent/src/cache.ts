import { CodecUnavailableError } from '@waybill/core'

const MAX_ENTRIES = 1000
const MAX_LOADING = 32

/** How long a failure is given again, so that a backlog of messages does not become a flood of requests. */
const FAILURE_MS = 1000

type Outcome<T> = { readonly value: T } | { readonly error: unknown; readonly until: number }

/** Remembers what `load` gives for the most recently used keys. Each key has one load at a time. */
export class Cache<Key, T> {
  readonly #load: (key: Key) => Promise<T>
  readonly #loading = new Map<Key, Promise<T>>()
  // Failures have a map of their own, so that a flood of bad keys displaces no value.
  readonly #values = new Map<Key, Outcome<T>>()
  readonly #failures = new Map<Key, Outcome<T>>()

  constructor(load: (key: Key) => Promise<T>) {
    this.#load = load
  }

  /** Calls `use` at once if the value is known. */
  with<Result>(key: Key, use: (value: T) => Result | Promise<Result>): Result | Promise<Result> {
    const known = this.#values.get(key) ?? this.#failures.get(key)
    if (known && 'value' in known) {
      keep(this.#values, key, known)
      return use(known.value)
    }
    if (known && performance.now() < known.until) throw known.error
    return (this.#loading.get(key) ?? this.#start(key)).then(use)
  }

  #start(key: Key): Promise<T> {
    if (this.#loading.size >= MAX_LOADING) {
      throw new CodecUnavailableError(`${MAX_LOADING} other schemas are being fetched from the registry`)
    }
    const loading = this.#load(key).finally(() => this.#loading.delete(key))
    this.#loading.set(key, loading)
    loading.then(
      (value) => keep(this.#values, key, { value }),
      (error: unknown) => keep(this.#failures, key, { error, until: performance.now() + FAILURE_MS }),
    )
    return loading
  }
}

/** Makes the key the newest of the map, and drops the oldest if there are too many. */
function keep<Key, T>(map: Map<Key, T>, key: Key, value: T): void {
  map.delete(key)
  map.set(key, value)
  if (map.size > MAX_ENTRIES) map.delete(map.keys().next().value as Key)
}
