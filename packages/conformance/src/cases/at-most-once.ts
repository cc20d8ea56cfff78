import assert from 'node:assert/strict'
import type { Case } from '../case.js'
import { collectEvents } from '../context.js'
import { AT_LEAST_ONCE, BY_KEY, collect, itemCommand, range, sorted } from '../data.js'
import { gate, quiet, untilCount } from '../wait.js'

export const atMostOnceCases: Case[] = [
  {
    id: 'at-most-once.settles-before-handler',
    name: 'a message is settled before its handler runs, and those that had not started are kept',
    guarantee: 'at-most-once',
    async run(context) {
      const Work = itemCommand()
      const started: number[] = []
      const first = context.bus()
      const acknowledged = collectEvents(first, 'acknowledged')
      first.handle(Work, { delivery: 'at-most-once', concurrency: 2 }, ({ n }) => {
        started.push(n)
        return gate().opened
      })
      await first.start()
      await Promise.all(range(0, 10).map((n) => first.send(Work, { n })))
      await untilCount('running handlers', started, 2)
      assert.equal(acknowledged.length, 2)
      await first.stop({ timeoutMs: 2000 })
      const second = context.bus()
      second.handle(Work, AT_LEAST_ONCE, ({ n }) => started.push(n))
      await second.start()
      await untilCount('runs', started, 10)
      await quiet()
      assert.deepEqual(sorted(started), range(0, 10))
    },
  },
  {
    id: 'at-most-once.failure-not-retried',
    name: 'a handler that fails is not run again, and leaves a dead letter',
    guarantee: 'at-most-once',
    async run(context) {
      const Work = itemCommand()
      let runs = 0
      const bus = context.bus()
      const dead = collectEvents(bus, 'dead-lettered')
      bus.handle(Work, { delivery: 'at-most-once' }, () => {
        throw new Error(`run ${++runs}`)
      })
      await bus.start()
      await bus.send(Work, { n: 1 })
      await untilCount('dead letters', dead, 1)
      await quiet()
      const letters = await collect(bus.deadLetters(Work).list())
      assert.deepEqual([runs, letters.map(({ error }) => error)], [1, ['run 1']])
    },
  },
  {
    id: 'ordered-at-most-once.refused',
    name: 'an ordered contract is refused, since an early acknowledgement would free its key',
    guarantee: 'ordered-at-most-once',
    async run(context) {
      const bus = context.bus()
      bus.handle(itemCommand(BY_KEY), { delivery: 'at-most-once' }, () => undefined)
      await assert.rejects(bus.start(), { code: 'UNSUPPORTED', message: /orderBy/ })
    },
  },
]
