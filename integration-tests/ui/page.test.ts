/** The page itself, in Chromium and on the memory broker. */
import axe from 'axe-core'
import type { Page } from 'playwright-core'
import { describe, expect, onTestFinished, test } from 'vitest'
import { createBus, migrating, PermanentError } from 'waybill'
import { memory } from 'waybill/memory'
import { postgresStore } from 'waybill/postgres'
import { silentLogger } from '../support/connection.js'
import { range, reports, stoppedAfterTest } from '../support/fixture.js'
import { emptyPGlite } from '../support/pglite.js'
import { eventually, untilCount } from '../support/wait.js'
import { Bank, charge, Charge, Paid } from './bank.js'
import { button, cell, goTo, needChromium, read, sees, textOf, type Open } from './browser.js'
import { RunningDashboard } from './dashboard.js'

const open = (await needChromium()) as Open
const CHANGES = ['--allow-changes']

async function lettersOf(bank: Bank, heading: string, args = CHANGES) {
  const dashboard = await RunningDashboard.start(bank.app(), args)
  const page = await open(dashboard.url)
  await goTo(page, 'Dead letters')
  await read(page, heading)
  return { dashboard, page }
}

/** What axe-core finds, and whether the page is wider than its window. */
async function flawsOf(page: Page) {
  await page.evaluate(axe.source)
  const { violations } = await page.evaluate<axe.AxeResults>('axe.run()')
  const isTooWide = await page.evaluate<boolean>('document.documentElement.scrollWidth > innerWidth')
  return [...violations.map(({ id, nodes }) => `${id}: ${nodes[0]?.html}`), ...(isTooWide ? ['too wide'] : [])]
}

describe.runIf(open)('the page', () => {
  test("draws each contract with its sender, its handlers' guarantees and its schema", async () => {
    const page = await open((await RunningDashboard.start((await Bank.start()).app())).url)
    await goTo(page, 'Flow')
    const paths = page.locator('.path')
    await textOf(paths.first()).toMatch(/^bank\s+sends\s+command · ordered by key\s+charge\s.*Handler\s+at-least-once/s)
    await textOf(paths.last()).toMatch(/^Any service\s+publishes\s+event\s+paid\s+Group ledger\s+at-least-once/)
    await button(page, /^event paid/).click()
    await sees(page, /"name": "cents",\s+"type": "long"/)
  })

  test('keeps payloads, headers, keys and errors as text', async () => {
    const markup = '<img src=x onerror="document.title=1"><script>document.title=1</script>'
    const bank = await Bank.start()
    await bank.fail([{ ...charge(markup, markup), memo: `${markup} \u202egpj.exe` }], { headers: { note: markup } })
    const { page } = await lettersOf(bank, '1 dead letter')
    await sees(page, 'Headers')
    expect(await page.locator('dd').allInnerTexts()).toEqual(expect.arrayContaining([markup, markup, markup]))
    await textOf(page.locator('pre.error')).toBe(`${markup} \\u202egpj.exe`)
    await button(page, 'Purge this letter').click()
    await sees(page.getByRole('dialog'), markup)
    expect([await page.locator('main img, main script').count(), await page.title()]).toEqual([
      0,
      'Dead letters · bank · Waybill',
    ])
  })

  test.each([
    ['light', 1280],
    ['dark', 360],
  ] as const)('passes axe-core and fits its window on every screen, %s at %d pixels', async (colorScheme, width) => {
    const bank = await Bank.start(
      migrating({ from: memory({ name: `old-${width}` }), to: memory({ name: `new-${width}` }) }),
    )
    await bank.fail([charge('c'.repeat(200)), charge('c2'), charge('n1', 'n1', -1)])
    const { url } = await RunningDashboard.start(bank.app(), CHANGES)
    const page = await open(url, { colorScheme, viewport: { width, height: 800 } })
    const isSoundWith = async (text: string) => {
      await sees(page, text)
      expect(await flawsOf(page), text).toEqual([])
    }
    await isSoundWith('The worst first.')
    await goTo(page, 'Flow')
    await button(page, /^command · ordered by key charge/).click()
    await isSoundWith('cents: integer')
    await goTo(page, 'Migration')
    await isSoundWith('Who is ready')
    await goTo(page, 'Dead letters')
    await read(page, '3 dead letters')
    await button(page, /^2 The gateway/).click()
    await button(page, /^ccc/).click()
    await button(page, 'Correct the payload').click()
    await isSoundWith('The schema accepts this payload.')
    await button(page, 'Purge 2').click()
    await isSoundWith('Type 2 to confirm')
  })

  test("follows the system's theme until one is chosen, and remembers that", async () => {
    const page = await open((await RunningDashboard.start((await Bank.start()).app())).url, { colorScheme: 'dark' })
    const isDark = () =>
      page.evaluate<boolean>('parseInt(getComputedStyle(document.body).backgroundColor.slice(4)) < 50')
    await sees(page, 'Subscriptions')
    expect(await isDark()).toBe(true)
    await page.getByLabel('Theme').selectOption('Light')
    await page.reload()
    await sees(page, 'Subscriptions')
    expect(await isDark()).toBe(false)
  })

  test('lets a keyboard alone search and redrive, and Escape changes nothing', async () => {
    const bank = await Bank.start()
    await bank.fail([charge('c1'), charge('c2')])
    bank.gatewayDown = false
    const dashboard = await RunningDashboard.start(bank.app(), CHANGES)
    const page = await open(dashboard.url)
    const { keyboard } = page
    const focused = () => page.evaluate<string>('document.activeElement.textContent')
    async function press(name: string) {
      await sees(page, name)
      for (let tabs = 0; (await focused()) !== name; tabs++) {
        expect(tabs, `Tab does not reach ${name}`).toBeLessThan(30)
        await keyboard.press('Tab')
      }
      await keyboard.press('Enter')
    }
    await press('Dead letters')
    await sees(page, 'Choose “Read dead letters”')
    await keyboard.type('/c2\n')
    await press('Redrive this letter')
    await sees(page, 'Redrive 1 dead letter?')
    await keyboard.press('Escape')
    await page.locator('dialog').waitFor({ state: 'detached' })
    expect([await focused(), dashboard.log]).toEqual(['Redrive this letter', []])
    await keyboard.press('Enter')
    await sees(page, 'Redrive 1 dead letter?')
    await press('Redrive 1 dead letter')
    await eventually(() => expect(bank.booked).toEqual(['c2 100']))
    await expect.poll(focused).toMatch(/^Redrove 1 dead letter/)
  })

  test('has addresses without the token, which show another person the same letter', async () => {
    const bank = await Bank.start()
    await bank.fail([charge('c1'), charge('c2'), charge('n1', 'n1', -1)])
    const { dashboard, page } = await lettersOf(bank, '3 dead letters', [])
    await button(page, /^2 The gateway/).click()
    await button(page, /^c2 /).click()
    await sees(page, '"id": "c2"')
    await sees(page, 'To redrive, correct or purge, start waybill ui with --allow-changes.')
    expect(await button(page, /^(Redrive|Purge|Correct)/).count()).toBe(0)
    expect(page.url()).not.toContain(dashboard.token)

    const other = await open(page.url())
    await other.getByLabel('Address or token').fill('wrong')
    await button(other, 'Open').click()
    await sees(other, 'The token is missing or wrong.')
    await other.getByLabel('Address or token').fill(`${dashboard.url} `)
    await button(other, 'Open').click()
    await sees(other, '"id": "c2"')

    await page.goto(`${dashboard.origin}/#token=from-another-site`)
    await sees(page, 'The worst first.')
    await page.reload()
    await sees(page, 'The worst first.')
  })

  test('marks its figures when the server has gone, and takes the token of the next one', async () => {
    const bank = await Bank.start()
    const first = await RunningDashboard.start(bank.app())
    const page = await open(first.url)
    await sees(page, 'Read-only')
    await first.stop()
    await sees(page, 'The figures below are out of date.')
    await textOf(page.getByRole('list', { name: 'Brokers' })).toMatch(/^Unknown/)
    const second = await RunningDashboard.start(bank.app(), [...CHANGES, '--port', new URL(first.origin).port])
    await sees(page, 'This dashboard needs its token')
    await page.goto(second.url)
    await sees(page, 'Changes allowed')
  })

  test('shows few of many letters, and reads the later ones on request', async () => {
    const bank = await Bank.start()
    await bank.fail(range(230).map((n) => charge(`c${n}`, 'ada')))
    const { page } = await lettersOf(bank, '230 dead letters')
    await sees(page, 'Letters 1 to 20 of 230.')
    for (const end of [60, 100, 140, 180, 200]) {
      await button(page, 'Show more').click()
      await sees(page, `Letters 1 to ${end} of 230.`)
    }
    await button(page, 'Read the next ones').click()
    await sees(page, /Letters 201 to 2[23]0 of 230/)
    await button(page, /^c201 /).click()
    await button(page, 'Redrive this letter').click()
    await sees(page, '1 letter would run before an earlier dead letter of the same key')
  })

  test('reads a letter again that was too large to keep', async () => {
    const bank = await Bank.start()
    await bank.fail(
      range(11).map((n) => ({ ...charge(`c${n}`, 'ada', -1), memo: `${'m'.repeat(900_000)} end of c${n}` })),
    )
    const { page } = await lettersOf(bank, '11 dead letters')
    await button(page, /^c10 /).click()
    await button(page, 'Read it whole').click()
    await page.locator('pre.text', { hasText: 'end of c10' }).waitFor()
  })

  test("keeps a correction through another operator's change", async () => {
    const bank = await Bank.start()
    await bank.fail([charge('c1'), charge('c2')])
    const { dashboard, page } = await lettersOf(bank, '2 dead letters')
    await button(page, /^c1 /).click()
    await button(page, 'Correct the payload').click()
    await page.getByLabel('Corrected payload').fill('{"id": "half')
    await sees(page, 'not JSON')
    const subscription = await dashboard.subscriptionOf('charge')
    const { id: listing } = await dashboard.read(subscription, { field: 'id', text: 'c2' })
    await dashboard.call('change', { listing, action: 'purge', count: 1 })
    await sees(page, 'Choose “Read dead letters”')
    await read(page, '1 dead letter')
    expect(await page.getByLabel('Corrected payload').inputValue()).toBe('{"id": "half')
  })

  test('asks whether an expired message should run', async () => {
    const bank = await Bank.start()
    await bank.fail([charge('c1')], { expiresInMs: 50 })
    const [letter] = await bank.letters()
    await eventually(() => expect(letter?.expiresAt?.getTime()).toBeLessThan(Date.now()))
    bank.gatewayDown = false
    const { page } = await lettersOf(bank, '1 dead letter')
    await button(page, 'Redrive all 1').click()
    await page.getByLabel('Run messages though they have expired').check()
    await button(page, 'Redrive 1 dead letter').click()
    await eventually(() => expect(bank.booked).toEqual(['c1 100']))
  })

  test('shows parked keys first, and the rows that are stuck in the outbox', async () => {
    const db = await emptyPGlite()
    onTestFinished(() => db.close())
    const transport = memory()
    let isFrozen = true
    const booked: string[] = []
    function app() {
      const bus = createBus({
        service: 'bank',
        transport,
        logger: silentLogger,
        store: postgresStore(db, { relay: false }),
      })
      bus.subscribe(Paid, { delivery: 'at-most-once' }, () => undefined)
      bus.handle(Charge, { delivery: 'at-least-once', onDeadLetter: 'park-key' }, ({ id }) => {
        if (isFrozen) throw new PermanentError('frozen')
        booked.push(id)
      })
      return bus
    }
    const worker = stoppedAfterTest(app())
    const failures = reports('dead-lettered', worker)
    await worker.start()
    for (const id of ['c1', 'c2', 'c3']) await worker.send(Charge, charge(id, 'ada'))
    await untilCount('dead letters', failures, 1)
    for (const id of ['o1', 'o2']) await db.transaction((tx) => worker.send(Charge, charge(id), { tx }))
    await db.exec(
      `update waybill.waybill_outbox set set_aside_at = now(), error = 'too large' where envelope like '%"o1"%'`,
    )

    const page = await open((await RunningDashboard.start(app(), CHANGES)).url)
    await textOf(cell(page, 'charge', 'Parked keys')).toBe('1\n2 messages')
    await textOf(page.getByRole('rowheader').first()).toBe('charge')
    await sees(page, 'The outbox has 2 stranded or set-aside rows.')
    await textOf(page.getByRole('table', { name: 'Set-aside rows' })).toMatch(/o1.*too large/)
    await textOf(page.getByRole('table', { name: 'Stranded rows' })).toMatch(/o2.*memory:/)
    expect(await flawsOf(page)).toEqual([])

    await goTo(page, 'Dead letters')
    await read(page, '1 dead letter')
    await button(page, 'Purge this letter').click()
    await sees(page, /This resumes 1 parked key.*At the time of the read there were 2\./)
    await button(page, 'Go back').click()
    isFrozen = false
    await button(page, 'Redrive this letter').click()
    await page.getByLabel('Run messages though they have expired').waitFor()
    await button(page, 'Redrive 1 dead letter').click()
    await eventually(() => expect(booked).toEqual(['c1', 'c2', 'c3']))
  })

  test('says what to do where there is nothing to show', async () => {
    const { url, origin } = await RunningDashboard.start(createBus({ service: 'idle', transport: memory() }))
    const page = await open(url)
    await sees(page, 'Give --app a file that registers its handlers')
    for (const [screen, advice] of [
      ['flow', 'Register its handlers'],
      ['dead-letters', 'Give --app the file of the service that handles the messages.'],
      ['migration', 'begin with waybill migrate plan'],
      ['elsewhere', 'This address leads nowhere.'],
    ] as const) {
      await page.goto(`${origin}/#/${screen}`)
      await sees(page, advice)
    }
  })
})
