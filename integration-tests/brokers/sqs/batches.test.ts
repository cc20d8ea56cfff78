import { describe, test } from 'vitest'
import { available, eventually, Job, Ordered, rigWithSender, upTo } from './rig.js'

/** No batch leaves for its age, so each is full or knows that it cannot fill. */
const options = { delivery: 'at-least-once', size: 500, maxWaitMs: 600_000, concurrency: 1 } as const

describe.runIf(available).concurrent('batches', () => {
  test('a standard queue fills one from many receives', async (t) => {
    const { start, send } = await rigWithSender(t)
    await send(Job, 1000)
    const sizes: number[] = []
    await start((bus) => bus.handleBatch(Job, options, ({ length }) => void sizes.push(length)))
    await eventually(() => t.expect(sizes).toEqual([500, 500]))
  })

  test("on FIFO one leaves with a key's ten messages", async (t) => {
    const { aws, start, send } = await rigWithSender(t)
    aws.fifo('source')
    await send(Ordered, 25)
    const batches: number[][] = []
    await start((bus) =>
      bus.handleBatch(Ordered, options, (items) => void batches.push(items.map(({ payload }) => payload.n))),
    )
    await eventually(() => t.expect(batches).toEqual([0, 10, 20].map((from) => upTo(25).slice(from, from + 10))))
  })
})
