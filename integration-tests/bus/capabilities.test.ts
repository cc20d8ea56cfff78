import { describe, expect, it } from 'vitest'
import { command, event, transportFromUrl, type Transport } from 'waybill'
import { memory } from 'waybill/memory'
import type { Delivery } from 'waybill/transport'
import { AT_LEAST_ONCE, broken, Happened, ONE, Plain, refusal, rig, sendError, step, tampered } from './rig.js'
import { tamperedConsumer, until, useRig, watched, type Rig } from './rig.js'

useRig()

const PLAIN = { replay: undefined, broadcast: undefined, caps: undefined }
const transports = await Promise.all(
  [
    'kafka://127.0.0.1:1',
    'amqp://127.0.0.1:1',
    'nats://127.0.0.1:1',
    'sqs://x?endpoint=http://127.0.0.1:1',
    'memory://',
  ]
    .map((url) => url.replace('sqs://x', 'sqs://dummy:dummy@us-east-1'))
    .map(transportFromUrl),
)

describe('a refusal names exactly the transports that can, or says where to look them up', () => {
  const capped = (['command', 'event'] as const).flatMap((kind) =>
    (['maxMessages', 'maxBytes'] as const).map((cap) => ({
      feature: `${cap} on ${kind}s`,
      can: ({ capabilities }: Transport) => capabilities.caps?.[kind].includes(cap),
      use: ({ bus }: Rig) => {
        if (kind === 'command') bus.handle(command('c', { schema: step, [cap]: 9 }), AT_LEAST_ONCE, broken)
        else bus.subscribe(event('e', { schema: step, [cap]: 9 }), AT_LEAST_ONCE, broken)
      },
    })),
  )
  it.each([
    ...capped,
    {
      feature: 'replay',
      can: ({ capabilities }: Transport) => capabilities.replay,
      use: ({ bus }: Rig) => bus.subscribe(Happened, { ...AT_LEAST_ONCE, from: 'beginning' }, broken),
    },
    {
      feature: 'broadcast',
      can: ({ capabilities }: Transport) => capabilities.broadcast,
      use: ({ bus }: Rig) => bus.subscribe(Happened, { ...AT_LEAST_ONCE, broadcast: true }, broken),
    },
  ])('$feature', async ({ can, use }) => {
    const base = memory()
    const undeclared = { ...base, capabilities: { ...base.capabilities, ...PLAIN } }
    const able = transports.filter(can).map(({ name }) => name)
    for (const transport of [undeclared, ...transports.filter((each) => !can(each))]) {
      const made = rig({ transport: { ...transport, connect: broken } })
      use(made)
      const error = await refusal(() => made.bus.start())
      const advice = transport === undeclared ? 'Run "waybill compare"' : `These transports can: ${able.join(', ')}.`
      expect([error.code, error.message]).toEqual(['UNSUPPORTED', expect.stringContaining(advice)])
    }
  })
})

describe('a full channel', () => {
  it('rejects a send at once, with no resend', async () => {
    const { transport, batches } = watched((_, batch) => batch.map(() => ({ status: 'full', cause: 'no room' })))
    const { bus } = rig({ transport })
    await bus.start()
    expect(await sendError(bus.send(Plain, ONE))).toMatchObject({ code: 'CHANNEL_FULL', outcome: 'rejected' })
    expect([batches.length, bus.health().status]).toEqual([1, 'healthy'])
  })
})

describe('replay', () => {
  it.each([new Date(NaN), new Date(Date.UTC(3000, 0)), 'start', 0])('refuses the position %o', async (place) => {
    const { bus } = rig()
    const to = place as Date
    const from = await refusal(() => bus.subscribe(Happened, { ...AT_LEAST_ONCE, from: to }, broken))
    expect([from.code, (await refusal(() => bus.rewind(Happened, { to }))).code]).toEqual([
      'INVALID_OPTIONS',
      'INVALID_OPTIONS',
    ])
  })

  it('rewinds only an event, of a known group that is not consuming, on a running bus', async () => {
    const { bus } = rig()
    const code = async (contract: unknown, group?: string) =>
      (await refusal(() => bus.rewind(contract as typeof Happened, { group, to: 'beginning' }))).code
    const control = bus.subscribe(Happened, AT_LEAST_ONCE, broken)
    expect(await code(Happened)).toBe('NOT_STARTED')
    await bus.start()
    expect(await code(Plain)).toBe('WRONG_KIND')
    expect(await code(event('t', { schema: step, durability: 'transient' }))).toBe('UNSUPPORTED')
    expect(await code(Happened, 'typo')).toBe('UNKNOWN_GROUP')
    expect(await code(Happened)).toBe('GROUP_ACTIVE')
    control.pause()
    await control.drained()
    await bus.rewind(Happened, { to: 'beginning' })
  })
})

describe("someone else's resource", () => {
  const existing = { transport: 'memory', kind: 'queue', name: 'legacy' }

  it('is never created', async () => {
    const transport = tampered(({ topology }) => ({
      topology: {
        ...topology,
        planChannel: () => [{ kind: 'queue', name: 'legacy', role: 'source', existing: true }],
        inspect: () => Promise.resolve({ state: 'missing' }),
        apply: broken,
      },
    }))
    const { bus } = rig({ transport })
    await bus.start()
    const error = await sendError(bus.send(command('c', { schema: step, existing }), ONE))
    expect(error).toMatchObject({ code: 'TOPOLOGY_MISSING', outcome: 'rejected' })
    expect(error.message).toContain('the existing queue legacy')
  })

  it.each(['a name', undefined])(
    "gives a letter the contract's id once it can, if the broker gave it %s",
    async (brokerId) => {
      let fixed = false
      const Pay = command('pay', { schema: step.refine(() => fixed), id: ({ n }) => `pay-${n}` })
      const foreign = ({ message }: Delivery) =>
        fixed ? {} : { brokerId, message: { headers: {}, body: message.body } }
      const transport = tamperedConsumer({ delivery: foreign })
      const { bus, record } = rig({ transport })
      const [dead, processed] = [record('dead-lettered'), record('processed')]
      bus.handle(Pay, AT_LEAST_ONCE, () => undefined)
      await bus.start()
      await bus.send(command('pay', { schema: step }), ONE)
      await until(() => dead.length === 1)
      fixed = true
      await bus.deadLetters(Pay).redrive()
      await until(() => processed.length === 1)
      expect(processed).toMatchObject([{ id: 'pay-1' }])
    },
  )

  it('is never capped', async () => {
    const { bus } = rig({ sends: [command('c', { schema: step, existing, maxMessages: 5 })] })
    expect((await refusal(() => bus.start())).message).toContain('never alters an existing resource')
  })

  it.each([['legacy'], [[existing, existing]]])('cannot be named by %j', async (given) => {
    const error = await refusal(() => command('c', { schema: step, existing: given as unknown as typeof existing }))
    expect(error.message).toMatch(/existing.*(adapter's function|one for each broker)/)
  })
})
