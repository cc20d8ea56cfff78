import { ModuleRef, type LazyModuleLoader, type ModulesContainer } from '@nestjs/core'
import { WaybillError } from '@waybill/core'
import { discover } from './discovery.js'
import { HOST } from './tokens.js'

export function lazyBusError(): WaybillError {
  return new WaybillError('UNSUPPORTED', 'WaybillModule cannot be loaded lazily, since Nest would never start it.')
}

/** From now on `load()` rejects a module that brings handlers or a bus. It is wrapped, since Nest reports no lazy load. */
export function refuseLateHandlers(loader: LazyModuleLoader, modules: ModulesContainer): void {
  const booted = new Set(modules.values())
  const load = loader.load.bind(loader)
  loader.load = async (...given) => {
    const moduleRef = await load(...given)
    const others = [...modules.values()].filter((module) => !booted.has(module))
    const late = new Set(others.filter((module) => module.getProviderByKey(ModuleRef).instance === moduleRef))
    for (const { imports } of late) for (const each of imports) if (!booted.has(each)) late.add(each)
    if ([...late].some((module) => module.hasProvider(HOST))) throw lazyBusError()
    const titles = discover(late).handlers.map(({ title }) => title)
    if (titles.length === 0) return moduleRef
    const text = `${titles.join(', ')} would never run, since a bus takes no handler after its start.`
    throw new WaybillError('ALREADY_STARTED', `${text} Do not load the module lazily.`)
  }
}
