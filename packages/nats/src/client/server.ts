import type { ServerInfo } from 'nats'
import { WaybillError, type ConnectionContext } from 'waybill/transport'
import type { Settings } from '../options.js'
import { isOlder } from './versions.js'

/** Earlier servers repeat one message and hold back another when a redelivery does not fit a pull's byte limit. */
const FIRST_WITH_SMALL_PULLS = '2.10.16'

/** Earlier servers leave a consumer past the end of a stream that has lost its newest messages. */
const FIRST_THAT_MOVES_CONSUMERS_BACK = '2.14.0'

type Identity = Pick<ServerFacts, 'version' | 'isSingle'>

/** What a server's greeting tells of it. */
export interface ServerFacts {
  readonly version: string
  /** The limit on a message's headers and body together. */
  readonly maxPayload: number
  /** Whether a pull's byte limit may be less than the next message needs. */
  readonly takesSmallPulls: boolean
  /** Whether JetStream's server is likely to accept leaf nodes. No server tells a client for certain. */
  readonly hasLeafNodes: boolean
  /** Whether JetStream is in another domain, so that its answers cross a leaf node's connection. */
  readonly isRemote: boolean
  /** Whether this server has JetStream itself, and is in no cluster. */
  readonly isSingle: boolean
}

/** Throws `UNSUPPORTED` for a server that Waybill cannot use. */
export function describeServer(info: ServerInfo | undefined, { maxMessageBytes, domain }: Settings): ServerFacts {
  if (info === undefined) throw new Error('the server closed the connection')
  const { version } = info
  if (isOlder(version, '2.9.0')) {
    const problem = `The NATS server is version ${version}, and Waybill does not run on any before 2.9`
    throw new WaybillError('UNSUPPORTED', `${problem}. Use 2.14 or newer.`)
  }
  if (info.max_payload < maxMessageBytes) {
    throw new WaybillError(
      'UNSUPPORTED',
      `The NATS server's max_payload is ${info.max_payload} bytes, less than maxMessageBytes (${maxMessageBytes}). ` +
        'Raise max_payload, or lower maxMessageBytes to match.',
    )
  }
  const isRemote = domain !== undefined && !('domain' in info && info.domain === domain)
  return {
    version,
    maxPayload: info.max_payload,
    isRemote,
    isSingle: !isRemote && info.jetstream === true && info.cluster === undefined,
    takesSmallPulls: !isOlder(version, FIRST_WITH_SMALL_PULLS),
    hasLeafNodes: domain !== undefined || 'domain' in info || info.jetstream !== true,
  }
}

/** The ways in which this server or these settings can lose or repeat messages, beyond the usual ones. */
export function risksOf({ version, isSingle }: Identity, { sendTimeoutMs, duplicateWindowMs }: Settings): string[] {
  const risks: string[] = []
  if (isOlder(version, '2.10.23')) {
    risks.push(
      `Clusters of NATS before 2.10.23 have lost whole streams after crashes, and this is ${version}. Upgrade it`,
    )
  }
  if (version === '2.12.1') {
    risks.push('Clusters of NATS 2.12.1 have lost confirmed messages after faults on a minority of nodes. Upgrade it')
  }
  if (isSingle && isOlder(version, FIRST_THAT_MOVES_CONSUMERS_BACK)) {
    risks.push(
      `After a power cut or a full disk, a single NATS server before 2.14 can confirm new messages and never deliver them, and this is ${version}. Upgrade it`,
    )
  }
  if (isOlder(version, FIRST_WITH_SMALL_PULLS)) {
    risks.push(`On NATS before ${FIRST_WITH_SMALL_PULLS}, a backlog of large messages can get the bus cut off`)
  }
  if (sendTimeoutMs > duplicateWindowMs) {
    const times = `sendTimeoutMs (${sendTimeoutMs}) is above duplicateWindowMs (${duplicateWindowMs})`
    risks.push(`${times}, so a resend can store a message twice`)
  }
  return risks
}

const warned = new WeakMap<Settings, Set<string>>()

/** Logs each risk once for a transport, however often it connects. */
export function warnOfRisks(server: Identity, settings: Settings, { logger }: ConnectionContext): void {
  const known = warned.get(settings) ?? new Set()
  warned.set(settings, known)
  for (const risk of risksOf(server, settings)) {
    if (!known.has(risk)) logger.warn({ serverVersion: server.version }, risk)
    known.add(risk)
  }
}
