import { describe, test, type TestContext } from 'vitest'
import { command } from 'waybill'
import { need, withLongTimeouts } from '../../support/servers.js'
import { eventually } from '../../support/wait.js'
import { delivery, Pay, range, schema, setUp } from './rig.js'

const urls = await need('rabbitmq')
const url = urls?.rabbitmq ?? ''
const suite = describe.runIf(urls).concurrent

const Post = command('post', { schema, orderBy: ({ key }) => key, partitions: 2 })

/** The batches of a backlog. None leaves for its age, so each is full or knows that it cannot fill. */
async function batchesOf(context: TestContext, contract: typeof Pay, count: number, size: number, options = '') {
  const { started } = await setUp(context, url)
  const sender = await started()
  await Promise.all(range(count).map((n) => sender.send(contract, { n })))
  const batches: number[][] = []
  await started(
    (it) => {
      it.handleBatch(contract, { delivery, size, maxWaitMs: 600_000, concurrency: 1 }, (items) => {
        batches.push(items.map(({ payload }) => payload.n))
      })
    },
    withLongTimeouts(url) + options,
  )
  return batches
}

suite('batches', () => {
  test('an unordered one fills, also beyond the prefetch of a single handler', async (context) => {
    const batches = await batchesOf(context, Pay, 4200, 2100)
    await eventually(() => context.expect(batches.map(({ length }) => length)).toEqual([2100, 2100]))
  })

  test('one that `maxPrefetch` keeps from filling leaves early', async (context) => {
    const batches = await batchesOf(context, Pay, 100, 500, '&maxPrefetch=20')
    // The last ones may wait, since the queue could send more.
    await eventually(() => context.expect(batches.flat().length).toBeGreaterThan(80))
  })

  test("an ordered one leaves with its partition's prefetch", async (context) => {
    const batches = await batchesOf(context, Post, 300, 500)
    await eventually(() => context.expect(batches.flat().slice(0, 173)).toEqual(range(173)))
    context.expect(batches[0]).toHaveLength(128)
  })
})
