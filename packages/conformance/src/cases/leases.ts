import assert from 'node:assert/strict'
import { once } from 'node:events'
import { setTimeout as delay } from 'node:timers/promises'
import type { Case } from '../case.js'
import { collectEvents } from '../context.js'
import { AT_LEAST_ONCE, BY_KEY, collect, FLAVOURS, itemCommand, range, sorted } from '../data.js'
import { untilCount } from '../wait.js'

export const leaseCases: Case[] = [
  ...FLAVOURS.map(([flavour, options]): Case => ({
    id: `leases.slow-handler.${flavour}`,
    name: `a handler that outlasts the lease runs once beside a rival, and so do the messages behind it (${flavour})`,
    guarantee: 'leases',
    async run(context) {
      const Work = itemCommand(options)
      const { leaseMs } = context.environment
      const slowMs = 2.5 * leaseMs
      const transport = await context.transportWith({ leaseMs })
      const started: number[] = []
      const finished: number[] = []
      const buses = range(0, 2).map(() => context.bus('worker', { transport }))
      for (const bus of buses) {
        bus.handle(Work, { ...AT_LEAST_ONCE, concurrency: 1 }, async ({ n }, { signal }) => {
          started.push(n)
          if (n === 0) await delay(slowMs, undefined, { signal })
          finished.push(n)
        })
      }
      await Promise.all(buses.map((bus) => bus.start()))
      const sender = await context.sender()
      await Promise.all(range(0, 8).map((n) => sender.send(Work, { n })))
      // With a long lease, the slow handler alone would use up the timeout of `untilCount`.
      await delay(slowMs)
      await untilCount('successes', finished, 8)
      assert.deepEqual(Work.orderBy ? started : sorted(started), range(0, 8))
    },
  })),
  {
    id: 'leases.timeout-keeps-key',
    name: 'a handler that timed out has failed, and keeps its key until it settles',
    guarantee: 'leases',
    async run(context) {
      const Work = itemCommand(BY_KEY)
      const history: string[] = []
      const bus = context.bus()
      const dead = collectEvents(bus, 'dead-lettered')
      bus.handle(Work, { ...AT_LEAST_ONCE, timeoutMs: 200, retry: { attempts: 2, delayMs: 0 } }, async ({ n }, ctx) => {
        history.push(`start ${n}`)
        if (n > 0) return
        await once(ctx.signal, 'abort')
        await delay(300)
        history.push(`end ${n}`)
      })
      await bus.start()
      await Promise.all([bus.send(Work, { n: 0 }), bus.send(Work, { n: 1 })])
      await untilCount('steps', history, 5)
      assert.deepEqual(history, ['start 0', 'end 0', 'start 0', 'end 0', 'start 1'])
      assert.equal(dead.length, 1)
      const [letter] = await collect(bus.deadLetters(Work).list())
      assert.match(letter?.error ?? '', /timeoutMs of 200/)
    },
  },
]
