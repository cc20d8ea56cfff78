import type { AwsClient } from '../../client/aws-client.js'
import { unlessMissing } from '../../errors.js'
import { isExpired, successors } from './ttl-tag.js'

/**
 * Yields the names of the broadcast queues that start with `prefix`, other than `name`, whose TTL tag has run out. An
 * account gets few requests for tags, so with `next` a process looks only as far as the next live queue.
 */
export async function* findOrphans(
  aws: AwsClient,
  { name, prefix }: Record<'name' | 'prefix', string>,
  reach: 'next' | 'all',
): AsyncGenerator<string> {
  const urls = new Map<string, string>()
  let NextToken: string | undefined
  do {
    const page = await aws.sqs('ListQueues', { QueueNamePrefix: prefix, MaxResults: 1000, NextToken })
    for (const url of page.QueueUrls ?? []) urls.set(url.slice(url.lastIndexOf('/') + 1), url)
    NextToken = page.NextToken
  } while (NextToken)
  for (const other of successors(name, [...urls.keys()])) {
    const response = await aws.sqs('ListQueueTags', { QueueUrl: urls.get(other) }).catch(unlessMissing)
    const expired = isExpired(response?.Tags ?? {}, aws.serverTime())
    if (expired === true) yield other
    else if (expired === false && reach === 'next') return
  }
}
