import { describe, expect, it } from 'vitest'
import { event, type Bus } from 'waybill'
import type { Resource, Topology, Transport } from 'waybill/transport'
import { advance, AT_LEAST_ONCE, Happened, never, rig, settle, step, tampered, until, useRig } from './rig.js'

useRig()

const INTERVAL_MS = 60_000
const SPACING_MS = 1000

interface Routes {
  readonly transport: Transport
  /** The names of those that exist. */
  readonly present: Set<string>
  readonly checks: { name: string; at: number }[]
  /** Stands in for the answer to a check. */
  fault?: (() => Promise<never>) | undefined
}

/** The memory broker, with one more resource for each subscription, whose deletion no consumer notices. */
function withRoutes(): Routes {
  const stateOf = ({ name }: Resource): 'present' | 'missing' => (routes.present.has(name) ? 'present' : 'missing')
  const extend = (real: Topology): Topology => ({
    ...real,
    planSubscription: (subscription) => [
      ...real.planSubscription(subscription),
      { kind: 'route', name: subscription.name, role: 'support', watched: true },
    ],
    inspect: async (each) => (each.kind === 'route' ? { state: stateOf(each) } : real.inspect(each)),
    apply: async (each) => (each.kind === 'route' ? void routes.present.add(each.name) : real.apply(each)),
    destroy: async (each) => (each.kind === 'route' ? void routes.present.delete(each.name) : real.destroy(each)),
    watch: {
      intervalMs: INTERVAL_MS,
      spacingMs: SPACING_MS,
      check(resource) {
        routes.checks.push({ name: resource.name, at: performance.now() })
        return routes.fault?.() ?? Promise.resolve(stateOf(resource))
      },
    },
  })
  const transport = tampered((real) => ({ topology: extend(real.topology) }))
  const routes: Routes = { transport, present: new Set(), checks: [] }
  return routes
}

/** In this mode a subscription has no crash log, which a bus with `provision: false` would miss. */
function subscribe(bus: Bus, contract = Happened): ReturnType<Bus['subscribe']> {
  return bus.subscribe(contract, { delivery: 'at-most-once' }, () => undefined)
}

describe('a resource that is deleted with no error', () => {
  it.each([false, true])('is restored, and its group hears of the gap once (paused: %s)', async (paused) => {
    const routes = withRoutes()
    const { bus, record, logs } = rig({ transport: routes.transport })
    const gaps = record('gap')
    const subscription = subscribe(bus)
    await bus.start()
    if (paused) subscription.pause()
    routes.present.clear()
    await until(() => gaps.length > 0, 1000)
    expect(routes.present.size).toBe(1)
    await advance(3 * INTERVAL_MS)
    expect(gaps).toMatchObject([{ contract: 'happened', group: 'tests' }])
    expect(logs.filter(({ level }) => level === 'warn')).toMatchObject([{ fields: { kind: 'route' } }])
    expect(bus.health().status).toBe('healthy')
  })

  it('shows in health() with provision: false, until someone restores it', async () => {
    const routes = withRoutes()
    const creator = rig({ transport: routes.transport }).bus
    subscribe(creator)
    await creator.start()
    await creator.stop()
    const { bus, record } = rig({ transport: routes.transport, provision: false })
    const gaps = record('gap')
    subscribe(bus)
    await bus.start()
    const [name = ''] = routes.present
    routes.present.clear()
    await until(() => bus.health().status === 'unhealthy', 1000)
    expect(bus.health().problems[0]?.message).toContain(`the route ${name} is missing`)
    expect([routes.present.size, gaps.length]).toEqual([0, 0])

    routes.present.add(name)
    await advance(10_000)
    expect([bus.health().status, gaps.length]).toEqual(['healthy', 1])
  })

  it.each([
    ['fails', () => Promise.reject(new Error('throttled'))],
    ['hangs', never],
  ])('is not presumed when a check %s, and is found by a later one', async (_, fault) => {
    const routes = withRoutes()
    const { bus, record } = rig({ transport: routes.transport })
    subscribe(bus)
    await bus.start()
    const [gaps, changes] = [record('gap'), record('health')]
    routes.fault = fault
    await until(() => routes.checks.length === 3, 1000)
    expect([gaps, changes]).toEqual([[], []])
    routes.fault = undefined
    routes.present.clear()
    await until(() => gaps.length === 1, 1000)
  })

  it("is restored for a broadcast, but not while it is paused or after its bus's stop", async () => {
    const routes = withRoutes()
    const { bus, record } = rig({ transport: routes.transport })
    const gaps = record('gap')
    const subscription = bus.subscribe(Happened, { ...AT_LEAST_ONCE, broadcast: true }, () => undefined)
    await bus.start()
    routes.present.clear()
    await until(() => gaps.length === 1, 1000)
    expect(routes.present.size).toBe(1)

    subscription.pause()
    routes.checks.length = 0
    await advance(3 * INTERVAL_MS)
    await bus.stop()
    await advance(3 * INTERVAL_MS)
    expect([routes.checks, routes.present.size]).toEqual([[], 0])
  })

  it('is looked for in each of 200 subscriptions, one check at a time and spaced apart', async () => {
    const { transport, checks } = withRoutes()
    const { bus } = rig({ transport })
    for (let n = 0; n < 200; n++) subscribe(bus, event(`happened-${n}`, { schema: step }))
    await bus.start()
    await settle()
    await advance(INTERVAL_MS / 2 - 1)
    expect(checks).toEqual([])
    await advance(INTERVAL_MS + 400 * SPACING_MS)
    expect(new Set(checks.map(({ name }) => name)).size).toBe(200)
    const pauses = checks.slice(1).map(({ at }, index) => at - (checks[index]?.at ?? 0))
    expect(Math.min(...pauses)).toBeGreaterThanOrEqual(SPACING_MS)
  })
})
