import type { Channel, Connection, Message } from '@waybill/core/internal'
import { afterAll, expect, test } from 'vitest'
import type { AnomalyKind } from '../../packages/conformance/src/faults/anomalies.js'
import type { Defect } from './broker.js'
import { closeDatabases } from './database.js'
import { drawProgram } from './draw-program.js'
import { simulate, type Result } from './simulate.js'

const MOST_SEEDS = 300

afterAll(closeDatabases)

function changing(change: (message: Message) => Message): Defect {
  return (real) => ({ ...real, send: (channel, batch) => real.send(channel, batch.map(change)) })
}

const forgetsRetries: Defect = (real) => ({ ...real, defer: () => Promise.resolve() })

const forgetsDeadLetters: Defect = (real) => ({
  ...real,
  deadLetters: (subscription) => ({ ...real.deadLetters(subscription), write: () => Promise.resolve() }),
})

function ignoresKeys(): Defect {
  let keys = 0
  return (real) => ({
    ...changing((message) => ({ ...message, key: message.key && `${message.key} ${++keys}` }))(real),
    // The bus still gets the true key, so only the broker's order is gone.
    consume: (subscription, intake) =>
      real.consume(subscription, {
        ...intake,
        deliver: ({ message, ...delivery }) =>
          intake.deliver({ ...delivery, message: { ...message, key: message.key?.split(' ')[0] } }),
      }),
  })
}

function renamesCopies(): Defect {
  let ids = 0
  return changing((message) => ({ ...message, id: `copy-${++ids}` }))
}

const deniesWhatItStores: Defect = (real) => ({
  ...real,
  send: async (channel: Channel, batch: readonly Message[]): ReturnType<Connection['send']> =>
    (await real.send(channel, batch)).map((result, index) =>
      batch[index]?.key === 'b' ? { status: 'invalid', cause: new Error('too large') } : result,
    ),
})

const changesAmounts = changing((message) => ({
  ...message,
  body: Buffer.from(
    Buffer.from(message.body)
      .toString()
      .replace(/"cents":\d+/, '"cents":0'),
  ),
}))

/** The first program in which the checker finds a broken promise of this kind. */
async function search(defect: Defect, kind: AnomalyKind): Promise<Result & { seed: number }> {
  for (let seed = 1; seed <= MOST_SEEDS; seed++) {
    const result = await simulate(drawProgram(seed), defect)
    if (result.anomalies[kind].some(({ allowed }) => !allowed)) return { ...result, seed }
  }
  throw new Error(`None of ${MOST_SEEDS} programs showed it.`)
}

test.each<[string, AnomalyKind, Defect]>([
  ['forgets retries', 'lost', forgetsRetries],
  ['forgets dead letters', 'lost', forgetsDeadLetters],
  ['hands out a key to several workers', 'reordered', ignoresKeys()],
  ['gives each stored copy a new id', 'doubled', renamesCopies()],
  ['refuses messages that it has stored', 'phantom', deniesWhatItStores],
  ['changes amounts', 'corrupted', changesAmounts],
])('a broker that %s is caught: %s', async (_, kind, defect) => {
  const { seed, failure } = await search(defect, kind)

  expect(failure).toMatch(new RegExp(`^Seed ${seed} failed[^]* ${kind}[^]*The program of seed ${seed}:\\n  brokers`))
  expect(failure).toContain(`npm run simulate -- --from ${seed} --seeds 1`)
  expect((await simulate(drawProgram(seed))).failure).toBeUndefined()
})

test('a broker that never delivers fails the run, which names the queue', async () => {
  const consumer = { pause: () => undefined, close: () => Promise.resolve() }

  const { failure } = await simulate(drawProgram(1), (real) => ({ ...real, consume: () => Promise.resolve(consumer) }))

  expect(failure).toMatch(/after the last step, \S*contract-\d\S* holds messages/)
})
