import { expect, it } from 'vitest'
import { deadLettersOf } from '../support/fixture.js'
import { need } from '../support/servers.js'
import { CONTRACTS, type Task } from './contracts.js'
import { Workers } from './workers.js'

/** Poison detection needs at most seven runs to identify the message. A lease that a busy machine loses meanwhile may cost a few more. */
const MOST_RUNS = 10

interface Scenario {
  readonly contract: 'ordered' | 'unordered'
  readonly workerCount: number
  readonly delivery: 'at-least-once' | 'effectively-once'
  readonly steps: Task['steps']
}

const SCENARIOS: Scenario[] = [
  { contract: 'ordered', workerCount: 1, delivery: 'effectively-once', steps: ['wait', 'block', 'wait'] },
  { contract: 'unordered', workerCount: 2, delivery: 'at-least-once', steps: ['block', 'throw'] },
]

for (const broker of ['kafka', 'rabbitmq', 'nats', 'sqs'] as const) {
  const urls = await need(broker, 'postgres')
  if (urls === undefined) continue
  for (const { contract, workerCount, delivery, steps } of SCENARIOS) {
    it.concurrent(
      `${broker}: a handler that blocks past its lease becomes a dead letter, and its neighbours do not ` +
        `(${contract}, ${delivery}, ${workerCount} workers, ${steps.join(' then ')})`,
      async ({ onTestFinished }) => {
        const postgres = delivery === 'effectively-once' ? urls.postgres : undefined
        const workers = await Workers.create({ url: urls[broker], contracts: [contract], postgres })
        onTestFinished(() => workers.destroy())
        const send = (id: string, task: Task) => workers.sender.send(CONTRACTS[contract], task, { id })
        await Promise.all(Array.from({ length: workerCount }, () => workers.addWorker()))
        const neighbours = ['a', 'b', 'c']
        await Promise.all([
          ...neighbours.map((key) => send(key, { key, steps: ['wait', 'wait'] })),
          send('blocker', { key: 'k', steps }),
          send('next', { key: 'k', steps: [] }),
        ])

        const runs = () => workers.count('started', 'blocker')
        await workers.until('a dead letter', () => workers.count('dead-lettered', 'blocker') > 0 || runs() > MOST_RUNS)
        expect(runs()).toBeLessThanOrEqual(MOST_RUNS)
        // A block can cut off the confirmation of an acknowledgement, or that of a commit, whose message is then a duplicate.
        await workers.until('the other messages', () =>
          [...neighbours, 'next'].every((id) => workers.count('processed', id) + workers.count('duplicate', id) > 0),
        )
        const letters = await deadLettersOf(workers.sender, CONTRACTS[contract])
        expect(new Set(letters.map(({ id, reason }) => `${id}: ${reason}`))).toEqual(
          new Set(['blocker: worker-blocked']),
        )
      },
    )
  }
}
