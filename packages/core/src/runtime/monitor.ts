import { promiseTry, ignore } from '../support/async.js'
import { sleep, type Clock } from '../support/clock.js'

const PING_INTERVAL_MS = 2000

/**
 * Pings until `signal` aborts, so that `health()` is right for an idle bus too. `report` gets an error or `undefined`.
 */
export async function monitor(
  ping: () => Promise<void>,
  { clock, signal, report }: { clock: Clock; signal: AbortSignal; report: (error: unknown) => void },
): Promise<void> {
  const isActive = (): boolean => !signal.aborted
  for (let failure: unknown; isActive();) {
    report(failure)
    await sleep(clock, PING_INTERVAL_MS, signal, 'routine')
    if (isActive()) failure = await promiseTry(ping).then(ignore, (error: unknown) => error ?? 'the ping failed')
  }
}
