import { describe, test, type TestContext } from 'vitest'
import { command, PermanentError } from 'waybill'
import { need, withLongTimeouts } from '../../support/servers.js'
import { eventually } from '../../support/wait.js'
import { delivery, failing, listed, Pay, range, schema, setUp } from './rig.js'

const urls = await need('rabbitmq')
const url = urls?.rabbitmq ?? ''
const suite = describe.runIf(urls).concurrent

suite('dead letters', () => {
  test("a purge in the middle of another bus's listing fails, and does not pretend that there are no letters", async (context) => {
    const { expect } = context
    const { started } = await setUp(context, url)
    const bus = await started(failing, `${url}?requestTimeoutMs=5000`)
    const letters = bus.deadLetters(Pay)
    await bus.send(Pay, { n: 1 })
    await eventually(async () => expect(await listed(letters)).toHaveLength(1))
    const reader = await started(failing)
    for await (const { ref } of reader.deadLetters(Pay).list()) {
      await expect(letters.purge({ refs: [ref] })).rejects.toThrow(/one list, redrive or purge at a time/)
    }
    expect(await letters.purge()).toBe(1)
  })

  test('30 listings, some at once, each show every letter in order', async (context) => {
    const { expect } = context
    const { started } = await setUp(context, url)
    const bus = await started(failing)
    const ids = range(70).map(String)
    for (const id of ids) await bus.send(Pay, { n: 1 }, { id })
    const list = async () => (await listed(bus.deadLetters(Pay))).map(({ id }) => id)
    await eventually(async () => expect(await list()).toEqual(ids))
    for (let round = 0; round < 10; round++) expect(await Promise.all(range(3).map(list))).toEqual([ids, ids, ids])
  })

  test('a listing or a purge that stops early leaves the letters in their order', async (context) => {
    const { expect } = context
    const { started } = await setUp(context, url)
    const bus = await started(failing)
    const letters = bus.deadLetters(Pay)
    const ids = range(200).map(String)
    for (const id of ids) await bus.send(Pay, { n: 1 }, { id })
    const list = async () => (await listed(letters)).map(({ id }) => id)
    await eventually(async () => expect(await list()).toEqual(ids))

    for await (const { id } of letters.list()) if (id === '5') break
    expect(await list()).toEqual(ids)

    const stop = new AbortController()
    const purged = await letters.purge({ signal: stop.signal, onProgress: () => stop.abort() })
    expect(purged).toBe(64)
    expect(await list()).toEqual(ids.slice(64))

    expect(await letters.purge({ ids: ['70', '130', '199'] })).toBe(3)
    expect(await list()).toEqual(ids.slice(64).filter((id) => !['70', '130', '199'].includes(id)))
  })

  test('past the delivery limit the broker moves messages there, and they can be listed and redriven', async (context) => {
    const { expect } = context
    const { bare, started, nameOf } = await setUp(context, url)
    await (await started(failing)).stop()
    const bus = await started()
    for (const id of ['twin', 'twin']) await bus.send(Pay, { n: 1 }, { id })
    const { consumerTag } = await bare.consume(nameOf(Pay), (message) => message && bare.reject(message, true))
    await eventually(async () => expect((await bare.checkQueue(`${nameOf(Pay)}.dead`)).messageCount).toBe(2))
    await bare.cancel(consumerTag)

    const letters = await listed(bus.deadLetters(Pay))
    const moved = { id: 'twin', reason: 'moved-by-broker', error: expect.stringMatching(/delivery_limit/) as string }
    expect(letters).toMatchObject([moved, moved])
    expect(letters[0]?.headers).toEqual({})
    expect(await listed(bus.deadLetters(Pay))).toEqual(letters)
    expect(await bus.deadLetters(Pay).redrive({ refs: [letters[1]?.ref ?? ''] })).toBe(1)
    await eventually(async () => expect((await bare.checkQueue(nameOf(Pay))).messageCount).toBe(1))
  })

  test("a foreign message's content type survives a retry, a dead letter and a redrive", async (context) => {
    const { expect } = context
    const { bare, started, nameOf, readyIn } = await setUp(context, url)
    const contentType = 'application/vnd.pay+json'
    const retry = { attempts: 2, delayMs: 600 }
    const worker = await started((bus) => bus.handle(Pay, { delivery, retry }, () => Promise.reject(new Error('no'))))
    bare.publish(nameOf(Pay), '', Buffer.from('{"n":1}'), { contentType })
    await eventually(async () => expect(await listed(worker.deadLetters(Pay))).toMatchObject([{ attempts: 2 }]))
    await worker.stop()
    expect(await (await started()).deadLetters(Pay).redrive()).toBe(1)
    await eventually(async () => expect(await readyIn(nameOf(Pay))).toBe(1))
    expect(await bare.get(nameOf(Pay))).toMatchObject({ properties: { contentType } })
  })
})

suite("a key's dead letters keep their order", () => {
  const Entry = command('entry', { schema, orderBy: ({ key }) => key, partitions: 1 })

  async function withLetters(context: TestContext, count: number) {
    const rig = await setUp(context, url)
    const queue = `${rig.nameOf(Entry)}.dead`
    const state = { failing: true, dead: 0, sent: 0, handled: [] as number[] }
    const bus = await rig.started((it) => {
      it.on('dead-lettered', () => state.dead++)
      it.handle(Entry, { delivery }, ({ n }) => {
        if (state.failing) throw new PermanentError('no')
        state.handled.push(n)
      })
    })
    const letters = bus.deadLetters(Entry)
    async function fail(more: number) {
      await Promise.all(range(more).map(() => bus.send(Entry, { n: state.sent }, { id: String(state.sent++) })))
      await eventually(() => context.expect(state.dead).toBe(state.sent))
    }
    /** What the broker sees of any reader that dies, of any release, after it has taken so many. */
    async function dieHolding(held: number) {
      await eventually(async () => context.expect((await rig.bare.checkQueue(queue)).consumerCount).toBe(0))
      const channel = await rig.bareChannel()
      let taken = 0
      await channel.prefetch(held)
      await channel.consume(queue, () => taken++)
      await eventually(() => context.expect(taken).toBe(held))
      await channel.close()
    }
    async function redrive() {
      state.failing = false
      const redriven = await letters.redrive()
      await eventually(() => context.expect(state.handled).toHaveLength(redriven))
      return state.handled
    }
    await fail(count)
    const list = async () => (await listed(letters)).map(({ id }) => Number(id))
    return { ...rig, letters, fail, dieHolding, redrive, list }
  }

  test('if a listing loses its connection in the middle', async (context) => {
    const { expect } = context
    const { list, redrive, proxy, started } = await withLetters(context, 140)
    expect(await list()).toEqual(range(140))
    const { url: proxied, clients } = await proxy()
    const reader = await started(undefined, withLongTimeouts(proxied))
    const read = async () => {
      for await (const { id } of reader.deadLetters(Entry).list()) if (id === '0') [...clients].at(-1)?.destroy()
    }
    await expect(read()).rejects.toMatchObject({ code: 'BROKER_ERROR' })
    expect(await redrive()).toEqual(range(140))
  })

  test('if several readers die, between new letters, purges and a listing that stops early', async (context) => {
    const { expect } = context
    const { letters, list, fail, dieHolding, redrive } = await withLetters(context, 100)
    await dieHolding(100)
    await dieHolding(70)
    await fail(40)
    await dieHolding(110)
    await dieHolding(3)
    expect(await list()).toEqual(range(140))
    for await (const { id } of letters.list()) if (id === '5') break
    await dieHolding(75)
    await fail(70)
    const purged = [1, 69, 70, 120, 205]
    expect(await letters.purge({ ids: purged.map(String) })).toBe(purged.length)
    expect(await redrive()).toEqual(range(210).filter((n) => !purged.includes(n)))
  })

  test('if the broker has moved one there, with the delivery count of its old queue', async (context) => {
    const { expect } = context
    const { bare, foreignQueue, nameOf, readyIn, fail, list } = await withLetters(context, 2)
    const dead = `${nameOf(Entry)}.dead`
    const moving = { 'x-dead-letter-exchange': '', 'x-dead-letter-routing-key': dead, 'x-delivery-limit': 5 }
    const queue = await foreignQueue({ 'x-queue-type': 'quorum', ...moving })
    bare.sendToQueue(queue, Buffer.from('{"n":99}'), { messageId: '99' })
    await bare.consume(queue, (message) => message && bare.reject(message, true))
    await eventually(async () => expect(await readyIn(dead)).toBe(3))
    await fail(1)
    for (let round = 0; round < 2; round++) expect(await list()).toEqual([0, 1, 99, 2])
  })
})
