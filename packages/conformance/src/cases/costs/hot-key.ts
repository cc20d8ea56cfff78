import type { Case } from '../../case.js'
import { AT_LEAST_ONCE } from '../../data.js'
import { until } from '../../wait.js'
import { defaultWorker } from './defaults.js'
import { assertWhole, tally } from './effects.js'
import { contractOf } from './protocol.js'

const SENDING_MS = 3000
const MAX_MESSAGES = 50_000

/** How many messages may be on their way: as many as have arrived, so that a slow broker gets no long backlog. */
const WINDOW = { min: 20, max: 2000 }

export const hotKeyCases: readonly Case[] = [
  {
    id: 'hot-key.rate',
    name: 'one key that is sent as fast as it is handled keeps its order and loses nothing, and its rate is measured',
    guarantee: 'hot-key',
    async run(context) {
      const Work = contractOf('ordered')
      const effects: number[] = []
      const arrived = new Set<number>()
      let lastAt = 0
      const worker = await defaultWorker(context)
      worker.handle(Work, AT_LEAST_ONCE, ({ n }) => {
        effects.push(n)
        if (!arrived.has(n)) lastAt = performance.now()
        arrived.add(n)
      })
      await worker.start()
      const sender = await context.sender(Work)
      let sent = 0
      const progress = (): Promise<void> => {
        const before = arrived.size
        return until(`${sent} commands; there are ${before}`, () => arrived.size > before)
      }

      // The first message pays for connections and for joining a group, so it is not timed.
      await sender.send(Work, { n: sent++ })
      await until('the first command', () => arrived.size > 0)
      const began = performance.now()
      const sends: Promise<unknown>[] = []
      const failures: unknown[] = []
      while (performance.now() - began < SENDING_MS && sent < MAX_MESSAGES && failures.length === 0) {
        const window = Math.min(Math.max(arrived.size, WINDOW.min), WINDOW.max)
        while (sent - arrived.size < window) {
          sends.push(sender.send(Work, { n: sent++ }).catch((error: unknown) => failures.push(error)))
        }
        await progress()
      }
      await Promise.all(sends)
      if (failures.length > 0) throw failures[0]
      while (arrived.size < sent) await progress()

      const counts = tally(effects, sent, () => 'the hot key')
      const messagesPerSecond = Math.round((sent - 1) / ((lastAt - began) / 1000))
      Object.assign(context.measurements, { accepted: sent, ...counts, messagesPerSecond })
      assertWhole(counts, sent)
    },
  },
]
