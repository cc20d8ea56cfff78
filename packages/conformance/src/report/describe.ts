import { adapterFor } from '@waybill/connect'
import { messageOf, parseBrokerUrl, WaybillError } from '@waybill/core/internal'
import { existsSync, readFileSync } from 'node:fs'
import { createRequire } from 'node:module'
import { arch, availableParallelism, cpus, totalmem, type } from 'node:os'
import { join } from 'node:path'
import { probeOf, transportOf, type Address } from '../target.js'
import { withTopology } from '../topology.js'
import { capabilitiesSchema, type Broker, type Setup } from './report.js'
import { redactorFor } from './text.js'

/** Connects once, so that a broker which is down fails here and not in every case. */
export async function describeTarget(target: Address, serverVersion?: string): Promise<Broker> {
  const url = parseBrokerUrl(target.url)
  const transport = await transportOf(target)
  const probe = await probeOf(target)
  const redact = redactorFor([target.url])
  const warnings: string[] = []
  try {
    await withTopology(
      transport,
      () => Promise.resolve(),
      (_, message) => warnings.push(redact(message)),
    )
    serverVersion ??= await probe.serverVersion?.()
  } catch (cause) {
    if (cause instanceof WaybillError) throw cause
    const message = `Cannot reach ${transport.name} at ${transport.address}: ${messageOf(cause)}`
    throw new WaybillError('BROKER_UNREACHABLE', redact(message), { cause })
  }
  return {
    id: target.adapter === undefined ? adapterFor(url).name : url.scheme,
    name: transport.name,
    serverVersion,
    client: probe.clientPackage && withVersion(probe.clientPackage, target.adapter ?? import.meta.url),
    emulator: probe.emulator ?? false,
    inProcess: probe.inProcess ?? false,
    capabilities: capabilitiesSchema.parse(JSON.parse(JSON.stringify(transport.capabilities))),
    native: probe.native ?? [],
    notes: probe.notes ?? {},
    ...(warnings.length > 0 && { warnings }),
  }
}

/** The host's name is left out, since reports get published. */
export function describeSetup(seed: number): Setup {
  const processor = `${availableParallelism()} × ${cpus()[0]?.model.trim() ?? 'CPU'}`
  const machine = `${type()} ${arch()}, ${processor}, ${Math.round(totalmem() / 2 ** 30)} GiB`
  return { date: new Date().toISOString(), seed, node: process.versions.node, machine }
}

/** Not every package exports its package.json, so this looks where Node would. */
function withVersion(name: string, importer: string): string {
  const folders = createRequire(importer).resolve.paths(name) ?? []
  const manifest = folders.map((folder) => join(folder, name, 'package.json')).find(existsSync)
  if (manifest === undefined) return name
  return `${name} ${(JSON.parse(readFileSync(manifest, 'utf8')) as { version: string }).version}`
}
