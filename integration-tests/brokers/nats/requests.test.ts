import { deferred, ignore, replyChannelOf } from '@waybill/core/internal'
import { nanos } from 'nats'
import { describe, expect, test } from 'vitest'
import { createBus, query, transportFromUrl, type Bus } from 'waybill'
import { z } from 'zod'
import { silentLogger } from '../../support/connection.js'
import { need } from '../../support/servers.js'
import { proxyTo } from '../../support/tcp-proxy.js'
import { eventually, range, useRig } from './rig.js'

const url = (await need('nats'))?.nats ?? ''
const Double = query('double', { schema: z.int(), reply: z.int() })
const delivery = 'at-least-once'

describe.runIf(url)('requests', () => {
  const rig = useRig(url)
  const replies = () => replyChannelOf(rig.namespace, 'test').name
  const storedReplies = async () => (await rig.manager.streams.info(replies())).state
  const askers = () => rig.manager.consumers.list(replies()).next()
  const doubles = (bus: Bus) => bus.respond(Double, { delivery }, (n) => 2 * n)

  /** A responder that holds its one request until it is told to answer. */
  async function slowResponder() {
    const [asked, answer] = [deferred(), deferred()]
    await rig.started((bus) =>
      bus.respond(Double, { delivery }, async (n) => {
        asked.resolve()
        await answer.promise
        return 2 * n
      }),
    )
    return { asked: asked.promise, answer: answer.resolve }
  }

  test('bring each reply to its asker alone, and leave nothing but an empty stream', async () => {
    await rig.started(doubles)
    const [one, other] = [await rig.started(), await rig.started()]
    const asked = [...range(3).map((n) => one.request(Double, n)), other.request(Double, 3)]
    expect(await Promise.all(asked)).toEqual([0, 2, 4, 6])
    expect((await askers()).map(({ delivered }) => delivered.consumer_seq).sort()).toEqual([1, 3])
    await Promise.all([one.stop(), other.stop()])
    expect(await storedReplies()).toMatchObject({ messages: 0, consumer_count: 0 })
  })

  test('are answered again when they are asked again with the same id', async () => {
    const bus = await rig.started(doubles)
    expect(await bus.request(Double, 1, { id: 'a' })).toBe(2)
    expect(await bus.request(Double, 1, { id: 'a' })).toBe(2)
  })

  test('are answered after a retry', async () => {
    const bus = await rig.started((bus) =>
      bus.respond(Double, { delivery, retry: { attempts: 2, delayMs: 20 } }, (_, { attempt }) => {
        if (attempt === 1) throw new Error('once')
        return attempt
      }),
    )
    expect(await bus.request(Double, 0)).toBe(2)
  })

  test.each(['closed', 'silent'])("get a reply that was sent while the asker's connection was %s", async (state) => {
    const { asked, answer } = await slowResponder()
    const proxy = await proxyTo(url)
    const asker = await rig.started(undefined, `${proxy.url}?leaseMs=600000`)
    const reply = asker.request(Double, 1, { timeoutMs: 60_000 })
    await asked
    proxy.silence()
    if (state === 'closed') proxy.cut()
    answer()
    await eventually(async () => expect(await storedReplies()).toMatchObject({ messages: 1 }))
    proxy.restore()
    proxy.cut()
    expect(await reply).toBe(2)
  })

  test('leave no consumer of an asker that has vanished, whose reply is stored until it ages out', async () => {
    const { asked, answer } = await slowResponder()
    const proxy = await proxyTo(url)
    const asker = await rig.started(undefined, `${proxy.url}?leaseMs=1000`)
    asker.request(Double, 1).catch(ignore)
    await asked
    expect(await askers()).toHaveLength(1)
    proxy.silence()
    proxy.cut()
    await eventually(async () => expect(await askers()).toEqual([]))
    answer()
    await eventually(async () => expect(await storedReplies()).toMatchObject({ messages: 1 }))
    expect((await rig.manager.streams.info(replies())).config.max_age).toBe(nanos(3_600_000))
  })

  test('need provision in the asker, and not in the responder', async ({ onTestFinished }) => {
    const transport = await transportFromUrl(url)
    const unprovisioned = () => {
      const bus = createBus({
        service: 'test',
        namespace: rig.namespace,
        logger: silentLogger,
        transport,
        provision: false,
      })
      onTestFinished(() => bus.stop())
      return bus
    }
    // This delivery needs no crash log, which only `topology apply` would create ahead.
    const respond = (bus: Bus) => bus.respond(Double, { delivery: 'at-most-once' }, (n) => 2 * n)
    await (await rig.started(respond)).stop()
    const responder = unprovisioned()
    respond(responder)
    await responder.start()
    expect(await (await rig.started()).request(Double, 1)).toBe(2)
    await expect(responder.request(Double, 1)).rejects.toMatchObject({ code: 'UNSUPPORTED' })
  })
})
