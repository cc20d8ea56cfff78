import assert from 'node:assert/strict'
import type { Case } from '../../case.js'
import { range } from '../../data.js'
import { drilled, type Drill } from '../../faults/drill.js'
import { outage } from '../../faults/strikes.js'

interface Times {
  readonly id: string
  readonly dueAt: number
  readonly beganAt: number
}

/** From 0.5 to 15 seconds, so that some come due before, during and after a fault. Resolves to the delays by id. */
async function sendDelayed({ sending, tally }: Drill): Promise<Map<string, number>> {
  const send = async (delayMs: number): Promise<[string, number]> => {
    const id = await sending.send('unordered', 0, undefined, delayMs)
    assert.equal(tally.count('accepted', id), 1, `A delay of ${delayMs} ms was not accepted`)
    return [id, delayMs]
  }
  return new Map(await Promise.all(range(1, 31).map((step) => send(500 * step))))
}

/** When each was due, and when its handler first began. */
function timesOf({ history }: Drill, delays: ReadonlyMap<string, number>): Times[] {
  const first = (type: string, id: string): number =>
    history.read().find((entry) => entry.type === type && 'id' in entry && entry.id === id)?.at ?? NaN
  return [...delays].map(([id, delayMs]) => ({ id, dueAt: first('sent', id) + delayMs, beganAt: first('started', id) }))
}

function expectNoneEarly(times: readonly Times[]): void {
  for (const { id, dueAt, beganAt } of times) assert.ok(beganAt >= dueAt, `${id} began ${dueAt - beganAt} ms early`)
}

export const delayFaultCases: Case[] = [
  {
    id: 'delay.worker-killed',
    name: 'delayed messages outlive a worker that is killed, and none is early',
    guarantee: 'delay',
    fault: 'process',
    run: drilled({}, async (drill) => {
      const worker = await drill.worker()
      const [delays] = await Promise.all([
        sendDelayed(drill),
        drill.trap(worker, { at: 'before the effect', flavour: 'unordered', action: 'SIGKILL' }),
      ])
      await drill.worker()
      await drill.verify()
      expectNoneEarly(timesOf(drill, delays))
    }),
  },
  {
    id: 'delay.broker-killed',
    name: 'delayed messages outlive a broker that is killed, and none is early',
    guarantee: 'delay',
    fault: 'broker',
    run: drilled({}, async (drill, scene) => {
      const worker = await drill.worker()
      const delays = await sendDelayed(drill)
      const done = (): number => [...delays.keys()].filter((id) => drill.tally.count('effect', id) > 0).length
      await drill.until('the first delayed messages', () => done() >= 2)
      await outage(drill, scene, () => drill.until('an unhealthy worker', () => worker.status === 'unhealthy'))
      const backAt = Date.now()
      await drill.until('the delayed messages', () => done() === delays.size)
      await drill.verify()
      const times = timesOf(drill, delays)
      expectNoneEarly(times)
      scene.measurements.lateMs = Math.max(0, ...times.map(({ dueAt, beganAt }) => beganAt - Math.max(dueAt, backAt)))
    }),
  },
]
