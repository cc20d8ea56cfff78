import { PermanentError } from '@waybill/core'
import assert from 'node:assert/strict'
import { setTimeout as delay } from 'node:timers/promises'
import type { Case } from '../case.js'
import { collectEvents } from '../context.js'
import {
  AT_LEAST_ONCE,
  BY_KEY,
  comparable,
  itemCommand,
  itemEvent,
  keyed,
  range,
  SMALL_FLAVOURS,
  sorted,
} from '../data.js'
import { until, untilCount } from '../wait.js'

const SIZE = 50

/** Longer than a case waits, so that a batch which leaves at all is full or has left early. */
const LONG_WAIT_MS = 60_000

export const batchCases: Case[] = [
  {
    id: 'batches.single-failure',
    name: 'an item that fails, or makes its handler throw, is retried or dead-lettered alone',
    guarantee: 'batches',
    async run(context) {
      const Work = itemCommand({ partitions: 1 })
      const [FLAKY, HOPELESS, THROWS] = [3, 8, 14]
      const done: string[] = []
      const bus = context.bus()
      const dead = collectEvents(bus, 'dead-lettered')
      bus.handleBatch(Work, { ...AT_LEAST_ONCE, size: 20, retry: { delayMs: 20 } }, (items) => {
        if (items.some(({ payload }) => payload.n === THROWS)) throw new PermanentError('the whole call')
        for (const { payload, ctx, fail } of items) {
          if (payload.n === HOPELESS) fail(new PermanentError('for good'))
          else if (payload.n === FLAKY && ctx.attempt === 1) fail(new Error('once'))
          else done.push(`${payload.n}/${ctx.attempt}`)
        }
      })
      await bus.start()
      await Promise.all(range(0, 20).map((n) => bus.send(Work, { n }, { id: `${n}` })))
      await untilCount('items', done, 18)
      await untilCount('dead letters', dead, 2)
      const others = range(0, 20).filter((n) => n !== HOPELESS && n !== THROWS)
      assert.deepEqual(done.sort(), others.map((n) => `${n}/${n === FLAKY ? 2 : 1}`).sort())
      assert.deepEqual(sorted(dead.map(({ id }) => Number(id))), [HOPELESS, THROWS])
    },
  },
  {
    id: 'batches.order',
    name: 'batches keep the order of each key across two workers, and a failed item holds back the later ones of its key',
    guarantee: 'batches',
    async run(context) {
      const Happened = itemEvent({ ...BY_KEY, partitions: 4 })
      const seen: number[] = []
      const workers = [context.bus(), context.bus()] as const
      for (const bus of workers) {
        const options = { ...AT_LEAST_ONCE, size: 16, maxWaitMs: 20, retry: { delayMs: 20 } }
        bus.subscribeBatch(Happened, options, async (items) => {
          await delay(items.length % 3 === 0 ? 20 : 1)
          for (const each of items) {
            if (each.heldBack) continue
            if (each.payload.n % 13 === 0 && each.ctx.attempt === 1) each.fail(new Error('once'))
            else seen.push(each.payload.n)
          }
        })
        await bus.start()
      }
      await Promise.all(range(0, 100).map((n) => workers[0].publish(Happened, keyed(n))))
      await untilCount('events', seen, 100)
      assert.deepEqual(comparable(Happened, seen), comparable(Happened, range(0, 100)), `they ran as ${seen.join()}`)
    },
  },
  {
    id: 'batches.failed-item-survives',
    name: 'a failed item and those behind it reach the next worker, though later items of their batch were acknowledged',
    guarantee: 'batches',
    async run(context) {
      const Work = itemCommand({ ...BY_KEY, partitions: 1 })
      const sender = await context.sender(Work)
      await Promise.all(range(0, 10).map((n) => sender.send(Work, { n, key: n % 2 === 0 ? 'even' : 'odd' })))
      const first = context.bus()
      const [retrying, acknowledged] = [collectEvents(first, 'retrying'), collectEvents(first, 'acknowledged')]
      const retry = { delayMs: LONG_WAIT_MS, maxDelayMs: LONG_WAIT_MS }
      first.handleBatch(Work, { ...AT_LEAST_ONCE, retry }, (items) => {
        for (const { payload, fail } of items) if (payload.n === 2) fail(new Error('not on this worker'))
      })
      await first.start()
      await untilCount('failures', retrying, 1)
      const othersFlow = context.transport.capabilities.stuckKeyBlocks === 'key'
      await untilCount('acknowledgements', acknowledged, othersFlow ? 6 : 2)
      await first.stop()

      const seen: number[] = []
      const second = context.bus()
      second.handleBatch(Work, AT_LEAST_ONCE, (items) => seen.push(...items.map(({ payload }) => payload.n)))
      await second.start()
      // This one is behind all that is left of the key, so a loss shows without a timeout.
      await sender.send(Work, { n: 10, key: 'even' })
      await until('the last item', () => seen.includes(10))
      const rest = seen.filter((n) => n % 2 === 0 && n >= 2)
      assert.deepEqual(rest, [2, 4, 6, 8, 10], `of the failed key, the next worker got only ${rest.join()}`)
    },
  },
  ...SMALL_FLAVOURS.map(([flavour, options]): Case => ({
    id: `batches.size.${flavour}`,
    name:
      flavour === 'ordered'
        ? 'a backlog of one key fills a batch, or the batch leaves early where the broker cannot fill it'
        : 'an unordered backlog fills each batch',
    guarantee: 'batches',
    async run(context) {
      const Work = itemCommand({ ...options, partitions: 1 })
      const sender = await context.sender(Work)
      await Promise.all(range(0, 2 * SIZE).map((n) => sender.send(Work, { n })))
      const seen: number[] = []
      const sizes: number[] = []
      const bus = context.bus()
      bus.handleBatch(Work, { ...AT_LEAST_ONCE, size: SIZE, maxWaitMs: LONG_WAIT_MS }, (items) => {
        sizes.push(items.length)
        seen.push(...items.map(({ payload }) => payload.n))
      })
      await bus.start()
      await untilCount('items in batches that are full or leave early', seen, 2 * SIZE)
      assert.deepEqual(flavour === 'ordered' ? seen : sorted(seen), range(0, 2 * SIZE))
      if (flavour === 'unordered') assert.deepEqual(sizes, [SIZE, SIZE], `the batches had ${sizes.join()} items`)
      else Object.assign(context.measurements, { batchOfOneKey: Math.max(...sizes), batchSize: SIZE })
    },
  })),
]
