import { PermanentError } from '@waybill/core'
import assert from 'node:assert/strict'
import type { Case } from '../case.js'
import { collectEvents } from '../context.js'
import { AT_LEAST_ONCE, collect, FLAVOURS, itemCommand, range, sorted } from '../data.js'
import { quiet, untilCount } from '../wait.js'

export const retryCases: Case[] = [
  ...FLAVOURS.flatMap(([flavour, options]): Case[] => [
    {
      id: `retries.exhausted.${flavour}`,
      name: `a message that always throws becomes one dead letter, and ten good ones behind it are handled (${flavour})`,
      guarantee: 'retries',
      async run(context) {
        const Work = itemCommand(options)
        const runs: { attempt: number; at: number }[] = []
        const handled: number[] = []
        const bus = context.bus()
        const dead = collectEvents(bus, 'dead-lettered')
        bus.handle(Work, { ...AT_LEAST_ONCE, retry: { attempts: 4, delayMs: 150 } }, ({ n }, { attempt }) => {
          if (n > 0) return handled.push(n)
          runs.push({ attempt, at: Date.now() })
          throw new TypeError('card declined')
        })
        await bus.start()
        const before = Date.now()
        await Promise.all(range(0, 11).map((n) => bus.send(Work, { n }, { id: `m${n}`, headers: { tenant: 't1' } })))
        await untilCount('dead letters', dead, 1)
        await untilCount('good messages', handled, 10)
        await quiet()
        assert.deepEqual(sorted(handled), range(1, 11))
        assert.deepEqual(
          runs.map(({ attempt }) => attempt),
          [1, 2, 3, 4],
        )
        const waits = runs.slice(1).map(({ at }, index) => at - (runs[index]?.at ?? at))
        assert.ok(
          waits.every((wait, index) => wait >= 150 * 2 ** index),
          `the waits of ${waits.join(', ')} ms double`,
        )
        const [letter, ...others] = await collect(bus.deadLetters(Work).list())
        assert.ok(letter !== undefined && others.length === 0)
        const { id, reason, error, attempts, headers, body, failedAt } = letter
        assert.deepEqual(
          [id, reason, error, attempts, headers, Buffer.from(body).toString()],
          ['m0', 'attempts-exhausted', 'card declined', 4, { tenant: 't1' }, '{"n":0,"key":"k"}'],
        )
        assert.ok(failedAt.getTime() >= before && failedAt.getTime() <= Date.now())
        assert.ok(
          context.log.some(({ level }) => level === 'error'),
          'a dead letter is logged',
        )
      },
    },
  ]),
  {
    id: 'retries.permanent-error',
    name: 'a PermanentError skips the retries',
    guarantee: 'retries',
    async run(context) {
      const Work = itemCommand()
      let runs = 0
      const bus = context.bus()
      const dead = collectEvents(bus, 'dead-lettered')
      bus.handle(Work, AT_LEAST_ONCE, () => {
        throw new PermanentError(`no such account (run ${++runs})`)
      })
      await bus.start()
      await bus.send(Work, { n: 1 })
      await untilCount('dead letters', dead, 1)
      const letters = await collect(bus.deadLetters(Work).list())
      assert.deepEqual(
        letters.map(({ reason, error, attempts }) => [reason, error, attempts]),
        [['permanent-error', 'no such account (run 1)', 1]],
      )
    },
  },
  {
    id: 'retries.survives-worker',
    name: 'a retry survives its worker, with its count and its due time',
    guarantee: 'retries',
    async run(context) {
      const Work = itemCommand()
      const options = { ...AT_LEAST_ONCE, retry: { delayMs: 4000, maxDelayMs: 4000 } }
      let failedAt = Infinity
      const first = context.bus()
      first.handle(Work, options, () => {
        failedAt = Date.now()
        void first.stop()
        throw new Error('once')
      })
      const retries = collectEvents(first, 'retrying')
      await first.start()
      await (await context.sender()).send(Work, { n: 1 }, { id: 'm1' })
      await untilCount('failures', retries, 1)
      await first.stop()
      const runs: unknown[] = []
      const second = context.bus()
      second.handle(Work, options, (_, { id, attempt }) =>
        runs.push({ id, attempt, due: Date.now() >= failedAt + 4000 }),
      )
      await second.start()
      await untilCount('runs', runs, 1)
      assert.deepEqual(runs, [{ id: 'm1', attempt: 2, due: true }])
    },
  },
  {
    id: 'retries.long-backoff',
    name: 'long backoffs take no slot, and hold back neither live messages nor a shorter backoff',
    guarantee: 'retries',
    async run(context) {
      const Work = itemCommand()
      const first = context.bus()
      const retries = collectEvents(first, 'retrying')
      first.handle(Work, { ...AT_LEAST_ONCE, concurrency: 1, retry: { delayMs: 600_000 } }, () => {
        throw new Error('much later')
      })
      await first.start()
      await Promise.all(range(0, 60).map((n) => first.send(Work, { n })))
      await untilCount('failures', retries, 60)
      await first.stop()
      const done: number[] = []
      const second = context.bus()
      second.handle(Work, { ...AT_LEAST_ONCE, concurrency: 1, retry: { delayMs: 1500 } }, ({ n }, { attempt }) => {
        if (attempt === 1) throw new Error('a little later')
        done.push(n)
      })
      await second.start()
      await second.send(Work, { n: 100 })
      await untilCount('successes', done, 1)
      assert.deepEqual(done, [100])
    },
  },
]
