// The servers of `npm run test:versions`, and the cases that each is given.
import type { Case } from '@waybill/conformance'
import { COSTS } from '@waybill/conformance/report'
import { QUICK_FAULTS } from '../integration-tests/conformance/quick-faults.js'
import type { BrokerName } from '../integration-tests/support/targets.js'

/** Something that a server does, and the cases that it affects. */
export interface Limitation {
  readonly reason: string
  /** Ids, in which `*` stands for any text. */
  readonly cases: readonly string[]
}

export interface OtherServer {
  readonly broker: BrokerName
  /** As `WAYBILL_LAB_VERSIONS` takes it. */
  readonly version: string
  /** Options to add to its URL's query. */
  readonly query?: string
  /** Whether it always gets the cases of `--all-faults`, as a documented minimum must. */
  readonly allFaults?: boolean
  /** Whether `start()` must refuse it. */
  readonly refused?: boolean
  /** Why it is below the documented minimum. These cases are run, and recorded as failed. */
  readonly fails?: readonly Limitation[]
  /** The faults of an emulator that make cases meaningless on it. These cases are not run. */
  readonly unfit?: readonly Limitation[]
}

const WARNS: Limitation = {
  reason: "The bus logs warnings about this version's known faults, where the case allows no output.",
  cases: ['draining.process-exits'],
}

export const OTHER_SERVERS: readonly OtherServer[] = [
  { broker: 'kafka', version: '3.3.2', allFaults: true },
  { broker: 'kafka', version: '3.9.1' },
  { broker: 'rabbitmq', version: '3.13.7', refused: true },
  { broker: 'rabbitmq', version: '4.1.3', allFaults: true },
  {
    broker: 'nats',
    version: '2.9.25',
    fails: [
      {
        reason:
          '`start()` refuses `maxBytes` on a command, since NATS before 2.10.29 may drop old commands at the cap.',
        cases: [
          'caps.cannot-change.command',
          'caps.rejects-commands.bytes.ordered',
          'caps.rejects-commands.bytes.unordered',
        ],
      },
      WARNS,
    ],
  },
  {
    broker: 'nats',
    version: '2.10.29',
    allFaults: true,
    fails: [
      {
        reason:
          'After a full disk and a restart, a server before 2.14 can leave a consumer past the end of its stream. ' +
          'It then confirms new messages and never delivers them.',
        cases: ['full-disk.under-load'],
      },
      WARNS,
    ],
  },
  { broker: 'nats', version: '2.14.0', allFaults: true },
  { broker: 'nats', version: '2.15.3' },
  {
    broker: 'sqs',
    version: 'moto-5.2.7',
    // On a busy machine, moto can take longer to answer than the default timeouts allow.
    query: 'connectTimeoutMs=60000&requestTimeoutMs=60000&sendTimeoutMs=120000',
    unfit: [
      {
        reason:
          'Its FIFO queues do not keep order. Two waiting polls get messages of one group at once, and when the visibility ' +
          'of three messages ends, the third comes back first. It also forgets a deduplication id when its message is deleted.',
        cases: [
          '*.ordered',
          'order.*',
          'channels.one-order',
          'batches.order',
          'batches.failed-item-survives',
          'parked-keys.*',
          'key-isolation.*',
          'existing.order',
          'leases.timeout-keeps-key',
          'stats.reading-is-harmless',
          'topology.unpartitioned-order',
        ],
      },
      {
        reason:
          'It is too slow for a deep backlog. 3,000 messages took over 7 minutes, and other cases then timed out.',
        cases: ['bounded.backlog.unordered', 'transient.flood'],
      },
      {
        reason: 'It takes U+FFFE and U+FFFF in a body, which AWS documents as refused.',
        cases: ['fidelity.body-escaping'],
      },
      {
        reason: 'The cases with faults check the order of FIFO queues too.',
        cases: QUICK_FAULTS,
      },
    ],
  },
]

/** Such as `kafka=3.9.1`, which is also the server's entry in `WAYBILL_LAB_VERSIONS`. */
export const keyOf = ({ broker, version }: Pick<OtherServer, 'broker' | 'version'>): string => `${broker}=${version}`

export function isNamedBy(pattern: string, id: string): boolean {
  return new RegExp(`^${pattern.replaceAll('.', '\\.').replaceAll('*', '.*')}$`).test(id)
}

/** The first of `limitations` that affects this case. */
export function limitationOf(limitations: readonly Limitation[] | undefined, id: string): Limitation | undefined {
  return limitations?.find(({ cases }) => cases.some((pattern) => isNamedBy(pattern, id)))
}

/**
 * `allFaults` takes every fault that needs no cluster, and not only those of `npm test`. It does not apply to an emulator
 * with known faults, whose fitness for the further cases nobody has judged.
 */
export function chooses({ unfit, allFaults }: OtherServer, { id, fault, guarantee }: Case): boolean {
  if (guarantee in COSTS || limitationOf(unfit, id)) return false
  return fault === undefined || (allFaults && unfit === undefined ? fault !== 'cluster' : QUICK_FAULTS.includes(id))
}
