import { randomUUID } from 'node:crypto'
import { channelOf, type Transport } from '@waybill/core/internal'
import { startServer } from '@waybill/lab'
import { expect, onTestFinished, test } from 'vitest'
import { command, createBus, PermanentError, transportFromUrl } from 'waybill'
import { z } from 'zod'
import { limitSize, type Reachable } from '../../support/broker-admin.js'
import { clearedAfterTest, silentLogger } from '../../support/connection.js'
import { need } from '../../support/servers.js'
import { withDeadLetters } from '../../support/transports.js'
import { eventually } from '../../support/wait.js'

const urls = await need('kafka', 'rabbitmq', 'nats', 'sqs')
const schema = z.object({ key: z.string(), n: z.int(), pad: z.string().optional() })
const Post = command('post', { schema, orderBy: ({ key }) => key, partitions: 1 })

/** A redrive checks the topology first, and would report a limit that was lowered before as a conflict. */
function beforeEachScan(transport: Transport, act: () => Promise<void>): Transport {
  return withDeadLetters(transport, (queue) => ({
    async *scan() {
      await act()
      yield* queue.scan()
    },
  }))
}

test.runIf(urls).each(['kafka', 'rabbitmq', 'nats', 'sqs'] as const)(
  'a dead letter that %s refuses holds back its own key, and each other one is redriven once',
  async (name) => {
    let server: Reachable = { url: urls?.[name] ?? '' }
    if (name === 'rabbitmq') {
      const own = (server = await startServer(name))
      onTestFinished(() => own.stop())
    }
    const namespace = randomUUID().slice(0, 8)
    const transport = clearedAfterTest(await transportFromUrl(server.url))
    const create = (transport: Transport) => {
      const bus = createBus({ service: 'test', namespace, logger: silentLogger, transport })
      onTestFinished(() => bus.stop({ timeoutMs: 0 }))
      return bus
    }
    const worker = create(transport)
    const handled: string[] = []
    let [failing, dead] = [true, 0]
    worker.on('dead-lettered', () => dead++)
    worker.handle(Post, { delivery: 'at-least-once' }, ({ key, n }) => {
      if (failing) throw new PermanentError('not yet')
      handled.push(`${key}${n}`)
    })
    await worker.start()
    const others = ['a', 'b', 'c', 'd', 'e', 'f']
    const posts = [
      ...others.slice(0, 3).map((key) => ({ key, n: 1 })),
      { key: 'large', n: 1, pad: 'x'.repeat(50_000) },
      { key: 'large', n: 2 },
      ...others.slice(3).map((key) => ({ key, n: 1 })),
      ...others.map((key) => ({ key, n: 2 })),
    ]
    for (const post of posts) await worker.send(Post, post)
    await eventually(() => expect(dead).toBe(posts.length))
    failing = false

    const operator = create(
      beforeEachScan(transport, () => limitSize(name, server, channelOf(Post, namespace), 20_000)),
    )
    await operator.start()
    await expect(operator.deadLetters(Post).redrive()).rejects.toMatchObject({
      message: expect.stringContaining('Redrove 12 and left 2') as string,
      cause: { code: 'SEND_REFUSED' },
    })

    // These queue behind each key's redriven messages, so that a second copy of one would show first.
    for (const key of others) await worker.send(Post, { key, n: 3 })
    await eventually(() => expect(handled.filter((it) => it.endsWith('3'))).toHaveLength(others.length))
    expect(handled.toSorted((a, b) => a.charCodeAt(0) - b.charCodeAt(0))).toEqual(
      others.flatMap((key) => [1, 2, 3].map((n) => `${key}${n}`)),
    )
    await limitSize(name, server, channelOf(Post, namespace), 2 ** 20)
    const left: string[] = []
    for await (const { key = '' } of worker.deadLetters(Post).list()) left.push(key)
    expect(left).toEqual(['large', 'large'])
  },
)
