import assert from 'node:assert/strict'
import type { CaseContext } from '../context.js'
import type { FaultRun } from './fault-run.js'
import type { FaultProxy, NetworkFault } from './proxy.js'
import type { WorkerProcess } from './worker.js'

/** Sets a fault on one process's proxy, and waits until that has hit some traffic. */
export async function injectNetworkFault(
  run: FaultRun,
  child: WorkerProcess,
  fault: NetworkFault,
  hit: keyof FaultProxy['hits'],
): Promise<void> {
  const before = child.proxy.hits[hit]
  run.record({ type: 'fault', what: JSON.stringify(fault), victim: child.name })
  child.proxy.set(fault)
  if (fault.refuse) child.proxy.cut()
  await run.until(`the fault to fire: ${JSON.stringify(fault)}`, () => child.proxy.hits[hit] > before)
}

export function healNetwork(run: FaultRun, child: WorkerProcess, { cut }: { cut: boolean }): void {
  if (cut) child.proxy.cut()
  child.proxy.set({})
  run.record({ type: 'healed', what: 'the network', victim: child.name })
}

/** Kills the broker, and restarts it on its data after `whileDown`. */
export async function withBrokerDown(
  run: FaultRun,
  context: CaseContext,
  whileDown: () => Promise<unknown>,
): Promise<void> {
  const broker = context.environment.broker ?? assert.fail('The case has no broker of its own')
  run.record({ type: 'fault', what: 'the broker dies', victim: '*' })
  await broker.kill()
  await whileDown()
  await broker.restart()
  run.record({ type: 'healed', what: 'the broker is back', victim: '*' })
}
