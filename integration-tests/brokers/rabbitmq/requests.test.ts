import { deferred, ignore } from '@waybill/core/internal'
import { applicationOf } from '@waybill/core/operating'
import { describe, test, type TestContext } from 'vitest'
import { query, transportFromUrl, type Bus } from 'waybill'
import { z } from 'zod'
import { need, withLongTimeouts } from '../../support/servers.js'
import { eventually } from '../../support/wait.js'
import { delivery, range, schema, setUp } from './rig.js'

const urls = await need('rabbitmq')
const url = urls?.rabbitmq ?? ''
const suite = describe.runIf(urls).concurrent

const Double = query('double', { schema, reply: z.int() })
const patiently = { timeoutMs: 100_000 }
const double = (bus: Bus) => bus.respond(Double, { delivery }, ({ n }) => 2 * n)

/** An asker behind a proxy, whose request has reached a responder that waits for `answer`. */
async function midRequest(context: TestContext, leaseMs?: number) {
  const rig = await setUp(context, url)
  const [asked, answer, acknowledged] = [deferred(), deferred(), deferred()]
  const responder = await rig.startWorker((bus) => {
    bus.on('acknowledged', () => acknowledged.resolve())
    bus.respond(Double, { delivery }, async ({ n }) => {
      asked.resolve()
      await answer.promise
      return 2 * n
    })
  })
  const proxy = await rig.proxy()
  const real = await transportFromUrl(withLongTimeouts(proxy.url))
  // Only the core sees this lease, so the queue expires sooner and the heartbeat stays as it is.
  const asker = await rig.started(undefined, { ...real, timing: { ...real.timing, ...(leaseMs && { leaseMs }) } })
  const reply = asker.request(Double, { n: 21 }, patiently)
  reply.catch(ignore)
  await asked.promise
  const queue = rig.made.find(({ name }) => name.includes('waybill-replies'))?.name ?? ''
  const check = async () => (await rig.bareChannel()).checkQueue(queue)
  function cutOff() {
    proxy.state.silent = true
    for (const client of proxy.clients) client.destroy()
  }
  return { ...rig, responder, asker, proxy, reply, answer, acknowledged, check, cutOff }
}

suite('requests', () => {
  test("a reply enters only its asker's queue, which is all that asking creates and goes at the stop", async (context) => {
    const { expect } = context
    const { made, started, proxy, bareChannel } = await setUp(context, url)
    await started(double)
    let overheard = ''
    const { url: proxied } = await proxy((data) => (overheard += data.toString('latin1')))
    const [asker, other] = [await started(), await started(undefined, withLongTimeouts(proxied))]
    const replies = () => overheard.split('waybill.reply').length - 1
    expect(await other.request(Double, { n: 1 }, patiently)).toBe(2)
    const answers = await Promise.all(range(5).map((n) => asker.request(Double, { n }, patiently)))
    expect(answers).toEqual([0, 2, 4, 6, 8])
    expect(await other.request(Double, { n: 2 }, patiently)).toBe(4)
    expect(replies()).toBe(2)

    const forReplies = made.filter(({ name }) => name.includes('waybill-replies'))
    expect(forReplies.map(({ kind }) => kind)).toEqual(['queue', 'queue'])
    await asker.stop()
    await expect((await bareChannel()).checkQueue(forReplies[1]?.name ?? '')).rejects.toThrow(/NOT_FOUND/)
  })

  test('a reply that is sent while its asker is disconnected arrives after the reconnect', async (context) => {
    const { expect } = context
    const { proxy, reply, answer, check, cutOff } = await midRequest(context)
    cutOff()
    await eventually(async () => expect((await check()).consumerCount).toBe(0))
    answer.resolve()
    await eventually(async () => expect((await check()).messageCount).toBe(1))
    proxy.state.silent = false
    for (const client of proxy.clients) client.destroy()
    expect(await reply).toBe(42)
  })

  test("a crashed asker's queue expires, and a reply to it is no error and creates nothing", async (context) => {
    const { expect } = context
    const { made, bare, responder, asker, answer, acknowledged, check, cutOff } = await midRequest(context, 500)
    cutOff()
    await asker.stop({ timeoutMs: 0 })
    // A passive declaration counts as a use of the queue, so the test looks without one.
    const queue = made.find(({ name }) => name.includes('waybill-replies'))?.name ?? ''
    let returned = false
    bare.on('return', () => (returned = true))
    await eventually(() => {
      bare.sendToQueue(queue, Buffer.alloc(0), { mandatory: true })
      expect(returned).toBe(true)
    })
    const before = made.length
    answer.resolve()
    await acknowledged.promise
    expect([made.length, [...responder.problems]]).toEqual([before, []])
    await expect(check()).rejects.toThrow(/NOT_FOUND/)
  })

  test('with `provision: false` a bus can respond, and is told why it cannot ask', async (context) => {
    const { expect } = context
    const { started, startWorker } = await setUp(context, url)
    const first = await started(double)
    const admin = await applicationOf(first)?.connect()
    await admin?.apply(ignore)
    await admin?.close()
    await first.stop()
    const { bus } = await startWorker(double, { provision: false })
    expect(await (await started()).request(Double, { n: 2 }, patiently)).toBe(4)
    await expect(bus.request(Double, { n: 2 }, patiently)).rejects.toThrow(/provision/)
  })
})
