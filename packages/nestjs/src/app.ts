import type { DynamicModule, Type } from '@nestjs/common'
import { AbstractHttpAdapter, ModulesContainer, NestFactory } from '@nestjs/core'
import { WaybillError } from '@waybill/core'
import { instancesOf } from './container.js'
import type { BusHost } from './host.js'
import type { Lifecycle } from './lifecycle.js'
import type { BusName } from './options.js'
import { DEFAULT_BUS, HOST, LIFECYCLE } from './tokens.js'

/** What `waybill --app` takes as a file's default export. */
export interface WaybillApp {
  readonly kind: 'nest-application'
}

/**
 * Gives the `waybill` command an application's bus. Nest makes the providers, but calls none of their lifecycle hooks,
 * so no cron job or worker starts and nothing is served. `name` picks one of several buses.
 */
export function waybillApp(module: Type | DynamicModule, { name = DEFAULT_BUS }: BusName = {}): WaybillApp {
  async function load(): Promise<object> {
    // An application context would run the hooks at once. An HTTP application waits for `init()`, which is never called.
    const app = await NestFactory.create(module, noHttp(), { logger: false, abortOnError: false })
    const modules = app.get(ModulesContainer)
    const host = instancesOf<BusHost>(modules, HOST).find((each) => each.name === name)
    if (host === undefined) {
      const wanted = name === DEFAULT_BUS ? 'without a name' : `named "${name}"`
      throw new WaybillError('INVALID_OPTIONS', `The module of waybillApp() imports no WaybillModule ${wanted}.`)
    }
    for (const lifecycle of instancesOf<Lifecycle>(modules, LIFECYCLE)) lifecycle.registerHandlers()
    // A provider's shutdown hooks rely on its start hooks, so they do not run either. The command ends its process.
    return { bus: host.bus, close: () => host.stop() }
  }
  return { kind: 'nest-application', [Symbol.for('waybill.load')]: load }
}

function noHttp(): AbstractHttpAdapter {
  return Object.assign(Object.create(AbstractHttpAdapter.prototype) as AbstractHttpAdapter, { initHttpServer() {} })
}
