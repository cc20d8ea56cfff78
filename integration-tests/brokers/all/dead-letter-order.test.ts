import { randomUUID } from 'node:crypto'
import { ignore, systemClock, type Transport } from '@waybill/core/internal'
import { applicationOf } from '@waybill/core/operating'
import { describe, expect, onTestFinished, test } from 'vitest'
import { command, createBus, migrating, PermanentError, transportFromUrl } from 'waybill'
import { memory } from 'waybill/memory'
import { z } from 'zod'
import { clearedAfterTest, silentLogger } from '../../support/connection.js'
import { need, withLongTimeouts } from '../../support/servers.js'
import { onClock, withDeadLetters } from '../../support/transports.js'
import { eventually } from '../../support/wait.js'

const urls = await need('kafka', 'rabbitmq', 'nats', 'sqs')
const Post = command('post', { schema: z.int(), orderBy: () => 'account', partitions: 1 })
const NUMBERS = [0, 1, 2, 3, 4, 5]

/** A worker whose handler fails until `redrive`. */
function workerOn(transport: Transport, namespace: string, onFailure: () => void = ignore) {
  const bus = createBus({ service: 'test', namespace, logger: silentLogger, transport })
  onTestFinished(() => bus.stop({ timeoutMs: 0 }))
  const handled: number[] = []
  let [failing, dead] = [true, 0]
  bus.on('dead-lettered', () => dead++)
  bus.handle(Post, { delivery: 'at-least-once' }, (n) => {
    if (!failing) return void handled.push(n)
    onFailure()
    throw new PermanentError('not yet')
  })
  const hasFailed = (count: number) => eventually(() => expect(dead).toBeGreaterThanOrEqual(count))
  return {
    bus,
    hasFailed,
    async fail(numbers: number[]) {
      const expected = dead + numbers.length
      for (const n of numbers) await bus.send(Post, n)
      await hasFailed(expected)
    },
    /** Gives the numbers in the order in which they were handled. */
    async redrive() {
      failing = false
      const count = await bus.deadLetters(Post).redrive()
      await eventually(() => expect(handled).toHaveLength(count))
      return handled
    },
  }
}

async function operatorOn(transport: Transport, namespace: string) {
  const operator = (await applicationOf(workerOn(transport, namespace).bus)?.connect()) ?? expect.unreachable()
  onTestFinished(() => operator.close())
  return operator
}

function afterScansOfPost(transport: Transport, act: () => Promise<unknown>): Transport {
  return withDeadLetters(transport, (queue, { channel }) => ({
    async *scan() {
      yield* queue.scan()
      if (channel.contract === Post.name) await act()
    },
  }))
}

/** A transport whose wall clock goes back at each `stepBack`, as when a key passes to a worker whose clock is behind. */
function withFallingClock(transport: Transport) {
  let behindMs = 0
  return {
    transport: onClock(transport, { ...systemClock, now: () => Date.now() - behindMs }),
    stepBack: () => void (behindMs += 500),
  }
}

describe.runIf(urls).each(['kafka', 'rabbitmq', 'nats', 'sqs'] as const)(
  "on %s, whatever the workers' clocks say, a key's dead letters are redriven in the order of their failures",
  (name) => {
    const broker = async () => clearedAfterTest(await transportFromUrl(withLongTimeouts(urls?.[name] ?? '')))

    test('if they failed there', async () => {
      const { transport, stepBack } = withFallingClock(await broker())
      const worker = workerOn(transport, randomUUID().slice(0, 8), stepBack)
      await worker.bus.start()
      await worker.fail(NUMBERS)
      expect(await worker.redrive()).toEqual(NUMBERS)
    })

    /** Leaves the first three on an old broker, whose worker's clock is ahead, and the others on this one. */
    async function acrossCut() {
      const [from, to, namespace] = [memory(), await broker(), randomUUID().slice(0, 8)]
      const ahead = onClock(from, { ...systemClock, now: () => Date.now() + 60_000 })
      const before = workerOn(ahead, namespace)
      await before.bus.start()
      await before.fail(NUMBERS.slice(0, 3))
      await before.bus.stop()

      const settings = { from, to, cutAt: new Date(), maxClockErrorMs: 10 }
      const after = workerOn(migrating(settings), namespace)
      await after.bus.start()
      await after.fail(NUMBERS.slice(3))
      return { settings, namespace, after }
    }

    test('if they lie on both brokers of a migration, and fail again during a redrive', async () => {
      const { settings, namespace, after } = await acrossCut()
      // The old broker's scan ends only when its letters have failed again on the new one.
      const from = afterScansOfPost(settings.from, () => after.hasFailed(6))
      const operator = await operatorOn(migrating({ ...settings, from }), namespace)
      expect(await operator.deadLetters(Post).redrive()).toBe(6)
      await after.hasFailed(9)
      expect(await after.redrive()).toEqual(NUMBERS)
    })

    test('if a migration has moved the first ones there', async () => {
      const { settings, namespace, after } = await acrossCut()
      const operator = await operatorOn(migrating(settings), namespace)
      const { signal } = new AbortController()
      const options = { groupsChecked: true, idleTimeoutMs: 60_000, signal, onProgress: ignore }
      expect(await operator.migrations[0]?.finish(options)).toMatchObject({
        moved: { deadLetters: 3 },
        status: { next: { step: 'remove' } },
      })
      expect(await after.redrive()).toEqual(NUMBERS)
    })
  },
)
