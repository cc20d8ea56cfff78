import type { Bus } from 'waybill'
import { loadWaybill } from '../contestants/index.js'
import { ArrivalCounter } from './arrival-counter.js'
import type { Trial } from './trial.js'

/** A running bus with this many commands and as many events, each of which has handled one message. */
export async function idleBusOf(trial: Trial, ofEachKind: number): Promise<Bus> {
  const { busOf, paidEvent, payCommand } = await loadWaybill()
  const commands = Array.from({ length: ofEachKind }, (_, index) => payCommand({}, `bench.pay-${index}`))
  const events = Array.from({ length: ofEachKind }, (_, index) => paidEvent(`bench.paid-${index}`))
  const counter = new ArrivalCounter(trial)
  const bus = await busOf(trial)
  for (const Pay of commands) bus.handle(Pay, { delivery: 'at-least-once' }, counter.record)
  for (const Paid of events) bus.subscribe(Paid, { delivery: 'at-least-once' }, counter.record)
  await bus.start()

  // Prove that each subscription works, since a broken one would look idle too.
  for (const Pay of commands) await bus.send(Pay, counter.next())
  for (const Paid of events) await bus.publish(Paid, counter.next())
  await counter.until(0)
  return bus
}
