/** RabbitMQ as operators run it: with Amazon MQ's limits, and with length policies. */
import { ignore } from '@waybill/core/internal'
import { amazonMqLimits, startServer } from '@waybill/lab'
import { afterAll, describe, test } from 'vitest'
import { command, PermanentError, type Bus } from 'waybill'
import { eventually } from '../../support/wait.js'
import { asInFirstRelease, delivery, Paid, Pay, range, schema, setUp, Ticked, type Worker } from './rig.js'

/** The queues of a namespace that starts with this hold five messages, by policy. */
const SHORT = 'short'
/** The same, and the policy that the docs give for queues from 0.1.0. */
const PROTECTED = 'protected'

const server = await startServer('rabbitmq', { configuration: amazonMqLimits })
afterAll(() => server.stop())
const { url } = server
await server.admin('set_policy', '--apply-to', 'queues', 'short', `^${SHORT}`, '{"max-length":5}')
const pattern = `^${PROTECTED}.*[0-9a-f]\\.(dead|wait-[0-9]+)$`
const definition = '{"overflow":"reject-publish","max-length":5}'
await server.admin('set_policy', '--apply-to', 'quorum_queues', 'protected', pattern, definition)

const sorted = (numbers: Iterable<number>) => [...numbers].sort((a, b) => a - b)

describe.concurrent('with ten consumers a channel', () => {
  test.for([8, 10, 21])('%i partitions start, pause, change hands and stop, in order', async (partitions, context) => {
    const { expect } = context
    const { startWorker } = await setUp(context, server)
    const Post = command('post', { schema, orderBy: ({ key }) => key, partitions })
    const keys = range(150).map(String)
    const runs = new Map(keys.map((key) => [key, [] as number[]]))
    const handles: ReturnType<Bus['handle']>[] = []
    const join = () =>
      startWorker((bus) => handles.push(bus.handle(Post, { delivery }, ({ key, n }) => void runs.get(key)?.push(n))))
    const round = async ({ bus }: Worker, n: number, meanwhile: () => unknown = ignore) => {
      await Promise.all([...keys.map((key) => bus.send(Post, { key, n })), meanwhile()])
      await eventually(() => expect([...runs.values()]).toEqual(keys.map(() => range(n + 1))))
    }

    const first = await join()
    await round(first, 0)
    handles[0]?.pause()
    await round(first, 1, () => handles[0]?.resume())
    const second = await join()
    await round(second, 2)
    await round(second, 3, () => first.bus.stop())
    await second.bus.stop()
    expect([first.losses, second.losses]).toEqual([[], []])
  })

  test('a worker that has moved messages out of all six delay queues stops cleanly', async (context) => {
    const { expect } = context
    const { made, bare, startWorker } = await setUp(context, server)
    let handled = 0
    const { bus, losses } = await startWorker((bus) =>
      bus.handle(Pay, { delivery }, () => {
        handled++
      }),
    )
    for (const { name } of made.filter(({ name }) => name.includes('.wait-'))) {
      bare.sendToQueue(name, Buffer.from('{"n":1}'))
    }
    await eventually(() => expect(handled).toBe(6))
    await bus.stop()
    expect(losses).toEqual([])
  })
})

describe.concurrent("a body over the broker's max_message_size", () => {
  test.for([Paid, Ticked])('is refused alone, and its neighbours arrive once ($name)', async (contract, context) => {
    const { expect } = context
    const { startWorker } = await setUp(context, server)
    const seen: number[] = []
    const options = contract === Ticked ? ({ delivery: 'at-most-once' } as const) : ({ delivery } as const)
    const { bus } = await startWorker((bus) => bus.subscribe(contract, options, ({ n }) => void seen.push(n)))
    const pads = new Map([
      [20, 400_000],
      [30, 600_000],
      [31, 400_000],
      [50, 530_000],
    ])
    const results = await Promise.allSettled(
      range(60).map((n) => bus.publish(contract, { n, pad: 'x'.repeat(pads.get(n) ?? 0) })),
    )
    const refusal = { status: 'rejected', reason: { code: 'SEND_REFUSED', outcome: 'rejected' } }
    expect(results).toMatchObject(range(60).map((n) => (n === 30 || n === 50 ? refusal : { status: 'fulfilled' })))
    await bus.publish(contract, { n: 60 })
    await eventually(() => expect(new Set(seen).size).toBe(59))
    await bus.stop()
    expect(sorted(seen)).toEqual(range(61).filter((n) => n !== 30 && n !== 50))
  })
})

describe.concurrent('under a length policy', () => {
  test('each delayed send that is confirmed arrives, and the others reject', async (context) => {
    const { expect } = context
    const { startWorker } = await setUp(context, server, SHORT)
    const { bus } = await startWorker(ignore, { on: `${url}?sendTimeoutMs=4000` })
    await eventually(() => bus.send(Pay, { n: 0 }, { delayMs: 600 }))
    const confirmed = [0]
    await expect(async () => {
      for (const n of range(40).slice(1)) await bus.send(Pay, { n }, { delayMs: 600 }).then(() => confirmed.push(n))
    }).rejects.toThrow('it is full or unavailable')
    const seen = new Set<number>()
    await startWorker((bus) => bus.handle(Pay, { delivery }, ({ n }) => void seen.add(n)))
    await eventually(() => expect(sorted(seen)).toEqual(confirmed))
  })

  test.for([SHORT, PROTECTED])('dead letters wait for room, as health() shows (%s)', async (prefix, context) => {
    const { expect } = context
    const { startWorker, createChanged } = await setUp(context, server, prefix)
    if (prefix === PROTECTED) await createChanged(Paid, asInFirstRelease)
    const seen = new Set<number>()
    let failing = true
    const { bus, problems } = await startWorker((bus) =>
      bus.subscribe(Paid, { delivery, concurrency: 20 }, ({ n }) => {
        if (failing) throw new PermanentError('no')
        seen.add(n)
      }),
    )
    for (const n of range(20)) await bus.publish(Paid, { n })
    await eventually(() => expect([...problems].join()).toMatch(/\.dead" refused the message/))
    failing = false
    await eventually(async () => {
      await bus.deadLetters(Paid).redrive()
      expect(sorted(seen)).toEqual(range(20))
    })
  })

  test('a worker goes on when its queue and its delay queue are both full', async (context) => {
    const { expect } = context
    const { startWorker } = await setUp(context, server, SHORT)
    const seen = new Set<number>()
    let failing = true
    const retry = { attempts: 1000, delayMs: 600, maxDelayMs: 600 }
    const { bus, problems } = await startWorker((bus) =>
      bus.handle(Pay, { delivery, retry }, ({ n }) => {
        if (failing) throw new Error('down')
        seen.add(n)
      }),
    )
    const sender = await startWorker(ignore, { on: `${url}?sendTimeoutMs=5000` })
    const confirmed: number[] = []
    await expect(async () => {
      for (const n of range(1000)) await sender.bus.send(Pay, { n }).then(() => confirmed.push(n))
    }).rejects.toMatchObject({ code: 'SEND_TIMEOUT' })
    await eventually(() => expect([...problems].join()).toMatch(/\.wait-500" refused the message/))
    failing = false
    await eventually(() => expect(sorted(seen)).toEqual(expect.arrayContaining(confirmed)))
    await eventually(() => expect(bus.health().status).toBe('healthy'))
  })

  test.for([
    ['broadcast', Paid, { delivery, broadcast: true }],
    ['transient', Ticked, { delivery: 'at-most-once' }],
  ] as const)("a %s subscription's drops are a gap, and fail no publisher", async ([, contract, options], context) => {
    const { expect } = context
    const { made, bare, startWorker, readyIn } = await setUp(context, server, SHORT)
    const seen: number[] = []
    const handles: ReturnType<Bus['subscribe']>[] = []
    const { bus, gaps } = await startWorker((bus) =>
      handles.push(bus.subscribe(contract, options, ({ n }) => void seen.push(n))),
    )
    const queue = made.find(({ role }) => role === 'source')?.name ?? ''
    handles[0]?.pause()
    for (const name of [queue, `${queue}.drops`]) {
      await eventually(async () => expect((await bare.checkQueue(name)).consumerCount).toBe(0))
    }
    for (const n of range(20)) await bus.publish(contract, { n })
    await eventually(async () => expect(await readyIn(`${queue}.drops`)).toBe(1))
    expect(gaps).toEqual([])
    handles[0]?.resume()
    await eventually(() => expect(sorted(seen)).toEqual([15, 16, 17, 18, 19]))
    await eventually(() => expect(gaps[0]?.detail).toContain('its queue dropped messages'))
    await bus.stop()
    if (contract === Ticked) return
    await expect(bare.checkQueue(`${queue}.drops`)).rejects.toThrow('NOT_FOUND')
  })
})
