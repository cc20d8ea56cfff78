import type { Contract } from '@waybill/core'
import { copyForCodec, ignore, type Harness } from '@waybill/core/internal'
import { AsyncLocalStorage } from 'node:async_hooks'
import type { Activity } from './activity.js'
import type { Driver } from './driver.js'
import type { HostilePolicy } from './hostile/hostile-policy.js'
import { InjectedFault } from './hostile/injected-fault.js'
import type { Handled } from './hostile/rerun-counter.js'
import type { MessageLog } from './message-log.js'
import { SendCalls } from './send-calls.js'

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
  const handled = new WeakMap<AbortSignal, Handled>()
  return {
    clock: driver.clock,
    track: (work, what, interrupted) => activity.track(work, what, interrupted),
    register(handler) {
      log.subscribed(handler.subscription)
      hostile?.register(handler)
    },
    running(run, work, on) {
      handled.set(run, on)
      return currentRuns.run([run], work)
    },
    sending({ contract, payload, causationId }, receipt) {
      const running = (currentRuns.getStore() ?? []).flatMap((run) => handled.get(run) ?? [])
      const call = { contract, payload: copyOf(contract, payload) }
      receipt.then(({ id }) => {
        if (!hostile?.reruns.isRepeat(SendCalls.keyOf(contract, id), running, causationId)) log.calls.add(id, call)
      }, ignore)
    },
    isInjected: (fault) => fault instanceof InjectedFault,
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

/** The caller may change its payload later. What cannot be copied is not sent either. */
function copyOf(contract: Contract, payload: unknown): unknown {
  try {
    return contract.codec && copyForCodec(payload)
  } catch {
    return undefined
  }
}
