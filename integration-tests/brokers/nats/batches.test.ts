import { describe, expect, test } from 'vitest'
import { command } from 'waybill'
import { z } from 'zod'
import { need } from '../../support/servers.js'
import { eventually, range, useRig } from './rig.js'

const url = (await need('nats'))?.nats ?? ''
const schema = z.object({ n: z.int() })
/** No batch leaves for its age within a test. */
const options = { delivery: 'at-least-once', size: 500, maxWaitMs: 600_000 } as const

describe.runIf(url)('a batch', () => {
  const rig = useRig(url)

  test('fills without orderBy', async () => {
    const Pay = command('pay', { schema })
    const sizes: number[] = []
    const bus = await rig.started((bus) => bus.handleBatch(Pay, options, ({ length }) => void sizes.push(length)))
    await Promise.all(range(2000).map((n) => bus.send(Pay, { n })))
    await eventually(() => expect(sizes).toEqual([500, 500, 500, 500]))
  })

  test('does not wait with orderBy for messages that the server keeps back', async () => {
    const Post = command('post', { schema, orderBy: () => 'k', partitions: 2 })
    const batches: number[][] = []
    const bus = await rig.started((bus) =>
      bus.handleBatch(Post, options, (items) => void batches.push(items.map(({ payload }) => payload.n))),
    )
    await Promise.all(range(3).map((n) => bus.send(Post, { n })))
    await eventually(() => expect(batches).toEqual([[0], [1], [2]]))
  })
})
