import { ClientError } from '../errors.js'
import type { Broker, Exchange } from './broker.js'

type Api = Omit<Exchange['request'], 'encode'>

export function offersVersion(versions: Broker['versions'], { apiKey, apiVersion }: Api): boolean {
  const offered = versions[apiKey]
  return offered !== undefined && offered.minVersion <= apiVersion && apiVersion <= offered.maxVersion
}

/**
 * Throws unless the broker offers this version of a request. The broker itself would disconnect without giving a
 * reason.
 */
export function checkVersion(versions: Broker['versions'], api: Api): void {
  if (offersVersion(versions, api)) return
  const { apiName, apiKey, apiVersion } = api
  const offered = versions[apiKey]
  const offer = offered === undefined ? 'none' : `only versions ${offered.minVersion} to ${offered.maxVersion}`
  throw new ClientError(
    offered !== undefined && apiVersion < offered.minVersion ? 'version-dropped' : 'version-missing',
    `The client needs version ${apiVersion} of Kafka's ${apiName} request, and this broker offers ${offer}.`,
  )
}
