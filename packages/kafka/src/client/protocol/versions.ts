import { ClientError } from '../errors.js'
import type { Broker, Exchange } from './broker.js'

/**
 * Throws unless the broker offers this version of a request. The broker itself would disconnect without giving a
 * reason.
 */
export function checkVersion(
  versions: Broker['versions'],
  { apiName, apiKey, apiVersion }: Omit<Exchange['request'], 'encode'>,
): void {
  const offered = versions[apiKey]
  if (offered !== undefined && offered.minVersion <= apiVersion && apiVersion <= offered.maxVersion) return
  const offer = offered === undefined ? 'none' : `only versions ${offered.minVersion} to ${offered.maxVersion}`
  throw new ClientError(
    offered !== undefined && apiVersion < offered.minVersion ? 'version-dropped' : 'version-missing',
    `The client needs version ${apiVersion} of Kafka's ${apiName} request, and this broker offers ${offer}.`,
  )
}
