import { startServer } from '@waybill/lab'
import { expect, it, onTestFinished } from 'vitest'
import { need, withOption } from '../support/servers.js'
import type { BrokerName } from '../support/targets.js'
import { figuresOf, type Figures } from './figures.js'
import { duesOf, handOversOf, isOfKind, journeysIn, onlyOn, type Due } from './journeys.js'
import type { Pair } from './pairs.js'
import { DELAYED_MS, KEYS, KILLS, LEASE_MS } from './plan.js'
import { Run, type Result } from './run.js'
import { CLEAN, verdictOn } from './verdict.js'

declare module 'vitest' {
  interface TaskMeta {
    /** For `scripts/migrations.ts`. */
    migration?: { readonly id: string; readonly figures: Figures }
  }
}

/** Defines the test of one pair. Its name begins with the pair's id and a colon. */
export async function definePair({ id, from, to }: Pair): Promise<void> {
  const urls = await need(from, to, 'postgres')
  if (urls === undefined) return
  it(`${id}: nothing is lost, reordered, stuck or doubled`, { timeout: 900_000 }, async ({ task }) => {
    const second = from === to ? await startServer(to) : undefined
    onTestFinished(() => second?.stop())
    const brokers = { old: withShortLease(from, urls[from]), new: withShortLease(to, second?.url ?? urls[to]) }
    // No consumer can take a message from SQS while it is under a timer, which lasts up to 15 minutes.
    const distantDelays = from !== 'sqs' && to !== 'sqs'

    const result = await (await Run.create(brokers, urls.postgres)).migrate({ distantDelays })

    const figures = figuresOf(result)
    task.meta.migration = { id, figures }
    const { counts, examples } = verdictOn(result.history)
    expect(counts, examples).toEqual(CLEAN)
    expect(result.faults).toEqual([])
    expectAsClaimed(result, figures, distantDelays)
  })
}

/** A killed worker keeps its messages until its lease ends, except on RabbitMQ, which sees its socket close. */
function withShortLease(name: BrokerName, url: string): string {
  return name === 'rabbitmq' ? url : withOption(url, `leaseMs=${LEASE_MS}`)
}

/** Four counts of 0 prove something only if the run had all that can go wrong. */
function expectAsClaimed(result: Result, { backlog }: Figures, distantDelays: boolean): void {
  const { history, cutAt, kills, finishedAt, endedAt, redriven } = result
  const journeys = journeysIn(history)
  const dues = duesOf(journeys)
  expect(backlog, 'the backlog at the cut').toBeGreaterThan(10 * KEYS)
  expect(kills.map(({ processes }) => processes)).toEqual(KILLS.map(() => 2))
  expect(handOversOf(dues).filter(Number.isFinite), 'keys handed over').toHaveLength(3 * KEYS)

  for (const side of ['old', 'new']) {
    const carried = journeys.filter((journey) => onlyOn(side, journey))
    const kinds = new Set(carried.map(({ contract, throughOutbox }) => `${contract} ${throughOutbox}`))
    expect(kinds.size, `contracts on the ${side} broker, sent directly and through the outbox`).toBe(8)
  }
  const senders = new Map<string, string | undefined>()
  for (const { id, contract, key, calls } of journeys.filter((journey) => journey.key !== undefined)) {
    expect(calls.at(-1)?.sender, `the sender of ${id}`).not.toBe(senders.get(`${contract} ${key}`))
    senders.set(`${contract} ${key}`, calls.at(-1)?.sender)
  }

  const fromOld = dues.filter(({ journey }) => journey.brokers.has('old'))
  const delayed = fromOld.filter((due) => isOfKind('delayed', due))
  const distant = fromOld.filter((due) => isOfKind('distant', due))
  const letters = fromOld.filter(({ dead }) => dead)
  const retried = fromOld.filter((due) => isOfKind('retried', due) && (due.journey.acceptedAt ?? Infinity) < cutAt)
  expect(firstEffectOf(retried), 'retries that crossed the cut').toBeGreaterThan(cutAt)
  expect(firstEffectOf(letters), 'dead letters that outlasted the old broker').toBeGreaterThan(finishedAt)
  expect(firstEffectOf(delayed), 'delayed messages').toBeGreaterThanOrEqual(Math.max(finishedAt, cutAt + DELAYED_MS))
  if (distantDelays) expect(firstEffectOf(distant), 'distant messages').toBeGreaterThan(endedAt)
  expect(redriven).toBeGreaterThanOrEqual(letters.length)
}

/** `undefined` if there are none, which fails every comparison. */
function firstEffectOf(dues: readonly Due[]): number | undefined {
  return dues.map(({ effectAt = 0 }) => effectAt).sort((a, b) => a - b)[0]
}
