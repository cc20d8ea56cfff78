import { wholeOf, type Transport } from '@waybill/core/internal'
import { distinctBrokers, type App } from '@waybill/operator'

/**
 * The broker that takes over the stranded rows of a contract. `undefined` if the application cannot tell: the row may be
 * another service's, which routes it elsewhere, or a command and an event may have its name.
 */
export function destinationOf({ application, known }: App, name: string): Transport | undefined {
  const { transports, transport } = application
  if (transports.length === 1) return application.brokerInUse(transport)
  const routes = known
    .filter((contract) => wholeOf(contract).name === name)
    .map((each) => application.transportOf(each))
  const [broker, ...others] = distinctBrokers(routes.map((each) => application.brokerInUse(each)))
  return others.length === 0 ? broker : undefined
}
