import { Router } from '../routing/router.js'
import { Events } from '../runtime/events.js'
import { HealthRegistry } from '../runtime/health.js'
import type { Runtime } from '../runtime/runtime.js'
import { dryRun } from '../sending/dry-run.js'
import { ignore } from '../support/async.js'
import type { Application } from './application-types.js'
import type { EngineSettings } from './engine.js'
import { connectOperator } from './operator.js'
import { refusalsOf, requirementsOf } from './requirements.js'

/** A bus as the `waybill` command sees it. */
export function describeApplication(runtime: Runtime, settings: EngineSettings, started: boolean): Application {
  const { service, namespace, provision } = runtime
  const { router, sends, registrations, store } = settings
  return {
    service,
    namespace,
    transport: router.defaultTransport,
    transports: router.transports,
    transportOf: (contract) => router.routeOf(contract).transport,
    provision,
    hasStore: store !== undefined,
    started,
    sends: sends.map((contract) => ({ contract, channel: router.routeOf(contract).channel })),
    handlers: registrations.flatMap((each) =>
      [...each.handlers.values()].map(({ contract }) => ({ ...each, contract })),
    ),
    refusals: (transport) => refusalsOf(requirementsOf(new Router(namespace, transport), sends, registrations)),
    prepare: async (contract, payload, options) =>
      dryRun(router.routeOf(contract), contract, payload, options, runtime),
    connect({ transport, store: withStore = transport === undefined, broker = true, logger = runtime.logger } = {}) {
      // The application's listeners are its own code, so they hear nothing of what an operator does.
      const events = new Events(logger)
      const health = new HealthRegistry(runtime.clock, logger, ignore)
      const overrides = {
        router: transport ? new Router(namespace, transport) : router,
        store: withStore ? store : undefined,
      }
      return connectOperator({ ...runtime, logger, events, health }, { ...settings, ...overrides }, broker)
    },
  }
}
