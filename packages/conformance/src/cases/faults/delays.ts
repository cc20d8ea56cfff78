import assert from 'node:assert/strict'
import type { Case } from '../../case.js'
import { range } from '../../data.js'
import { withFaults } from '../../faults/fault-case.js'
import type { FaultRun } from '../../faults/fault-run.js'
import { withBrokerDown } from '../../faults/inject.js'
import { verify } from '../../faults/verify.js'

interface Times {
  readonly id: string
  readonly dueAt: number
  readonly beganAt: number
}

/** From 0.5 to 15 seconds, so that some come due before, during and after a fault. Resolves to the delays by id. */
async function sendDelayed({ load, counts }: FaultRun): Promise<Map<string, number>> {
  const send = async (delayMs: number): Promise<[string, number]> => {
    const id = await load.send('unordered', 0, undefined, delayMs)
    assert.equal(counts.of('accepted', id), 1, `A delay of ${delayMs} ms was not accepted`)
    return [id, delayMs]
  }
  return new Map(await Promise.all(range(1, 31).map((step) => send(500 * step))))
}

/** When each was due, and when its handler first began. */
function timesOf({ history }: FaultRun, delays: ReadonlyMap<string, number>): Times[] {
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
    run: withFaults({}, async (run) => {
      const worker = await run.startWorker()
      const [delays] = await Promise.all([
        sendDelayed(run),
        run.hitFailpoint(worker, { at: 'before the effect', flavour: 'unordered', action: 'SIGKILL' }),
      ])
      await run.startWorker()
      await verify(run)
      expectNoneEarly(timesOf(run, delays))
    }),
  },
  {
    id: 'delay.broker-killed',
    name: 'delayed messages outlive a broker that is killed, and none is early',
    guarantee: 'delay',
    fault: 'broker',
    run: withFaults({}, async (run, context) => {
      const worker = await run.startWorker()
      const delays = await sendDelayed(run)
      const done = (): number => [...delays.keys()].filter((id) => run.counts.of('effect', id) > 0).length
      await run.until('the first delayed messages', () => done() >= 2)
      await withBrokerDown(run, context, () => run.until('an unhealthy worker', () => worker.status === 'unhealthy'))
      const backAt = Date.now()
      await run.until('the delayed messages', () => done() === delays.size)
      await verify(run)
      const times = timesOf(run, delays)
      expectNoneEarly(times)
      context.measurements.lateMs = Math.max(0, ...times.map(({ dueAt, beganAt }) => beganAt - Math.max(dueAt, backAt)))
    }),
  },
]
