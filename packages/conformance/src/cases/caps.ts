import { PermanentError, SendError, WaybillError, type Bus } from '@waybill/core'
import type { Cap } from '@waybill/core/internal'
import assert from 'node:assert/strict'
import { setTimeout as delay } from 'node:timers/promises'
import { CannotOccur } from '../cannot-occur.js'
import type { Case } from '../case.js'
import { collectEvents } from '../context.js'
import {
  AT_LEAST_ONCE,
  comparable,
  itemCommand,
  itemEvent,
  keyed,
  KINDS,
  range,
  SMALL_FLAVOURS,
  sorted,
  type ItemCommand,
  type ItemContract,
} from '../data.js'
import { sendOrPublish } from '../either-kind.js'
import { pause, until, untilCount } from '../wait.js'

const text = 'x'.repeat(2000)
/** Each cap holds about this many messages with that text. */
const CAPACITY = 24
const CAPS = [
  ['maxMessages', CAPACITY],
  ['maxBytes', CAPACITY * text.length],
] as const
const CAP_IDS = { maxMessages: 'messages', maxBytes: 'bytes' }
/** A cap may be approximate, by up to this factor either way. */
const SLACK = 3

function needing(kind: ItemContract['kind'], cap: Cap): Pick<Case, 'guarantee' | 'cannotOccur'> {
  return {
    guarantee: 'caps',
    cannotOccur({ transport, probe }) {
      if (!transport.capabilities.caps?.[kind].includes(cap)) return `${cap} is refused for ${kind}s`
      return kind === 'event' && probe.trimsLater ? 'the broker applies the cap only minutes later' : undefined
    },
  }
}

/** Sends commands numbered from 0, and knows which were taken. */
class ChannelFiller {
  readonly accepted: number[] = []
  private count = 0

  constructor(
    private readonly bus: Bus,
    private readonly contract: ItemCommand,
  ) {}

  /** False if the channel is full. */
  async send(): Promise<boolean> {
    const n = this.count++
    try {
      await this.bus.send(this.contract, { ...keyed(n), text })
    } catch (error) {
      if (error instanceof SendError && error.code === 'CHANNEL_FULL' && error.outcome === 'rejected') return false
      throw error
    }
    this.accepted.push(n)
    return true
  }

  async fill(): Promise<void> {
    for (let sent = 0; await this.send(); sent++) {
      assert.ok(sent < CAPACITY * SLACK, `a channel with room for ${CAPACITY} took more than ${sent}`)
    }
  }
}

export const capCases: Case[] = [
  ...CAPS.flatMap(([cap, size]) =>
    SMALL_FLAVOURS.flatMap(([flavour, options]): Case[] => [
      {
        ...needing('command', cap),
        id: `caps.rejects-commands.${CAP_IDS[cap]}.${flavour}`,
        name: `a full channel rejects commands, drops none, and takes them again once drained (${cap}, ${flavour})`,
        async run(context) {
          const Work = itemCommand({ ...options, [cap]: size })
          const filler = new ChannelFiller(await context.sender(Work), Work)
          const { accepted } = filler
          await filler.fill()
          assert.ok(
            accepted.length >= CAPACITY / SLACK,
            `a channel with room for ${CAPACITY} took only ${accepted.length}`,
          )
          await Promise.all(range(0, 5).map(() => filler.send()))
          const seen: number[] = []
          const bus = context.bus()
          bus.handle(Work, AT_LEAST_ONCE, ({ n }) => seen.push(n))
          await bus.start()
          await untilCount('commands', seen, accepted.length)
          await until('a send to be taken again', () => filler.send())
          await until('the last command', () => seen.includes(accepted.at(-1) ?? NaN))
          assert.deepEqual(comparable(Work, seen), comparable(Work, sorted(accepted)))
        },
      },
      {
        ...needing('event', cap),
        id: `caps.drops-events.${CAP_IDS[cap]}.${flavour}`,
        name: `a full channel drops its oldest events, and tells only the group that missed them (${cap}, ${flavour})`,
        async run(context) {
          const Happened = itemEvent({ ...options, [cap]: size })
          const total = (SLACK + 1) * CAPACITY
          const join = async (group: string): Promise<{ bus: Bus; seen: number[]; gaps: unknown[] }> => {
            const [bus, seen]: [Bus, number[]] = [context.bus(group), []]
            const gaps = collectEvents(bus, 'gap')
            bus.subscribe(Happened, AT_LEAST_ONCE, ({ n }) => seen.push(n))
            await bus.start()
            return { bus, seen, gaps }
          }
          // If a cap can drop an event that is being handled, and so free its key, the broker must refuse a cap with
          // orderBy.
          await context.sender(Happened).catch((error: unknown) => {
            const refused = Happened.orderBy && error instanceof WaybillError && error.code === 'UNSUPPORTED'
            throw refused ? new CannotOccur('refused for events with orderBy') : error
          })
          const [live, away] = await Promise.all([join('live'), join('late')])
          await away.bus.stop()
          for (const n of range(0, total)) {
            await live.bus.publish(Happened, { ...keyed(n), text })
            if (n % 4 === 3) await untilCount('events for the live group', live.seen, n + 1)
          }
          const { seen, gaps } = await join('late')
          const newest = range(total - CAPACITY / SLACK, total)
          await until('the newest events', () => newest.every((n) => seen.includes(n)))
          assert.ok(seen.length <= CAPACITY * SLACK, `a channel with room for ${CAPACITY} kept ${seen.length}`)
          await until('a report of the gap', () => gaps.length > 0)
          if (Happened.orderBy) assert.deepEqual(comparable(Happened, seen), comparable(Happened, sorted(seen)))
          assert.deepEqual(live.gaps, [], 'a group that missed nothing was told of a gap')
        },
      },
    ]),
  ),
  {
    ...needing('command', 'maxMessages'),
    id: 'caps.stays-full',
    name: 'a channel that stays full loses no retry, no delayed command and no redrive',
    async run(context) {
      const Work = itemCommand({ partitions: 1, maxMessages: CAPACITY })
      const [REDRIVEN, DELAYED] = [-1, -2]
      const filler = new ChannelFiller(await context.sender(Work), Work)
      const done = new Set<number>()
      const bus = context.bus()
      const dead = collectEvents(bus, 'dead-lettered')
      const options = { ...AT_LEAST_ONCE, concurrency: 2, retry: { delayMs: 20 } }
      const control = bus.handle(Work, options, async ({ n }, { attempt }) => {
        if (dead.length === 0) throw new PermanentError('for now')
        if (n < 0 || n >= CAPACITY / SLACK || attempt > 1) return done.add(n)
        await filler.send()
        await filler.send()
        throw new Error('once, while the channel is full')
      })
      await bus.start()
      await bus.send(Work, { n: REDRIVEN })
      await untilCount('dead letters', dead, 1)
      await pause(control)
      await bus.send(Work, { n: DELAYED }, { delayMs: 1000 })
      const due = delay(1200)
      await filler.fill()
      // The redrive may fail because the channel is full, as long as it keeps the dead letter.
      await Promise.all([bus.deadLetters(Work).redrive().catch(String), due])
      control.resume()
      const missing = (others: number[]): number[] => [...others, ...filler.accepted].filter((n) => !done.has(n))
      const untilDone = (...others: number[]): Promise<void> =>
        until(
          () => `the commands ${missing(others).join(', ')}`,
          () => missing(others).length === 0,
        )
      await untilDone(DELAYED)
      await bus.deadLetters(Work).redrive()
      await untilDone(REDRIVEN)
    },
  },
  ...KINDS.map(([kind, define]): Case => ({
    id: `caps.cannot-change.${kind}`,
    name: `a declared cap cannot be added, changed or removed, and another is refused with the brokers that can (${kind})`,
    guarantee: 'caps',
    async run(context) {
      const declared = context.transport.capabilities.caps?.[kind] ?? []
      const bus = await context.sender()
      const start = (name: string, caps: object): Promise<Bus> =>
        context.sender(define({ partitions: 1, ...caps }, name))
      for (const [cap, size] of [
        ['maxMessages', 1000],
        ['maxBytes', 2 ** 24],
      ] as const) {
        const name = `test.${cap}`
        if (!declared.includes(cap)) {
          const refusal = { code: 'UNSUPPORTED', message: new RegExp(`${cap}.* transports can`) }
          await assert.rejects(start(name, { [cap]: size }), refusal)
          await assert.rejects(sendOrPublish(bus, define({ [cap]: size }), { n: 1 }), {
            ...refusal,
            outcome: 'rejected',
          })
          continue
        }
        const conflict = { code: 'TOPOLOGY_CONFLICT' }
        await Promise.all([start(name, { [cap]: size }), start('test.uncapped', {})])
        await assert.rejects(start(name, { [cap]: 2 * size }), conflict, `a change of ${cap} went unnoticed`)
        await assert.rejects(start(name, {}), conflict, `the removal of ${cap} went unnoticed`)
        await assert.rejects(start('test.uncapped', { [cap]: size }), conflict, `a new ${cap} went unnoticed`)
        await start(name, { [cap]: size })
      }
    },
  })),
]
