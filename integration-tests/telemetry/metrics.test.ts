import { describe, expect, it } from 'vitest'
import { command, event, PermanentError, type Bus } from 'waybill'
import { ignore, type BrokerStats, type Transport } from '@waybill/core/internal'
import { z } from 'zod'
import { all, AT_LEAST_ONCE, tampered, watched } from '../bus/rig.js'
import { Bank, Charge, ONE_TRY, poolOn } from '../stores/bank.js'
import { range, reports, Fixture } from '../support/fixture.js'
import { need } from '../support/servers.js'
import { gate, untilCount } from '../support/wait.js'
import { measuring } from './sdk.js'

const Pay = command('pay', { schema: z.int(), retentionMs: 3_600_000 })
const Paid = event('paid', { schema: z.int() })
const urls = await need('postgres')

function withStats(fixture: Fixture, stats: () => Promise<BrokerStats>): Transport {
  return tampered(() => ({ stats }), fixture.transport)
}

async function handling(bus: Bus, handler: () => unknown = ignore): Promise<Bus> {
  bus.handle(Pay, AT_LEAST_ONCE, handler)
  await bus.start()
  return bus
}

describe('counters', () => {
  it('exist at 0 before the first message', async () => {
    const scrape = await measuring()
    await handling(new Fixture().bus({ sends: [Paid] }))
    const counters = (await scrape()).samples.filter(({ name }) => name.endsWith('_total'))
    expect(new Set(counters.map(({ name, value }) => `${name} ${value}`))).toEqual(
      new Set([
        'messaging_client_sent_messages_total 0',
        'messaging_client_consumed_messages_total 0',
        'waybill_send_retries_total 0',
        'waybill_send_duplicates_total 0',
        'waybill_handler_duplicates_total 0',
        'waybill_handler_retries_total 0',
        'waybill_handler_dead_letters_total 0',
      ]),
    )
  })

  it('count deliveries, runs, retries and dead letters, in series that were there from the start', async () => {
    const scrape = await measuring()
    const bus = new Fixture().bus()
    const letters = reports('dead-lettered', bus)
    bus.handle(Pay, { ...AT_LEAST_ONCE, retry: { attempts: 3, delayMs: 1 } }, (n) => {
      if (n > 0) throw n === 1 ? new PermanentError('no') : new Error('not yet')
    })
    await bus.start()
    const before = await scrape()
    for (const n of range(3)) await bus.send(Pay, n)
    await untilCount('dead letters', letters, 2)
    const { of } = await scrape()
    expect(of('messaging_client_sent_messages_total')).toEqual([3])
    expect(of('messaging_client_operation_duration_count', { messaging_operation_name: 'send' })).toEqual([3])
    expect(of('messaging_client_consumed_messages_total')).toEqual([5])
    expect(of('messaging_process_duration_count').sort()).toEqual([1, 1, 3])
    expect(of('messaging_process_duration_count', { error_type: 'PERMANENT' })).toEqual([1])
    expect(of('waybill_handler_retries_total')).toEqual([2])
    for (const waybill_reason of ['permanent-error', 'attempts-exhausted']) {
      expect(before.of('waybill_handler_dead_letters_total', { waybill_reason })).toEqual([0])
      expect(of('waybill_handler_dead_letters_total', { waybill_reason })).toEqual([1])
    }
    expect(of('waybill_subscription_dead_letters')).toEqual([2])
  })

  it("count resends, the broker's duplicates and failed sends, but no message that never left", async () => {
    const scrape = await measuring()
    const { transport } = watched((_, batch, call) => {
      if (call === 3) return Promise.resolve([{ status: 'duplicate' }])
      return all(call < 3 ? 'unknown' : 'refused', batch)
    })
    const bus = new Fixture().bus({ transport })
    await bus.start()
    await bus.send(Pay, 1)
    await expect(bus.send(Pay, 2)).rejects.toMatchObject({ code: 'SEND_REFUSED' })
    await expect(bus.send(Pay, 0.5)).rejects.toMatchObject({ code: 'INVALID_PAYLOAD' })
    const { of } = await scrape()
    expect(of('waybill_send_retries_total')).toEqual([2])
    expect(of('waybill_send_duplicates_total')).toEqual([1])
    expect(of('messaging_client_sent_messages_total')).toEqual([1, 1])
    expect(of('messaging_client_sent_messages_total', { error_type: 'SEND_REFUSED' })).toEqual([1])
    expect(of('messaging_client_operation_duration_count', { error_type: 'INVALID_PAYLOAD' })).toEqual([1])
  })

  it('gain no series from ids, errors or the names of broadcasts', async () => {
    const scrape = await measuring()
    const fixture = new Fixture()
    const seriesAfter = async (n: number): Promise<string[]> => {
      const bus = fixture.bus()
      const dropped = reports('dropped', bus)
      bus.subscribe(Paid, { ...AT_LEAST_ONCE, broadcast: true, retry: { attempts: 1 } }, () => {
        throw Object.assign(new Error(`error ${n}`), { name: `Error${n}`, code: `E${n}` })
      })
      await bus.start()
      await bus.publish(Paid, n)
      await untilCount('drops', dropped, 1)
      const { samples, of } = await scrape()
      expect(of('waybill_handler_dropped_total', { waybill_reason: 'attempts-exhausted' })).toEqual([n])
      await bus.stop()
      return samples.map(({ name, labels }) => name + JSON.stringify(labels))
    }
    expect(await seriesAfter(1)).toEqual(await seriesAfter(2))
  })
})

describe('gauges', () => {
  it('give each figure of the broker, from one call a scrape', async () => {
    const scrape = await measuring()
    const fixture = new Fixture()
    let calls = 0
    const figures = {
      backlog: 8,
      inFlight: 3,
      delayed: 4,
      oldestAgeMs: 1500,
      deadLetters: 5,
      deadLettersExpireInMs: 7000,
      partitions: [2, 6],
    }
    await handling(fixture.bus({ transport: withStats(fixture, () => Promise.resolve((calls++, figures))) }))
    const gauges = (await scrape()).samples.filter(({ name }) => /^waybill_(subscription|partition|stats)/.test(name))
    expect(gauges.map(({ name, value }) => `${name} ${value}`).sort()).toEqual([
      'waybill_partition_backlog 2',
      'waybill_partition_backlog 6',
      'waybill_stats_problems 0',
      'waybill_subscription_backlog 8',
      'waybill_subscription_dead_letters 5',
      'waybill_subscription_dead_letters_expire_in_seconds 7',
      'waybill_subscription_delayed 4',
      'waybill_subscription_held 0',
      'waybill_subscription_in_flight 3',
      'waybill_subscription_oldest_age_seconds 1.5',
      'waybill_subscription_retention_seconds 3600',
      'waybill_subscription_skew 1.5',
    ])
    expect(calls).toBe(1)
  })

  it('leave out a figure that never was, and keep no old value of one that is lost', async () => {
    const scrape = await measuring()
    const fixture = new Fixture()
    let answer = (): Promise<BrokerStats> => Promise.resolve({ backlog: 7 })
    await handling(fixture.bus({ transport: withStats(fixture, () => answer()) }))
    const read = async (): Promise<number[][]> => {
      const { of } = await scrape()
      return [of('waybill_subscription_backlog'), of('waybill_subscription_in_flight'), of('waybill_stats_problems')]
    }
    expect(await read()).toEqual([[7], [], [0]])
    answer = () => Promise.reject(new Error('down'))
    expect(await read()).toEqual([[NaN], [], [1]])
    answer = () => Promise.resolve({ backlog: 2 })
    expect(await read()).toEqual([[2], [], [0]])
  })

  it('let scrapes through while the broker is silent, and ask it once', async () => {
    const scrape = await measuring()
    const fixture = new Fixture()
    let calls = 0
    const silent = withStats(fixture, () => new Promise(() => calls++))
    await handling(fixture.bus({ transport: { ...silent, timing: { ...silent.timing, requestTimeoutMs: 600_000 } } }))
    for (const { of } of await Promise.all([scrape(), scrape()])) expect(of('waybill_stats_problems')).toEqual([1])
    expect(calls).toBe(1)
  })

  it('join the buses of a process, and let go of each as it stops', async () => {
    const scrape = await measuring()
    const fixture = new Fixture()
    const { opened, open } = gate()
    let calls = 0
    const transport = withStats(fixture, () => Promise.resolve((calls++, { backlog: 7 })))
    const buses = [fixture.bus({ transport }), fixture.bus({ transport })] as const
    const received = reports('received', ...buses)
    for (const bus of buses) {
      bus.handle(Pay, { ...AT_LEAST_ONCE, concurrency: 1 }, () => opened)
      await bus.start()
    }
    await handling(new Fixture().bus({ service: 'other' }))
    for (const n of range(2)) await buses[0].send(Pay, n)
    await untilCount('deliveries', received, 2)
    const read = async (): Promise<number[]> => {
      const { of } = await scrape()
      expect(of('waybill_subscription_backlog', { waybill_service: 'other' })).toEqual([0])
      return ['backlog', 'held'].flatMap((name) => of(`waybill_subscription_${name}`, { waybill_service: 'bank' }))
    }
    expect(await read()).toEqual([7, 2])
    open()
    await buses[0].stop()
    expect((await read())[0]).toBe(7)
    await buses[1].stop()
    expect(await read()).toEqual([NaN, NaN])
    expect(calls).toBe(3)
  })

  it('come back for a bus that starts after the last one has stopped', async () => {
    const scrape = await measuring()
    const fixture = new Fixture()
    for (const bus of [fixture.bus(), fixture.bus()]) {
      await handling(bus)
      expect((await scrape()).of('waybill_subscription_backlog')).toEqual([0])
      await bus.stop()
      expect((await scrape()).of('waybill_subscription_backlog')).toEqual([NaN])
    }
  })

  it("tell a delivered message's age, less its delay", async () => {
    const scrape = await measuring()
    const fixture = new Fixture()
    const backdated = tampered(
      (real) => ({
        send: (channel, batch) =>
          real.send(
            channel,
            batch.map((message) => ({ ...message, sentAt: message.sentAt - 3_000_000 })),
          ),
      }),
      fixture.transport,
    )
    const bus = fixture.bus({ transport: backdated })
    const processed = reports('processed', bus)
    await handling(bus)
    const ages = async (): Promise<number[]> =>
      (await scrape()).of('waybill_subscription_delivery_age_seconds').map((age) => Math.floor(age / 1000))
    expect(await ages()).toEqual([])
    await bus.send(Pay, 1, { delayMs: 1 })
    await untilCount('runs', processed, 1)
    expect(await ages()).toEqual([0])
    await bus.send(Pay, 2)
    await untilCount('runs', processed, 2)
    expect(await ages()).toEqual([3])
  })
})

describe.runIf(urls)('with a store', () => {
  it("count a message as sent when it is relayed, and give the inbox's duplicates and the store's figures", async () => {
    const scrape = await measuring()
    const bank = await Bank.on(poolOn(urls?.postgres ?? ''))
    const api = bank.busWithStore({ relay: false }, { service: 'api' })
    await api.start()
    await bank.transaction((tx) =>
      Promise.all([api.send(Charge, { n: 1 }, { tx }), api.send(Charge, { n: 1 }, { tx })]),
    )
    const waiting = await scrape()
    expect(waiting.of('waybill_outbox_backlog')).toEqual([2])
    expect(waiting.of('waybill_outbox_oldest_age_seconds')[0]).toBeGreaterThan(0)
    expect(waiting.of('messaging_client_sent_messages_total')).toEqual([0])
    expect(waiting.of('messaging_client_operation_duration_count', { messaging_operation_name: 'create' })).toEqual([2])

    const worker = bank.busWithStore()
    const acknowledged = reports('acknowledged', worker)
    worker.handle(Charge, ONE_TRY, ignore)
    await worker.start()
    await untilCount('acknowledgements', acknowledged, 2)
    const { of } = await scrape()
    const own = { waybill_service: 'bank' }
    expect(of('messaging_client_sent_messages_total', own)).toEqual([2])
    expect(of('waybill_handler_duplicates_total', own)).toEqual([1])
    expect([of('waybill_inbox_size', own), of('waybill_outbox_set_aside', own)]).toEqual([[1], [0]])
  })
})
