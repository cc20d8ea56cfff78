import { PermanentError, type Bus } from '@waybill/core'
import assert from 'node:assert/strict'
import { setTimeout as delay } from 'node:timers/promises'
import type { Case } from '../case.js'
import { collectEvents } from '../context.js'
import { AT_LEAST_ONCE, BY_KEY, collect, FLAVOURS, itemCommand, itemEvent, range } from '../data.js'
import { quiet, until, untilCount } from '../wait.js'

// Other cases test `maxBodyBytes` (dead-letters.ts), `stuckKeyBlocks` (order.ts), `dedup` for commands (sending.ts),
// and the refusals that follow from `partitioned` and `maxLeaseMs` (topology.ts).

const DAY_MS = 86_400_000
/** The most that `timeoutMs` and `retry.delayMs` take. */
const LONGEST_WAIT_MS = 14 * DAY_MS
/** Stands in for a retention that has no limit. */
const CENTURY_MS = 36_500 * DAY_MS
/** The case does not wait for the end of a dedup window that is longer than this. */
const SHORT_WINDOW_MS = 10_000
/** A retry may be deferred several times on its way to its due time, but not this often. */
const MOST_HOPS = 12
const BEYOND_BMP = '🧾\ufffe\uffff'

export const capabilityCases: Case[] = [
  ...FLAVOURS.flatMap(([flavour, options]): Case[] => [
    {
      id: `dedup.event-id.${flavour}`,
      name: `an event's id is dropped only where and while declared, for any sender and after it was handled (${flavour})`,
      guarantee: 'dedup',
      async run(context) {
        const Happened = itemEvent({ ...options, partitions: 1 })
        const { dedup } = context.transport.capabilities
        const drops = dedup !== undefined && (dedup.channels === 'all' || Happened.orderBy !== undefined)
        const seen: number[] = []
        const bus = context.bus()
        const acknowledged = collectEvents(bus, 'acknowledged')
        bus.subscribe(Happened, AT_LEAST_ONCE, ({ n }) => seen.push(n))
        await bus.start()
        const other = await context.sender(Happened)
        await bus.publish(Happened, { n: 1 }, { id: 'e1' })
        await untilCount('acknowledgements', acknowledged, 1)
        await delay(Math.min((dedup?.windowMs ?? 0) / 4, 2000))
        const { duplicate } = await other.publish(Happened, { n: 2 }, { id: 'e1' })
        await other.publish(Happened, { n: 3 })
        await until('the last event', () => seen.includes(3))
        await quiet()
        assert.equal(
          !seen.includes(2),
          drops,
          `a repeated id was ${drops ? 'kept' : 'dropped'}, against the declaration`,
        )
        assert.equal(duplicate, drops && dedup.reported, `the receipt says duplicate: ${String(duplicate)}`)
        if (!drops || dedup.windowMs > SHORT_WINDOW_MS) return
        await delay(dedup.windowMs)
        await other.publish(Happened, { n: 4 }, { id: 'e1' })
        await until('the id to be taken again after its window', () => seen.includes(4))
      },
    },
    {
      id: `topology.longest-retention.${flavour}`,
      name: `the broker takes the longest declared retention, and a longer one is refused (${flavour})`,
      guarantee: 'topology',
      async run(context) {
        const { maxRetentionMs } = context.transport.capabilities
        const longest = { ...options, partitions: 1, retentionMs: Math.min(maxRetentionMs, CENTURY_MS) }
        const [Work, Happened] = [itemCommand(longest), itemEvent(longest)]
        const seen: number[] = []
        const bus = context.bus()
        bus.handle(Work, AT_LEAST_ONCE, (item, ctx) => ctx.publish(Happened, item))
        bus.subscribe(Happened, AT_LEAST_ONCE, ({ n }) => seen.push(n))
        await bus.start()
        // A second start inspects what the first one made, and finds a retention that the broker has cut short.
        await (await context.sender(Work, Happened)).send(Work, { n: 1 })
        await untilCount('events', seen, 1)
        if (maxRetentionMs === Infinity) return
        const TooLong = itemCommand({ ...options, retentionMs: maxRetentionMs + 1 }, 'test.too-long')
        const refusal = { code: 'UNSUPPORTED', message: /retentionMs/ }
        await assert.rejects(context.sender(TooLong), refusal)
        await assert.rejects(bus.send(TooLong, { n: 1 }), { ...refusal, outcome: 'rejected' })
      },
    },
  ]),
  {
    id: 'leases.longest-timeout',
    name: 'a timeoutMs as long as the longest declared lease is taken, and a longer one is refused',
    guarantee: 'leases',
    async run(context) {
      const Work = itemCommand({ ...BY_KEY, partitions: 1 })
      const { maxLeaseMs } = context.transport.capabilities
      const seen: number[] = []
      const worker = (timeoutMs: number): Bus => {
        const bus = context.bus()
        bus.handle(Work, { ...AT_LEAST_ONCE, timeoutMs, retry: { attempts: 1 } }, ({ n }) => seen.push(n))
        return bus
      }
      const bus = worker(Math.min(maxLeaseMs, LONGEST_WAIT_MS))
      await bus.start()
      await bus.send(Work, { n: 1 })
      await untilCount('commands', seen, 1)
      if (maxLeaseMs >= LONGEST_WAIT_MS) return
      await assert.rejects(worker(maxLeaseMs + 1).start(), { code: 'UNSUPPORTED', message: /timeoutMs/ })
    },
  },
  {
    id: 'fidelity.body-escaping',
    name: 'a body is escaped only for a broker that cannot carry all of Unicode',
    guarantee: 'fidelity',
    async run(context) {
      const Work = itemCommand()
      const { capabilities } = context.transport
      const texts: unknown[] = []
      const bus = context.bus()
      const dead = collectEvents(bus, 'dead-lettered')
      bus.handle(Work, AT_LEAST_ONCE, ({ text }) => {
        texts.push(text)
        throw new PermanentError('kept for its bytes')
      })
      await bus.start()
      await bus.send(Work, { n: 1, text: BEYOND_BMP })
      await untilCount('dead letters', dead, 1)
      assert.deepEqual(texts, [BEYOND_BMP], 'the text arrives whole')
      const [letter] = await collect(bus.deadLetters(Work).list())
      const literal = Buffer.from(letter?.body ?? []).includes(BEYOND_BMP)
      assert.equal(literal, capabilities.bodyCharset === 'unicode', 'the body is spelt as declared')
      if (literal) return

      // With the bare client, since an adapter may have an encoding of its own for what the broker refuses.
      const takes = (text: string): Promise<boolean> =>
        context.sendRaw(Work, JSON.stringify({ n: 2, text })).then(
          () => true,
          () => false,
        )
      assert.ok(await takes('plain'), 'the bare client can send')
      await untilCount('dead letters', dead, 2)
      if (!(await takes(BEYOND_BMP))) return
      await untilCount('dead letters', dead, 3)
      assert.notEqual(texts[2], BEYOND_BMP, 'the broker carries all of Unicode, against the declaration')
    },
  },
  {
    id: 'topology.unpartitioned-order',
    name: 'where partitions shape nothing, contracts that differ in them share one order',
    guarantee: 'topology',
    cannotOccur: ({ transport }) => (transport.capabilities.partitioned ? 'the broker has partitions' : undefined),
    async run(context) {
      const [Few, Many] = [itemCommand({ ...BY_KEY, partitions: 2 }), itemCommand({ ...BY_KEY, partitions: 7 })]
      const [few, many] = [await context.sender(Few), await context.sender(Many)]
      for (const n of range(0, 10)) await (n % 2 === 0 ? few.send(Few, { n }) : many.send(Many, { n }))
      const seen: number[] = []
      const bus = context.bus()
      bus.handle(itemCommand(BY_KEY), AT_LEAST_ONCE, ({ n }) => seen.push(n))
      await bus.start()
      await untilCount('commands', seen, 10)
      assert.deepEqual(seen, range(0, 10))
    },
  },
  {
    id: 'retries.shortest-wait',
    name: 'a retry that waits less or more than the shortest declared wait neither runs early nor circles through the broker',
    guarantee: 'retries',
    async run(context) {
      const { shortestDeferMs } = context.transport.capabilities
      const waits = [Math.ceil(shortestDeferMs / 2), shortestDeferMs + 1, shortestDeferMs + 700]
      const retryAfter = async (delayMs: number, index: number): Promise<void> => {
        const Work = itemCommand({ partitions: 1 }, `test.wait-${index}`)
        const runs: number[] = []
        const bus = context.bus()
        const before = context.deferrals
        bus.handle(Work, { ...AT_LEAST_ONCE, retry: { delayMs, maxDelayMs: delayMs } }, () => {
          if (runs.push(Date.now()) === 1) throw new Error('once')
        })
        await bus.start()
        await bus.send(Work, { n: 1 })
        await delay(delayMs)
        await untilCount('runs', runs, 2)
        const [failedAt = 0, retriedAt = 0] = runs
        assert.ok(retriedAt - failedAt >= delayMs, `a retry ran after ${retriedAt - failedAt} of ${delayMs} ms`)
        const hops = context.deferrals - before
        assert.ok(hops < MOST_HOPS, `a wait of ${delayMs} ms took ${hops + 1} deliveries`)
      }
      for (const [index, delayMs] of waits.entries()) await retryAfter(delayMs, index)
    },
  },
]
