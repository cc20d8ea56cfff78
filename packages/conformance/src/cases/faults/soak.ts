import assert from 'node:assert/strict'
import { setTimeout as delay } from 'node:timers/promises'
import type { Case } from '../../case.js'
import type { CaseContext } from '../../context.js'
import { seededRandom, type Load } from '../../faults/config.js'
import { withFaults } from '../../faults/fault-case.js'
import type { FaultRun } from '../../faults/fault-run.js'
import { healNetwork, withBrokerDown, injectNetworkFault } from '../../faults/inject.js'
import type { NetworkFault } from '../../faults/proxy.js'
import { verify } from '../../faults/verify.js'
import type { WorkerProcess } from '../../faults/worker.js'

/** About 800 messages a second. */
const LOAD: Load = { keys: 100, burst: 4, pauseMs: 1000 }
/** A heap may grow by this much from the first fifth of the run to its end, and still count as flat. */
const MOST_HEAP_PERCENT = 125

/**
 * Two workers behind proxies. `survivor` gets every fault but a kill, so that its heap can be compared over the run.
 */
interface Workers {
  readonly survivor: WorkerProcess
  killable: WorkerProcess
}

type Fault = (run: FaultRun, workers: Workers, victim: WorkerProcess, context: CaseContext) => Promise<void>

const networkFault =
  (fault: NetworkFault, hit: Parameters<typeof injectNetworkFault>[3]): Fault =>
  async (run, _, victim, { environment }) => {
    await injectNetworkFault(run, victim, fault, hit)
    await delay(2 * environment.leaseMs * seededRandom(run.seed, `length ${run.counts.faults.length}`))
    healNetwork(run, victim, { cut: fault.swallow !== undefined })
  }

const FAULTS: readonly Fault[] = [
  async (run, workers) => {
    run.record({ type: 'fault', what: 'SIGKILL', victim: workers.killable.name })
    await workers.killable.kill()
    workers.killable = await run.startWorker({ proxied: true })
  },
  async (run, workers) => {
    run.record({ type: 'fault', what: 'a worker is replaced' })
    await workers.killable.shutDown()
    workers.killable = await run.startWorker({ proxied: true })
  },
  async (run, _, victim, { environment }) => {
    run.record({ type: 'fault', what: 'SIGSTOP', victim: victim.name })
    victim.signal('SIGSTOP')
    await delay(2 * environment.leaseMs)
    victim.signal('SIGCONT')
    run.record({ type: 'healed', what: 'SIGCONT', victim: victim.name })
  },
  networkFault({ refuse: true }, 'refused'),
  networkFault({ blackHole: true }, 'held'),
  networkFault({ latencyMs: 50 }, 'delayed'),
  networkFault({ swallow: 'requests' }, 'swallowed'),
  networkFault({ swallow: 'replies' }, 'swallowed'),
  (run, _, __, context) => withBrokerDown(run, context, () => delay(1000)),
]

/** A long run under random faults, on a broker of its own. It is not part of the `suite`. */
export function soakCase(messages: number): Case {
  const name = `${messages} messages under random faults lose and reorder nothing, in flat memory`
  return {
    id: 'bounded.soak',
    name,
    guarantee: 'bounded',
    fault: 'broker',
    run: withFaults(
      { handlers: { concurrency: 64, handlerMs: 2, failureRate: 0.01, followUps: 0.005 } },
      async (run, context) => {
        const [survivor, killable] = await Promise.all([
          run.startWorker({ proxied: true }),
          run.startWorker({ proxied: true }),
        ])
        const workers = { survivor, killable }
        const accepted = (): number => run.counts.of('accepted', 'ordered') + run.counts.of('accepted', 'unordered')
        let earlyHeap: number | undefined
        run.load.start(LOAD)
        for (let round = 0; accepted() < messages; round++) {
          // Each round has every fault once, in an order of its own.
          const drawn = FAULTS.map((fault, index) => ({
            fault,
            random: seededRandom(run.seed, `fault ${round} ${index}`),
          }))
          for (const { fault, random } of drawn.sort((a, b) => a.random - b.random)) {
            if (round > 0 && accepted() >= messages) break
            await run.untilMore(1000, 'effect', '')
            await run.until(
              'healthy workers',
              () => survivor.status === 'healthy' && workers.killable.status === 'healthy',
            )
            if (run.counts.of('effect') >= messages / 5) earlyHeap ??= await survivor.measureHeap()
            await fault(
              run,
              workers,
              seededRandom(run.seed, `victim ${random}`) < 0.5 ? survivor : workers.killable,
              context,
            )
          }
        }
        await run.load.stop()
        const drained = await run.drained()
        const heapPercent = Math.round((100 * (await survivor.measureHeap())) / (earlyHeap ?? NaN))
        Object.assign(context.measurements, { heapPercent, faults: run.counts.faults.length })
        await verify(run)
        assert.ok(drained, 'Nothing moved for a while after the last fault')
        assert.ok(heapPercent <= MOST_HEAP_PERCENT, `A worker's heap grew to ${heapPercent}%`)
      },
    ),
  }
}
