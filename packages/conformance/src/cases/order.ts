import type { Bus } from '@waybill/core'
import { partitionFor } from '@waybill/core/internal'
import assert from 'node:assert/strict'
import { setTimeout as delay } from 'node:timers/promises'
import type { Case } from '../case.js'
import { collectEvents } from '../context.js'
import { AT_LEAST_ONCE, BY_KEY, itemCommand, itemEvent, range, type Item } from '../data.js'
import { gate, quiet, until, untilCount } from '../wait.js'

/** Watches the handlers of all buses for a key that runs twice at once, or succeeds out of turn. */
class OrderChecker {
  readonly done: Item[] = []
  private readonly busy = new Set<string>()
  private readonly overlaps: Item[] = []

  async handle(item: Item, work: () => Promise<void>): Promise<void> {
    if (this.busy.has(item.key)) this.overlaps.push(item)
    this.busy.add(item.key)
    try {
      await work()
      this.done.push(item)
    } finally {
      this.busy.delete(item.key)
    }
  }

  /** Each key must have had 0 to `each` - 1, once and in order. */
  check(keys: readonly string[], each: number): void {
    assert.deepEqual(this.overlaps, [], 'no key runs twice at once')
    for (const key of keys) {
      const history = this.done.filter((item) => item.key === key).map(({ n }) => n)
      assert.deepEqual(history, range(0, each), `the history of ${key} is ${history.join(' ')}`)
    }
  }
}

const keysUpTo = (count: number): string[] => range(0, count).map((index) => `account-${index}`)

const itemsOf = (keys: readonly string[], from: number, to: number): Item[] =>
  range(from, to).flatMap((n) => keys.map((key) => ({ n, key })))

export const orderCases: Case[] = [
  ...(['command', 'event'] as const).map((kind): Case => ({
    id: `order.competing-workers.${kind}`,
    name: `order holds with two competing buses while 5% of first attempts fail (${kind})`,
    guarantee: 'order',
    async run(context) {
      const [Work, Happened] = [itemCommand(BY_KEY), itemEvent(BY_KEY)]
      const keys = keysUpTo(24)
      const checker = new OrderChecker()
      const workers = new Set<number>()
      const failures: Item[] = []
      const buses = [0, 1].map((worker) => {
        const bus = context.bus()
        const options = { ...AT_LEAST_ONCE, concurrency: 16, retry: { delayMs: 30 } }
        const handler = (item: Item, { attempt }: { attempt: number }): Promise<void> =>
          checker.handle(item, async () => {
            workers.add(worker)
            const serial = item.n * 24 + keys.indexOf(item.key)
            await delay((serial * 7) % 11)
            if (attempt === 1 && serial % 20 === 7) throw new Error(`failure ${failures.push(item)}`)
          })
        if (kind === 'command') bus.handle(Work, options, handler)
        else bus.subscribe(Happened, options, handler)
        return bus
      })
      await Promise.all(buses.map((bus) => bus.start()))
      const sender = await context.sender()
      await Promise.all(
        itemsOf(keys, 0, 25).map((item) =>
          kind === 'command' ? sender.send(Work, item) : sender.publish(Happened, item),
        ),
      )
      await untilCount('successes', checker.done, 600)
      checker.check(keys, 25)
      assert.ok(failures.length >= 30, 'the failures happened')
      assert.equal(workers.size, 2, 'both buses take a share')
    },
  })),
  ...(['is slow', 'fails once'] as const).map((trouble): Case => ({
    id: `order.first-message.${trouble.replace(' ', '-')}`,
    name: `ten waiting messages of one key run in order and alone when the first ${trouble}`,
    guarantee: 'order',
    async run(context) {
      const Work = itemCommand(BY_KEY)
      const sender = await context.sender(Work)
      await Promise.all(itemsOf(['k'], 0, 10).map((item) => sender.send(Work, item)))
      const checker = new OrderChecker()
      const bus = context.bus()
      const dead = collectEvents(bus, 'dead-lettered')
      bus.handle(Work, { ...AT_LEAST_ONCE, retry: { attempts: 2, delayMs: 200 } }, (item, { attempt }) =>
        checker.handle(item, async () => {
          if (item.n === 0 && trouble === 'fails once' && attempt === 1) throw new Error('once')
          await delay(item.n === 0 ? 500 : 1)
        }),
      )
      await bus.start()
      await untilCount('successes', checker.done, 10)
      checker.check(['k'], 10)
      assert.deepEqual(dead, [])
    },
  })),
  {
    id: 'key-isolation.backoff',
    name: 'one key in backoff takes no slot, and holds up no more than the transport declares',
    guarantee: 'key-isolation',
    async run(context) {
      const Work = itemCommand({ ...BY_KEY, partitions: 4 })
      const blocksPartition = context.transport.capabilities.stuckKeyBlocks === 'partition'
      const neighbours = keysUpTo(16).filter((key) => partitionFor(key, 4) === partitionFor('stuck', 4))
      const free = keysUpTo(16).filter((key) => !blocksPartition || !neighbours.includes(key))
      assert.ok(neighbours.length > 0)
      const checker = new OrderChecker()
      const bus = context.bus()
      const retries = collectEvents(bus, 'retrying')
      bus.handle(Work, { ...AT_LEAST_ONCE, concurrency: 1, retry: { attempts: 2, delayMs: 600_000 } }, (item) =>
        checker.handle(item, () => (item.key === 'stuck' ? Promise.reject(new Error('stuck')) : Promise.resolve())),
      )
      await bus.start()
      await Promise.all(itemsOf(['stuck'], 0, 5).map((item) => bus.send(Work, item)))
      await untilCount('failures', retries, 1)
      await Promise.all(itemsOf(keysUpTo(16), 0, 10).map((item) => bus.send(Work, item)))
      await untilCount('successes', checker.done, free.length * 10)
      await quiet()
      checker.check(free, 10)
      assert.equal(checker.done.length, free.length * 10)
      assert.equal(retries.length, 1, 'nothing of the stuck key ran past its first message')
    },
  },
  {
    id: 'order.workers-join-and-leave',
    name: 'order holds, and nothing runs twice, while workers join and leave under load',
    guarantee: 'order',
    async run(context) {
      const Work = itemCommand(BY_KEY)
      const keys = keysUpTo(16)
      const checker = new OrderChecker()
      const join = async (): Promise<Bus> => {
        const bus = context.bus()
        bus.handle(Work, AT_LEAST_ONCE, (item) => checker.handle(item, () => delay(30)))
        await bus.start()
        return bus
      }
      const sender = await context.sender(Work)
      let worker = await join()
      for (const round of range(0, 3)) {
        await Promise.all(itemsOf(keys, round * 20, round * 20 + 20).map((item) => sender.send(Work, item)))
        const successor = await join()
        await worker.stop()
        worker = successor
      }
      await untilCount('successes', checker.done, 16 * 60)
      checker.check(keys, 60)
    },
  },
  {
    id: 'order.after-dead-letter',
    name: 'a key goes on after a dead letter, and the redriven message joins at the back',
    guarantee: 'order',
    async run(context) {
      const Work = itemCommand(BY_KEY)
      const done: number[] = []
      const finish = gate()
      let broken = true
      const bus = context.bus()
      bus.handle(Work, { ...AT_LEAST_ONCE, retry: { attempts: 1 } }, async ({ n }) => {
        if (n === 0 && broken) throw new Error('broken')
        done.push(n)
        await finish.opened
      })
      await bus.start()
      await Promise.all(itemsOf(['k'], 0, 4).map((item) => bus.send(Work, item)))
      await until('the key to go on', () => done.length > 0)
      broken = false
      assert.equal(await bus.deadLetters(Work).redrive(), 1)
      await bus.send(Work, { n: 4 })
      finish.open()
      await untilCount('successes', done, 5)
      assert.deepEqual(done, [1, 2, 3, 0, 4])
    },
  },
]
