import { deferred, ignore, systemClock, type Clock, type Transport } from '@waybill/core/internal'
import { describe, test } from 'vitest'
import { command, transportFromUrl } from 'waybill'
import { need } from '../../support/servers.js'
import { eventually } from '../../support/wait.js'
import { delivery, Pay, range, schema, setUp } from './rig.js'

const urls = await need('rabbitmq')
const url = urls?.rabbitmq ?? ''
const suite = describe.runIf(urls).concurrent

const WEEK_MS = 7 * 86_400_000
const TIMEOUT_MS = 77_777

async function withClock(clock: Clock, query = ''): Promise<Transport> {
  const harness = { clock, track: ignore, entered: ignore, register: ignore }
  return { ...(await transportFromUrl(url + query)), harness }
}

/** A transport whose date jumps over each wait for a message's turn that is longer than a second. */
async function hurried(): Promise<{ transport: Transport; clock: Clock }> {
  let skipped = 0
  const clock: Clock = {
    ...systemClock,
    now: () => Date.now() + skipped,
    after(ms, callback, kind) {
      if (kind !== undefined || ms % TIMEOUT_MS === 0 || ms <= 1000) return systemClock.after(ms, callback)
      skipped += ms
      return systemClock.after(0, callback)
    },
  }
  return { clock, transport: await withClock(clock, `?connectTimeoutMs=${TIMEOUT_MS}&requestTimeoutMs=${TIMEOUT_MS}`) }
}

suite('delays', () => {
  test('a retry passes through the same delay queue many times', async (context) => {
    const { expect } = context
    const { started } = await setUp(context, url)
    const attempts: number[] = []
    const bus = await started((bus) => {
      bus.handle(Pay, { delivery, retry: { attempts: 3, delayMs: 1200, maxDelayMs: 1200 } }, (_, { attempt }) => {
        if (attempts.push(attempt) < 3) throw new Error('not yet')
      })
    })
    await bus.send(Pay, { n: 1 })
    await eventually(() => expect(attempts).toEqual([1, 2, 3]))
  })

  test('a delay of a week passes through the delay queues, and is neither lost nor early', async (context) => {
    const { expect } = context
    const { started } = await setUp(context, url)
    const { transport, clock } = await hurried()
    const runs: { waitedMs: number; attempt: number }[] = []
    const sentAt = clock.now()
    await (await started(ignore, transport)).send(Pay, { n: 1 }, { delayMs: WEEK_MS })
    await started((bus) => {
      bus.handle(Pay, { delivery }, (_, { attempt }) => void runs.push({ waitedMs: clock.now() - sentAt, attempt }))
    }, transport)
    await eventually(() => expect(runs).toMatchObject([{ attempt: 1 }]))
    expect(runs[0]?.waitedMs).toBeGreaterThanOrEqual(WEEK_MS)
    expect(runs[0]?.waitedMs).toBeLessThan(1.001 * WEEK_MS)
  })

  test('delayed sends go straight to a delay queue, of which all workers together hold only the head', async (context) => {
    const { expect } = context
    const { started, nameOf, readyIn } = await setUp(context, url)
    const sender = await started()
    await Promise.all(range(200).map((n) => sender.send(Pay, { n }, { delayMs: 3_600_000 })))
    expect(await readyIn(nameOf(Pay))).toBe(0)
    await Promise.all(range(2).map(() => started((bus) => bus.handle(Pay, { delivery }, ignore))))
    await eventually(async () => expect(await readyIn(`${nameOf(Pay)}.wait-2048000`)).toBe(200 - 32))
  })

  test('a message whose next queue was deleted stays until that is back', async (context) => {
    const { expect } = context
    const { bare, started, nameOf } = await setUp(context, url)
    const seen: number[] = []
    let now = Date.now()
    const transport = await withClock({ ...systemClock, now: () => now })
    const bus = await started((bus) => bus.handle(Pay, { delivery }, ({ n }) => void seen.push(n)), transport)
    await bus.send(Pay, { n: 1 }, { delayMs: 800 })
    await bare.deleteQueue(nameOf(Pay))
    now += 800
    await eventually(() => expect(seen).toEqual([1]))
  })

  test('a message that comes due passes by a full queue', async (context) => {
    const { expect } = context
    const { started } = await setUp(context, url)
    const Capped = command('capped', { schema, maxMessages: 3 })
    const gate = deferred()
    const seen: number[] = []
    const bus = await started((bus) => {
      bus.handle(Capped, { delivery, concurrency: 50 }, async ({ n }) => {
        seen.push(n)
        if (n >= 0) await gate.promise
      })
    })
    await eventually(async () => {
      await expect(Promise.all(range(60).map((n) => bus.send(Capped, { n })))).rejects.toMatchObject({
        code: 'CHANNEL_FULL',
      })
      await expect(bus.send(Capped, { n: 0 })).rejects.toMatchObject({ code: 'CHANNEL_FULL' })
    })
    let received = false
    bus.on('received', ({ id }) => void (received ||= id === 'due'))
    await bus.send(Capped, { n: -1 }, { id: 'due', delayMs: 10 })
    await eventually(() => expect(received).toBe(true))
    gate.resolve()
    await eventually(() => expect(seen).toContain(-1))
  })
})
