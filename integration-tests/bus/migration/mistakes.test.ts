import { applicationOf } from '@waybill/core/operating'
import { describe, expect, it } from 'vitest'
import { memory } from 'waybill/memory'
import { ignore, type Transport } from 'waybill/transport'
import { withDeadLetters } from '../../support/transports.js'
import { AT_LEAST_ONCE, Happened, Ordered, Plain, rig, settle, track, until, useRig, type Rig } from '../rig.js'
import { breakable, done, E, Move, pass, Posted, Seen, skewed, started, withoutGroupList } from './rig.js'

useRig()

const causesOf = (risks: { cause: string }[]) => [...new Set(risks.map(({ cause }) => cause))]

function subscribed(service: Rig, seen: Seen): Rig {
  service.bus.subscribe(Posted, AT_LEAST_ONCE, seen.handler)
  return service
}

describe.each([
  ['lists groups', () => memory()],
  ['cannot list groups', () => withoutGroupList()],
])('a forgotten group, on a broker that %s', (_, oldBroker) => {
  async function setUp() {
    const move = new Move(oldBroker())
    const [moved, left] = [new Seen(), new Seen()]
    const forgotten = subscribed(rig({ service: 'forgotten', transport: move.from }), left)
    await started(forgotten)
    const sender = move.service('sender', {}, { sends: [Posted] })
    await started(subscribed(move.service('moved'), moved), sender)
    const publish = (n: number) => done(sender.bus.publish(Posted, { key: 'a', n }))
    return { move, moved, left, forgotten, sender, publish }
  }

  it('is named before the cut', async () => {
    const { move } = await setUp()
    await pass(100)
    const { blockers, next } = await move.status()
    expect(blockers).toEqual([expect.stringContaining('forgotten')])
    expect(next.step).toBe('prepare')
  })

  it('goes on getting every event in order, and the other groups get each once', async () => {
    const { move, moved, left, sender, publish } = await setUp()
    const accepted = sender.record('accepted')
    await publish(1)
    await move.at(-E)
    for (const n of [2, 3]) await publish(n)
    await pass(20_000)
    await publish(4)
    await left.expect('a', [1, 2, 3, 4])
    await moved.expect('a', [1, 2, 3, 4])
    expect(accepted).toHaveLength(4)
  })

  it('loses nothing if it was stopped, and is deployed with migrating after the cut', async () => {
    const { move, left, forgotten, publish } = await setUp()
    await done(forgotten.bus.stop())
    await publish(1)
    await move.at(E)
    for (const n of [2, 3]) await publish(n)

    const late = subscribed(move.service('forgotten'), left)
    const risks = late.record('order-risk')
    await started(late)
    await pass(2 * E)
    await publish(4)
    await left.expect('a', [1, 2, 3, 4])
    expect(causesOf(risks)).toEqual(['late-group'])
  })

  it('gives no repeats to a prepared group whose workers start again after the cut', async () => {
    const { move, publish } = await setUp()
    const seen = new Seen()
    const first = subscribed(move.service('restarted'), seen)
    await started(first)
    await done(first.bus.stop())
    await move.at(E)
    for (const n of [1, 2]) await publish(n)
    await started(subscribed(move.service('restarted'), seen))
    await seen.expect('a', [1, 2])
  })

  it('keeps order for a group that was prepared, and had no worker from before the cutAt until after the cut', async () => {
    const { move, forgotten } = await setUp()
    await done(forgotten.bus.stop())
    const seen = new Seen()
    const prepared = subscribed(move.service('forgotten', { cutAt: undefined }), seen)
    await started(prepared)
    await done(prepared.bus.stop())
    await move.at(1000)
    await publishFromNewProcesses(move, [1, 2], [3, 4])
    expect((await move.status()).blockers).toEqual([expect.stringMatching(/"forgotten".* since the cut/)])

    await started(subscribed(move.service('forgotten'), seen))
    await seen.expect('a', [1, 2, 3, 4, 1, 2, 3, 4])
  })

  it('is copied to without a gap for as long as it handles copies, also if finish runs at once', async () => {
    const { move, left, forgotten } = await setUp()
    await done(forgotten.bus.stop())
    await move.at(1000)
    await started(subscribed(move.service('forgotten'), left))
    const finished = move.finish()
    await settle()

    // One process has checked the groups by its second event. The other has not, and so copies its first.
    const [checked, unchecked] = [move.service('checked').bus, move.service('unchecked').bus]
    await Promise.all([checked.start(), unchecked.start()])
    await checked.publish(Posted, { key: 'b', n: 0 })
    await settle()
    await checked.publish(Posted, { key: 'a', n: 1 })
    await unchecked.publish(Posted, { key: 'a', n: 2 })
    await finished
    await left.expect('a', [1, 2, 1, 2])
  })

  it('serves a group that had the cutAt, and went back to a release without migrating', async () => {
    const { move, left, forgotten, publish } = await setUp()
    await done(forgotten.bus.stop())
    const scheduled = subscribed(move.service('forgotten'), left)
    await started(scheduled)
    await publish(1)
    await move.at(-1000)
    await done(scheduled.bus.stop())
    await started(subscribed(rig({ service: 'forgotten', transport: move.from }), left))
    await move.at(20_000)
    for (const n of [2, 3]) await publish(n)
    await left.expect('a', [1, 2, 3])
    expect(await move.finish()).toMatchObject({ blockers: [expect.stringContaining('"forgotten"')] })
  })
})

/** A process copies its first events, until it has checked the groups. */
async function publishFromNewProcesses(move: Move, ...lists: number[][]): Promise<void> {
  for (const numbers of lists) {
    const { bus } = move.service('publisher')
    await done(bus.start())
    for (const n of numbers) await done(bus.publish(Posted, { key: 'a', n })).then(() => pass(E))
    await done(bus.stop())
  }
}

it.each([true, false])(
  'gives no copies to a group that is new after the cut, with provision: %s',
  async (provision) => {
    const move = new Move()
    const sender = subscribed(move.service('sender'), new Seen())
    await started(sender)
    await done(sender.bus.publish(Posted, { key: 'a', n: 1 }))
    await move.at(1000)
    await publishFromNewProcesses(move, [2, 3], [4, 5])

    const seen = new Seen()
    const added = move.service('added', {}, { provision })
    added.bus.subscribe(Posted, { ...AT_LEAST_ONCE, from: 'beginning' }, seen.handler)
    const risks = added.record('order-risk')
    if (!provision) {
      const operator = await applicationOf(added.bus)?.connect()
      await operator?.apply(() => {}).then(() => operator.close())
    }
    for (const n of [6, 7]) await done(sender.bus.publish(Posted, { key: 'a', n })).then(() => pass(6000))
    await started(added)
    await seen.expect('a', [1, 2, 3, 4, 5, 6, 7])
    expect(risks).toEqual([])
  },
)

it('copies no event to an old broker whose groups have all moved', async () => {
  const move = new Move()
  const worker = move.service('worker')
  const seen = new Seen()
  worker.bus.subscribe(Happened, AT_LEAST_ONCE, seen.handler)
  await started(worker)
  await worker.bus.publish(Happened, { key: 'a', n: 1 })
  await move.at(E)
  await worker.bus.publish(Happened, { key: 'a', n: 2 })

  await seen.expect('a', [1, 2])
  await done(worker.bus.stop())

  const replayed = new Seen()
  const reader = rig({ service: 'reader', transport: move.from })
  reader.bus.subscribe(Happened, { ...AT_LEAST_ONCE, from: 'beginning' }, replayed.handler)
  await started(reader)
  await replayed.expect('a', [1])
})

it('keeps the commands of a forgotten handler, and hands them over in order when it is deployed', async () => {
  const move = new Move()
  const sender = move.service('sender')
  await started(sender)
  await sender.bus.send(Ordered, { key: 'a', n: 1 })
  await move.at(E)
  await sender.bus.send(Ordered, { key: 'a', n: 2 })
  expect((await move.status()).blockers).toEqual([expect.stringContaining('No worker has set up "ordered"')])

  const seen = new Seen()
  const worker = move.service('worker')
  worker.bus.handle(Ordered, AT_LEAST_ONCE, seen.handler)
  await started(worker)
  await seen.expect('a', [1, 2])
})

describe('a sender with the wrong idea of the cut loses nothing, and is reported', () => {
  const off = (move: Move, ms: number) => ({ from: skewed(move.from, () => ms) })
  it.each([
    ['without migrating', (move: Move) => rig({ service: 'wrong', transport: move.from }), 10 * E, 'late-sender'],
    ['without cutAt', (move: Move) => move.service('wrong', { cutAt: undefined }), 10 * E, 'late-sender'],
    [
      'with an earlier cutAt',
      (move: Move) => move.service('wrong', { cutAt: new Date(move.cutAt - 2000) }),
      -1000,
      'early-sender',
    ],
    ['already on the new broker', (move: Move) => rig({ service: 'wrong', transport: move.to }), -1000, 'early-sender'],
    ['with a clock ahead by 4E', (move: Move) => move.service('wrong', off(move, 4 * E)), -3 * E, 'early-sender'],
  ])('%s', async (_, make, sendsAt, cause) => {
    const move = new Move()
    const seen = new Seen()
    const [worker, wrong] = [subscribed(move.service('worker'), seen), make(move)]
    const risks = worker.record('order-risk')
    await started(worker, wrong)
    await move.at(sendsAt)
    await done(wrong.bus.publish(Posted, { key: 'a', n: 1 }))
    await seen.expect('a', [1])
    expect(risks).toEqual([
      { contract: 'posted', group: 'worker', cause, detail: expect.stringContaining('"wrong"') as string },
    ])
    expect(worker.logs.filter(({ level }) => level === 'error')).toHaveLength(1)
    expect(causesOf([...(await move.status()).risks])).toEqual([cause])
  })

  it('with a clock behind by 4E', async () => {
    const move = new Move()
    const seen = new Seen()
    const worker = subscribed(move.service('worker'), seen)
    // The memory broker dates a message by the clock of its sender's connection, and a real one by its own.
    const honest = {
      ...move.from,
      connect: (context) => move.from.connect({ ...context, clock: { ...context.clock, now: () => Date.now() } }),
    } satisfies typeof move.from
    const wrong = move.service('wrong', { from: skewed(honest, () => -4 * E) })
    const risks = worker.record('order-risk')
    await started(worker, wrong)
    await move.at(1.5 * E)
    await wrong.bus.publish(Posted, { key: 'a', n: 1 })
    await seen.expect('a', [1])
    expect(causesOf(risks)).toEqual(['late-sender'])
  })

  it('and does not end the probes for the senders that are right', async () => {
    const move = new Move()
    const seen = new Seen()
    const worker = subscribed(move.service('worker'), seen)
    const early = move.service('early', { cutAt: new Date(move.cutAt - 4000) })
    await started(worker, early)
    await move.at(-3000)
    await done(early.bus.publish(Posted, { key: 'a', n: 1 }))
    await move.at(-500)

    const open = seen.hold()
    for (const n of [2, 3]) await worker.bus.publish(Posted, { key: 'a', n })
    await move.at(E)
    await worker.bus.publish(Posted, { key: 'a', n: 4 })
    await pass(500)
    open()
    await seen.expect('a', [1, 2, 3, 4])
  })
})

it('loses nothing to a cutAt in the past at the first deploy, and reports it', async () => {
  const move = new Move()
  const seen = new Seen()
  const before = subscribed(rig({ service: 'worker', transport: move.from }), seen)
  await started(before)
  await before.bus.publish(Posted, { key: 'a', n: 1 })
  await move.at(60 * E)

  const sender = move.service('sender')
  const risks = sender.record('order-risk')
  await started(sender)
  await done(sender.bus.publish(Posted, { key: 'a', n: 2 }))
  await seen.expect('a', [1, 2])
  expect(causesOf(risks)).toEqual(['unscheduled-cut'])

  await done(before.bus.stop())
  await done(sender.bus.publish(Posted, { key: 'a', n: 3 }))
  await started(subscribed(move.service('worker'), seen))
  await pass(2 * E)
  await done(sender.bus.publish(Posted, { key: 'a', n: 4 }))
  await seen.expect('a', [1, 2, 3, 4])
})

it('reports nothing for a process that starts after a cut that was scheduled', async () => {
  const move = new Move()
  await started(subscribed(move.service('worker'), new Seen()))
  await move.at(10 * E)
  const later = subscribed(move.service('worker'), new Seen())
  const risks = later.record('order-risk')
  await started(later)
  await pass(1000)
  expect(risks).toEqual([])
})

describe('a broker that is down at the cut', () => {
  async function setUp(down: 'from' | 'to') {
    const brokers = { from: breakable(), to: breakable() }
    const move = new Move(brokers.from.transport, brokers.to.transport)
    const [ordered, plain] = [new Seen(), new Seen()]
    const service = () => {
      const each = subscribed(move.service('worker'), ordered)
      each.bus.handle(Plain, AT_LEAST_ONCE, plain.handler)
      return each
    }
    const worker = service()
    await started(worker)
    await worker.bus.publish(Posted, { key: 'a', n: 1 })
    await move.at(-1000)
    brokers[down].stop()
    return { move, worker, service, ordered, plain, broker: brokers[down] }
  }

  it('the old one: sends go on, and ordered ones run when it is back', async () => {
    const { move, worker, ordered, plain, broker } = await setUp('from')
    const sends = [worker.bus.publish(Posted, { key: 'a', n: 2 }), worker.bus.send(Plain, { key: 'a', n: 1 })]
    await move.at(E)
    await Promise.all([...sends, worker.bus.publish(Posted, { key: 'a', n: 3 })])
    await plain.expect('a', [1])
    expect(ordered.of('a')).toEqual([1])
    expect(worker.bus.health().problems.map(({ component }) => component)).toContain(`memory at ${move.from.address}`)

    broker.start()
    await ordered.expect('a', [1, 2, 3])
    await until(() => worker.bus.health().status === 'healthy', 100)
  })

  it('the new one: sends wait for it, and never go back to the old one', async () => {
    const { move, worker, ordered, broker } = await setUp('to')
    await worker.bus.publish(Posted, { key: 'a', n: 2 })
    await move.at(E)
    const sent = track(worker.bus.publish(Posted, { key: 'a', n: 3 }))
    await pass(5000)
    expect([sent.state, ordered.of('a')]).toEqual(['pending', [1, 2]])
    broker.start()
    await ordered.expect('a', [1, 2, 3])
  })

  it.each(['from', 'to'] as const)('a process starts without %s, and sets it up when it is back', async (down) => {
    const { move, worker, service, ordered, broker } = await setUp(down)
    await done(worker.bus.stop())
    const next = service()
    await started(next)
    expect(next.bus.health().status).toBe('unhealthy')
    await move.at(1000)
    const sent = next.bus.publish(Posted, { key: 'a', n: 2 })
    broker.start()
    await done(sent)
    await ordered.expect('a', [1, 2])
    await until(() => next.bus.health().status === 'healthy', 100)
  })
})

it('hands keys over without the old broker, once finish has found that empty', async () => {
  const old = breakable()
  const move = new Move(old.transport)
  const seen = new Seen()
  const first = subscribed(move.service('worker'), seen)
  await started(first)
  await first.bus.publish(Posted, { key: 'a', n: 1 })
  await move.at(1000)
  expect(await move.finish()).toMatchObject({ next: { step: 'remove' } })
  await done(first.bus.stop())

  old.stop()
  const restarted = subscribed(move.service('worker'), seen)
  await started(restarted)
  await done(restarted.bus.publish(Posted, { key: 'a', n: 2 }))
  await seen.expect('a', [1, 2])
})

it('goes on with finish when a process that started during it has set up the new broker', async () => {
  const move = new Move()
  const seen = new Seen()
  const worker = subscribed(move.service('worker'), seen)
  await started(worker)
  const open = seen.hold()
  await worker.bus.publish(Posted, { key: 'a', n: 1 })
  await move.at(1000)

  const late = breakable(move.to)
  late.stop()
  const starting = move.service('sender', { to: late.transport }).bus
  setTimeout(() => void starting.start(), 500)
  setTimeout(open, 3000)
  setTimeout(late.start, 3000)
  expect(await move.finish()).toMatchObject({
    services: [{ service: 'sender', unready: 0 }, {}],
    next: { step: 'remove' },
  })
})

describe('a process that is starting', () => {
  /** `base`, whose journal holds each write or scan until `gate` resolves. */
  function slowJournal(base: Transport, call: 'write' | 'scan', gate: () => Promise<unknown>): Transport {
    return withDeadLetters(base, (queue, { channel }) => {
      const wait = async (at: typeof call) => at === call && channel.contract === 'waybill.migration' && gate()
      return {
        write: (letter) => wait('write').then(() => queue.write(letter)),
        async *scan() {
          await wait('scan')
          yield* queue.scan()
        },
      }
    })
  }
  const never = () => new Promise(ignore)

  it('does not hold up finish if it is killed before its entry on the new broker', async () => {
    const move = new Move()
    await started(subscribed(move.service('worker'), new Seen()))
    await move.at(1000)
    // To the brokers, a process that never ends this write is one that was killed in it.
    const killed = move.service('sender', { to: slowJournal(move.to, 'write', never) })
    track(killed.bus.start())
    await pass(2000)
    expect(await move.finish()).toMatchObject({ blockers: [], next: { step: 'remove' } })
  })

  it('works on the old broker and shows as not ready if that entry takes long', async () => {
    const move = new Move()
    const seen = new Seen()
    const sender = rig({ service: 'sender', transport: move.from })
    await started(subscribed(move.service('worker'), seen), sender)
    const slow = move.service('slow', { to: slowJournal(move.to, 'write', never) })
    const handled: number[] = []
    slow.bus.handle(Plain, AT_LEAST_ONCE, ({ n }) => void handled.push(n))
    track(slow.bus.start())
    await done(sender.bus.send(Plain, { key: 'a', n: 1 }))
    await pass(11_000)
    expect(handled).toEqual([1])
    expect((await move.status()).blockers).toContainEqual(expect.stringContaining('A process of "slow" has not set up'))
  })

  it('does not show as not ready if it writes both entries while the status is being read', async () => {
    const [from, to] = [memory(), memory()]
    const starting: Rig[] = []
    const startLate = async () => {
      await new Promise((resolve) => setTimeout(resolve, 100))
      await starting.pop()?.bus.start()
    }
    const move = new Move(slowJournal(from, 'scan', startLate), to)
    await started(subscribed(move.service('worker', { from }), new Seen()))
    starting.push(move.service('late', { from }))
    expect(await move.status()).toMatchObject({ services: [{ service: 'late', unready: 0 }, {}], blockers: [] })
  })
})

describe('changing your mind', () => {
  it('before the cut leaves every message on the old broker', async () => {
    const move = new Move()
    const seen = new Seen()
    const scheduled = subscribed(move.service('worker'), seen)
    await started(scheduled)
    await scheduled.bus.publish(Posted, { key: 'a', n: 1 })
    const plain = subscribed(rig({ service: 'worker', transport: move.from }), seen)
    await started(plain)
    await scheduled.bus.publish(Posted, { key: 'a', n: 2 })
    await done(scheduled.bus.stop())
    await move.at(10 * E)
    await plain.bus.publish(Posted, { key: 'a', n: 3 })
    await seen.expect('a', [1, 2, 3])
    expect(plain.logs.filter(({ level }) => level === 'error')).toEqual([])
  })

  it('by a later cutAt keeps order, also at a worker that still has the earlier one', async () => {
    const move = new Move()
    const seen = new Seen()
    const sender = move.service('sender', { cutAt: new Date(move.cutAt + 10_000) })
    await started(subscribed(move.service('worker'), seen), sender)
    await move.at(9000)
    const open = seen.hold()
    for (const n of [1, 2]) await sender.bus.publish(Posted, { key: 'a', n })
    await move.at(10_000 + E)
    await sender.bus.publish(Posted, { key: 'a', n: 3 })
    await pass(500)
    open()
    await seen.expect('a', [1, 2, 3])
  })

  it.each([memory, withoutGroupList])(
    'after the cut is the same move in reverse, in a rolling deploy, case %#',
    async (broker) => {
      const forth = new Move(broker(), broker())
      const seen = new Seen()
      const first = subscribed(forth.service('worker'), seen)
      const risks = [first.record('order-risk')]
      await started(first)
      await first.bus.publish(Posted, { key: 'a', n: 1 })
      await forth.at(E)
      await first.bus.publish(Posted, { key: 'a', n: 2 })
      await seen.expect('a', [1, 2])

      const back = new Move(forth.to, forth.from)
      const second = subscribed(back.service('worker'), seen)
      risks.push(second.record('order-risk'))
      await started(second)
      for (const n of [3, 4, 5, 6]) await (n % 2 ? first : second).bus.publish(Posted, { key: 'a', n })
      await seen.expect('a', [1, 2, 3, 4, 5, 6])
      await done(first.bus.stop())

      const open = seen.hold()
      for (const n of [7, 8]) await second.bus.publish(Posted, { key: 'a', n })
      await back.at(E)
      await second.bus.publish(Posted, { key: 'a', n: 9 })
      await pass(500)
      open()
      await seen.expect('a', [1, 2, 3, 4, 5, 6, 7, 8, 9])
      expect(risks.flat()).toEqual([])
    },
  )

  it('before the first backlog is handed over is refused by status, and loses nothing', async () => {
    const forth = new Move()
    const seen = new Seen()
    const first = subscribed(forth.service('worker'), seen)
    const sender = forth.service('sender')
    await started(first, sender)
    await done(first.bus.stop())
    await sender.bus.publish(Posted, { key: 'a', n: 1 })
    await forth.at(E)
    await sender.bus.publish(Posted, { key: 'a', n: 2 })
    await done(sender.bus.stop())

    const back = new Move(forth.to, forth.from)
    const second = back.service('worker')
    second.bus.subscribe(Posted, AT_LEAST_ONCE, seen.handler).pause()
    await started(second)
    expect((await back.status()).blockers).toEqual([
      expect.stringContaining('first let the earlier migration hand over'),
    ])

    const third = subscribed(back.service('worker'), seen)
    const risks = third.record('order-risk')
    await started(third)
    await until(() => seen.steps.length === 2)
    expect(causesOf(risks)).toEqual(['early-sender'])
  })
})
