import { setTimeout as sleep } from 'node:timers/promises'
import type { Send } from '../contestants/contestant.js'
import { loadWaybill } from '../contestants/index.js'
import { ArrivalCounter } from '../trial/arrival-counter.js'
import { openDatabase } from '../trial/database.js'
import { burstOf, latencyDuring, ratesOf, warmUp } from '../trial/load.js'
import { liveMb, watchMemory } from '../trial/memory.js'
import { paymentOf } from '../trial/payment.js'
import { timed } from '../trial/timed.js'
import type { Sample, Trial } from '../trial/trial.js'
import { differenceFrom, ratioTo, type Measure, type Row, type Scenario } from './scenario.js'

const PARKED = 100_000
const KEY = 'hot'
const OTHER_KEYS_RATE = 50
const WARM_UP_SECONDS = 3
const REST_SECONDS = 10

/** More would only queue on the partition, and the other keys' latency would be that queue's length. */
const UNTAKEN = 16

interface Worker {
  readonly sendToKey: Send
  /** The latency of the other keys while `work` runs. */
  readonly others: (work: () => Promise<unknown>) => Promise<Sample>
  readonly redrive: () => Promise<number>
  /** Resolves when the store holds this many messages behind a letter, or none and no parked key. */
  readonly expectParked: (messages: number) => Promise<void>
}

/** One worker on one partition. It gives the serials of the key's payments to `onKey`. */
async function start(trial: Trial, onKey: Record<'ran' | 'parked', (serial: number) => void>): Promise<Worker> {
  const { payCommand, storingBusOf, withoutErrors } = await loadWaybill()
  const Pay = payCommand({ orderBy: ({ accountId }) => accountId, partitions: 1 })
  const bus = await storingBusOf(trial, await openDatabase(trial), { logger: withoutErrors })
  const others = new ArrivalCounter(trial, { ordered: true })
  bus.handle(Pay, { delivery: 'at-least-once', onDeadLetter: 'park-key', retry: { attempts: 1 } }, (payment) =>
    payment.accountId === KEY ? onKey.ran(payment.serial) : others.record(payment),
  )
  for (const event of ['dead-lettered', 'parked'] as const) bus.on(event, ({ id }) => onKey.parked(Number(id)))
  await bus.start()
  const send: Send = (payment) => bus.send(Pay, payment)
  await warmUp(burstOf(others, send), WARM_UP_SECONDS * trial.scale)
  return {
    sendToKey: (payment) => bus.send(Pay, { ...payment, accountId: KEY }, { id: String(payment.serial) }),
    others: (work) => latencyDuring(trial, others, send, OTHER_KEYS_RATE, work),
    redrive: () => bus.deadLetters(Pay).redrive({ keys: [KEY] }),
    async expectParked(messages) {
      for (let tries = 1; ; tries++) {
        const [stats] = (await bus.stats()).subscriptions
        if (stats?.parkedMessages === messages && stats.parkedKeys === Math.sign(messages)) return
        if (tries === 100) throw new Error(`Expected ${messages} parked messages: ${JSON.stringify(stats)}`)
        await sleep(50)
      }
    },
  }
}

/** Sends `count` payments of the key as fast as the worker takes them, while the other keys flow. */
async function feed(trial: Trial, worker: Worker, taken: ArrivalCounter, count: number): Promise<Sample> {
  let rates: Sample = {}
  const latency = await worker.others(async () => {
    const timing = await timed(trial, async () => {
      while (taken.sent < count) {
        await taken.until(UNTAKEN - 1)
        worker.sendToKey(taken.next()).catch(trial.fail)
      }
      await taken.until(0)
    })
    rates = ratesOf(count, timing)
  })
  return { ...rates, ...latency }
}

function arrivalAt(counter: ArrivalCounter): (serial: number) => void {
  return (serial) => counter.record({ ...paymentOf(serial), accountId: KEY })
}

const rest = ({ scale }: Trial): Promise<void> => sleep(1000 * Math.max(0.1, REST_SECONDS * scale))

function parking(share: number): Measure {
  return async (trial) => {
    const count = Math.ceil(PARKED * share * trial.scale)
    const stored = new ArrivalCounter(trial, { ordered: true })
    const resumed = new ArrivalCounter(trial, { ordered: true, alreadySent: count + 1 })
    let broken = true
    const ran = (serial: number): void => {
      if (!broken) arrivalAt(resumed)(serial)
      else if (serial === 0) throw new Error('The account is closed.')
      else trial.fail(new Error(`Payment ${serial} ran while its key was parked.`))
    }
    const worker = await start(trial, { ran, parked: arrivalAt(stored) })
    const liveBefore = liveMb()
    const peakMb = watchMemory()

    const filling = await feed(trial, worker, stored, count + 1)
    await worker.expectParked(count)
    const growthMb = liveMb() - liveBefore
    const parked = await worker.others(() => rest(trial))

    broken = false
    if ((await worker.redrive()) !== 1) throw new Error('The redrive did not find one dead letter.')
    // A worker looks for resumed keys once a second, which is no part of the rate.
    await resumed.until(count)
    const left = resumed.outstanding
    let seconds = NaN
    const resuming = await worker.others(async () => {
      ;({ seconds } = await timed({ profile: undefined }, () => resumed.until(0)))
    })
    await worker.expectParked(0)
    if (resumed.duplicates > 0) throw new Error(`${resumed.duplicates} parked payments ran twice.`)
    return {
      ...filling,
      parkedP50Ms: parked.p50Ms,
      parkedP99Ms: parked.p99Ms,
      resumeRate: left / seconds,
      resumeP50Ms: resuming.p50Ms,
      resumeP99Ms: resuming.p99Ms,
      growthMb,
      peakMb: peakMb(),
    }
  }
}

/** The key never fails. A busy key is the baseline of parking and of resuming, and a silent one that of a parked key. */
const flowing: Measure = async (trial) => {
  const handled = new ArrivalCounter(trial, { ordered: true })
  const parked = (): void => trial.fail(new Error('A payment was parked.'))
  const worker = await start(trial, { ran: arrivalAt(handled), parked })
  const busy = await feed(trial, worker, handled, Math.ceil((PARKED / 10) * trial.scale))
  const silent = await worker.others(() => rest(trial))
  const resuming = { resumeRate: busy.rate, resumeP50Ms: busy.p50Ms, resumeP99Ms: busy.p99Ms }
  return { ...busy, ...resuming, parkedP50Ms: silent.p50Ms, parkedP99Ms: silent.p99Ms }
}

function row(metric: Row['metric'], title: string, against: Row['against']): Row {
  return { id: metric, title, metric, of: 'waybill', against, withCpu: false }
}

export const parkedKey: Scenario = {
  name: 'parked-key',
  title: '100,000 messages parked behind one key',
  rounds: 1,
  limitMinutes: 30,
  needsPostgres: true,
  contestants: { waybill: parking(1), tenth: parking(0.1), flowing },
  rows: () => [
    row('rate', 'Parking, against a key that flows', ratioTo('flowing')),
    row('resumeRate', 'Resuming, against the same', ratioTo('flowing')),
    row('p50Ms', 'Other keys while parking: p50', ratioTo('flowing')),
    row('p99Ms', 'Other keys while parking: p99', ratioTo('flowing')),
    row('parkedP50Ms', 'Other keys with all parked: p50', ratioTo('flowing')),
    row('parkedP99Ms', 'Other keys with all parked: p99', ratioTo('flowing')),
    row('resumeP50Ms', 'Other keys while resuming: p50', ratioTo('flowing')),
    row('resumeP99Ms', 'Other keys while resuming: p99', ratioTo('flowing')),
    { ...row('peakMb', 'Peak memory against a tenth', ratioTo('tenth')), target: { atMost: 1.2 } },
    row('growthMb', 'Heap growth against the same', differenceFrom('tenth')),
  ],
}
