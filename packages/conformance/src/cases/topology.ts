import type { Contract } from '@waybill/core'
import assert from 'node:assert/strict'
import type { Case } from '../case.js'
import { collectEvents, type CaseContext } from '../context.js'
import { AT_LEAST_ONCE, BY_KEY, FLAVOURS, itemCommand, itemEvent, range } from '../data.js'
import { observed } from '../observed.js'
import { until, untilCount } from '../wait.js'

const CONFLICT = { code: 'TOPOLOGY_CONFLICT', message: /"test\.\w+" conflicts .* new name/ }

/** Once `existing` is on the broker, `changed` is refused at start, and `existing` still works. */
async function expectConflict(context: CaseContext, existing: Contract, changed: Contract): Promise<void> {
  await context.sender(existing)
  await assert.rejects(context.sender(changed), CONFLICT)
  await context.sender(existing)
}

export const topologyCases: Case[] = [
  ...([itemCommand, itemEvent] as const).flatMap((define): Case[] => [
    {
      id: `topology.order-by-changed.${define().kind}`,
      name: `adding or removing orderBy is refused at start (${define().kind})`,
      guarantee: 'topology',
      async run(context) {
        await expectConflict(context, define({ partitions: 8 }, 'test.added'), define(BY_KEY, 'test.added'))
        await expectConflict(context, define(BY_KEY, 'test.removed'), define({ partitions: 8 }, 'test.removed'))
      },
    },
    {
      id: `topology.partitions-changed.${define().kind}`,
      name: `another partition count is refused at start (${define().kind})`,
      guarantee: 'topology',
      cannotOccur: ({ transport }) => (transport.capabilities.partitioned ? undefined : 'the broker has no partitions'),
      async run(context) {
        await expectConflict(context, define(BY_KEY), define({ ...BY_KEY, partitions: 4 }))
        await assert.rejects(context.sender(define({ ...BY_KEY, partitions: 12 })), CONFLICT)
      },
    },
  ]),
  {
    id: 'topology.conflict-refused',
    name: 'a conflict is refused to a handler at start, and to a sender at its first send',
    guarantee: 'topology',
    async run(context) {
      const sender = await context.sender(itemCommand())
      const bus = context.bus()
      bus.handle(itemCommand(BY_KEY), AT_LEAST_ONCE, () => undefined)
      await assert.rejects(bus.start(), CONFLICT)
      await assert.rejects(sender.send(itemCommand(BY_KEY), { n: 1 }), { ...CONFLICT, outcome: 'rejected' })
    },
  },
  {
    id: 'topology.concurrent-start',
    name: 'processes that start at the same moment set up one topology',
    guarantee: 'topology',
    async run(context) {
      const [Work, Happened] = [itemCommand(BY_KEY), itemEvent()]
      const seen: number[] = []
      const buses = range(0, 3).map(() => context.bus())
      for (const bus of buses) {
        bus.handle(Work, AT_LEAST_ONCE, (item, ctx) => ctx.publish(Happened, item))
        bus.subscribe(Happened, AT_LEAST_ONCE, ({ n }) => seen.push(n))
      }
      await Promise.all(buses.map((bus) => bus.start()))
      await buses[0]?.send(Work, { n: 1 })
      await untilCount('events', seen, 1)
      assert.deepEqual(seen, [1])
    },
  },
  {
    id: 'leases.retries-outlast-lease',
    name: "retries in place that could outlast the broker's longest lease are refused at start",
    guarantee: 'leases',
    cannotOccur: ({ transport }) =>
      transport.capabilities.maxLeaseMs === Infinity ? 'a lease can be renewed for ever' : undefined,
    async run(context) {
      const delayMs = Math.ceil(context.transport.capabilities.maxLeaseMs / 2)
      const bus = context.bus()
      bus.handle(itemCommand(BY_KEY), { ...AT_LEAST_ONCE, retry: { attempts: 4, delayMs } }, () => undefined)
      await assert.rejects(bus.start(), { code: 'UNSUPPORTED', message: /retries in place/ })
    },
  },
  ...FLAVOURS.map(([flavour, options]): Case => ({
    id: `outages.queue-deleted.${flavour}`,
    name: `a queue deleted under a live consumer shows in health(), and consumption resumes (${flavour})`,
    guarantee: 'outages',
    async run(context) {
      const Work = itemCommand({ ...options, partitions: 1 })
      const seen: number[] = []
      let deletion = Promise.resolve()
      // A deletion may wait until the queue is gone, so the bus must not create the queue again before the deletion
      // ends.
      const bus = context.bus('worker', { transport: observed(context.transport, { applying: () => deletion }) })
      bus.handle(Work, AT_LEAST_ONCE, ({ n }) => seen.push(n))
      const acknowledged = collectEvents(bus, 'acknowledged')
      await bus.start()
      await bus.send(Work, { n: 1 })
      await untilCount('acknowledgements', acknowledged, 1)
      const changes = collectEvents(bus, 'health')
      deletion = context.delete(Work, 'worker', 'source')
      await deletion
      await until('an unhealthy status', () => changes.some(({ status }) => status === 'unhealthy'))
      await bus.send(Work, { n: 2 })
      await untilCount('commands', seen, 2)
      await until('a healthy status', () => bus.health().status === 'healthy')
      assert.deepEqual(seen, [1, 2])
    },
  })),
]
