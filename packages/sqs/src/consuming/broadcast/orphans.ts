import { ListQueuesCommand, ListQueueTagsCommand } from '@aws-sdk/client-sqs'
import type { AwsClient } from '../../client/aws-client.js'
import { unlessMissing } from '../../errors.js'
import { isExpired, successors } from './ttl-tag.js'

/** One process's broadcast queue, and the start of the names of the others' for the same event. */
export interface Sweeper {
  readonly queue: string
  readonly prefix: string
}

/**
 * Yields the broadcast queues that nobody marks any more. An account gets few requests for tags, so as a rule each
 * process looks only as far as the next one that is alive.
 */
export async function* findOrphans(
  aws: AwsClient,
  { queue, prefix }: Sweeper,
  reach: 'next' | 'all',
): AsyncGenerator<string> {
  const urls = await listQueues(aws, prefix)
  for (const name of successors(queue, [...urls.keys()])) {
    const command = new ListQueueTagsCommand({ QueueUrl: urls.get(name) })
    const answer = await aws.persistentRequest((options) => aws.sqs.send(command, options)).catch(unlessMissing)
    const abandoned = isExpired(answer?.Tags ?? {}, aws.serverTime())
    if (abandoned === true) yield name
    else if (abandoned === false && reach === 'next') return
  }
}

/** URLs by name. */
async function listQueues(aws: AwsClient, QueueNamePrefix: string): Promise<Map<string, string>> {
  const urls = new Map<string, string>()
  let NextToken: string | undefined
  do {
    const command = new ListQueuesCommand({ QueueNamePrefix, MaxResults: 1000, NextToken })
    const page = await aws.persistentRequest((options) => aws.sqs.send(command, options))
    for (const url of page.QueueUrls ?? []) urls.set(url.slice(url.lastIndexOf('/') + 1), url)
    NextToken = page.NextToken
  } while (NextToken)
  return urls
}
