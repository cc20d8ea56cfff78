import type { Bus } from '@waybill/core'
import { channelOf } from '@waybill/core/internal'
import assert from 'node:assert/strict'
import { setTimeout as delay } from 'node:timers/promises'
import type { Case } from '../case.js'
import { collectEvents, type CaseContext } from '../context.js'
import { AT_LEAST_ONCE, FLAVOURS, itemEvent, range, sorted, type ItemEvent } from '../data.js'
import { quiet, until, untilCount } from '../wait.js'

/** A member of `group`, not yet started, that adds what it handles to `seen`. */
function member(context: CaseContext, contract: ItemEvent, group: string, seen: number[]): Bus {
  const bus = context.bus()
  bus.subscribe(contract, { ...AT_LEAST_ONCE, group }, async ({ n }) => {
    await delay(5)
    seen.push(n)
  })
  return bus
}

export const eventCases: Case[] = [
  ...FLAVOURS.flatMap(([flavour, options]): Case[] => [
    {
      id: `events.every-group.${flavour}`,
      name: `an event reaches every group, and a group's members compete (${flavour})`,
      guarantee: 'events',
      async run(context) {
        const Happened = itemEvent(options)
        const audit: number[] = []
        const mail: number[] = []
        const buses = [
          member(context, Happened, 'audit', audit),
          member(context, Happened, 'mail', mail),
          member(context, Happened, 'mail', mail),
        ]
        await Promise.all(buses.map((bus) => bus.start()))
        const sender = await context.sender(Happened)
        await Promise.all(range(0, 100).map((n) => sender.publish(Happened, { n, key: `k${n % 20}` })))
        await untilCount('events for audit', audit, 100)
        await untilCount('events for mail', mail, 100)
        await quiet()
        assert.deepEqual([sorted(audit), sorted(mail)], [range(0, 100), range(0, 100)])
      },
    },
    {
      id: `events.group-down.${flavour}`,
      name: `a group gets all that follows its first start, also while it is down, and nothing older (${flavour})`,
      guarantee: 'events',
      async run(context) {
        const Happened = itemEvent(options)
        const seen: number[] = []
        const sender = await context.sender()
        await sender.publish(Happened, { n: -1 })
        const first = member(context, Happened, 'audit', seen)
        await first.start()
        await first.stop()
        await Promise.all(range(0, 20).map((n) => sender.publish(Happened, { n, key: `k${n}` })))
        await member(context, Happened, 'audit', seen).start()
        await untilCount('events', seen, 20)
        await quiet()
        assert.deepEqual(sorted(seen), range(0, 20))
      },
    },
    {
      id: `events.own-retries.${flavour}`,
      name: `a group's retries, dead letters and redrives reach it alone (${flavour})`,
      guarantee: 'events',
      async run(context) {
        const Happened = itemEvent(options)
        const audit: number[] = []
        const attempts: number[] = []
        const bus = member(context, Happened, 'audit', audit)
        const dead = collectEvents(bus, 'dead-lettered')
        bus.subscribe(Happened, { ...AT_LEAST_ONCE, group: 'mail', retry: { attempts: 2, delayMs: 20 } }, (_, ctx) => {
          if (attempts.push(ctx.attempt) <= 2) throw new Error('mail is down')
        })
        await bus.start()
        await bus.publish(Happened, { n: 1 })
        await untilCount('dead letters', dead, 1)
        assert.equal(await bus.deadLetters(Happened, { group: 'audit' }).redrive(), 0)
        assert.equal(await bus.deadLetters(Happened, { group: 'mail' }).redrive(), 1)
        await untilCount('attempts', attempts, 3)
        await bus.publish(Happened, { n: 2 })
        await untilCount('events for audit', audit, 2)
        await untilCount('attempts', attempts, 4)
        await quiet()
        assert.deepEqual(attempts, [1, 2, 1, 1])
        assert.deepEqual(sorted(audit), [1, 2])
      },
    },
    {
      id: `events.first-message-fails.${flavour}`,
      name: `a new group whose first message fails gets it again after a restart (${flavour})`,
      guarantee: 'events',
      async run(context) {
        const Happened = itemEvent(options)
        const first = context.bus()
        const retries = collectEvents(first, 'retrying')
        first.subscribe(Happened, { ...AT_LEAST_ONCE, group: 'audit', retry: { attempts: 50, delayMs: 500 } }, () => {
          throw new Error('not yet')
        })
        await first.start()
        await first.publish(Happened, { n: 1 })
        await untilCount('failures', retries, 1)
        await first.stop()
        const seen: number[] = []
        await member(context, Happened, 'audit', seen).start()
        await untilCount('events', seen, 1)
        assert.deepEqual(seen, [1])
      },
    },
  ]),
  {
    id: 'events.default-group',
    name: 'the default group is the service',
    guarantee: 'events',
    async run(context) {
      const Happened = itemEvent()
      const seen: string[] = []
      for (const service of ['audit', 'mail']) {
        const bus = context.bus(service)
        bus.subscribe(Happened, AT_LEAST_ONCE, () => seen.push(service))
        await bus.start()
      }
      await (await context.sender()).publish(Happened, { n: 1 })
      await untilCount('events', seen, 2)
      assert.deepEqual(seen.sort(), ['audit', 'mail'])
    },
  },
  {
    id: 'gaps.retention-passed',
    name: 'when retention passes a group, it resumes at the oldest surviving message and reports the gap',
    guarantee: 'gaps',
    cannotOccur: ({ probe }) => (probe.expire ? undefined : 'a queue has no position for retention to pass'),
    async run(context) {
      const Happened = itemEvent({ partitions: 1 })
      const seen: number[] = []
      const first = member(context, Happened, 'audit', seen)
      await first.start()
      await first.publish(Happened, { n: 0 })
      await untilCount('events', seen, 1)
      await first.stop()
      const sender = await context.sender()
      for (const n of [1, 2, 3]) await sender.publish(Happened, { n })
      await context.probe.expire?.(channelOf(Happened, context.namespace))
      for (const n of [4, 5]) await sender.publish(Happened, { n })
      const second = member(context, Happened, 'audit', seen)
      const gaps = collectEvents(second, 'gap')
      await second.start()
      await untilCount('events', seen, 3)
      await until('a report of the gap', () => gaps.length > 0)
      assert.deepEqual(sorted(seen), [0, 4, 5])
      assert.equal(gaps[0]?.group, 'audit')
    },
  },
]
