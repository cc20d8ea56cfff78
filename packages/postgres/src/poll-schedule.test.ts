import fc from 'fast-check'
import { expect, it } from 'vitest'
import { IDLE_AFTER_MS, PollSchedule } from './poll-schedule.js'

const TURN_MS = 25
const IDLE_POLL_MS = 500

/** Runs a relay's turns beside transactions that write at one turn and end at a later one. Gives the turns that queried. */
async function run(transactions: { from: number; to: number }[], turns: number, fails = false) {
  let turn = 0
  const queries: number[] = []
  const polls = new Set<number>()
  const watchWriters = () => {
    let watched: typeof transactions | undefined
    return () => {
      queries.push(turn)
      watched ??= transactions.filter(({ from }) => from <= turn)
      return fails ? Promise.reject(new Error('no answer')) : Promise.resolve(watched.every(({ to }) => to <= turn))
    }
  }
  const schedule = new PollSchedule(IDLE_POLL_MS, watchWriters, { monotonic: () => turn * TURN_MS })
  for (; turn < turns; turn++) {
    if (transactions.some(({ from }) => from === turn)) schedule.written()
    if (await schedule.isDue()) polls.add(turn)
  }
  return { polls, queries: [...queries, ...polls] }
}

const transaction = fc.tuple(fc.nat(600), fc.nat(400)).map(([from, length]) => ({ from, to: from + length }))

it('polls in the turn of each own commit, however late, and rarely once all have ended', async () => {
  const property = fc.asyncProperty(fc.array(transaction, { maxLength: 4 }), async (transactions) => {
    const idleFrom = Math.max(0, ...transactions.map(({ to }) => to)) + IDLE_AFTER_MS / TURN_MS + 1
    const { polls, queries } = await run(transactions, idleFrom + 400)
    for (const { to } of transactions) expect(polls).toContain(to)
    expect(queries.filter((turn) => turn >= idleFrom)).toHaveLength((400 * TURN_MS) / IDLE_POLL_MS)
  })
  await fc.assert(property, { seed: 1, numRuns: 100 })
})

it('goes on polling in each turn while Postgres does not say whether a transaction has ended', async () => {
  expect((await run([{ from: 0, to: 1 }], 400, true)).polls.size).toBe(400)
})
