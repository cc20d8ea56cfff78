import { setTimeout as sleep } from 'node:timers/promises'
import { loadWaybill } from '../contestants/index.js'
import { Tally } from '../trial/tally.js'
import { timed } from '../trial/timed.js'
import type { Measure, Scenario } from './scenario.js'

const OF_EACH_KIND = 10
const SETTLE_SECONDS = 1
const SECONDS = 3

const measure: Measure = async (trial) => {
  const { busOf, paidEvent, payCommand } = await loadWaybill()
  const commands = Array.from({ length: OF_EACH_KIND }, (_, index) => payCommand({}, `bench.pay-${index}`))
  const events = Array.from({ length: OF_EACH_KIND }, (_, index) => paidEvent(`bench.paid-${index}`))
  const tally = new Tally(trial)
  const bus = await busOf(trial)
  for (const Pay of commands) bus.handle(Pay, { delivery: 'at-least-once' }, tally.record)
  for (const Paid of events) bus.subscribe(Paid, { delivery: 'at-least-once' }, tally.record)
  await bus.start()

  // A subscription that does not work would be idle too.
  await Promise.all([
    ...commands.map((Pay) => bus.send(Pay, tally.next())),
    ...events.map((Paid) => bus.publish(Paid, tally.next())),
  ])
  await tally.until(0)
  await sleep(SETTLE_SECONDS * 1000)
  const { cpuUs, seconds } = await timed(trial, () => sleep(SECONDS * trial.scale * 1000))
  return { corePercent: (100 * cpuUs) / (seconds * 1e6) }
}

export const idle: Scenario = {
  name: 'idle',
  title: 'An idle bus with 20 subscriptions',
  rounds: 5,
  contestants: { waybill: measure },
  rows: () => [{ id: 'cpu', title: 'Share of one core', metric: 'corePercent', of: 'waybill', target: { atMost: 3 } }],
}
