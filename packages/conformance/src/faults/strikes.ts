import assert from 'node:assert/strict'
import type { Scene } from '../scene.js'
import type { Actor } from './actor.js'
import type { Drill } from './drill.js'
import type { FaultProxy, Weather } from './proxy.js'

/** Brings the weather on one actor, and waits until it has hit something. */
export async function strike(
  drill: Drill,
  actor: Actor,
  weather: Weather,
  hit: keyof FaultProxy['hits'],
): Promise<void> {
  const before = actor.proxy.hits[hit]
  drill.record({ type: 'fault', what: JSON.stringify(weather), victim: actor.name })
  actor.proxy.set(weather)
  if (weather.refuse) actor.proxy.cut()
  await drill.until(`the fault to fire: ${JSON.stringify(weather)}`, () => actor.proxy.hits[hit] > before)
}

export function heal(drill: Drill, actor: Actor, { cut }: { cut: boolean }): void {
  if (cut) actor.proxy.cut()
  actor.proxy.set({})
  drill.record({ type: 'healed', what: 'the network', victim: actor.name })
}

/** Kills the broker, and restarts it on its data after `meanwhile`. */
export async function outage(drill: Drill, scene: Scene, meanwhile: () => Promise<unknown>): Promise<void> {
  const broker = scene.setting.broker ?? assert.fail('The case has no broker of its own')
  drill.record({ type: 'fault', what: 'the broker dies', victim: '*' })
  await broker.kill()
  await meanwhile()
  await broker.restart()
  drill.record({ type: 'healed', what: 'the broker is back', victim: '*' })
}
