import type { Bus } from '@waybill/core'
import { planOf, subscriptionOf } from '@waybill/core/internal'
import assert from 'node:assert/strict'
import { once } from 'node:events'
import type { Case } from '../case.js'
import { collectEvents } from '../context.js'
import { AT_LEAST_ONCE, AT_MOST_ONCE, BY_KEY, itemCommand, KINDS, range, sorted, TRANSIENT } from '../data.js'
import { sendOrPublish, handleOrSubscribe } from '../either-kind.js'
import { withTopology } from '../topology.js'
import { gate, quiet, until, untilCount } from '../wait.js'

export const transientCases: Case[] = [
  ...KINDS.map(([kind, define]): Case => ({
    id: `transient.one-member.${kind}`,
    name: `transient messages reach one member of each group, and their receipts claim no storage (${kind})`,
    guarantee: 'transient',
    async run(context) {
      const contract = define(TRANSIENT)
      const sender = await context.sender(contract)
      // With no consumer, this message may be lost or may wait, so the handlers ignore it.
      assert.equal((await sendOrPublish(sender, contract, { n: -1 })).stored, false)
      const mail: number[] = []
      const audit = kind === 'event' ? [] : mail
      const member = (service: string, seen: number[]): Promise<void> => {
        const bus = context.bus(service)
        handleOrSubscribe(bus, contract, AT_MOST_ONCE, ({ n }) => n >= 0 && seen.push(n))
        return bus.start()
      }
      await Promise.all([member('mail', mail), member('mail', mail), member('audit', audit)])
      await Promise.all(range(0, 100).map((n) => sendOrPublish(sender, contract, { n })))
      await untilCount('messages for mail', mail, 100)
      await untilCount('messages for audit', audit, 100)
      await quiet()
      assert.deepEqual([sorted(mail), sorted(audit)], [range(0, 100), range(0, 100)])
    },
  })),
  {
    id: 'transient.never-again',
    name: 'a transient message never runs again, whether its handler succeeds, fails or is cut short',
    guarantee: 'transient',
    async run(context) {
      const Work = itemCommand(TRANSIENT)
      const runs: number[] = []
      const worker = (): Bus => {
        const bus = context.bus()
        bus.handle(Work, AT_MOST_ONCE, async ({ n }, { signal }) => {
          runs.push(n)
          if (n === 2) throw new Error('no second chance')
          if (n === 3 && runs.length <= 3) await once(signal, 'abort')
        })
        return bus
      }
      const [first, second] = [worker(), worker()]
      const dropped = collectEvents(first, 'dropped')
      await first.start()
      for (const n of [1, 2, 3]) await first.send(Work, { n }, { id: `m${n}` })
      await untilCount('runs', runs, 3)
      await untilCount('reports of the failure', dropped, 1)
      assert.equal(dropped[0]?.id, 'm2')
      await first.stop({ timeoutMs: 0 })
      await second.start()
      // The broker may not know yet that the first worker has gone, and lose a message to it.
      await until('a message for the next worker', async () => {
        await second.send(Work, { n: 4 })
        await quiet()
        return runs.includes(4)
      })
      assert.deepEqual(sorted(runs.filter((n) => n < 4)), [1, 2, 3], `these ran: ${runs.join(', ')}`)
    },
  },
  {
    id: 'transient.flood',
    name: 'what a slow handler cannot take of a transient flood waits outside its window, or is reported as a gap',
    guarantee: 'transient',
    async run(context) {
      const Work = itemCommand(TRANSIENT)
      const flood = 600
      const finish = gate()
      const seen: number[] = []
      const bus = context.bus()
      const [received, gaps] = [collectEvents(bus, 'received'), collectEvents(bus, 'gap')]
      bus.handle(Work, AT_MOST_ONCE, ({ n }) => finish.opened.then(() => seen.push(n)))
      await bus.start()
      await Promise.all(range(0, flood).map((n) => bus.send(Work, { n })))
      await quiet()
      assert.ok(received.length <= flood / 2, `the process took ${received.length} of ${flood} messages`)
      finish.open()
      await until(
        () => `all messages, or a gap; there are ${seen.length}`,
        () => seen.length >= flood || gaps.length > 0,
      )
      assert.ok(gaps.length <= 10, `${gaps.length} gaps were reported`)
      assert.equal(new Set(seen).size, seen.length, 'a message ran twice')
    },
  },
  {
    id: 'transient.separate-from-durable',
    name: 'a transient contract takes only at-most-once, keeps no dead letters, and shares nothing with a durable one',
    guarantee: 'transient',
    async run(context) {
      const [Transient, Durable] = [itemCommand(TRANSIENT), itemCommand({ partitions: 1 })]
      const seen: number[] = []
      const bus = context.bus()
      const invalid = { code: 'INVALID_OPTIONS', message: /transient/ }
      assert.throws(() => bus.handle(Transient, AT_LEAST_ONCE, () => undefined), invalid)
      assert.throws(() => itemCommand({ ...TRANSIENT, ...BY_KEY }), invalid)
      bus.handle(Durable, AT_LEAST_ONCE, ({ n }) => seen.push(n))
      await bus.start()
      assert.throws(() => bus.deadLetters(Transient), { code: 'UNSUPPORTED' })
      const receipts = [await bus.send(Transient, { n: 1 }), await bus.send(Durable, { n: 2 })]
      await until('the durable command', () => seen.includes(2))
      assert.deepEqual([seen, ...receipts.map(({ stored }) => stored)], [[2], false, true])
      const subscription = subscriptionOf(Transient, context.namespace, 'worker')
      const plan = await withTopology(context.transport, (topology) => Promise.resolve(planOf(topology, subscription)))
      assert.ok(!plan.some(({ role }) => role === 'dead-letters'), 'a place for dead letters is planned')
    },
  },
]
