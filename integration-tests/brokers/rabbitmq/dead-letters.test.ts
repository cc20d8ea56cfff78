import { describe, test } from 'vitest'
import { need } from '../../support/servers.js'
import { eventually } from '../../support/wait.js'
import { delivery, failing, listed, Pay, range, setUp } from './rig.js'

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
