/** The operator's jobs, in Chromium and on the real brokers. SQS is an emulator. */
import { describe, expect, test } from 'vitest'
import { migrating, transportFromUrl } from 'waybill'
import { clearedAfterTest } from '../support/connection.js'
import { range } from '../support/fixture.js'
import { need, withLongTimeouts } from '../support/servers.js'
import { eventually, untilCount } from '../support/wait.js'
import { Bank, charge, Charge, holdingRequeues, Paid } from './bank.js'
import { button, cell, confirm, goTo, needChromium, read, sees, textOf, type Open } from './browser.js'
import { RunningDashboard } from './dashboard.js'

const urls = await need('kafka', 'rabbitmq', 'nats', 'sqs')
const open = (await needChromium()) as Open
const broker = async (name: keyof NonNullable<typeof urls>) =>
  clearedAfterTest(await transportFromUrl(withLongTimeouts(urls?.[name] ?? '')))

function nextMillisecond() {
  const now = Date.now()
  return eventually(() => expect(Date.now()).toBeGreaterThan(now))
}

describe.runIf(urls && open)('an operator', () => {
  test.each(['rabbitmq', 'kafka', 'nats', 'sqs'] as const)(
    'finds, corrects, redrives and purges on %s',
    async (name) => {
      const bank = await Bank.start(await broker(name))
      await bank.fail([charge('c1', 'ada'), charge('c2', 'ada'), charge('c3', 'bo')], { correlationId: 'order-7' })
      await bank.fail([charge('n1', 'cy', -5), charge('n2', 'cy-2', -77), charge('n3', 'di', -9)])
      await bank.worker.publish(Paid, { payee: 'Zoë', cents: -9007199254740993n })
      await untilCount('dead letters', bank.failures, 7)
      const dashboard = await RunningDashboard.start(bank.app(), ['--allow-changes'])
      const page = await open(dashboard.url)

      await textOf(cell(page, 'charge', 'Dead letters')).toBe('6')
      await textOf(cell(page, 'charge', 'In flight')).toBe(name === 'rabbitmq' || name === 'kafka' ? 'unknown' : '0')
      await cell(page, 'charge', 'Dead letters').getByRole('link').click()
      await read(page, '1 dead letter', 'Key is', 'cy')
      await read(page, '3 dead letters', 'Correlation id is', 'order-7')
      await read(page, '1 dead letter', 'Payload contains', '"cents": -77')

      // The cause remains, so this redrive fails again, and the new letter says so.
      await read(page, '1 dead letter', 'Id is', 'n1')
      await confirm(page, 'Redrive this letter', 'Redrive 1 dead letter')
      await sees(page, 'Redrove 1 dead letter.')
      await untilCount('dead letters', bank.failures, 8)
      await read(page, '1 dead letter', 'Id is', 'n1')
      await textOf(page.getByText('Earlier redrives').locator('xpath=ancestor::div[1]/dd')).toBe('1')

      bank.gatewayDown = false
      await button(page, 'Correct the payload').click()
      const editor = page.getByLabel('Corrected payload')
      await editor.fill('{"id":"n1","cents":"5"}')
      await sees(page, /^payload.account: /)
      await sees(page, /^payload.cents: /)
      expect(await button(page, 'Redrive with this payload').isDisabled()).toBe(true)
      await editor.fill('{"id":"n1","account":"cy","cents":5}')
      await confirm(page, 'Redrive with this payload', 'Redrive 1 dead letter')
      await untilCount('bookings', bank.booked, 1)

      await sees(page, 'None of these is left.')
      await read(page, '5 dead letters')
      await button(page, /^3 The gateway timed out on \*/).waitFor()
      await confirm(page, 'Redrive 3', 'Redrive 3 dead letters')
      await sees(page, 'Redrove 3 dead letters.')
      await untilCount('bookings', bank.booked, 4)
      expect(bank.booked.filter((each) => each !== 'c3 100')).toEqual(['n1 5', 'c1 100', 'c2 100'])

      // This one comes between the count and the purge, and must stay.
      await button(page, 'Purge all 2').click()
      await bank.fail([charge('late', 'di', -9)])
      const purge = button(page.getByRole('dialog'), 'Purge 2 dead letters')
      expect(await purge.isDisabled()).toBe(true)
      await page.getByLabel('Type 2 to confirm').fill('2')
      await purge.click()
      await sees(page, 'Purged 2 dead letters.')
      expect(await bank.letterIds()).toEqual(['late'])

      await page.getByLabel('Subscription').selectOption(await dashboard.subscriptionOf('paid'))
      await sees(page, 'Choose “Read dead letters”')
      await read(page, '1 dead letter', 'Payload contains', 'zoë')
      await button(page, 'Correct the payload').click()
      await editor.fill((await editor.inputValue()).replace('-', ''))
      await confirm(page, 'Redrive with this payload', 'Redrive 1 dead letter')
      await eventually(() => expect(bank.booked.slice(4)).toEqual(['Zoë 9007199254740993']))

      await sees(page, 'Redrove 1 dead letter.')
      const ends = dashboard.log.filter(({ state }) => state !== 'started')
      expect(ends.map(({ action, state, count, corrected }) => [action, state, count, corrected].join())).toEqual([
        'redrive,done,1,false',
        'redrive,done,1,true',
        'redrive,done,3,false',
        'purge,done,2,false',
        'redrive,done,1,true',
      ])
    },
  )

  test.each([
    ['rabbitmq', 150],
    ['kafka', 600],
  ] as const)('cancels a redrive on %s, and no message is lost, repeated or reordered', async (name, count) => {
    const bank = await Bank.start(await broker(name))
    const charges = range(count).map((n) => charge(`c${n}`, `account-${n % 30}`, n))
    await bank.fail(charges)
    bank.gatewayDown = false
    const { transport, held, release } = holdingRequeues(bank.transport)
    const page = await open((await RunningDashboard.start(bank.app(transport), ['--allow-changes'])).url)
    await goTo(page, 'Dead letters')
    await read(page, `${count} dead letters`)

    await confirm(page, `Redrive all ${count}`, `Redrive ${count} dead letters`)
    await untilCount('requeues', held, 1)
    await page.getByRole('progressbar', { name: 'Redriving' }).waitFor()
    await button(page, 'Cancel').click()
    await sees(page, 'Stopping after the letters in hand.')
    release()
    await sees(page, 'It was cancelled, and the others stay.')
    const left = count - held.length
    expect(left).toBeGreaterThan(0)
    await sees(page, `Redrove ${held.length} of ${count} dead letters.`)

    await read(page, `${left} dead letters`)
    await confirm(page, `Redrive all ${left}`, `Redrive ${left} dead letters`)
    await sees(page, `Redrove ${left} dead letters.`)
    await untilCount('bookings', bank.booked, count)
    const byAccount = (entries: string[]) =>
      entries.toSorted((a, b) => (parseInt(a.slice(1)) % 30) - (parseInt(b.slice(1)) % 30))
    expect(byAccount(bank.booked)).toEqual(byAccount(charges.map(({ id, cents }) => `${id} ${cents}`)))
    expect(await bank.letters()).toEqual([])
  })

  test.each(['rabbitmq', 'kafka', 'nats', 'sqs'] as const)(
    'redrives a key in its order on %s, though its first letter has failed again',
    async (name) => {
      const bank = await Bank.start(await broker(name))
      for (const id of ['deposit', 'withdrawal', 'fee']) {
        await bank.fail([charge(id, 'ada')])
        await nextMillisecond()
      }
      await bank.worker.deadLetters(Charge).redrive({ ids: ['deposit'] })
      await untilCount('dead letters', bank.failures, 4)
      bank.gatewayDown = false
      const page = await open((await RunningDashboard.start(bank.app(), ['--allow-changes'])).url)
      await goTo(page, 'Dead letters')
      await read(page, '1 dead letter', 'Id is', 'withdrawal')
      await button(page, 'Redrive this letter').click()
      await sees(page, 'This changes the order of a key.')
      await button(page, 'Go back').click()

      await read(page, '3 dead letters', 'Key is', 'ada')
      await confirm(page, 'Redrive all 3', 'Redrive 3 dead letters')
      await sees(page, 'Redrove 3 dead letters.')
      await eventually(() => expect(bank.booked).toEqual(['deposit 100', 'withdrawal 100', 'fee 100']))
    },
  )

  test('follows a migration from RabbitMQ to Kafka', async () => {
    const [from, to] = [await broker('rabbitmq'), await broker('kafka')]
    const bank = await Bank.start(migrating({ from, to }))
    await bank.fail([charge('c1'), charge('c2'), charge('c3')])
    const page = await open((await RunningDashboard.start(bank.app())).url)
    await textOf(cell(page, 'charge', 'Dead letters')).toBe('3')
    await page.getByRole('link', { name: 'See its step' }).click()

    await textOf(page.locator('[aria-current=step]')).toBe('Schedule the cut')
    await textOf(cell(page, 'bank', 'Processes')).toBe('1 of 1 ready')
    await textOf(cell(page, 'charge', 'New broker')).toBe('Ready')
    await textOf(cell(page, 'charge', 'Dead letters')).toBe('3')
    await bank.worker.deadLetters(Charge).purge({ ids: ['c1'] })
    await textOf(cell(page, 'charge', 'Dead letters')).toBe('2')
  })
})
