import { RetryAfterError } from '@waybill/core'
import assert from 'node:assert/strict'
import { setTimeout as delay } from 'node:timers/promises'
import type { Case } from '../case.js'
import { collectEvents } from '../context.js'
import { AT_LEAST_ONCE, comparable, itemCommand, itemEvent, keyed, range, SMALL_FLAVOURS, sorted } from '../data.js'
import { gate, pause, quiet, until, untilCount } from '../wait.js'

export const pacingCases: Case[] = [
  {
    id: 'pacing.rate-limit',
    name: 'a backlog and its retries run no faster than the rate limit',
    guarantee: 'pacing',
    async run(context) {
      const Work = itemCommand({ partitions: 2 })
      const rateLimit = { messages: 10, perMs: 400 }
      const starts: number[] = []
      const done: number[] = []
      const bus = context.bus()
      bus.handle(Work, { ...AT_LEAST_ONCE, rateLimit, retry: { delayMs: 10 } }, ({ n }, { attempt }) => {
        starts.push(performance.now())
        if (n < 10 && attempt === 1) throw new Error('once')
        done.push(n)
      })
      await bus.start()
      // Measure from before the first run. Measured from a run that the machine delayed, the next one would look early.
      const began = performance.now()
      await Promise.all(range(0, 30).map((n) => bus.send(Work, { n })))
      await untilCount('commands', done, 30)
      assert.deepEqual([sorted(done), starts.length], [range(0, 30), 40])
      for (const [index, at] of starts.entries()) {
        const soonestMs = ((index - 1) * rateLimit.perMs) / rateLimit.messages
        assert.ok(at - began >= soonestMs, `run ${index + 1} began after ${Math.round(at - began)} ms`)
      }
    },
  },
  ...SMALL_FLAVOURS.flatMap(([flavour, options]): Case[] => [
    {
      id: `pacing.pause.${flavour}`,
      name: `a pause lets running handlers finish and starts none, and costs no message an attempt or its place (${flavour})`,
      guarantee: 'pacing',
      async run(context) {
        const Work = itemCommand(options)
        const finish = gate()
        const started: number[] = []
        const attempts = new Set<number>()
        const bus = context.bus()
        const processed = collectEvents(bus, 'processed')
        const once = { ...AT_LEAST_ONCE, concurrency: 1, retry: { attempts: 1 } }
        const control = bus.handle(Work, once, async ({ n }, { attempt }) => {
          started.push(n)
          attempts.add(attempt)
          await finish.opened
        })
        await bus.start()
        await Promise.all(range(0, 20).map((n) => bus.send(Work, keyed(n))))
        await untilCount('runs', started, 1)
        const paused = pause(control)
        finish.open()
        await paused
        assert.equal(processed.length, 1, 'the running handler finishes')
        await Promise.all(range(20, 30).map((n) => bus.send(Work, keyed(n))))
        await quiet()
        assert.deepEqual([started.length, control.paused], [1, true], 'a handler started during the pause')
        control.resume()
        await untilCount('runs', started, 30)
        assert.deepEqual(comparable(Work, started), comparable(Work, range(0, 30)))
        assert.deepEqual([...attempts], [1], 'the pause used an attempt')
      },
    },
    {
      id: `pacing.retry-after.${flavour}`,
      name: `a RetryAfterError replaces the backoff with its own delay (${flavour})`,
      guarantee: 'pacing',
      async run(context) {
        const Happened = itemEvent(options)
        const runs: { attempt: number; at: number }[] = []
        const bus = context.bus()
        bus.subscribe(Happened, { ...AT_LEAST_ONCE, retry: { attempts: 2, delayMs: 60_000 } }, (_, { attempt }) => {
          if (runs.push({ attempt, at: Date.now() }) === 1) throw new RetryAfterError('HTTP 429', { delayMs: 700 })
        })
        await bus.start()
        await bus.publish(Happened, { n: 1 })
        await untilCount('runs', runs, 2)
        const [first, second] = runs
        const waitedMs = (second?.at ?? 0) - (first?.at ?? 0)
        assert.ok(waitedMs >= 700, `the retry ran after ${waitedMs} of 700 ms`)
        assert.equal(second?.attempt, 2)
      },
    },
  ]),
  {
    id: 'pacing.pause-frees-backlog',
    name: 'a paused worker leaves all of its backlog to another',
    guarantee: 'pacing',
    async run(context) {
      const Work = itemCommand({ partitions: 2 })
      const [mine, theirs]: [number[], number[]] = [[], []]
      const [bus, other] = [context.bus(), context.bus()]
      const control = bus.handle(Work, { ...AT_LEAST_ONCE, concurrency: 1 }, ({ n }) => {
        mine.push(n)
        control.pause()
      })
      other.handle(Work, AT_LEAST_ONCE, ({ n }) => theirs.push(n))
      const sender = await context.sender(Work)
      await Promise.all(range(0, 30).map((n) => sender.send(Work, { n })))
      await bus.start()
      await untilCount('runs', mine, 1)
      await other.start()
      await untilCount('commands for the other worker', theirs, 29)
      assert.deepEqual([mine.length, sorted([...mine, ...theirs])], [1, range(0, 30)])
    },
  },
  {
    id: 'bounded.slow-worker',
    name: 'a worker with slow handlers does not hoard a backlog from a second one',
    guarantee: 'bounded',
    async run(context) {
      const Work = itemCommand({ partitions: 8 })
      const backlog = 240
      const sender = await context.sender(Work)
      // In many batches, since a broker may put a whole batch in one partition.
      for (const batch of range(0, backlog / 10)) {
        await Promise.all(range(0, 10).map((n) => sender.send(Work, { n: 10 * batch + n })))
      }
      const [slow, fast] = [context.bus(), context.bus()]
      const [received, processed] = [collectEvents(slow, 'received'), collectEvents(slow, 'processed')]
      const taken: number[] = []
      slow.handle(Work, { ...AT_LEAST_ONCE, concurrency: 1 }, () => delay(400))
      fast.handle(Work, AT_LEAST_ONCE, ({ n }) => taken.push(n))
      await slow.start()
      await untilCount('slow runs', processed, 2)
      const held = received.length - processed.length
      assert.ok(held <= backlog / 4, `the slow worker holds ${held} of ${backlog} messages`)
      await fast.start()
      await until(
        () => `the second worker's share; it has ${taken.length} of ${backlog}`,
        () => taken.length >= backlog / 4,
      )
    },
  },
]
