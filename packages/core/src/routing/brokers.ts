import { implementing } from '../support/options.js'
import type { Transport } from '../transport/spi/transport.js'

export const transportSchema = implementing<Transport>(
  'a transport, such as the awaited result of transportFromUrl()',
  'connect',
)

/** The transports that a bus connects to for this one: itself, or the old and the new broker of a migration. */
export function brokersOf(transport: Transport): Transport[] {
  const { migration } = transport
  return migration === undefined ? [transport] : [migration.from, migration.to]
}

/** A broker's name and address, for errors and logs. */
export function brokerTitle({ name, address }: Pick<Transport, 'name' | 'address'>): string {
  return `${name} at ${address}`
}

/** A program may make two transports for one broker. */
export function isSameBroker(
  a: Pick<Transport, 'name' | 'address'> | undefined,
  b: Pick<Transport, 'name' | 'address'> | undefined,
): boolean {
  return a?.name === b?.name && a?.address === b?.address
}
