import assert from 'node:assert/strict'
import type { Case } from '../../case.js'
import { AT_MOST_ONCE, comparable, keyed, range, sorted } from '../../data.js'
import type { Actor } from '../../faults/actor.js'
import { drilled, type Drill } from '../../faults/drill.js'
import { LISTENED_TO, POISON, type Listening } from '../../faults/part.js'
import { heal, strike } from '../../faults/strikes.js'
import { untilSwept } from '../../leftovers.js'
import { quiet, untilCount } from '../../wait.js'
import { listener, WITH_BROADCAST } from '../broadcast.js'

/** The numbers that these actors have handled, in order. */
function effectsOf({ history }: Drill, ...actors: Actor[]): number[] {
  const names = actors.map(({ name }) => name)
  return history.read().flatMap((entry) => (entry.type === 'effect' && names.includes(entry.actor) ? +entry.id : []))
}

async function publish({ bus }: Drill, listening: Listening, from: number, to: number, text?: string): Promise<void> {
  await Promise.all(
    range(from, to).map((n) => bus.publish(LISTENED_TO[listening], { ...keyed(n), text }, { id: `${n}` })),
  )
}

export const listenerCases: Case[] = [
  {
    id: 'broadcast.subscriber-killed',
    name: 'what a killed broadcast subscriber leaves goes, and troubles neither publishers nor the living',
    ...WITH_BROADCAST,
    fault: 'process',
    run: drilled({}, async (drill, scene) => {
      const transport = await scene.transportWith({ leaseMs: scene.setting.leaseMs })
      const join = (): ReturnType<typeof listener> => listener(scene, LISTENED_TO.broadcast, transport)
      const survivor = await join()
      const victim = await drill.listener('broadcast')
      await publish(drill, 'broadcast', 0, 10)
      await drill.until('the events', () => effectsOf(drill, victim).length >= 10)
      await victim.kill()
      await publish(drill, 'broadcast', 10, 20)
      await untilSwept(scene, victim.broadcast ?? assert.fail('No broadcast was consumed'), join)
      await publish(drill, 'broadcast', 20, 30)
      await untilCount('events for the survivor', survivor.seen, 30)
      assert.deepEqual([sorted(survivor.seen), survivor.gaps], [range(0, 30), []])
    }),
  },
  {
    id: 'broadcast.connection-cut',
    name: 'a broadcast subscriber whose connection is cut misses nothing, and keeps its order',
    ...WITH_BROADCAST,
    fault: 'network',
    run: drilled({}, async (drill) => {
      await publish(drill, 'broadcast', 0, 5)
      const actor = await drill.listener('broadcast', { proxied: true })
      const firsts = (): number[] => [...new Set(effectsOf(drill, actor))]
      // The first cut comes before it has had any event, and so before it has a position to go back to.
      for (const from of [5, 45]) {
        await strike(drill, actor, { refuse: true }, 'refused')
        await publish(drill, 'broadcast', from, from + 20)
        heal(drill, actor, { cut: false })
        await publish(drill, 'broadcast', from + 20, from + 40)
        await drill.until(`the events up to ${from + 40}`, () => firsts().length >= from + 35)
      }
      const { broadcast } = LISTENED_TO
      assert.deepEqual(comparable(broadcast, firsts()), comparable(broadcast, range(5, 85)))
      assert.equal(actor.gaps, 0, 'A gap was reported')
      await actor.dismiss()
    }),
  },
  {
    id: 'transient.worker-killed',
    name: 'a transient message that killed its worker does not come again',
    guarantee: 'transient',
    fault: 'process',
    run: drilled({}, async (drill, scene) => {
      // Setting up from here lets the scene clean up.
      const founder = scene.bus()
      founder.subscribe(LISTENED_TO.transient, AT_MOST_ONCE, () => undefined)
      await founder.start()
      await founder.stop()
      const first = await drill.listener('transient')
      await publish(drill, 'transient', 0, 20)
      await drill.until('the events', () => effectsOf(drill, first).length >= 20)
      await publish(drill, 'transient', 20, 21, POISON)
      await drill.until('the worker to die', () => !first.alive)
      const second = await drill.listener('transient')
      // For longer than a lease, after which the broker would give out again what the first worker held.
      const until = performance.now() + scene.setting.leaseMs + 2000
      for (let n = 21; second.alive && performance.now() < until; n++) {
        await publish(drill, 'transient', n, n + 1)
        await quiet()
      }
      await drill.until('events for the second worker', () => effectsOf(drill, second).length > 0)
      const repeated = effectsOf(drill, second).filter((n) => n <= 20)
      assert.deepEqual(repeated, [], `These came again: ${repeated.join(', ')}`)
    }),
  },
]
