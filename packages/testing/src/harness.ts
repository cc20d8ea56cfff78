import type { Harness } from '@waybill/core/internal'
import { AsyncLocalStorage } from 'node:async_hooks'
import type { Activity } from './activity.js'
import type { Driver } from './driver.js'
import type { HostilePolicy } from './hostile/hostile-policy.js'
import type { MessageLog } from './message-log.js'

/** The parts of a kit that the buses report to. */
interface Observers {
  readonly activity: Activity
  readonly driver: Driver
  readonly log: MessageLog
  readonly hostile: HostilePolicy | undefined
}

/** The signals of the runs that wait for the current code. All kits share it, since each instance slows every promise. */
const currentRuns = new AsyncLocalStorage<readonly AbortSignal[]>()

export function createHarness({ activity, driver, log, hostile }: Observers): Harness {
  return {
    clock: driver.clock,
    track: (work, what, interrupted) => activity.track(work, what, interrupted),
    register(handler) {
      log.subscribed(handler.subscription)
      hostile?.register(handler)
    },
    running: (run, work) => currentRuns.run([run], work),
    entered(delivery) {
      driver.ran(delivery.message.type ?? 'unknown')
      hostile?.entered(delivery)
    },
    batching(runs, call) {
      const signals = runs.map(({ signal }) => signal)
      const deliveries = runs.map(({ delivery }) => delivery)
      const result = currentRuns.run(signals, call)
      hostile?.batchCalled(deliveries)
      return result
    },
    failed: (delivery) => hostile?.failed(delivery),
    requesting(reply, run) {
      // The context of a run outlives it, as in a listener of the bus's events.
      const runs = [...(currentRuns.getStore() ?? []), ...(run ? [run] : [])].filter((each) => !activity.hasEnded(each))
      activity.awaiting(reply, runs)
      if (runs.length === 0) void driver.seeThrough(reply)
    },
    parked(subscription, letter) {
      log.deadLettered(subscription, letter)
      hostile?.parked(subscription, letter)
    },
    unparked(failure) {
      log.removed(failure)
      hostile?.unparked(failure)
    },
  }
}
