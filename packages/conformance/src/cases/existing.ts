import { PermanentError, WaybillError, type Bus, type TransactionalBus } from '@waybill/core'
import type { ForeignResource } from '@waybill/core/internal'
import assert from 'node:assert/strict'
import { once } from 'node:events'
import { setTimeout as delay } from 'node:timers/promises'
import type { Case } from '../case.js'
import { collectEvents } from '../context.js'
import { AT_LEAST_ONCE, BY_KEY, comparable, itemCommand, itemEvent, keyed, KINDS, range, sorted } from '../data.js'
import { sendOrPublish, handleOrSubscribe } from '../either-kind.js'
import { inboxOnly } from '../inbox.js'
import { pause, quiet, until, untilCount } from '../wait.js'

const json = (item: object): Uint8Array => Buffer.from(JSON.stringify(item))

/** Adds to `bodies` what has reached the other service's consumer. */
async function takeInto(bodies: string[], foreign: ForeignResource): Promise<string[]> {
  bodies.push(...(await foreign.take()).map((body) => Buffer.from(body).toString()))
  return bodies
}

export const existingCases: Case[] = [
  ...KINDS.flatMap(([kind, define]): Case[] => [
    {
      id: `existing.plain-json.${kind}`,
      name: `a bare client and Waybill exchange plain JSON over an existing resource (${kind})`,
      guarantee: 'existing',
      async run(context) {
        const foreign = await context.foreign(kind)
        const contract = define({ existing: foreign.resource })
        const seen: number[] = []
        const bus = context.bus()
        const control = handleOrSubscribe(bus, contract, AT_LEAST_ONCE, ({ n }) => seen.push(n))
        // A handler takes over a command's backlog. A new group starts with what follows.
        await foreign.send(json({ n: 0 }))
        await bus.start()
        for (const n of [1, 2]) await foreign.send(json({ n }))
        const expected = range(kind === 'command' ? 0 : 1, 3)
        await untilCount('foreign messages', seen, expected.length)
        // The two consumers of a command may compete.
        if (kind === 'command') await pause(control)
        assert.equal((await sendOrPublish(bus, contract, { n: 3, text: 'Grüße' })).stored, true)
        const bodies: string[] = []
        await until(
          () => `Waybill's message to reach the other consumer, which has: ${bodies.join(' ')}`,
          async () => (await takeInto(bodies, foreign)).includes('{"n":3,"key":"k","text":"Grüße"}'),
        )
        if (kind === 'event') await untilCount('events', seen, expected.push(3))
        assert.deepEqual(sorted(seen), expected)
      },
    },
    {
      id: `existing.private-retries.${kind}`,
      name: `retries, dead letters and redrives never reach the other consumers of an existing resource (${kind})`,
      guarantee: 'existing',
      async run(context) {
        const foreign = await context.foreign(kind)
        const contract = define({ existing: foreign.resource })
        const ids: string[] = []
        const bodies: string[] = []
        const bus = context.bus()
        const dead = collectEvents(bus, 'dead-lettered')
        const control = handleOrSubscribe(bus, contract, { ...AT_LEAST_ONCE, retry: { delayMs: 200 } }, (_, { id }) => {
          const count = ids.push(id)
          if (count < 3) control.pause()
          if (count < 3) throw count === 1 ? new Error('once') : new PermanentError('for good')
        })
        // The handler is paused, so that on a shared queue only the other consumer could get a copy.
        const expectNoCopy = async (what: string): Promise<void> => {
          await quiet()
          await takeInto(bodies, foreign)
          // The other consumer may have the original message, but no copy.
          assert.ok(bodies.length <= 1, `the other consumer got ${what}`)
          control.resume()
        }
        await bus.start()
        await foreign.send(json({ n: 1 }))
        await untilCount('runs', ids, 1)
        await pause(control)
        await expectNoCopy('the retry')
        await untilCount('dead letters', dead, 1)
        await pause(control)
        assert.equal(await bus.deadLetters(contract).redrive(), 1)
        await expectNoCopy('the dead letter or the redrive')
        await untilCount('runs', ids, 3)
        assert.equal(new Set(ids).size, 1, 'the message keeps its id')
      },
    },
    {
      id: `existing.never-created.${kind}`,
      name: `an existing resource is never created, capped or sent to with a delay (${kind})`,
      guarantee: 'existing',
      async run(context) {
        const { resource } = await context.foreign(kind)
        const Absent = define({ existing: { ...resource, name: `${resource.name}x` } }, 'test.absent')
        const bus = context.bus()
        handleOrSubscribe(bus, Absent, AT_LEAST_ONCE, () => undefined)
        const missing = { code: 'TOPOLOGY_MISSING' }
        await assert.rejects(bus.start(), missing, 'a handler started without the resource')
        const sender = await context.sender()
        await assert.rejects(sendOrPublish(sender, Absent, { n: 1 }), { ...missing, outcome: 'rejected' })
        const refusal = { code: 'UNSUPPORTED', message: /existing/ }
        await assert.rejects(
          sendOrPublish(sender, define({ existing: resource }), { n: 1 }, { delayMs: 1000 }),
          refusal,
        )
        await assert.rejects(context.sender(define({ existing: resource, maxBytes: 2 ** 24 })), refusal)
      },
    },
  ]),
  {
    id: 'existing.message-ids',
    name: "a foreign message keeps its id in a redelivery where the broker has one, and otherwise effectively-once needs the contract's",
    guarantee: 'existing',
    async run(context) {
      const foreign = await context.foreign('command')
      const Work = itemCommand({ existing: foreign.resource })
      const ids: string[] = []
      const first = context.bus()
      first.handle(Work, AT_LEAST_ONCE, (_, { id, signal }) => (ids.push(id), once(signal, 'abort')))
      await first.start()
      for (const n of [1, 1]) await foreign.send(json({ n }))
      await untilCount('runs', ids, 2)
      assert.notEqual(ids[0], ids[1], 'two messages with one body share an id')
      // Longer than a long poll, which could take the messages back and hide them for a lease.
      await first.stop({ timeoutMs: 3000 })

      const again: string[] = []
      const worker = (contract: typeof Work): Bus => {
        const bus = context.bus('worker', { store: inboxOnly() }) as TransactionalBus<unknown>
        bus.handle(contract, { delivery: 'effectively-once' }, (_, { id }) => again.push(id))
        return bus
      }
      const second = worker(Work)
      const dead = collectEvents(second, 'dead-lettered')
      await second.start()
      await until('the redeliveries', () => again.length + dead.length >= 2)
      assert.deepEqual(
        [again.splice(0).sort(), dead.map(({ reason }) => reason)],
        foreign.stableIds ? [ids.sort(), []] : [[], ['missing-id', 'missing-id']],
      )
      await second.stop()
      await worker(itemCommand({ existing: foreign.resource, id: ({ n }) => `order-${n}` })).start()
      await foreign.send(json({ n: 2 }))
      await untilCount('runs', again, 1)
      assert.deepEqual(again, ['order-2'])
    },
  },
  {
    id: 'existing.order',
    name: 'orderBy on an existing resource holds across two workers, or is refused',
    guarantee: 'existing',
    async run(context) {
      const Work = itemCommand({ existing: (await context.foreign('command')).resource, orderBy: BY_KEY.orderBy })
      const seen: number[] = []
      const [one, other] = [context.bus(), context.bus()]
      for (const bus of [one, other]) {
        bus.handle(Work, AT_LEAST_ONCE, ({ n }) => delay(n % 3 === 0 ? 30 : 1).then(() => seen.push(n)))
      }
      try {
        await one.start()
      } catch (error) {
        if (error instanceof WaybillError && ['UNSUPPORTED', 'TOPOLOGY_CONFLICT'].includes(error.code)) return
        throw error
      }
      await other.start()
      await Promise.all(range(0, 60).map((n) => one.send(Work, keyed(n))))
      await untilCount('commands', seen, 60)
      assert.deepEqual(comparable(Work, seen), comparable(Work, range(0, 60)))
    },
  },
  {
    id: 'topology.other-brokers-resource',
    name: "a contract that names another broker's resource has resources of its own",
    guarantee: 'topology',
    async run(context) {
      const existing = { transport: 'another broker', kind: 'topic', name: 'orders' }
      const seen: number[] = []
      const bus = context.bus()
      bus.subscribe(itemEvent({ partitions: 1, existing }), AT_LEAST_ONCE, ({ n }) => seen.push(n))
      await bus.start()
      await bus.publish(itemEvent({ partitions: 1 }), { n: 1 })
      await untilCount('events', seen, 1)
    },
  },
]
