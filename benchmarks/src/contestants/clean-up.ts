import type { ConnectionContext, Resource, Transport } from 'waybill/transport'
import type { Trial } from '../trial/trial.js'

interface Leftovers {
  /** The resources that the trial's buses have inspected, in that order. */
  readonly resources: Map<string, Resource>
  lent?: ConnectionContext
}

/** By the broker's address. A process has one trial. */
const leftoversByBroker = new Map<string, Leftovers>()

/** `transport`, with all that its buses set up deleted when the trial ends. Call it before the bus is made. */
export function tidy(trial: Trial, transport: Transport): Transport {
  const leftovers: Leftovers = leftoversByBroker.get(transport.address) ?? { resources: new Map() }
  // Only a broker's first call registers the clean-up, so that it runs after all buses have stopped.
  if (!leftoversByBroker.has(transport.address)) trial.defer(() => deleteAll(transport, leftovers))
  leftoversByBroker.set(transport.address, leftovers)
  return {
    ...transport,
    async connect(context) {
      leftovers.lent = context
      const connection = await transport.connect(context)
      const { topology } = connection
      const inspect = topology.inspect.bind(topology)
      topology.inspect = (resource) => {
        leftovers.resources.set(`${resource.kind} ${resource.name}`, resource)
        return inspect(resource)
      }
      return connection
    },
  }
}

/** Keeps the resources that exist so far, which another process will use and delete. */
export function keepLeftovers(): void {
  for (const { resources } of leftoversByBroker.values()) resources.clear()
}

async function deleteAll(transport: Transport, { resources, lent }: Leftovers): Promise<void> {
  if (lent === undefined) return
  const life = new AbortController()
  const connection = await transport.connect({ ...lent, signal: life.signal, lost: (error) => life.abort(error) })
  for (const resource of [...resources.values()].reverse()) await connection.topology.destroy(resource)
  await connection.close()
}
