import assert from 'node:assert/strict'
import { setTimeout as delay } from 'node:timers/promises'
import type { Case } from '../../case.js'
import type { Actor } from '../../faults/actor.js'
import { drilled, type Drill } from '../../faults/drill.js'
import { draw, type Load } from '../../faults/part.js'
import type { Weather } from '../../faults/proxy.js'
import { heal, outage, strike } from '../../faults/strikes.js'
import type { Scene } from '../../scene.js'

/** About 800 messages a second. */
const LOAD: Load = { keys: 100, burst: 4, pauseMs: 1000 }
/** A heap may grow by this much from the first fifth of the run to its end, and still count as flat. */
const MOST_HEAP_PERCENT = 125

/** Two workers behind proxies. The witness suffers every fault but death, so that its heap can be compared. */
interface Crew {
  readonly witness: Actor
  mortal: Actor
}

type Fault = (drill: Drill, crew: Crew, victim: Actor, scene: Scene) => Promise<void>

const storm =
  (weather: Weather, hit: Parameters<typeof strike>[3]): Fault =>
  async (drill, _, victim, { setting }) => {
    await strike(drill, victim, weather, hit)
    await delay(2 * setting.leaseMs * draw(drill.seed, `length ${drill.tally.faults.length}`))
    heal(drill, victim, { cut: weather.swallow !== undefined })
  }

const FAULTS: readonly Fault[] = [
  async (drill, crew) => {
    drill.record({ type: 'fault', what: 'SIGKILL', victim: crew.mortal.name })
    await crew.mortal.kill()
    crew.mortal = await drill.worker({ proxied: true })
  },
  async (drill, crew) => {
    drill.record({ type: 'fault', what: 'a worker is replaced' })
    await crew.mortal.dismiss()
    crew.mortal = await drill.worker({ proxied: true })
  },
  async (drill, _, victim, { setting }) => {
    drill.record({ type: 'fault', what: 'SIGSTOP', victim: victim.name })
    victim.signal('SIGSTOP')
    await delay(2 * setting.leaseMs)
    victim.signal('SIGCONT')
    drill.record({ type: 'healed', what: 'SIGCONT', victim: victim.name })
  },
  storm({ refuse: true }, 'refused'),
  storm({ blackHole: true }, 'held'),
  storm({ latencyMs: 50 }, 'delayed'),
  storm({ swallow: 'requests' }, 'swallowed'),
  storm({ swallow: 'replies' }, 'swallowed'),
  (drill, _, __, scene) => outage(drill, scene, () => delay(1000)),
]

/** A long run under random faults, on a broker of its own. It is no part of the `suite`. */
export function soakCase(messages: number): Case {
  const name = `${messages} messages under random faults lose and reorder nothing, in flat memory`
  return {
    id: 'bounded.soak',
    name,
    guarantee: 'bounded',
    fault: 'broker',
    run: drilled(
      { handling: { concurrency: 64, handlerMs: 2, flakiness: 0.01, followUps: 0.005 } },
      async (drill, scene) => {
        const [witness, mortal] = await Promise.all([drill.worker({ proxied: true }), drill.worker({ proxied: true })])
        const crew = { witness, mortal }
        const accepted = (): number =>
          drill.tally.count('accepted', 'ordered') + drill.tally.count('accepted', 'unordered')
        let earlyHeap: number | undefined
        drill.sending.start(LOAD)
        for (let round = 0; accepted() < messages; round++) {
          // Each round has every fault once, in an order of its own.
          const drawn = FAULTS.map((fault, index) => ({ fault, lot: draw(drill.seed, `fault ${round} ${index}`) }))
          for (const { fault, lot } of drawn.sort((a, b) => a.lot - b.lot)) {
            if (round > 0 && accepted() >= messages) break
            await drill.more(1000, 'effect', '')
            await drill.until('healthy workers', () => witness.status === 'healthy' && crew.mortal.status === 'healthy')
            if (drill.tally.count('effect') >= messages / 5) earlyHeap ??= await witness.weigh()
            await fault(drill, crew, draw(drill.seed, `victim ${lot}`) < 0.5 ? witness : crew.mortal, scene)
          }
        }
        await drill.sending.stop()
        const drained = await drill.drained()
        const heapPercent = Math.round((100 * (await witness.weigh())) / (earlyHeap ?? NaN))
        Object.assign(scene.measurements, { heapPercent, faults: drill.tally.faults.length })
        await drill.verify()
        assert.ok(drained, 'Nothing moved for a while after the last fault')
        assert.ok(heapPercent <= MOST_HEAP_PERCENT, `A worker's heap grew to ${heapPercent}%`)
      },
    ),
  }
}
