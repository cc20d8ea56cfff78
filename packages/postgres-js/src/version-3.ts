import { deferred, ignore, WaybillError } from '@waybill/core/internal'
import type { PoolSql, Reservation, Reserved } from './library.js'

/** One of the pool's places for a connection. It outlives its socket, and is not part of the public API. */
interface Slot {
  onclose: ((error: Error) => void) | null
  readonly reserved: { release: boolean } | null
  connect: (query: unknown) => void
  end: () => Promise<void>
  terminate(): void
}

type Request = ReturnType<typeof deferred<Reserved>>

/**
 * `sql.reserve` for postgres.js 3. When a connection closes, that version opens another for the first request in its
 * queue, and forgets the request if it is a reservation. So the oldest one asks again.
 */
export function reserverForVersion3(sql: PoolSql): () => Promise<Reservation> {
  // Version 3 then never hands out a new connection that `reserve` has asked for.
  if (!sql.options.fetch_types) {
    throw new WaybillError('INVALID_OPTIONS', 'With fetch_types: false, asPool() needs postgres.js 4.')
  }
  const waiting = new Set<Request>()
  const ask = (request: Request): void => {
    sql.reserve().then(
      (reserved) => (waiting.delete(request) ? request.resolve(reserved) : reserved.release()),
      (error: unknown) => waiting.delete(request) && request.reject(error),
    )
  }
  const { onclose } = sql.options
  sql.options.onclose = (id) => {
    const [oldest] = waiting
    if (oldest !== undefined) queueMicrotask(() => ask(oldest))
    onclose?.(id)
  }
  return () => {
    const request = deferred<Reserved>()
    waiting.add(request)
    ask(request)
    return request.promise.then(reservationOf)
  }
}

/**
 * Version 3 does not end a reservation when its socket closes, and would run the next statement on the slot's new socket,
 * outside the transaction. Nor can it close a reserved connection. Both are done here, on the slot itself.
 */
async function reservationOf(reserved: Reserved): Promise<Reservation> {
  const slot = await slotOf(reserved)
  let lost: Error | undefined
  const lose = (error: Error): void => {
    if (lost === undefined) skipAtEnd(slot)
    lost ??= error
  }
  slot.onclose = lose
  return {
    reserved,
    get lost() {
      return lost
    },
    end(destroy) {
      if (lost !== undefined || slot.reserved === null) return
      if (destroy) {
        lose(new Error('The connection has been closed.'))
        slot.terminate()
        return
      }
      lost = new Error('The connection has gone back to its pool.')
      // The slot now frees itself after its next statement. `release()` would keep it open past `max_lifetime`, and
      // `sql.end()` would then wait for it for ever.
      slot.reserved.release = false
      reserved.unsafe('').catch(ignore)
    },
  }
}

/** The slot shows itself when a statement is written to it. The answer to that statement is not waited for. */
function slotOf(reserved: Reserved): Promise<Slot> {
  return new Promise((resolve, reject) => {
    const onexecute = (slot: Slot): boolean => {
      resolve(slot)
      return true
    }
    reserved.unsafe('', [], { onexecute }).catch(reject)
  })
}

/** Until it connects again, a slot that closed during a statement takes that for running, and `sql.end()` would wait for it. */
function skipAtEnd(slot: Slot): void {
  const { end, connect } = slot
  slot.end = () => Promise.resolve()
  slot.connect = (query) => Object.assign(slot, { end, connect }).connect(query)
}
