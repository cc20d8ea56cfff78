import type { ConnectionContext, Resource, Transport } from 'waybill/transport'
import type { Trial } from '../trial/trial.js'

/** The resources that the trial's buses have inspected, in that order, and the transport that reaches them. A process has one trial. */
const resources = new Map<string, Resource>()
let lent: ConnectionContext | undefined
let deferred = false

/** `transport`, with all that its buses set up deleted when the trial ends. Call it before the bus is made. */
export function tidy(trial: Trial, transport: Transport): Transport {
  // Only the first call registers the clean-up, so that it runs after all buses have stopped.
  if (!deferred) trial.defer(() => deleteAll(transport))
  deferred = true
  return {
    ...transport,
    async connect(context) {
      lent = context
      const connection = await transport.connect(context)
      const { topology } = connection
      const inspect = topology.inspect.bind(topology)
      topology.inspect = (resource) => {
        resources.set(`${resource.kind} ${resource.name}`, resource)
        return inspect(resource)
      }
      return connection
    },
  }
}

/** Keeps the resources that exist so far, which another process will use and delete. */
export function keepLeftovers(): void {
  resources.clear()
}

async function deleteAll(transport: Transport): Promise<void> {
  if (lent === undefined) return
  const life = new AbortController()
  const connection = await transport.connect({ ...lent, signal: life.signal, lost: (error) => life.abort(error) })
  for (const resource of [...resources.values()].reverse()) await connection.topology.destroy(resource)
  await connection.close()
}
