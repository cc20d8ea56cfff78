import { SQSClient } from '@aws-sdk/client-sqs'
import { credentialsError } from '../errors.js'
import type { Settings } from '../options.js'

type Provider = SQSClient['config']['credentials']

/**
 * The user's credentials or the SDK's chain, cached and renewed by the SDK. A provider calls STS with the sockets of the
 * client that it belongs to, and `tls` is not meant for STS. So it belongs to a client that makes no request itself.
 */
export function credentialsOf(
  { region, endpoint, credentials, clientOptions }: Settings,
  signal: AbortSignal,
): Provider {
  const owner = new SQSClient({ ...clientOptions, region, endpoint, credentials })
  if (clientOptions?.requestHandler === undefined) signal.addEventListener('abort', () => owner.destroy())
  // A proxy keeps the properties by which the SDK drops cached credentials that AWS has refused.
  return new Proxy(owner.config.credentials, {
    apply: (provide, _, args: Parameters<Provider>) =>
      provide(...args).catch((error: unknown) => Promise.reject(credentialsError(error))),
  })
}
