import { SQSClient } from '@aws-sdk/client-sqs'
import { credentialsError } from '../errors.js'
import type { Settings } from '../options.js'

type Provider = SQSClient['config']['credentials']

/**
 * The user's credentials or the SDK's chain, cached and renewed by the SDK. A provider calls STS with the sockets of its
 * client, and `tls` is not meant for STS. So the provider gets a client of its own, which makes no other request.
 */
export function credentialsOf(
  { region, endpoint, credentials, clientOptions }: Settings,
  signal: AbortSignal,
): Provider {
  const owner = new SQSClient({ ...clientOptions, region, endpoint, credentials })
  if (clientOptions?.requestHandler === undefined) signal.addEventListener('abort', () => owner.destroy())
  // Unlike a wrapper function, a proxy keeps the provider's `invalidate`, by which the SDK drops expired credentials.
  return new Proxy(owner.config.credentials, {
    apply: (provide, _, args: Parameters<Provider>) =>
      provide(...args).catch((error: unknown) => Promise.reject(credentialsError(error))),
  })
}
