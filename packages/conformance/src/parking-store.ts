import type { Store } from '@waybill/core'
import type { ReceivedMessage } from '@waybill/core/internal'
import type { KeyLease, Letter, Parkable, ParkedKeys, ParkedLetter } from '@waybill/core/storage'
import { inboxOnly } from './inbox.js'

interface Row {
  readonly position: string
  readonly message: ReceivedMessage
  /** Set while the message is a dead letter. */
  readonly letter?: Letter
}

interface ParkedKey {
  /** In order, by their fingerprints, which are also their positions. */
  readonly rows: Map<string, Row>
  leased: boolean
}

/** A store that parks keys in memory, so that cases about the broker's part in parking need no Postgres. */
export function parkingStore(): Store {
  const store = inboxOnly()
  const bySubscription = new Map<string, ParkedKeys>()
  const parkedKeys = (subscription: string): ParkedKeys => {
    const keys = bySubscription.get(subscription) ?? new MemoryParkedKeys()
    bySubscription.set(subscription, keys)
    return keys
  }
  return { ...store, open: (context) => ({ ...store.open(context), parkedKeys }) }
}

/** One subscription's parked keys, for buses in one process. None of them dies, so no lease ever runs out. */
class MemoryParkedKeys implements ParkedKeys {
  readonly canRenew = false
  private readonly keys = new Map<string, ParkedKey>()

  lookUp(keys: readonly string[]): ReturnType<ParkedKeys['lookUp']> {
    return Promise.resolve(keys.map((key) => ({ parked: this.keys.has(key) })))
  }

  /** It keeps no record of a purge, which matters only if a worker dies. */
  wasPurged(): Promise<boolean> {
    return Promise.resolve(false)
  }

  park({ message, fingerprint }: Parkable<Letter>): Promise<void> {
    const parked = this.keys.get(message.key) ?? { rows: new Map(), leased: false }
    this.keys.set(message.key, parked)
    add(parked, fingerprint, { message, letter: message })
    return Promise.resolve()
  }

  append({ message, fingerprint }: Parkable): Promise<boolean> {
    const parked = this.keys.get(message.key)
    if (parked !== undefined) add(parked, fingerprint, { message })
    return Promise.resolve(parked !== undefined)
  }

  take(limit: number): Promise<KeyLease[]> {
    const free = [...this.keys].filter(([, { rows, leased }]) => !leased && ![...rows.values()].some(isLetter))
    return Promise.resolve(free.slice(0, limit).map(([key, parked]) => this.lease(key, parked)))
  }

  async *letters(): AsyncIterable<readonly ParkedLetter[]> {
    yield await Promise.resolve([...this.keys.values()].flatMap(lettersOf))
  }

  stats(): ReturnType<ParkedKeys['stats']> {
    const rows = [...this.keys.values()].flatMap((parked) => [...parked.rows.values()])
    const deadLetters = rows.filter(isLetter).length
    const parkedMessages = rows.length - deadLetters
    return Promise.resolve({ parkedKeys: this.keys.size, parkedMessages, oldestParkedAgeMs: 0, deadLetters })
  }

  private lease(key: string, parked: ParkedKey): KeyLease {
    const { rows } = parked
    parked.leased = true
    return {
      crashes: 0,
      read: (limit) =>
        Promise.resolve([...rows.values()].slice(0, limit).map((row) => ({ ...row, ignoreExpiry: false }))),
      renew: () => Promise.resolve(true),
      remove(positions) {
        for (const position of positions) rows.delete(position)
        return Promise.resolve()
      },
      fail(position, letter) {
        rows.set(position, { position, message: letter, letter })
        return Promise.resolve(true)
      },
      release: () => {
        parked.leased = false
        if (rows.size === 0) this.keys.delete(key)
        return Promise.resolve()
      },
    }
  }
}

function isLetter(row: Row): row is Row & { letter: Letter } {
  return row.letter !== undefined
}

function add({ rows }: ParkedKey, fingerprint: Uint8Array, row: Omit<Row, 'position'>): void {
  const position = Buffer.from(fingerprint).toString('hex')
  if (!rows.has(position)) rows.set(position, { ...row, position })
}

function lettersOf({ rows }: ParkedKey): ParkedLetter[] {
  return [...rows.values()].filter(isLetter).map((row) => {
    const { position } = row
    const unlessChanged = (change: () => unknown): Promise<boolean> => {
      const unchanged = rows.get(position) === row
      if (unchanged) change()
      return Promise.resolve(unchanged)
    }
    return {
      message: row.letter,
      parked: rows.size - 1,
      resume: (message) => unlessChanged(() => rows.set(position, { position, message })),
      remove: () => unlessChanged(() => rows.delete(position)),
    }
  })
}
