import {
  ignore,
  lifetime,
  systemClock,
  type Connection,
  type Resource,
  type Topology,
  type Transport,
} from '@waybill/core/internal'
import { onTestFinished } from 'vitest'

export { withTopology } from '../../packages/conformance/src/topology.js'

export const silentLogger = { debug: ignore, info: ignore, warn: ignore, error: ignore }

/** An adapter's connection without a bus, until the test ends. A `concurrent` test must pass its context. */
export function connectionTo(transport: Transport, test = { onTestFinished }): Promise<Connection> {
  const life = lifetime()
  test.onTestFinished(() => life.abort())
  return connect(transport, life.signal)
}

/** `transport`, which deletes after the test what its buses have created. Call it before making them, so that they stop before the deletion. */
export function clearedAfterTest(transport: Transport): Transport {
  const created: Resource[] = []
  onTestFinished(async () => {
    const life = lifetime()
    try {
      const { topology } = await connect(transport, life.signal)
      for (const resource of created.toReversed()) await topology.destroy(resource).catch(ignore)
    } finally {
      life.abort()
    }
  })
  return beforeEachCreation(transport, (resource) => created.push(resource))
}

/** `transport`, which waits for `act` before it creates a resource. */
export function beforeEachCreation(transport: Transport, act: (resource: Resource) => unknown): Transport {
  return {
    ...transport,
    async connect(context) {
      const connection = await transport.connect(context)
      const { topology } = connection
      const apply = async (resource: Resource): Promise<void> => {
        await act(resource)
        await topology.apply(resource)
      }
      return { ...connection, topology: Object.assign(Object.create(topology) as Topology, { apply }) }
    },
  }
}

/** `transport`, and a way to break its newest connection, which ends that connection's leases. */
export function breakable(transport: Transport): { transport: Transport; disconnect: () => void } {
  let lost: (error: Error) => void = ignore
  return {
    transport: {
      ...transport,
      connect(context) {
        lost = (error) => context.lost(error)
        return transport.connect(context)
      },
    },
    disconnect: () => lost(new Error('the test broke the connection')),
  }
}

/** `transport`, whose broker cannot be reached. */
export function unreachable(transport: Transport): Transport {
  return { ...transport, connect: () => Promise.reject(new Error('the test refused the connection')) }
}

/** `transport`, which stores nothing while `status` gives an answer for its sends. */
export function answering(transport: Transport, status: () => 'refused' | 'invalid' | undefined): Transport {
  return {
    ...transport,
    async connect(context) {
      const connection = await transport.connect(context)
      const send: typeof connection.send = (channel, batch) => {
        const answer = status()
        if (answer === undefined) return connection.send(channel, batch)
        return Promise.resolve(batch.map(() => ({ status: answer, cause: new Error('the test says so') })))
      }
      return { ...connection, send }
    },
  }
}

function connect(transport: Transport, signal: AbortSignal): Promise<Connection> {
  return transport.connect({
    service: 'test',
    logger: silentLogger,
    clock: systemClock,
    signal,
    lost: ignore,
    report: ignore,
  })
}
