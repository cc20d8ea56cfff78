import { once } from 'node:events'
import { inspect } from 'node:util'
import { ignore } from '@waybill/core/internal'
import { describe, test } from 'vitest'
import { need } from '../../support/servers.js'
import { eventually } from '../../support/wait.js'
import { delivery, Pay, setUp } from './rig.js'

const urls = await need('rabbitmq')
const url = urls?.rabbitmq ?? ''
const suite = describe.runIf(urls).concurrent

suite('connecting', () => {
  test('a wrong password says so, and shows nowhere', async (context) => {
    const { expect } = context
    const { started } = await setUp(context, url)
    const error: unknown = await started(ignore, url.replace(/:\w+@/, ':s3cret@')).catch((e: unknown) => e)
    expect(error).toMatchObject({ code: 'AUTHENTICATION_FAILED' })
    expect(inspect(error, { depth: 9 })).not.toContain('s3cret')
  })

  test('a silent host is given up, with its sockets, and the next one is used', async (context) => {
    const { expect } = context
    const { proxy, started } = await setUp(context, url)
    const { state, clients, url: silent } = await proxy()
    state.silent = true
    await expect(started(ignore, `${silent}?connectTimeoutMs=200`)).rejects.toMatchObject({
      code: 'BROKER_UNREACHABLE',
    })
    await started(ignore, `${silent},${new URL(url).host}?connectTimeoutMs=8000`)
    await eventually(() => expect(clients.size).toBe(0))
  })

  test('a bus publishes through the node on which it declared its bindings', async (context) => {
    const { expect } = context
    const { proxy, started } = await setUp(context, url)
    const [a, b] = [await proxy(), await proxy()]
    for (let round = 0; round < 16; round++) {
      const bus = await started(ignore, `${a.url},${new URL(b.url).host}?connectTimeoutMs=60000`)
      expect([a.clients.size, b.clients.size].sort()).toEqual([0, 2])
      await bus.stop()
      await eventually(() => expect(a.clients.size + b.clients.size).toBe(0))
    }
  })

  test('in a black hole the lease is lost, and afterwards the message comes again', async (context) => {
    const { expect } = context
    const { proxy, started } = await setUp(context, url)
    const { state, url: proxied } = await proxy()
    const signals: AbortSignal[] = []
    const bus = await started((bus) => {
      bus.handle(Pay, { delivery }, async (_, { signal }) => {
        if (signals.push(signal) === 1) await once(signal, 'abort')
      })
    }, `${proxied}?leaseMs=4000`)
    await bus.send(Pay, { n: 1 })
    await eventually(() => expect(signals).toHaveLength(1))
    state.silent = true
    await eventually(() => expect(signals[0]?.aborted).toBe(true))
    state.silent = false
    await eventually(() => expect(signals).toHaveLength(2))
  })
})
