import { ignore, lifetime, systemClock, type Connection, type Transport } from '@waybill/core/transport'
import { onTestFinished } from 'vitest'

export const silentLogger = { debug: ignore, info: ignore, warn: ignore, error: ignore }

/** An adapter's connection without a bus, until the test ends. */
export function connectionTo(transport: Transport): Promise<Connection> {
  const life = lifetime()
  onTestFinished(() => life.abort())
  const { signal } = life
  return transport.connect({ service: 'test', logger: silentLogger, clock: systemClock, signal, lost: ignore })
}
