import { setTimeout as sleep } from 'node:timers/promises'
import type { Transport } from 'waybill'
import { tidy } from '../contestants/clean-up.js'
import type { Send } from '../contestants/contestant.js'
import { loadWaybill } from '../contestants/index.js'
import { ArrivalCounter } from '../trial/arrival-counter.js'
import { burstOf, ratesOf, warmUp, type Burst } from '../trial/load.js'
import { liveMb, watchMemory } from '../trial/memory.js'
import type { Trial } from '../trial/trial.js'
import { differenceFrom, ratioTo, type Measure, type Row, type Scenario } from './scenario.js'

const COUNTS = { command: 100_000, event: 20_000 }
const WARM_UP_SECONDS = 1
const MAX_CLOCK_ERROR_MS = 100
const HOUR_MS = 3_600_000

/** Otherwise a backlog of any size could build up, and its memory would hide that of the keys. */
const MOST_UNHANDLED = 4096

type Kind = keyof typeof COUNTS

/** Starts a bus that sends and handles. Each command has a key of its own, and events have none. */
async function open(trial: Trial, transport: Transport, kind: Kind, name: string): Promise<Burst> {
  const { busOf, paidEvent, payCommand } = await loadWaybill()
  const counter = new ArrivalCounter(trial)
  const bus = await busOf(trial, { transport })
  bus.on('order-risk', ({ detail }) => trial.fail(new Error(detail)))
  let send: Send
  if (kind === 'command') {
    const Pay = payCommand({ orderBy: ({ serial }) => `key-${serial}` }, name)
    bus.handle(Pay, { delivery: 'at-least-once' }, counter.record)
    send = (payment) => bus.send(Pay, payment)
  } else {
    const Paid = paidEvent(name)
    bus.subscribe(Paid, { delivery: 'at-least-once' }, counter.record)
    send = (payment) => bus.publish(Paid, payment)
  }
  await bus.start()
  const burst = burstOf(counter, send, MOST_UNHANDLED)
  // The first payment may wait for a connection or a group's assignment.
  await burst(1, { profile: undefined })
  return burst
}

/** `side` is the broker that the timed messages go over. */
function measure(kind: Kind, side: 'from' | 'to', style: 'plain' | 'migrating'): Measure {
  return async (trial) => {
    const { migrating, transportFromUrl } = await import('waybill')
    const brokers = {
      from: tidy(trial, await transportFromUrl(trial.url)),
      to: tidy(trial, await transportFromUrl(trial.toUrl ?? '')),
    }
    // The warm-up has a contract of its own, so that the timed part can begin at the cut and include the hand-over.
    const began = Date.now()
    const warming = await open(trial, brokers[side], kind, 'bench.warm-up')
    const startMs = Date.now() - began
    await warmUp(warming, WARM_UP_SECONDS * trial.scale)

    const cutAt = new Date(Date.now() + (side === 'from' ? HOUR_MS : 2000 + 2 * startMs))
    const transport =
      style === 'plain' ? brokers[side] : migrating({ ...brokers, cutAt, maxClockErrorMs: MAX_CLOCK_ERROR_MS })
    const burst = await open(trial, transport, kind, 'bench.timed')
    const before = liveMb()
    if (style === 'migrating' && side === 'to') {
      if (Date.now() > cutAt.getTime()) throw new Error('The bus was not ready before the cut. Is the machine busy?')
      await sleep(cutAt.getTime() + MAX_CLOCK_ERROR_MS - Date.now())
    }

    const count = Math.ceil(COUNTS[kind] * trial.scale)
    const peakMb = watchMemory()
    const rates = ratesOf(count, await burst(count, trial))
    return { ...rates, peakMb: peakMb(), growthMb: liveMb() - before }
  }
}

function rowsOf(id: string, title: string, plain: string, plainTitle: string): Row[] {
  const memory = { of: id, against: differenceFrom(plain) }
  return [
    {
      id,
      title: `${title}, against ${plainTitle}`,
      metric: 'rate',
      of: id,
      against: ratioTo(plain),
      target: { atLeast: 0.8 },
    },
    { id: `${id}-growth`, title: `${title}: heap growth`, metric: 'growthMb', ...memory },
    { id: `${id}-peak`, title: `${title}: peak memory`, metric: 'peakMb', ...memory },
  ]
}

export const migrating: Scenario = {
  name: 'migrating',
  title: 'Moving from RabbitMQ to Kafka, with 100,000 keys',
  rounds: 2,
  move: { from: 'rabbitmq', to: 'kafka' },
  contestants: {
    'before-cut': measure('command', 'from', 'migrating'),
    from: measure('command', 'from', 'plain'),
    'after-cut': measure('command', 'to', 'migrating'),
    to: measure('command', 'to', 'plain'),
    'copied-event': measure('event', 'to', 'migrating'),
    event: measure('event', 'to', 'plain'),
  },
  rows: () => [
    ...rowsOf('before-cut', 'Before the cut', 'from', 'RabbitMQ alone'),
    ...rowsOf('after-cut', 'After the cut', 'to', 'Kafka alone'),
    {
      id: 'copied-event',
      title: 'An event that is copied, against Kafka alone',
      metric: 'rate',
      of: 'copied-event',
      against: ratioTo('event'),
    },
  ],
}
