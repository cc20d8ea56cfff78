import type { Transport } from '../transport/spi/transport.js'

/** The transports that a bus connects to for this one: itself, or the old and the new broker of a migration. */
export function brokersOf(transport: Transport): Transport[] {
  const { migration } = transport
  return migration === undefined ? [transport] : [migration.from, migration.to]
}

/** A broker's name and address, for errors and logs. */
export function brokerTitle({ name, address }: Pick<Transport, 'name' | 'address'>): string {
  return `${name} at ${address}`
}
