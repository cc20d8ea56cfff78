import assert from 'node:assert/strict'
import { setTimeout as delay } from 'node:timers/promises'
import type { Case } from '../case.js'
import { collectEvents } from '../context.js'
import { AT_LEAST_ONCE, AT_MOST_ONCE, collect, itemCommand, itemEvent, SMALL_FLAVOURS, TRANSIENT } from '../data.js'
import { gate, until, untilCount } from '../wait.js'

const HOUR_MS = 3_600_000

export const expiryCases: Case[] = [
  ...SMALL_FLAVOURS.map(([flavour, options]): Case => ({
    id: `expiry.dead-letter.${flavour}`,
    name: `a message that expires, by its send or its contract, becomes a dead letter and stays expired in a redrive (${flavour})`,
    guarantee: 'expiry',
    async run(context) {
      const Work = itemCommand({ ...options, expiresInMs: 200 })
      const sender = await context.sender(Work)
      await sender.send(Work, { n: 1 }, { id: 'by-contract' })
      await sender.send(Work, { n: 2 }, { id: 'by-send', expiresInMs: 50 })
      await sender.send(Work, { n: 3 }, { id: 'fresh', expiresInMs: HOUR_MS })
      await delay(250)
      const handled: string[] = []
      const bus = context.bus()
      const expired = collectEvents(bus, 'expired')
      // This contract has no expiry, so the handler's side knows only what the messages carry.
      bus.handle(itemCommand(options), AT_LEAST_ONCE, (_, { id }) => handled.push(id))
      await bus.start()
      await until('all three', () => handled.length + expired.length >= 3)
      assert.deepEqual(handled, ['fresh'], `these were handled: ${handled.join(', ')}`)
      const letters = bus.deadLetters(Work)
      const listed = await collect(letters.list())
      assert.deepEqual(listed.map(({ id, reason, attempts }) => `${id} ${reason} ${attempts}`).sort(), [
        'by-contract expired 0',
        'by-send expired 0',
      ])
      await letters.redrive({ ids: ['by-send'] })
      await until('the redriven message', () => handled.length + expired.length >= 4)
      assert.deepEqual(handled, ['fresh'], 'a redrive lost the expiry')
      await letters.redrive({ ids: ['by-contract'], ignoreExpiry: true })
      await untilCount('runs', handled, 2)
      assert.deepEqual(handled, ['fresh', 'by-contract'])
    },
  })),
  {
    id: 'expiry.ends-retries',
    name: 'an expiry outlasts a delay and ends the retries',
    guarantee: 'expiry',
    async run(context) {
      const Happened = itemEvent({ partitions: 1 })
      const bus = context.bus()
      const dead = collectEvents(bus, 'dead-lettered')
      bus.subscribe(Happened, { ...AT_LEAST_ONCE, retry: { attempts: 7, delayMs: 1000, maxDelayMs: 1000 } }, () => {
        throw new Error('still down')
      })
      await bus.start()
      await bus.publish(Happened, { n: 1 }, { delayMs: 200, expiresInMs: 5000 })
      await untilCount('dead letters', dead, 1)
      assert.equal(dead[0]?.reason, 'expired', 'the retries went on past the expiry')
    },
  },
  {
    id: 'expiry.transient',
    name: 'a transient message that expires is reported and dropped',
    guarantee: 'expiry',
    async run(context) {
      const Quote = itemEvent(TRANSIENT)
      const finish = gate()
      const handled: number[] = []
      const bus = context.bus()
      const [expired, dropped] = [collectEvents(bus, 'expired'), collectEvents(bus, 'dropped')]
      bus.subscribe(Quote, { ...AT_MOST_ONCE, concurrency: 1 }, ({ n }) => (handled.push(n), finish.opened))
      await bus.start()
      await bus.publish(Quote, { n: 1 })
      await untilCount('runs', handled, 1)
      await bus.publish(Quote, { n: 2 }, { id: 'stale', expiresInMs: 50 })
      await delay(100)
      finish.open()
      await until('the stale message', () => handled.length + expired.length >= 2)
      assert.deepEqual(handled, [1], 'an expired message was handled')
      assert.deepEqual(
        dropped.map(({ id, reason }) => [id, reason]),
        [['stale', 'expired']],
      )
    },
  },
]
