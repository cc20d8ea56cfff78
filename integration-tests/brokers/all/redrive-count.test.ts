import { PGlite } from '@electric-sql/pglite'
import { describe, expect, onTestFinished, test } from 'vitest'
import { command, createBus, event, transportFromUrl, type Bus, type Contract } from 'waybill'
import { memory } from 'waybill/memory'
import { postgresStore } from 'waybill/postgres'
import { z } from 'zod'
import { clearedAfterTest, silentLogger } from '../../support/connection.js'
import { deadLettersOf, reports, stoppedAfterTest, uniqueName } from '../../support/fixture.js'
import { need, withLongTimeouts } from '../../support/servers.js'
import { eventually, untilCount } from '../../support/wait.js'

const urls = await need('kafka', 'rabbitmq', 'nats', 'sqs')
const Post = command('post', { schema: z.int() })
const Posted = event('posted', { schema: z.int(), orderBy: () => 'account', partitions: 1 })
// The second attempt of an unordered message is a copy on the broker, which must keep the count too.
const options = { delivery: 'at-least-once', retry: { attempts: 2, delayMs: 1 } } as const
const settings = () => ({ service: 'test', namespace: uniqueName(), logger: silentLogger })

function fail(): never {
  throw new Error('not yet')
}

/** What the one dead letter says before any redrive, after a plain one, and after a repair. */
async function countsOf(bus: Bus, contract: Contract, send: () => Promise<unknown>) {
  const dead = reports('dead-lettered', bus)
  const letters = bus.deadLetters(contract)
  const counts = []
  for (const step of [send, () => letters.redrive(), () => letters.redrive({ repair: () => 2 })]) {
    await step()
    await untilCount('dead letters', dead, counts.length + 1)
    const letter = await eventually(async () => (await deadLettersOf(bus, contract))[0] ?? expect.unreachable())
    counts.push(letter.redrives)
  }
  return counts
}

describe.runIf(urls)('a dead letter counts the earlier redrives of its message', () => {
  test.each(['memory', 'kafka', 'rabbitmq', 'nats', 'sqs'] as const)('on %s', async (name) => {
    const url = name === 'memory' ? 'memory://' : withLongTimeouts(urls?.[name] ?? '')
    const bus = stoppedAfterTest(createBus({ ...settings(), transport: clearedAfterTest(await transportFromUrl(url)) }))
    bus.handle(Post, options, fail)
    bus.subscribe(Posted, options, fail)
    await bus.start()
    expect(await countsOf(bus, Post, () => bus.send(Post, 1))).toEqual([undefined, 1, 2])
    expect(await countsOf(bus, Posted, () => bus.publish(Posted, 1))).toEqual([undefined, 1, 2])
  })
})

test('so does one that parks its key', async () => {
  const db = await PGlite.create()
  onTestFinished(() => db.close())
  const bus = stoppedAfterTest(createBus({ ...settings(), transport: memory(), store: postgresStore(db) }))
  bus.subscribe(Posted, { ...options, onDeadLetter: 'park-key' }, fail)
  await bus.start()
  expect(await countsOf(bus, Posted, () => bus.publish(Posted, 1))).toEqual([undefined, 1, 2])
})
