import type { Resource, Subscription, Topology } from '@waybill/core/internal'
import { setTimeout as delay } from 'node:timers/promises'
import type { CaseContext } from './context.js'
import { withTopology } from './topology.js'
import { until } from './wait.js'

const POLL_MS = 500
/** The time that the other subscribers may take to start, on a busy machine. */
const STARTS_MS = 30_000

/** What a broadcast subscription has on the broker now. An adapter may need nothing there at all. */
export function broadcastResourcesOf(context: CaseContext, subscription: Subscription): Promise<string[]> {
  return withTopology(context.transport, (topology) => present(topology, subscription))
}

/**
 * Waits until the resources of a broadcast subscription that has just lost its consumer are deleted. An adapter may
 * delete them only when another subscriber starts, so this calls `startAnother` once in each `lingerMs`.
 */
export function untilBroadcastDeleted(
  context: CaseContext,
  subscription: Subscription,
  startAnother: () => Promise<unknown>,
): Promise<void> {
  const { lingerMs = 0 } = subscription.broadcast ?? {}
  let startedAt = performance.now()
  let left: string[] = []
  return withTopology(context.transport, (topology) =>
    until(
      () => `the leftovers to go: ${left.join(', ')}`,
      async () => {
        await delay(POLL_MS)
        left = await present(topology, subscription)
        if (left.length > 0 && performance.now() - startedAt > lingerMs + 2 * POLL_MS) {
          await startAnother()
          startedAt = performance.now()
        }
        return left.length === 0
      },
      3 * lingerMs + STARTS_MS,
    ),
  )
}

async function present(topology: Topology, subscription: Subscription): Promise<string[]> {
  const own = topology.planSubscription(subscription).filter(({ role, existing }) => role !== 'support' && !existing)
  const name = async (resource: Resource): Promise<string[]> =>
    (await topology.inspect(resource)).state === 'missing' ? [] : [`${resource.kind} ${resource.name}`]
  return (await Promise.all(own.map(name))).flat()
}
