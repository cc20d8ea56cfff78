import type { Transport } from '@waybill/core/internal'
import { brokersOf, isSameBroker, type Application } from '@waybill/core/operating'

/** A broker, as `--json` prints it. */
export type BrokerName = Pick<Transport, 'name' | 'address'>

export function nameOf({ name, address }: BrokerName): BrokerName {
  return { name, address }
}

export function distinctBrokers<Broker extends BrokerName>(brokers: readonly Broker[]): Broker[] {
  return brokers.filter((broker, index) => brokers.findIndex((each) => isSameBroker(each, broker)) === index)
}

/** Each broker once, both of a migration included, with the default first. */
export function allBrokers({ transports }: Application): Transport[] {
  return distinctBrokers(transports.flatMap(brokersOf))
}

/** The names and addresses of a `migrating` transport's brokers. */
export function brokersIn(transport: Transport): { from: BrokerName; to: BrokerName } {
  const { from = transport, to = transport } = transport.migration ?? {}
  return { from: nameOf(from), to: nameOf(to) }
}
