import { WaybillError } from '@waybill/core/transport'
import type { Broker, Exchange } from './broker.js'

/** Throws unless the broker offers this version of a request. A broker would hang up on it, and give no reason. */
export function checkVersion(
  versions: Broker['versions'],
  { apiName, apiKey, apiVersion }: Omit<Exchange['request'], 'encode'>,
): void {
  const offered = versions[apiKey]
  if (offered !== undefined && offered.minVersion <= apiVersion && apiVersion <= offered.maxVersion) return
  const offer = offered === undefined ? 'none' : `only versions ${offered.minVersion} to ${offered.maxVersion}`
  const reason =
    offered !== undefined && apiVersion < offered.minVersion
      ? 'The broker has dropped that version, so it needs a newer Waybill.'
      : 'Apache Kafka has it from 2.3 on. A service that implements only part of the protocol, such as Azure Event ' +
        'Hubs, may lack it, and Waybill cannot run there.'
  throw new WaybillError(
    'UNSUPPORTED',
    `Waybill needs version ${apiVersion} of Kafka's ${apiName} request, and this broker offers ${offer}. ${reason}`,
  )
}
