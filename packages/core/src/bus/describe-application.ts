import { Cut } from '../migration/cut.js'
import { Router, type RoutingRule } from '../routing/router.js'
import { Events } from '../runtime/events.js'
import { HealthRegistry } from '../runtime/health.js'
import type { Runtime } from '../runtime/runtime.js'
import { dryRun } from '../sending/dry-run.js'
import { ignore } from '../support/async.js'
import type { Transport } from '../transport/spi/transport.js'
import type { Application } from './application-types.js'
import type { EngineSettings } from './engine.js'
import { connectOperator, onBroker } from './operator.js'
import { refusalsOf, requirementsOf } from './requirements.js'

type Settings = EngineSettings & { readonly routes: readonly RoutingRule[] }

/** A bus as the `waybill` command sees it. */
export function describeApplication(runtime: Runtime, settings: Settings, started: boolean): Application {
  const { service, namespace, provision } = runtime
  const { router, routes, sends, registrations, store } = settings
  return {
    service,
    namespace,
    transport: router.defaultTransport,
    transports: router.transports,
    routed: routes.flatMap(({ contracts }) => contracts),
    transportOf: (contract) => router.routeOf(contract).transport,
    brokerInUse(transport) {
      const { migration } = transport
      if (migration === undefined) return transport
      return new Cut(migration, runtime.clock).passedEverywhere ? migration.to : migration.from
    },
    withBrokers: (replace) => describeApplication(runtime, withBrokers(settings, replace), started),
    provision,
    hasStore: store !== undefined,
    started,
    sends: sends.map((contract) => ({ contract, channel: router.routeOf(contract).channel })),
    handlers: registrations.map((each) => ({
      ...each,
      contract: each.defaultHandler.contract,
      ignored: [...each.handlers.values()].flatMap(({ contract, handler }) => (handler === 'ignore' ? contract : [])),
    })),
    refusals(transport) {
      const routing = transport ? new Router(namespace, transport) : router
      return requirementsOf(routing, service, sends, registrations).flatMap((requirement) =>
        refusalsOf([requirement]).map(onBroker(requirement.transport, routing)),
      )
    },
    prepare: async (contract, payload, options) =>
      dryRun(router.routeOf(contract), contract, payload, options, runtime),
    connect({
      transport,
      store: withStore = transport === undefined,
      broker = true,
      only,
      allowUnreachable = false,
      logger = runtime.logger,
    } = {}) {
      // The application's listeners are its own code, so they hear nothing of what an operator does.
      const events = new Events(logger)
      const health = new HealthRegistry(runtime.clock, logger, ignore)
      const overrides = {
        router: transport ? new Router(namespace, transport) : router,
        store: withStore ? store : undefined,
      }
      return connectOperator(
        { ...runtime, logger, events, health },
        { ...settings, ...overrides },
        { only: broker ? only : [], allowUnreachable },
      )
    },
  }
}

/** Routes that shared a transport still do, since a bus keeps one link for each object. */
function withBrokers(settings: Settings, replace: (broker: Transport) => Transport): Settings {
  const { router } = settings
  const replaced = new Map(router.brokers.map((broker) => [broker, replace(broker)]))
  const next = (transport: Transport): Transport => replaced.get(transport) ?? transport
  for (const transport of router.transports) {
    const { migration } = transport
    if (migration === undefined) continue
    const sides = { from: next(migration.from), to: next(migration.to) }
    replaced.set(transport, { ...transport, migration: { ...migration, ...sides } })
  }
  const routes = settings.routes.map((rule) => ({ ...rule, transport: next(rule.transport) }))
  return { ...settings, routes, router: new Router(router.namespace, next(router.defaultTransport), routes) }
}
