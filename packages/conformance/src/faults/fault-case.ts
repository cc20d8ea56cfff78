import type { Transport } from '@waybill/core'
import { ignore, crashLogOf, planOf, subscriptionOf } from '@waybill/core/internal'
import { mkdtemp, rm } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import type { Case } from '../case.js'
import type { CaseContext } from '../context.js'
import { withTopology } from '../topology.js'
import { groupsOf, seededRandom, type Flavour, type Group, type HandlerConfig, type RunConfig } from './config.js'
import { lastSteps } from './counterexample.js'
import { Database } from './database.js'
import { FaultRun } from './fault-run.js'
import { RecordingHandlers } from './handlers.js'
import { HistoryFile, type GroupEntry } from './history.js'
import type { Sender } from './load.js'
import { wholeFor } from './payload.js'
import { recording } from './recording.js'

const DEFAULT_HANDLERS: HandlerConfig = {
  delivery: 'at-least-once',
  concurrency: 16,
  handlerMs: 100,
  failureRate: 0.05,
  followUps: 0.05,
}

interface FaultOptions {
  readonly handlers?: Partial<HandlerConfig>
  /** The flavour that is an event, and so has two groups. Default: the seed decides. */
  readonly event?: Flavour
  /** Whether the two flavours are channels of several types. Default: no. */
  readonly channels?: boolean
  /** Default: a short lease, and requests that time out after two leases. */
  readonly timing?: Readonly<Record<string, number>>
}

/** Makes the `run` of a case that injects faults. `steps` gets a run that is set up, and is cleaned up afterwards. */
export function withFaults(
  options: FaultOptions,
  steps: (run: FaultRun, context: CaseContext) => Promise<void>,
): Case['run'] {
  return async (context) => steps(await setUp(context, options), context)
}

async function setUp(context: CaseContext, options: FaultOptions): Promise<FaultRun> {
  const { leaseMs } = context.environment
  const timing = { leaseMs, requestTimeoutMs: 2 * leaseMs, ...options.timing }
  const handlers = { ...DEFAULT_HANDLERS, ...options.handlers }
  const seed = Math.floor(seededRandom(context.seed, context.caseId) * 2 ** 32)
  const event = options.event ?? (seededRandom(seed, 'kinds') < 0.5 ? 'unordered' : 'ordered')
  const postgresUrl = handlers.delivery === 'effectively-once' ? context.environment.postgresUrl : undefined
  const database = postgresUrl === undefined ? undefined : await createDatabase(context, postgresUrl)
  const history = await createHistory(context)
  context.recount = () => lastSteps(history.read(), context.beganAt)
  const config = { seed, timing, event, channels: options.channels, postgresUrl, historyPath: history.path }
  const groups = groupsOf(config, handlers)

  // A bus in this process creates the topology, so that the context can delete it even if every worker is killed.
  const setupBus = context.bus('worker', {
    transport: await context.transportWith({ leaseMs: timing.leaseMs }),
    store: database?.store({ relay: false }),
  })
  new RecordingHandlers(setupBus, { ...config, name: 'setup' }, handlers, ignore, database)
  await setupBus.start()
  await setupBus.stop()
  for (const group of groups) history.record({ type: 'subscribed', ...group, ...traitsOf(context.transport, group) })

  const startSender = async (name: string): Promise<Sender> => {
    const record = history.recorderOf(name)
    const transport = recording(await context.transportWith(timing), record)
    const bus = context.bus('sender', { transport, store: database?.store({ relay: false }) })
    await bus.start()
    return { bus, record }
  }
  const senders = await Promise.all([startSender('case-a'), startSender('case-b')])
  const run = new FaultRun(context, config, handlers, history, database, senders)
  context.onCleanup(async () => {
    await run.close()
    await deleteCrashLogs(context, config, groups)
  })
  return run
}

async function createDatabase(context: CaseContext, url: string): Promise<Database> {
  const database = new Database(url, context.namespace)
  context.onCleanup(() => database.drop().finally(() => database.close()))
  await database.create()
  return database
}

async function createHistory(context: CaseContext): Promise<HistoryFile> {
  const folder = await mkdtemp(join(tmpdir(), 'waybill-'))
  const history = new HistoryFile(join(folder, 'history.jsonl'), 'case')
  context.onCleanup(() => {
    history.close()
    return rm(folder, { recursive: true })
  })
  return history
}

/** Worker processes create the crash logs, so the context does not know of them. */
async function deleteCrashLogs(context: CaseContext, config: RunConfig, groups: readonly Group[]): Promise<void> {
  const { transport, namespace, environment } = context
  if (environment.broker ?? environment.cluster) return
  const logs = groups.map(({ contract, group }) =>
    crashLogOf(subscriptionOf(wholeFor(config, contract), namespace, group)),
  )
  await withTopology(transport, async (topology) => {
    const resources = logs.flatMap((log) => planOf(topology, log))
    for (const resource of resources) if (resource.role === 'dead-letters') await topology.destroy(resource)
  })
}

/** What a broker rules out by itself, so that the checker need not excuse it. */
function traitsOf({ capabilities }: Transport, { contract }: Group): Pick<GroupEntry, 'dedupWindowMs' | 'ownOrder'> {
  const { dedup, replay } = capabilities
  const deduplicates = dedup !== undefined && (dedup.channels === 'all' || contract !== 'unordered')
  return {
    // JSON cannot hold Infinity.
    dedupWindowMs: deduplicates ? Math.min(dedup.windowMs, Number.MAX_VALUE) : 0,
    // A broker that keeps a log or drops repeated ids puts each event through one place before the groups get it.
    // RabbitMQ does neither: each sender's channel copies its events to each group's queue independently.
    ownOrder: !replay && !deduplicates,
  }
}
