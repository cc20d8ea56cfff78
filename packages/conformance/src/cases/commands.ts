import assert from 'node:assert/strict'
import { setTimeout as delay } from 'node:timers/promises'
import type { Case } from '../case.js'
import { collectEvents } from '../context.js'
import { AT_LEAST_ONCE, FLAVOURS, itemCommand, range, sorted } from '../data.js'
import { gate, quiet, until, untilCount } from '../wait.js'

export const commandCases: Case[] = [
  {
    id: 'commands.handled-once',
    name: 'two services that handle one command charge each of 312 payments once',
    guarantee: 'commands',
    async run(context) {
      const Charge = itemCommand()
      const charges: { service: string; n: number }[] = []
      const workers = ['billing', 'billing-v2'].map((service) => {
        const bus = context.bus(service)
        bus.handle(Charge, AT_LEAST_ONCE, async ({ n }) => {
          await delay(20)
          charges.push({ service, n })
        })
        return bus
      })
      await Promise.all(workers.map((bus) => bus.start()))
      const sender = await context.sender(Charge)
      for (const start of range(0, 26)) {
        await Promise.all(range(0, 12).map((n) => sender.send(Charge, { n: start * 12 + n })))
      }
      await untilCount('charges', charges, 312)
      await quiet()
      assert.deepEqual(sorted(charges.map(({ n }) => n)), range(0, 312))
      assert.equal(new Set(charges.map(({ service }) => service)).size, 2, 'both services take a share')
    },
  },
  ...FLAVOURS.map(([flavour, options]): Case => ({
    id: `commands.wait-for-handler.${flavour}`,
    name: `a command sent before any handler has run waits for one (${flavour})`,
    guarantee: 'commands',
    async run(context) {
      const Work = itemCommand(options)
      const sender = await context.sender()
      await Promise.all(range(0, 5).map((n) => sender.send(Work, { n })))
      await sender.stop()
      const seen: number[] = []
      const bus = context.bus()
      bus.handle(Work, AT_LEAST_ONCE, ({ n }) => seen.push(n))
      await bus.start()
      await untilCount('commands', seen, 5)
      assert.deepEqual(sorted(seen), range(0, 5))
    },
  })),
  {
    id: 'acknowledgement.follows-handler',
    name: 'the acknowledgement follows the handler, and each stage is reported',
    guarantee: 'acknowledgement',
    async run(context) {
      const Work = itemCommand()
      const stages: string[] = []
      const finish = gate()
      const bus = context.bus()
      const accepted = collectEvents(bus, 'accepted')
      for (const stage of ['received', 'processed', 'acknowledged'] as const) {
        bus.on(stage, ({ id }) => stages.push(`${stage} ${id}`))
      }
      bus.handle(Work, AT_LEAST_ONCE, () => finish.opened)
      await bus.start()
      await bus.send(Work, { n: 1 }, { id: 'm1' })
      assert.deepEqual(accepted, [{ contract: Work.name, id: 'm1', key: undefined, duplicate: false }])
      await untilCount('stages', stages, 1)
      await quiet()
      assert.deepEqual(stages, ['received m1'])
      finish.open()
      await untilCount('stages', stages, 3)
      assert.deepEqual(stages, ['received m1', 'processed m1', 'acknowledged m1'])
    },
  },
  {
    id: 'bounded.concurrency',
    name: 'as many handlers run at once as concurrency says, and no more',
    guarantee: 'bounded',
    async run(context) {
      const Work = itemCommand()
      const finish = gate()
      const started: number[] = []
      const bus = context.bus()
      bus.handle(Work, { ...AT_LEAST_ONCE, concurrency: 7 }, async ({ n }) => {
        started.push(n)
        await finish.opened
      })
      await bus.start()
      await Promise.all(range(0, 30).map((n) => bus.send(Work, { n })))
      await untilCount('running handlers', started, 7)
      await quiet()
      assert.equal(started.length, 7)
      finish.open()
      await untilCount('handled commands', started, 30)
      assert.deepEqual(sorted(started), range(0, 30))
    },
  },
  ...FLAVOURS.map(([flavour, options]): Case => ({
    id: `bounded.backlog.${flavour}`,
    name: `a backlog stays on the broker while the handlers are busy (${flavour})`,
    guarantee: 'bounded',
    async run(context) {
      const Work = itemCommand(options)
      const backlog = 3000
      const sender = await context.sender(Work)
      await Promise.all(range(0, backlog).map((n) => sender.send(Work, { n, key: `k${n % 1500}` })))
      const finish = gate()
      const handled: number[] = []
      const bus = context.bus()
      const received = collectEvents(bus, 'received')
      bus.handle(Work, { ...AT_LEAST_ONCE, concurrency: 20 }, async ({ n }) => {
        await finish.opened
        handled.push(n)
      })
      await bus.start()
      await until('a first delivery', () => received.length > 0)
      await quiet()
      assert.ok(received.length <= backlog / 2, `the process took ${received.length} of ${backlog} messages`)
      finish.open()
      await untilCount('handled commands', handled, backlog)
      assert.deepEqual(sorted(handled), range(0, backlog))
    },
  })),
  {
    id: 'topology.distinct-names',
    name: 'namespaces, and names that differ only in punctuation, case or past any length limit, share nothing',
    guarantee: 'topology',
    async run(context) {
      const long = 'x'.repeat(190)
      const names = ['a.b', 'a_b', 'a-b', 'A.b', `${long}1`, `${long}2`]
      const seen: string[] = []
      const sides = [context.namespace, `${context.namespace}.other`].map((namespace, side) => {
        const bus = context.bus('worker', { namespace })
        const contracts = names.slice(0, side === 0 ? undefined : 1).map((name) => itemCommand({ partitions: 1 }, name))
        for (const contract of contracts) {
          bus.handle(contract, AT_LEAST_ONCE, ({ text }) => seen.push(String(text === `${side} ${contract.name}`)))
        }
        return { bus, contracts, side }
      })
      for (const { bus } of sides) await bus.start()
      for (const { bus, contracts, side } of sides) {
        for (const contract of contracts) {
          await Promise.all(range(0, 4).map((n) => bus.send(contract, { n, text: `${side} ${contract.name}` })))
        }
      }
      await untilCount('commands', seen, 28)
      assert.deepEqual(seen, Array<string>(28).fill('true'))
    },
  },
]
