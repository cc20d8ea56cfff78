import { ignore, lifetime, systemClock, type Logger, type Topology, type Transport } from '@waybill/core/internal'

/** Works on the broker's resources over a connection of its own. */
export async function withTopology<T>(
  transport: Transport,
  work: (topology: Topology) => Promise<T>,
  warn: Logger['warn'] = ignore,
): Promise<T> {
  const controller = lifetime()
  try {
    const connection = await transport.connect({
      service: 'waybill-conformance',
      logger: { debug: ignore, info: ignore, warn, error: ignore },
      clock: systemClock,
      signal: controller.signal,
      lost: (error) => controller.abort(error),
      report: ignore,
    })
    const result = await work(connection.topology)
    await connection.close()
    return result
  } finally {
    controller.abort()
  }
}
