/** Bytes that are no text, on each way that a message can take. */
import { describe, expect, it } from 'vitest'
import { CodecUnavailableError, command, event, PermanentError, transportFromUrl, type Codec } from 'waybill'
import { z } from 'zod'
import { Bank, poolOn } from '../../stores/bank.js'
import { clearedAfterTest } from '../../support/connection.js'
import { deadLettersOf, problemsOf, range } from '../../support/fixture.js'
import { need, withLongTimeouts } from '../../support/servers.js'

const urls = await need('kafka', 'rabbitmq', 'nats', 'sqs', 'postgres')

const schema = z.instanceof(Buffer)
const raw: Codec = {
  contentType: 'application/x-raw',
  encode: (bytes) => bytes as Buffer,
  decode: (body) => Buffer.from(body),
}
const EVERY_BYTE = Buffer.from(range(256))
const RETRY = { attempts: 2, delayMs: 50, maxDelayMs: 50 }

describe.runIf(urls).each(['kafka', 'rabbitmq', 'nats', 'sqs'] as const)('on %s', (name) => {
  async function setUp() {
    const all = urls ?? expect.unreachable()
    const transport = clearedAfterTest(await transportFromUrl(withLongTimeouts(all[name])))
    const bank = await Bank.on(poolOn(all.postgres))
    return { bank, transport, bus: bank.busWithStore({}, { transport }) }
  }

  it('bytes and their content type outlast the outbox, a retry, a dead letter, a redrive and a repair', async () => {
    const { bank, bus, transport } = await setUp()
    const seen: string[] = []
    const decode: Codec['decode'] = (body, context) => {
      seen.push(context.contentType)
      return raw.decode(body, context)
    }
    const Blob = event('blob', { schema, partitions: 1, codec: { ...raw, decode } })
    const largest = Buffer.alloc(Math.floor(transport.capabilities.maxBodyBytes.event / 4) * 3, EVERY_BYTE)
    const bodies = { every: EVERY_BYTE, empty: Buffer.alloc(0), largest }
    const handled = new Map<string, Buffer>()
    let isBroken = true
    bus.subscribe(Blob, { delivery: 'at-least-once', retry: RETRY }, (bytes, { id }) => {
      if (isBroken) throw new Error('broken')
      handled.set(id, bytes)
    })
    await bus.start()
    await bank.transaction(async (tx) => {
      for (const [id, bytes] of Object.entries(bodies)) await bus.publish(Blob, bytes, { id, tx })
    })

    const letters = async () => new Map((await deadLettersOf(bus, Blob)).map((letter) => [letter.id, letter]))
    await expect.poll(async () => (await letters()).size, { interval: 500 }).toBe(3)
    const stored = await letters()
    for (const [id, bytes] of Object.entries(bodies)) {
      const { body = [1], ...letter } = stored.get(id) ?? {}
      expect([id, letter, bytes.equals(Buffer.from(body))]).toMatchObject([
        id,
        { attempts: 2, contentType: raw.contentType },
        true,
      ])
    }

    isBroken = false
    const repaired = Buffer.from([0xff, 0])
    expect(await bus.deadLetters(Blob).redrive({ ids: ['every'], repair: () => repaired })).toBe(1)
    expect(await bus.deadLetters(Blob).redrive()).toBe(2)
    await expect.poll(() => handled.size).toBe(3)
    const expected = Object.entries({ ...bodies, every: repaired })
    expect(expected.filter(([id, bytes]) => handled.get(id)?.equals(bytes) !== true).map(([id]) => id)).toEqual([])
    expect(new Set(seen)).toEqual(new Set([raw.contentType]))
  })

  it("a key outlasts a registry's outage and its parking, once and in order", async () => {
    const { bus } = await setUp()
    let isUp = false
    const decode: Codec['decode'] = (body, context) =>
      isUp ? raw.decode(body, context) : Promise.reject(new CodecUnavailableError('The registry is down.'))
    const Post = command('post', { schema, orderBy: () => 'k', partitions: 1, codec: { ...raw, decode } })
    const handled: unknown[] = []
    let isBroken = true
    bus.handle(Post, { delivery: 'effectively-once', onDeadLetter: 'park-key', retry: { attempts: 1 } }, (bytes) => {
      if (isBroken && bytes[1] === 1) throw new PermanentError('broken')
      handled.push([...bytes])
    })
    await bus.start()
    await Promise.all(range(4).map((n) => bus.send(Post, Buffer.from([200, n]))))
    await expect.poll(() => problemsOf(bus)).toContain('The registry is down')
    isUp = true
    await expect
      .poll(() => deadLettersOf(bus, Post), { interval: 500 })
      .toMatchObject([{ parked: 2, contentType: raw.contentType }])
    isBroken = false
    await bus.deadLetters(Post).redrive()
    await expect.poll(() => handled).toEqual(range(4).map((n) => [200, n]))
  })
})
