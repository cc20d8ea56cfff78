import { PermanentError } from '@waybill/core'
import { ignore, partitionFor } from '@waybill/core/internal'
import assert from 'node:assert/strict'
import { setTimeout as delay } from 'node:timers/promises'
import type { Case } from '../case.js'
import { collectEvents } from '../context.js'
import { AT_LEAST_ONCE, BY_KEY, comparable, itemCommand, itemEvent, keyed, range, SMALL_FLAVOURS } from '../data.js'
import { requireFigure, untilStatsMatch, type ExpectedStats } from '../expected-stats.js'
import { observed } from '../observed.js'
import { gate, pause, quiet, until, untilCount } from '../wait.js'

const LONG_MS = 10 * 60_000
const AGE_GAP_MS = 2000
/** The broker dates a message by its own clock. */
const CLOCK_SLACK_MS = 900

function keyIn(partition: number, partitions: number): string {
  for (let n = 0; ; n++) if (partitionFor(`k${n}`, partitions) === partition) return `k${n}`
}

/** Each case checks every figure that the broker gives. The comparison finds a figure's own cases by their ids. */
export const statsCases: Case[] = [
  ...SMALL_FLAVOURS.flatMap(([flavour, options]): Case[] => [
    {
      id: `stats.backlog.${flavour}`,
      name: `backlog in stats is what waits with no consumer running, and is 0 before and after (${flavour})`,
      guarantee: 'stats',
      async run(context) {
        const Work = itemCommand(options)
        const worker = context.bus()
        worker.handle(Work, AT_LEAST_ONCE, ignore)
        const operator = await context.operator(worker)
        await operator.apply(ignore)
        await untilStatsMatch(operator, {})
        await Promise.all(range(0, 25).map((n) => operator.send(Work, keyed(n))))
        const reading = await untilStatsMatch(operator, { backlog: 25 })
        await worker.start()
        await untilStatsMatch(operator, {})
        requireFigure(reading, 'backlog')
      },
    },
    {
      id: `stats.in-flight.${flavour}`,
      name: `inFlight in stats is what the workers hold, seen from any process (${flavour})`,
      guarantee: 'stats',
      async run(context) {
        const Work = itemCommand(options)
        const [running, { opened, open }] = [[] as number[], gate()]
        context.onCleanup(open)
        const worker = context.bus()
        worker.handle(Work, { ...AT_LEAST_ONCE, concurrency: 2 }, ({ n }) => (running.push(n), opened))
        const operator = await context.operator(worker)
        await worker.start()
        await Promise.all(range(0, 2).map((n) => worker.send(Work, { n, key: keyIn(n, 2) })))
        await untilCount('running handlers', running, 2)
        const reading = await untilStatsMatch(operator, { inFlight: 2 })
        assert.equal((await untilStatsMatch(worker, { inFlight: 2 })).held, 2)
        open()
        await untilStatsMatch(operator, {})
        requireFigure(reading, 'inFlight')
      },
    },
    {
      id: `stats.oldest-age.${flavour}`,
      name: `oldestAgeMs in stats is the age of the oldest that waits, not of the newest (${flavour})`,
      guarantee: 'stats',
      async run(context) {
        const Work = itemCommand(options)
        const worker = context.bus()
        worker.handle(Work, AT_LEAST_ONCE, ignore)
        const operator = await context.operator(worker)
        await operator.apply(ignore)
        const sent = performance.now()
        await operator.send(Work, { n: 0, key: keyIn(1, 2) })
        const stored = performance.now()
        await delay(AGE_GAP_MS)
        await Promise.all(range(0, 2).map((n) => operator.send(Work, { n, key: keyIn(n, 2) })))
        const age: ExpectedStats['age'] = (began, ended) => [
          began - stored - CLOCK_SLACK_MS,
          ended - sent + CLOCK_SLACK_MS,
        ]
        requireFigure(await untilStatsMatch(operator, { backlog: 3, age }), 'oldestAgeMs')
      },
    },
    {
      id: `stats.dead-letters.${flavour}`,
      name: `deadLetters in stats follows a purge and a redrive, whose letters join the backlog (${flavour})`,
      guarantee: 'stats',
      async run(context) {
        const Work = itemCommand(options)
        const bus = context.bus()
        const control = bus.handle(Work, AT_LEAST_ONCE, () => Promise.reject(new PermanentError('broken')))
        const dead = collectEvents(bus, 'dead-lettered')
        await bus.start()
        await Promise.all(range(0, 6).map((n) => bus.send(Work, keyed(n), { id: String(n) })))
        await untilCount('dead letters', dead, 6)
        await pause(control)
        const reading = await untilStatsMatch(bus, { deadLetters: 6 })
        await bus.deadLetters(Work).purge({ ids: ['1', '4'] })
        await untilStatsMatch(bus, { deadLetters: 4 })
        await bus.deadLetters(Work).redrive()
        await untilStatsMatch(bus, { backlog: 4 })
        requireFigure(reading, 'deadLetters')
      },
    },
  ]),
  {
    id: 'stats.delayed',
    name: 'delayed in stats is the retries and sends that wait for their time, which are no backlog',
    guarantee: 'stats',
    async run(context) {
      const Work = itemCommand({ partitions: 2 })
      const bus = context.bus()
      const retry = { delayMs: LONG_MS, maxDelayMs: LONG_MS }
      bus.handle(Work, { ...AT_LEAST_ONCE, retry }, () => Promise.reject(new Error('not yet')))
      await bus.start()
      await Promise.all([bus.send(Work, { n: 0 }), bus.send(Work, { n: 1 })])
      await bus.send(Work, { n: 2 }, { delayMs: LONG_MS })
      await until('the retries', () => context.deferrals >= 2)
      const reading = await untilStatsMatch(bus, { delayed: 3 })
      await bus.stop()
      await untilStatsMatch(await context.operator(bus), { delayed: 3 })
      requireFigure(reading, 'delayed')
    },
  },
  {
    id: 'stats.partitions',
    name: "partitions in stats shows a hot key's backlog under its partition's number, and as skew",
    guarantee: 'stats',
    async run(context) {
      const Work = itemCommand({ ...BY_KEY, partitions: 4 })
      const worker = context.bus()
      worker.handle(Work, AT_LEAST_ONCE, ignore)
      const operator = await context.operator(worker)
      await operator.apply(ignore)
      await Promise.all(range(0, 12).map((n) => operator.send(Work, { n, key: keyIn(n < 9 ? 2 : 0, 4) })))
      const reading = await untilStatsMatch(operator, { backlog: 12, partitions: [3, 0, 9, 0] })
      assert.equal(reading.skew, reading.partitions && 3)
      requireFigure(reading, 'partitions')
    },
  },
  {
    id: 'stats.per-group',
    name: 'each group of an event has stats of its own',
    guarantee: 'stats',
    async run(context) {
      const Happened = itemEvent({ partitions: 2 })
      const bus = context.bus()
      bus.subscribe(Happened, { ...AT_LEAST_ONCE, group: 'up' }, ({ n }) => {
        if (n === 0) throw new PermanentError('broken')
      })
      const down = bus.subscribe(Happened, { ...AT_LEAST_ONCE, group: 'down' }, ignore)
      await bus.start()
      await pause(down)
      await Promise.all(range(0, 7).map((n) => bus.publish(Happened, { n })))
      await untilStatsMatch(bus, { deadLetters: 1 }, 'up')
      await untilStatsMatch(bus, { backlog: 7 }, 'down')
    },
  },
  {
    id: 'stats.reading-is-harmless',
    name: 'reading stats again and again causes no redelivery, reordering or extra attempt',
    guarantee: 'stats',
    async run(context) {
      const Work = itemCommand({ ...BY_KEY, partitions: 2 })
      const [runs, redeliveries]: [{ n: number; attempt: number }[], number[]] = [[], []]
      const transport = observed(context.transport, { delivering: (each) => redeliveries.push(each.redeliveries ?? 0) })
      const worker = context.bus('worker', { transport })
      worker.handle(Work, AT_LEAST_ONCE, ({ n }, { attempt }) => (runs.push({ n, attempt }), delay(5)))
      const operator = await context.operator(worker)
      await operator.apply(ignore)
      const send = (numbers: number[]): Promise<unknown> =>
        Promise.all(numbers.map((n) => operator.send(Work, keyed(n))))
      await send(range(0, 30))
      for (let round = 0; round < 3; round++) await untilStatsMatch(operator, { backlog: 30 })
      await worker.start()
      let reading = true
      const readers = [operator, worker].map(async (source) => {
        while (reading) await Promise.all([source.stats(), delay(20)])
      })
      try {
        await send(range(30, 90))
        await untilCount('runs', runs, 90)
      } finally {
        reading = false
        await Promise.all(readers)
      }
      // An adapter may overcount redeliveries, so the baseline is a last message that is sent after all readings.
      await send([90])
      await untilCount('runs', runs, 91)
      await quiet()
      const numbers = runs.map(({ n }) => n)
      assert.deepEqual(comparable(Work, numbers), comparable(Work, range(0, 91)), 'each ran once, in order')
      assert.deepEqual(new Set(runs.map(({ attempt }) => attempt)), new Set([1]), 'no attempt was used')
      assert.equal(Math.max(...redeliveries), redeliveries.at(-1), 'the broker counted redeliveries')
    },
  },
]
