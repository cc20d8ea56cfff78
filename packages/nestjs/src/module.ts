import { ConfigurableModuleBuilder, type DynamicModule, type Provider } from '@nestjs/common'
import { ModulesContainer } from '@nestjs/core'
import { parseOptions } from '@waybill/core/internal'
import { WaybillBus } from './bus.js'
import { getBusToken } from './inject.js'
import { WaybillHealthIndicator } from './health.js'
import { BusHost } from './host.js'
import { lifecycleModule } from './lifecycle.js'
import { busName, type BusName, type WaybillAsyncOptions, type WaybillOptions } from './options.js'
import { DEFAULT_BUS, HOST } from './tokens.js'

const { ConfigurableModuleClass, MODULE_OPTIONS_TOKEN } = new ConfigurableModuleBuilder<WaybillOptions>()
  .setFactoryMethodName('createWaybillOptions')
  .build()

/** Gives every module of an application a bus, and runs their decorated handlers on it. Import it once for each bus. */
export class WaybillModule {
  /** With options that are known when the module is defined. */
  static forRoot({ name, ...options }: WaybillOptions & BusName): DynamicModule {
    // Nest may serialise a value to identify its module, and a transport's URL can hold a password.
    return WaybillModule.forRootAsync({ name, useFactory: () => options })
  }

  /** With options that come from other providers, such as a configuration or a pool. */
  static forRootAsync({ name: given, ...options }: WaybillAsyncOptions): DynamicModule {
    const name = parseOptions(busName, given, 'name for WaybillModule')
    const { imports = [], providers = [] } = ConfigurableModuleClass.registerAsync(options)
    const host: Provider = {
      provide: HOST,
      inject: [MODULE_OPTIONS_TOKEN, ModulesContainer],
      useFactory: (settings: WaybillOptions, modules: ModulesContainer) => new BusHost(name, settings, modules),
    }
    const token = getBusToken(name)
    const exported: Provider[] = [{ provide: token, inject: [HOST], useFactory: ({ bus }: BusHost) => bus }]
    if (name === DEFAULT_BUS) {
      exported.push(
        { provide: WaybillBus, useExisting: token },
        {
          provide: WaybillHealthIndicator,
          inject: [token],
          useFactory: (bus: WaybillBus) => new WaybillHealthIndicator(bus),
        },
      )
    }
    return {
      module: WaybillModule,
      global: true,
      imports: [...imports, lifecycleModule],
      providers: [...providers, host, ...exported],
      exports: exported,
    }
  }
}
