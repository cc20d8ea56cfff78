import { setTimeout as sleep } from 'node:timers/promises'
import { describe, expect, it } from 'vitest'
import { need } from '../support/servers.js'
import { untilCount } from '../support/wait.js'
import { Bank, Entry, poolOn } from './bank.js'

const urls = await need('postgres')

/** Well past the time after which a relay with nothing to do counts as idle. */
const IDLE_MS = 3000
const NEVER_MS = 3_600_000

describe.runIf(urls)('an idle relay', () => {
  const open = () => Bank.on(poolOn(urls?.postgres ?? ''))

  it("makes under five queries a second, and finds another bus's row", async () => {
    const bank = await open()
    const entries = await bank.entries()
    const pool = poolOn(urls?.postgres ?? '')
    const relay = bank.busWithStore({}, { database: pool })
    const writer = bank.busWithStore({ relay: false })
    await Promise.all([relay.start(), writer.start()])
    await bank.transaction((tx) => relay.send(Entry, { account: 'a', n: 1 }, { tx }))
    await untilCount('entries', entries, 1)

    let queries = 0
    pool.on('acquire', () => queries++)
    const perSecond = async () => {
      queries = 0
      await sleep(2000)
      return queries / 2
    }
    // Other tests' transactions on this server can put the idle state off.
    await expect.poll(perSecond, { timeout: 100_000 }).toBeLessThan(5)
    await bank.transaction((tx) => writer.send(Entry, { account: 'a', n: 2 }, { tx }))
    await untilCount('entries', entries, 2)
  })

  it("needs no idle poll for its own bus's row, even if the transaction stays open for long", async () => {
    const bank = await open()
    const entries = await bank.entries()
    const bus = bank.busWithStore({ idlePollMs: NEVER_MS })
    await bus.start()
    await sleep(IDLE_MS)
    await bank.transaction(async (tx) => {
      await bus.send(Entry, { account: 'a', n: 1 }, { tx })
      await sleep(2 * IDLE_MS)
    })
    await untilCount('entries', entries, 1)
    expect(entries).toMatchObject([{ n: 1 }])
  })
})
