import { PermanentError, type Bus } from '@waybill/core'
import { crashLogOf, subscriptionOf } from '@waybill/core/internal'
import assert from 'node:assert/strict'
import type { Case } from '../case.js'
import { collectEvents, type CaseContext } from '../context.js'
import {
  AT_LEAST_ONCE,
  BY_KEY,
  itemCommand,
  itemEvent,
  KINDS,
  range,
  sorted,
  TRANSIENT,
  type ItemContract,
} from '../data.js'
import { sendOrPublish, handleOrSubscribe } from '../either-kind.js'
import { quiet, until, untilCount } from '../wait.js'

const HOUR_MS = 3_600_000
const WEEK_MS = 7 * 24 * HOUR_MS
/** Longest first, so that each would hold back the next. */
const LONG_DELAYS = [WEEK_MS, HOUR_MS, 90_000]
const SHORT_DELAYS = [2600, 1100, 300, 1, 0]
/** More than a consumer prefetches, and more than JetStream's default limit of pending messages. */
const MANY_DELAYED = 1200

interface Run {
  /** The payload's `n`, which is its delay. */
  readonly delayMs: number
  readonly attempt: number
  readonly lateMs: number
}

/** A worker with a concurrency of 1, not yet started. */
function worker(context: CaseContext, contract: ItemContract, runs: Run[], service = 'worker'): Bus {
  const bus = context.bus(service)
  handleOrSubscribe(bus, contract, { ...AT_LEAST_ONCE, concurrency: 1 }, ({ n }, { attempt, sentAt }) =>
    runs.push({ delayMs: n, attempt, lateMs: Date.now() - sentAt.getTime() - n }),
  )
  return bus
}

function expectRuns(runs: readonly Run[], delays: readonly number[]): void {
  for (const { delayMs, attempt, lateMs } of runs) {
    assert.ok(lateMs >= 0, `a delay of ${delayMs} ms ended ${-lateMs} ms early`)
    assert.equal(attempt, 1, `a delay of ${delayMs} ms used an attempt`)
  }
  assert.deepEqual(sorted(runs.map(({ delayMs }) => delayMs)), sorted(delays))
}

export const delayCases: Case[] = [
  ...KINDS.map(([kind, define]): Case => ({
    id: `delay.never-early.${kind}`,
    name: `a delay is never cut short, uses no attempt, and is not held back by one of seven days (${kind})`,
    guarantee: 'delay',
    async run(context) {
      const contract = define({ partitions: 1 })
      const runs: Run[] = []
      const bus = worker(context, contract, runs)
      const received = collectEvents(bus, 'received')
      await bus.start()
      // The first message may wait for the consumer to start, which must not count as lateness of a delay.
      await sendOrPublish(bus, contract, { n: 0 })
      await untilCount('runs', runs, 1)
      for (const n of [...LONG_DELAYS, ...SHORT_DELAYS]) {
        assert.equal((await sendOrPublish(bus, contract, { n }, { delayMs: n })).stored, true)
      }
      await untilCount('runs', runs, 1 + SHORT_DELAYS.length)
      expectRuns(runs, [0, ...SHORT_DELAYS])
      assert.equal(received.length, runs.length, 'a message is received once, when it is due')
      const crashLog = crashLogOf(subscriptionOf(contract, context.namespace, 'worker')).name
      assert.ok(!context.created.some(({ name }) => name.includes(crashLog)), 'a wait was counted as a crash')
      context.measurements.lateMs = Math.max(...runs.flatMap(({ delayMs, lateMs }) => (delayMs > 0 ? lateMs : [])))
    },
  })),
  {
    id: 'delay.outlives-buses',
    name: 'delayed commands wait for a first handler, outlive their sender and their worker, and in large numbers hold up no live one',
    guarantee: 'delay',
    async run(context) {
      const Work = itemCommand({ partitions: 1 })
      const runs: Run[] = []
      const sender = await context.sender(Work)
      const send = (bus: Bus, n: number): Promise<unknown> => bus.send(Work, { n }, { delayMs: n })
      await Promise.all([...range(0, MANY_DELAYED).map(() => send(sender, HOUR_MS)), send(sender, 200)])
      await sender.stop()
      const first = worker(context, Work, runs)
      await first.start()
      await send(first, 0)
      await untilCount('runs', runs, 2)
      await send(first, 2000)
      await send(first, 0)
      await untilCount('runs', runs, 3)
      await first.stop()
      await worker(context, Work, runs).start()
      await untilCount('runs', runs, 4)
      expectRuns(runs, [200, 0, 2000, 0])
    },
  },
  {
    id: 'delay.once-per-group',
    name: 'a delayed event goes once to each group that exists when it is published',
    guarantee: 'delay',
    async run(context) {
      const Happened = itemEvent({ partitions: 1 })
      const [audit, mail, newcomer]: [Run[], Run[], Run[]] = [[], [], []]
      const bus = worker(context, Happened, audit, 'audit')
      await Promise.all([bus.start(), worker(context, Happened, mail, 'mail').start()])
      await bus.publish(Happened, { n: 2000 }, { delayMs: 2000 })
      await worker(context, Happened, newcomer, 'newcomer').start()
      await bus.publish(Happened, { n: 0 })
      await until('the events', () => audit.length >= 2 && mail.length >= 2 && newcomer.length >= 1)
      await quiet()
      expectRuns(audit, [0, 2000])
      expectRuns(mail, [0, 2000])
      assert.equal(newcomer.length, 1, 'a group got an event from before its start')
    },
  },
  {
    id: 'delay.retry-and-redrive',
    name: 'a delayed command is deduplicated, retried, dead-lettered and redriven as any other',
    guarantee: 'delay',
    async run(context) {
      const Work = itemCommand({ partitions: 1 })
      const drops = context.transport.capabilities.dedup?.channels === 'all'
      const runs: string[] = []
      let repeats = 0
      const bus = context.bus()
      const dead = collectEvents(bus, 'dead-lettered')
      bus.handle(Work, { ...AT_LEAST_ONCE, retry: { delayMs: 10 } }, (_, { id, attempt, headers }) => {
        if (id === 'twice') return repeats++
        const count = runs.push(`${id} ${attempt} ${headers.tenant ?? ''}`)
        if (count >= 3) return count
        throw count === 1 ? new Error('once') : new PermanentError('for good')
      })
      await bus.start()
      for (const n of [1, 2]) await bus.send(Work, { n }, { id: 'twice', delayMs: 1200 })
      await bus.send(Work, { n: 3 }, { id: 'm3', delayMs: 1200, headers: { tenant: 't1' } })
      await untilCount('dead letters', dead, 1)
      await bus.deadLetters(Work).redrive()
      await until('all runs', () => runs.length >= 3 && repeats >= (drops ? 1 : 2))
      await quiet()
      assert.deepEqual(runs, ['m3 1 t1', 'm3 2 t1', 'm3 1 t1'])
      assert.equal(repeats, drops ? 1 : 2, 'a repeated id was kept, against the declaration')
    },
  },
  {
    id: 'delay.refused',
    name: 'a delay is refused on an ordered or transient contract, and past the retention',
    guarantee: 'delay',
    async run(context) {
      const bus = await context.sender()
      const refused = [
        [itemCommand(BY_KEY), 1, /orderBy/],
        [itemCommand(TRANSIENT), 1, /transient/],
        [itemCommand({ retentionMs: HOUR_MS }), HOUR_MS + 1, /retentionMs/],
      ] as const
      for (const [Work, delayMs, message] of refused) {
        const refusal = { code: 'UNSUPPORTED', outcome: 'rejected', message }
        await assert.rejects(bus.send(Work, { n: 1 }, { delayMs }), refusal)
      }
    },
  },
]
