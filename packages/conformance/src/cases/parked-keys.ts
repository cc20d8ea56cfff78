import { PermanentError, type Bus } from '@waybill/core'
import assert from 'node:assert/strict'
import { setTimeout as delay } from 'node:timers/promises'
import type { Case } from '../case.js'
import { collectEvents } from '../context.js'
import { AT_LEAST_ONCE, BY_KEY, collect, itemCommand, itemEvent, range } from '../data.js'
import { parkingStore } from '../parking-store.js'
import { until, untilCount } from '../wait.js'

const PARKING = { ...AT_LEAST_ONCE, onDeadLetter: 'park-key' } as const

/** With one partition, any message that stayed on the broker would be in the way of every key. */
const ONE_PARTITION = { ...BY_KEY, partitions: 1 }

/** More than the 1,024 messages that a worker prefetches. */
const BEHIND = 1100

export const parkedKeyCases: Case[] = [
  {
    id: 'parked-keys.others-flow',
    name: 'with more messages parked than a worker prefetches, other keys of the partition flow, and a redrive on another worker resumes in order',
    guarantee: 'parked-keys',
    async run(context) {
      const Post = itemCommand(ONE_PARTITION)
      const store = parkingStore()
      const [stuck, free]: [number[], number[]] = [[], []]
      /** The ids of the stuck key's messages that were parked or have run. A redelivery can be parked again. */
      const settled: string[] = []
      const settle = (id: string): unknown => settled.includes(id) || settled.push(id)
      const worker = async (): Promise<Bus> => {
        const bus = context.bus('worker', { store })
        bus.on('parked', ({ id }) => settle(id))
        bus.handle(Post, PARKING, async ({ n, key, text }, { id }) => {
          // It takes a while to fail, in which a broker could give the key's next message to someone else.
          if (text === 'wrong') throw await delay(300, new PermanentError('wrong'))
          if (key === 'stuck') settle(id)
          const ran = key === 'stuck' ? stuck : free
          ran.push(n)
        })
        await bus.start()
        return bus
      }
      const sender = await context.sender(Post)
      const send = (key: string, from: number, to: number): Promise<unknown> =>
        Promise.all(range(from, to).map((n) => sender.send(Post, { n, key })))
      const untilParked = async (count: number): Promise<void> => {
        await untilCount('parked messages', settled, count)
        assert.equal(stuck.length, 0, 'messages ran behind the dead letter of their key')
      }
      const first = [await worker(), await worker()]
      await sender.send(Post, { n: 0, key: 'stuck', text: 'wrong' })
      await send('stuck', 1, BEHIND + 1)
      await send('free', 0, 5)
      await untilParked(BEHIND)
      await untilCount('messages of the other key', free, 5)

      await Promise.all(first.map((bus) => bus.stop()))
      const successor = await worker()
      await Promise.all([send('stuck', BEHIND + 1, BEHIND + 6), send('free', 5, 10)])
      await untilParked(BEHIND + 5)
      await untilCount('messages of the other key', free, 10)
      const letters = successor.deadLetters(Post)
      const listed = (await collect(letters.list())).map((letter) => [letter.key, letter.parked])
      assert.deepEqual(listed, [['stuck', BEHIND + 5]])

      assert.equal(await letters.redrive({ repair: () => ({ n: 0, key: 'stuck' }) }), 1)
      // These arrive before or while the parked ones run, and must queue behind them.
      await send('stuck', BEHIND + 6, BEHIND + 20)
      await untilCount('resumed messages', stuck, BEHIND + 20)
      assert.deepEqual([stuck, free], [range(0, BEHIND + 20), range(0, 10)])
    },
  },
  {
    id: 'parked-keys.purge',
    name: 'a purge resumes a parked key in order up to its next failure, and another group is not held up',
    guarantee: 'parked-keys',
    async run(context) {
      const Posted = itemEvent(ONE_PARTITION)
      const [ledger, audit]: [number[], number[]] = [[], []]
      const bus = context.bus('worker', { store: parkingStore() })
      const [dead, parked] = [collectEvents(bus, 'dead-lettered'), collectEvents(bus, 'parked')]
      bus.subscribe(Posted, { ...PARKING, retry: { attempts: 2, delayMs: 20 } }, ({ n }) => {
        if (n === 1) throw new Error('again and again')
        if (n === 4) throw new PermanentError('for good')
        ledger.push(n)
      })
      bus.subscribe(Posted, { ...PARKING, group: 'audit' }, ({ n }) => audit.push(n))
      await bus.start()
      await Promise.all(range(0, 7).map((n) => bus.publish(Posted, { n })))
      await until('the key to be parked', () => ledger.length + parked.length >= 6)
      await untilCount('events in the other group', audit, 7)
      assert.deepEqual(ledger, [0], `these ran: ${ledger.join()}`)
      assert.equal(await bus.deadLetters(Posted).purge(), 1)
      await untilCount('dead letters', dead, 2)
      assert.deepEqual(ledger, [0, 2, 3])
      assert.equal(await bus.deadLetters(Posted).purge(), 1)
      await bus.publish(Posted, { n: 7 })
      await untilCount('events', ledger, 6)
      assert.deepEqual(ledger, [0, 2, 3, 5, 6, 7])
    },
  },
]
