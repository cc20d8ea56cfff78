import { deserialize, serialize } from 'node:v8'
import { describe, expect, it } from 'vitest'
import { channel, command, event, PermanentError, type Bus, type Codec, type Logger } from 'waybill'
import { createTestKit, type TestKit } from 'waybill/testing'
import { z } from 'zod'
import { AT_LEAST_ONCE, broken, Happened, ONE, Ordered, Plain, step, type Step } from '../bus/rig.js'
import { busOn, seeds, silent } from './setup.js'

const STEPS = seeds(6).map((n) => ({ key: n % 2 === 0 ? 'a' : 'b', n }))
const Named = event('named', { schema: step, id: ({ n }) => `n${n}` })

const hostile = (seed: number) => createTestKit({ hostile: { seed }, patienceMs: 60_000 })
const everyKit = () => [createTestKit({ patienceMs: 60_000 }), ...seeds(10).map(hostile)]
const numbers = (messages: { payload: Step }[]) => messages.map(({ payload }) => payload.n).sort()

async function runSteps(kit: TestKit, bus: Bus, contract: typeof Plain) {
  await bus.start()
  for (const each of STEPS) await bus.send(contract, each)
  await kit.drain()
}

describe('a double send', () => {
  it("is listed twice, in order and with each call's payload", async () => {
    for (const kit of everyKit().slice(0, 2)) {
      const bus = busOn(kit)
      await bus.start()
      for (const [id, n] of [
        ['x', 1],
        ['y', 2],
        ['x', 3],
        ['x', 1],
      ] as const)
        await bus.send(Plain, { key: 'a', n }, { id })
      expect(kit.sent(Plain).map(({ id, payload }) => `${id}${payload.n}`)).toEqual(['x1', 'y2', 'x3', 'x1'])
    }
  })

  describe.each([Plain, Ordered])('from a handler of $name', (contract) => {
    it.each(['ctx', 'bus', 'item', 'batch'] as const)(
      'through %s shows, and a repeat by hostile mode does not',
      async (via) => {
        const outcomes = new Set<string>()
        for (const kit of everyKit()) {
          const bus = busOn(kit)
          const publish = async (sender: Pick<Bus, 'publish'>, each: Step) => {
            await sender.publish(Named, each)
            if (each.n === 4) await sender.publish(Named, each)
          }
          if (via === 'ctx' || via === 'bus') {
            bus.handle(contract, AT_LEAST_ONCE, (each, ctx) => publish(via === 'ctx' ? ctx : bus, each))
          } else {
            bus.handleBatch(contract, { ...AT_LEAST_ONCE, size: 4 }, async (items) => {
              for (const { ctx, payload } of items) await publish(via === 'item' ? ctx : bus, payload)
            })
          }
          await runSteps(kit, bus, contract)
          outcomes.add(numbers(kit.sent(Named)).join(''))
        }
        // A send through the bus belongs to no item, so in a batch that holds a message twice it may be that one's repeat.
        if (via === 'batch') outcomes.delete('123456')
        expect([...outcomes]).toEqual(['1234456'])
      },
    )
  })

  it('shows when two messages or two groups send one id', async () => {
    for (const kit of everyKit()) {
      const bus = busOn(kit)
      bus.handle(Plain, AT_LEAST_ONCE, (each, ctx) => each.n < 3 && ctx.publish(Happened, ONE, { id: 'once' }))
      for (const group of ['g', 'h']) {
        bus.subscribe(Named, { ...AT_LEAST_ONCE, group }, (_, ctx) => ctx.publish(Happened, ONE, { id: 'shared' }))
      }
      await runSteps(kit, bus, Plain)
      await bus.publish(Named, ONE)
      await kit.idle()
      expect(kit.sent(Happened).map(({ id }) => id)).toEqual(['once', 'once', 'shared', 'shared'])
    }
  })

  it('shows when a handler sends, fails and sends again in its retry', async () => {
    for (const kit of everyKit()) {
      const bus = busOn(kit)
      bus.handle(Plain, AT_LEAST_ONCE, async (each, ctx) => {
        await ctx.publish(Happened, each)
        if (each.n === 2 && ctx.attempt === 1) broken()
      })
      await runSteps(kit, bus, Plain)
      expect(numbers(kit.sent(Happened))).toEqual([1, 2, 2, 3, 4, 5, 6])
    }
  })
})

describe("hostile mode's log", () => {
  function recorder() {
    const lines: string[] = []
    const record = (_: object, message: string) => void lines.push(message)
    return { lines, logger: { ...silent, warn: record, error: record } satisfies Logger }
  }

  it.each([Plain, Ordered])('has the failures of a handler of $name, and none of its own faults', async (contract) => {
    let lostLeases = 0
    for (const [index, kit] of seeds(20).map(hostile).entries()) {
      const { lines, logger } = recorder()
      const bus = busOn(kit, { logger })
      bus.on('lease-lost', () => lostLeases++)
      const handle = async (each: Step, ctx: Pick<Bus, 'publish'> & { signal: AbortSignal }) => {
        await Promise.resolve()
        ctx.signal.throwIfAborted()
        await ctx.publish(Happened, each)
      }
      const declined = new PermanentError('declined')
      if (index % 2 === 0) {
        bus.handle(contract, AT_LEAST_ONCE, (each, ctx) =>
          each.n === 3 ? Promise.reject(declined) : handle(each, ctx),
        )
      } else {
        bus.handleBatch(contract, { ...AT_LEAST_ONCE, size: 4 }, async (items) => {
          for (const item of items) {
            if (item.payload.n === 3) item.fail(declined)
            else await handle(item.payload, item.ctx)
          }
        })
      }
      await runSteps(kit, bus, contract)
      expect(lines).toEqual(['A message became a dead letter'])
    }
    expect(lostLeases).toBeGreaterThan(20)
  })
})

describe('a codec', () => {
  const schema = z.object({ cents: z.bigint(), at: z.date() })
  const TRANSFER = { cents: 2n ** 60n, at: new Date(5) }
  const v8: Codec = { contentType: 'application/x-v8', encode: serialize, decode: deserialize }
  const slow: Codec = { ...v8, decode: (body) => Promise.resolve().then(() => deserialize(body) as unknown) }

  it.each([v8, slow])('has its messages and dead letters shown as payloads (%#)', async (codec) => {
    const Bank = channel('bank', { commands: { transfer: { schema, codec }, note: { schema: z.string() } } })
    const kit = createTestKit()
    const bus = busOn(kit)
    bus.handle(Bank, { ...AT_LEAST_ONCE, retry: { attempts: 1 } }, { transfer: broken, note: 'ignore' })
    await bus.start()
    const payload = { ...TRANSFER }
    await bus.send(Bank.commands.transfer, payload)
    payload.cents = 0n
    await bus.send(Bank.commands.note, 'hello')
    expect(kit.sent(Bank).map((each) => each.payload)).toEqual([TRANSFER, 'hello'])
    await kit.idle()
    expect(kit.deadLetters(Bank)).toMatchObject([{ payload: TRANSFER, contentType: 'application/x-v8' }])
  })

  it("reads another producer's bytes, and gives a malformed body no payload", async () => {
    const Transfer = command('transfer', { schema, codec: v8 })
    const asIs: Codec = { ...v8, encode: (bytes) => bytes as Uint8Array }
    const Raw = command('transfer', { schema: z.instanceof(Uint8Array), codec: asIs })
    const kit = createTestKit()
    const bus = busOn(kit)
    bus.handle(Transfer, AT_LEAST_ONCE, () => undefined)
    await bus.start()
    await bus.send(Raw, new Uint8Array(serialize(TRANSFER)))
    await bus.send(Raw, Uint8Array.of(1, 2))
    await kit.idle()
    expect(kit.sent(Transfer).map(({ payload }) => payload)).toEqual([TRANSFER, undefined])
    expect(kit.deadLetters(Transfer)).toMatchObject([
      { reason: 'malformed-body', payload: undefined, body: Buffer.of(1, 2) },
    ])
  })
})
