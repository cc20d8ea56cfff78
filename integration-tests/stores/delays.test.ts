import { expect, it } from 'vitest'
import { transportFromUrl } from 'waybill'
import { clearedAfterTest } from '../support/connection.js'
import { need } from '../support/servers.js'
import { untilCount } from '../support/wait.js'
import { Bank, Charge, Charged, ONE_TRY, poolOn } from './bank.js'

const DELAY_MS = 1500
const BROKERS = ['kafka', 'rabbitmq', 'nats', 'sqs'] as const

for (const broker of BROKERS) {
  const urls = await need(broker, 'postgres')
  if (urls === undefined) continue

  it(`a delay holds through the outbox on ${broker}, from a transaction and from a handler`, async () => {
    const bank = await Bank.on(poolOn(urls.postgres))
    const transport = clearedAfterTest(await transportFromUrl(urls[broker]))
    const bus = bank.busWithStore({}, { transport })
    const runs: { attempt: number; waitedMs: number }[] = []
    bus.handle(Charge, ONE_TRY, (charge, { attempt, sentAt, publish }) => {
      runs.push({ attempt, waitedMs: Date.now() - sentAt.getTime() })
      return publish(Charged, charge, { delayMs: DELAY_MS })
    })
    bus.subscribe(Charged, ONE_TRY, (_, { attempt, sentAt }) => {
      runs.push({ attempt, waitedMs: Date.now() - sentAt.getTime() })
    })
    await bus.start()
    await bank.transaction((tx) => bus.send(Charge, { n: 1 }, { tx, delayMs: DELAY_MS }))
    await untilCount('runs', runs, 2)
    expect(runs.map(({ attempt, waitedMs }) => [attempt, waitedMs >= DELAY_MS])).toEqual([
      [1, true],
      [1, true],
    ])
  })
}
