import { deferred } from '@waybill/core/transport'
import { startServer } from '@waybill/lab'
import { describe, expect, test } from 'vitest'
import { command } from 'waybill'
import { z } from 'zod'
import { busesOf, enterLameDuckMode } from './limits-rig.js'
import { eventually, range } from './support.js'
import { need } from '../../support/servers.js'

const Post = command('post', {
  schema: z.object({ key: z.string(), n: z.int() }),
  orderBy: ({ key }) => key,
  partitions: 8,
})

describe.runIf(await need('nats'))('a single NATS server that restarts through lame duck mode', () => {
  test('costs no lease, whether its handler ends while the server is away or after', async (context) => {
    const server = await startServer('nats', { configuration: 'lame_duck_grace_period: "1s"' })
    context.onTestFinished(() => server.stop())
    const gates = { early: deferred(), late: deferred() }
    const runs = { early: new Array<number>(), late: new Array<number>() }
    const signals: AbortSignal[] = []
    // The lease outlasts the test, so no partition goes on by a redelivery.
    const bus = await busesOf(context).start(`${server.url}?leaseMs=600000`, (bus) =>
      bus.handle(Post, { delivery: 'at-least-once', timeoutMs: 120_000 }, async ({ key, n }, { signal }) => {
        const name = key === 'early' ? 'early' : 'late'
        runs[name].push(n)
        signals.push(signal)
        await gates[name].promise
      }),
    )
    await Promise.all(range(3).flatMap((n) => ['early', 'late'].map((key) => bus.send(Post, { key, n }))))
    await eventually(() => expect(signals).toHaveLength(2))
    await enterLameDuckMode(server)
    await eventually(async () => expect(await server.logs()).toContain('Server Exiting'))
    await eventually(() => expect(bus.health().status).toBe('unhealthy'))
    expect(signals.map(({ aborted }) => aborted)).toEqual([false, false])
    gates.early.resolve()
    const sent = bus.send(Post, { key: 'early', n: 3 })
    await server.restart()
    await sent
    await eventually(() => expect(runs.early).toEqual(range(4)))
    gates.late.resolve()
    await eventually(() => expect([runs.late, bus.health().status]).toEqual([range(3), 'healthy']))
  })
})
