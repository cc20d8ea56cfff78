import type { Bus, SubscribeOptions } from '@waybill/core'
import { allSettledOrThrow } from '@waybill/core/internal'
import assert from 'node:assert/strict'
import { setTimeout as delay } from 'node:timers/promises'
import type { Case } from '../case.js'
import { collectEvents, type CaseContext } from '../context.js'
import {
  AT_LEAST_ONCE,
  AT_MOST_ONCE,
  comparable,
  itemEvent,
  keyed,
  range,
  SMALL_FLAVOURS,
  sorted,
  TRANSIENT,
  type ItemEvent,
} from '../data.js'
import { pause, quiet, until, untilCount } from '../wait.js'

/** How far the broker's clock may be from this one. */
const SKEW_MS = 200

const ON_A_LOG: Pick<Case, 'guarantee' | 'cannotOccur'> = {
  guarantee: 'replay',
  cannotOccur: ({ transport }) => (transport.capabilities.replay ? undefined : 'replay is refused'),
}

interface Member {
  readonly bus: Bus
  readonly seen: number[]
  /** Waits for these events, and asserts that the member has handled no others. */
  readonly expect: (numbers: readonly number[]) => Promise<void>
}

async function member(context: CaseContext, contract: ItemEvent, options: SubscribeOptions): Promise<Member> {
  const seen: number[] = []
  const bus = context.bus()
  const gaps = collectEvents(bus, 'gap')
  bus.subscribe(contract, { ...AT_LEAST_ONCE, ...options }, ({ n }) => seen.push(n))
  await bus.start()
  const expect = async (numbers: readonly number[]): Promise<void> => {
    await untilCount(`events for ${options.group ?? ''}`, seen, numbers.length)
    await quiet()
    assert.deepEqual(comparable(contract, seen), comparable(contract, numbers))
    assert.deepEqual(gaps, [], 'a gap was reported')
  }
  return { bus, seen, expect }
}

async function publish(bus: Bus, contract: ItemEvent, from: number, to: number): Promise<void> {
  await Promise.all(range(from, to).map((n) => bus.publish(contract, keyed(n))))
}

/** A time that is after all that was published, and before all that will be. */
async function timeBetweenPublishes(): Promise<Date> {
  await delay(SKEW_MS)
  return delay(SKEW_MS, new Date())
}

export const replayCases: Case[] = [
  ...SMALL_FLAVOURS.flatMap(([flavour, options]): Case[] => [
    {
      ...ON_A_LOG,
      id: `replay.start-position.${flavour}`,
      name: `a new group starts at the beginning or at a time, and one that exists goes on where it was (${flavour})`,
      async run(context) {
        const Happened = itemEvent(options)
        const sender = await context.sender(Happened)
        await publish(sender, Happened, 0, 20)
        const middle = await timeBetweenPublishes()
        await publish(sender, Happened, 20, 40)
        const [all, half, ancient, none] = await Promise.all([
          member(context, Happened, { group: 'all', from: 'beginning' }),
          member(context, Happened, { group: 'half', from: middle }),
          member(context, Happened, { group: 'ancient', from: new Date('2001-01-01') }),
          timeBetweenPublishes().then((from) => member(context, Happened, { group: 'none', from })),
        ])
        await publish(sender, Happened, 40, 45)
        // One flaw can fail several groups, and the report should name the same group in every run.
        await allSettledOrThrow([
          all.expect(range(0, 45)),
          half.expect(range(20, 45)),
          ancient.expect(range(0, 45)),
          none.expect(range(40, 45)),
        ])
        await half.bus.stop()
        await publish(sender, Happened, 45, 50)
        await (await member(context, Happened, { group: 'half', from: 'beginning' })).expect(range(45, 50))
      },
    },
    {
      ...ON_A_LOG,
      id: `replay.rewind.${flavour}`,
      name: `a rewind to a time or to the beginning repeats the events for that group alone (${flavour})`,
      async run(context) {
        const Happened = itemEvent(options)
        const join = (group: string): Promise<Member> => member(context, Happened, { group })
        const [audit, mail] = await Promise.all([join('audit'), join('mail')])
        const admin = await context.sender(Happened)
        await publish(admin, Happened, 0, 20)
        const middle = await timeBetweenPublishes()
        await publish(admin, Happened, 20, 40)
        await untilCount('events', audit.seen, 40)
        await audit.bus.stop()
        for (const [to, first] of [
          [middle, 20],
          ['beginning', 0],
        ] as const) {
          await admin.rewind(Happened, { group: 'audit', to })
          const again = await join('audit')
          await again.expect(range(first, 40))
          await again.bus.stop()
        }
        await untilCount('events for mail', mail.seen, 40)
        assert.deepEqual(sorted(mail.seen), range(0, 40), 'the rewind touched another group')
      },
    },
    {
      ...ON_A_LOG,
      id: `replay.rewind-ahead.${flavour}`,
      name: `a rewind to a time ahead of the group skips nothing, not even an event that is being retried (${flavour})`,
      async run(context) {
        const Happened = itemEvent(options)
        const first = context.bus()
        const retries = collectEvents(first, 'retrying')
        first.subscribe(Happened, { ...AT_LEAST_ONCE, group: 'audit', retry: { delayMs: 1000 } }, () => {
          throw new Error('not yet')
        })
        await first.start()
        await first.publish(Happened, keyed(0))
        await untilCount('failures', retries, 1)
        await first.stop()
        const admin = await context.sender(Happened)
        await publish(admin, Happened, 1, 20)
        const to = await timeBetweenPublishes()
        await publish(admin, Happened, 20, 25)
        await admin.rewind(Happened, { group: 'audit', to })
        await (await member(context, Happened, { group: 'audit' })).expect(range(0, 25))
      },
    },
  ]),
  {
    ...ON_A_LOG,
    id: 'replay.rewind-refused',
    name: 'a rewind is refused while a member consumes, for an unknown group and into the future, and works in a pause',
    async run(context) {
      const Happened = itemEvent({ partitions: 1 })
      const seen: number[] = []
      const bus = context.bus()
      const control = bus.subscribe(Happened, { ...AT_LEAST_ONCE, group: 'audit' }, ({ n }) => seen.push(n))
      await bus.start()
      const admin = await context.sender(Happened)
      const rewind = (group: string, to: Date | 'beginning'): Promise<void> => admin.rewind(Happened, { group, to })
      await admin.publish(Happened, { n: 1 })
      await untilCount('events', seen, 1)
      await assert.rejects(rewind('audit', 'beginning'), { code: 'GROUP_ACTIVE' }, 'a running group was rewound')
      await assert.rejects(rewind('nobody', 'beginning'), { code: 'UNKNOWN_GROUP' })
      await assert.rejects(rewind('audit', new Date(Date.now() + 60_000)), { code: 'INVALID_OPTIONS' })
      await admin.publish(Happened, { n: 2 })
      await until('the next event', () => seen.includes(2))
      await pause(control)
      assert.deepEqual(seen.splice(0), [1, 2], 'a refused rewind moved the group')
      await rewind('audit', 'beginning')
      control.resume()
      await untilCount('events', seen, 2)
      assert.deepEqual(sorted(seen), [1, 2])
    },
  },
  {
    id: 'replay.refused',
    name: 'replay is refused for a transient event, and where it is not declared the refusal names the brokers that can',
    guarantee: 'replay',
    async run(context) {
      const admin = await context.sender()
      const expectRefusal = async (contract: ItemEvent, message: RegExp): Promise<void> => {
        const bus = context.bus()
        bus.subscribe(contract, { ...AT_MOST_ONCE, from: 'beginning' }, () => undefined)
        await assert.rejects(bus.start(), { code: 'UNSUPPORTED', message })
        await assert.rejects(admin.rewind(contract, { to: 'beginning' }), { code: 'UNSUPPORTED', message })
      }
      await expectRefusal(itemEvent(TRANSIENT), /transient/)
      if (!context.transport.capabilities.replay) await expectRefusal(itemEvent(), /transports can/)
    },
  },
]
