/** An existing queue or topic is named by its name, its ARN or, for a queue, its URL. This file reads the last two. */

/** Where a queue or topic is. What its address does not say is the transport's own. */
export interface Address {
  readonly name: string
  readonly account?: string | undefined
  readonly region?: string | undefined
  /** Absent for a plain name. */
  readonly service?: string | undefined
}

const ARN = /^arn:aws[a-z-]*:(?<service>sqs|sns):(?<region>[a-z0-9-]+):(?<account>\d{12}):(?<name>[^:]*)$/

/** Emulators put `queue`, and maybe the region, before the account or in its place. */
const QUEUE_URL =
  /^https?:\/\/(?<host>[\w.:[\]-]+)\/(?:queue\/(?:(?<region>[a-z]+(?:-[a-z0-9]+)+)\/)?)?(?:(?<account>\d{12})\/)?(?<name>[^/]*)$/i

/** `sqs.REGION.…`, also with `-fips` or behind a VPC endpoint's name, and the older `REGION.queue.amazonaws.com`. */
const REGION_IN_HOST = /(?:^|\.)sqs(?:-fips)?\.([a-z]+(?:-[a-z]+)+-\d+)\.|^([a-z]+(?:-[a-z]+)+-\d+)\.queue\./

/** Anything that is neither an ARN nor a queue's URL counts as a name. No request ever goes to a URL's host. */
export function addressOf(given: string): Address {
  const arn = ARN.exec(given)?.groups
  if (arn !== undefined) return { ...arn, name: arn.name ?? '' }
  const url = QUEUE_URL.exec(given)?.groups
  if (url === undefined) return { name: given }
  const host = url.host?.toLowerCase() ?? ''
  const [, current, older] = REGION_IN_HOST.exec(host) ?? []
  const region = url.region ?? current ?? older ?? (host === 'queue.amazonaws.com' ? 'us-east-1' : undefined)
  return { service: 'sqs', name: url.name ?? '', account: url.account, region }
}

/** Whether the address names an account, which may be another than the transport's. */
export function namesAccount(given: string): boolean {
  return addressOf(given).account !== undefined
}
