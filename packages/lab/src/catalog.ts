import { pinnedVersions } from '@waybill/containers/internal'
import { withChosenVersions } from './chosen-versions.js'

export {
  account,
  loopback as host,
  pinnedVersions,
  postgresArguments,
  redisArguments,
  urlOf,
  type ServerKind,
} from '@waybill/containers/internal'

/** The servers that `up` starts and that tests share. */
export const serverNames = ['kafka', 'rabbitmq', 'nats', 'sqs', 'postgres', 'redis'] as const

/** A shared server. `redis` is Valkey. */
export type ServerName = (typeof serverNames)[number]

/** What `startServer` can start: every shared server, `redis-server`, which is Redis itself, and `pgbouncer`. */
export const serverKinds = [...serverNames, 'redis-server', 'pgbouncer'] as const

/** The version of each server that the lab starts: the pinned one, unless `WAYBILL_LAB_VERSIONS` names another. */
export const versions = withChosenVersions(pinnedVersions, process.env.WAYBILL_LAB_VERSIONS)

/** The versions of what builds or runs a server, where the machine has nothing suitable. */
export const toolVersions = { go: '1.26.3', maven: '3.9.16', nodejs: '24.16.0', openjdk: '21.0.10' } as const
