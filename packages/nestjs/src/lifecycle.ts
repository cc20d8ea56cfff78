import type { DynamicModule, OnApplicationBootstrap, OnApplicationShutdown, OnModuleDestroy } from '@nestjs/common'
import { LazyModuleLoader, ModulesContainer } from '@nestjs/core'
import { WaybillError } from '@waybill/core'
import { instancesOf } from './container.js'
import { allDeclarations, idOf, titleOf } from './declarations.js'
import { discover, type Discovery } from './discovery.js'
import type { BusHost } from './host.js'
import { lazyBusError, refuseLateHandlers } from './lazy-modules.js'
import { DEFAULT_BUS, HOST, LIFECYCLE } from './tokens.js'

class WaybillLifecycleModule {}

/**
 * Every bus's module imports this one object, so an application has it once. It must not be global, and no provider may
 * inject from it: Nest 12 would then call its hooks with those of the global modules.
 */
export const lifecycleModule: DynamicModule = {
  module: WaybillLifecycleModule,
  providers: [
    {
      provide: LIFECYCLE,
      inject: [ModulesContainer, LazyModuleLoader],
      useFactory: (modules: ModulesContainer, loader: LazyModuleLoader) => new Lifecycle(modules, loader),
    },
  ],
}

/** Starts the application's buses after every other module's bootstrap, and drains them before any other module closes. */
export class Lifecycle implements OnApplicationBootstrap, OnModuleDestroy, OnApplicationShutdown {
  constructor(
    private readonly modules: ModulesContainer,
    private readonly loader: LazyModuleLoader,
  ) {
    // Nest starts modules by falling distance from the root, and closes them in reverse. It has no option for that order,
    // and the root, whose distance is 1, would close its pools first. A lazy module is never given a distance.
    for (const module of modules.values()) {
      if (module.metatype !== WaybillLifecycleModule) continue
      if (module.distance === 0) throw lazyBusError()
      module.distance = -1
    }
  }

  private get hosts(): BusHost[] {
    return instancesOf<BusHost>(this.modules, HOST)
  }

  /** Gives each decorated handler to its bus, and throws for one that would never run. */
  registerHandlers(): void {
    const { hosts } = this
    const discovery = discover(this.modules.values())
    checkBusNames(hosts, discovery)
    for (const host of hosts) host.register(discovery.handlers)
    if (!hosts.some((host) => host.allowsUnusedHandlers)) checkAllUsed(discovery)
  }

  async onApplicationBootstrap(): Promise<void> {
    try {
      this.registerHandlers()
      refuseLateHandlers(this.loader, this.modules)
      // A handler of one bus may send on another.
      await this.onAll((host) => host.connect())
      await this.onAll((host) => host.startHandlers())
    } catch (error) {
      // Nest calls no further hook after a failed boot.
      await this.onAll((host) => host.stop())
      throw error
    }
  }

  /** The first hook of a shutdown. HTTP is still served, so the buses go on sending. */
  onModuleDestroy(): Promise<void> {
    return this.onAll((host) => host.drain())
  }

  /** Nest has closed its HTTP server by now. */
  onApplicationShutdown(): Promise<void> {
    return this.onAll((host) => host.stop())
  }

  private async onAll(work: (host: BusHost) => Promise<void>): Promise<void> {
    await Promise.all(this.hosts.map(work))
  }
}

function checkBusNames(hosts: readonly BusHost[], { handlers }: Discovery): void {
  const names = hosts.map(({ name }) => name)
  const describe = (name: string): string => (name === DEFAULT_BUS ? 'with no name' : `named "${name}"`)
  const repeated = names.find((name, index) => names.indexOf(name) < index)
  if (repeated !== undefined) {
    const fix = 'Import WaybillModule once, since it is global, or give each bus a name of its own.'
    throw new WaybillError('INVALID_OPTIONS', `The application has two buses ${describe(repeated)}. ${fix}`)
  }
  const stray = handlers.find(({ declaration }) => !names.includes(declaration.bus))
  if (stray === undefined) return
  const problem = `${stray.title} is for a bus ${describe(stray.declaration.bus)}, which the application lacks.`
  throw new WaybillError('INVALID_OPTIONS', `${problem} Give the handler's bus option the name of a WaybillModule.`)
}

function checkAllUsed({ used }: Discovery): void {
  const unused = allDeclarations().filter((declaration) => !used.has(idOf(declaration)))
  if (unused.length === 0) return
  const problem = `${[...new Set(unused.map(titleOf))].join(', ')} would never run, since no module provides the class.`
  const fix =
    "Add it to a module's providers. If another process runs it, give WaybillModule allowUnusedHandlers: true."
  throw new WaybillError('INVALID_OPTIONS', `${problem} ${fix}`)
}
