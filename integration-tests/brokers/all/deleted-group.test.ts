import { randomUUID } from 'node:crypto'
import { planOf, subscriptionOf } from '@waybill/core/internal'
import { expect, onTestFinished, test } from 'vitest'
import { createBus, event, transportFromUrl } from 'waybill'
import { z } from 'zod'
import { clearedAfterTest, connectionTo, silentLogger } from '../../support/connection.js'
import { need } from '../../support/servers.js'
import { eventually } from '../../support/wait.js'

const urls = await need('kafka', 'rabbitmq', 'nats', 'sqs')
const Paid = event('paid', { schema: z.object({ n: z.int() }), partitions: 1 })

test.runIf(urls).each([
  ['kafka', 'at-least-once', [0, 1, 2]],
  ['nats', 'at-least-once', [0, 1, 2]],
  ['kafka', 'at-most-once', [0, 2]],
  ['rabbitmq', 'at-least-once', [0, 2]],
  ['sqs', 'at-least-once', [0, 2]],
] as const)(
  'a group that is deleted with its event on %s tells of it, and under %s gets %j',
  async (name, delivery, expected) => {
    const namespace = randomUUID().slice(0, 8)
    const transport = clearedAfterTest(await transportFromUrl(urls?.[name] ?? ''))
    const create = (service: string) => {
      const bus = createBus({ service, namespace, logger: silentLogger, transport })
      onTestFinished(() => bus.stop({ timeoutMs: 0 }))
      return bus
    }
    const [seen, gaps] = [[] as number[], [] as string[]]
    const [worker, publisher] = [create('worker'), create('publisher')]
    worker.on('gap', ({ detail }) => gaps.push(detail))
    const control = worker.subscribe(Paid, { delivery } as { delivery: 'at-least-once' }, ({ n }) => void seen.push(n))
    await worker.start()
    await worker.publish(Paid, { n: 0 })
    await eventually(() => expect(seen).toEqual([0]))
    expect(gaps).toEqual([])
    control.pause()
    await control.drained()

    const { topology } = await connectionTo(transport)
    const plan = planOf(topology, subscriptionOf(Paid, namespace, 'worker'))
    for (const resource of plan.toReversed()) await topology.destroy(resource)
    await publisher.start()
    await publisher.publish(Paid, { n: 1 })
    control.resume()
    await eventually(() => expect(gaps).toContainEqual(expect.stringContaining('was deleted')))
    await publisher.publish(Paid, { n: 2 })
    await eventually(() => expect(seen.toSorted()).toEqual(expected))
  },
)
