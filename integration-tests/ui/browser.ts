import { findChromium } from '@waybill/lab'
import { chromium, type BrowserContextOptions, type Locator, type Page } from 'playwright-core'
import { afterAll, expect, onTestFinished } from 'vitest'
import { notRun } from '../support/servers.js'

/** Opens an address in a new profile. The test fails if the page throws, breaks its policy or asks another server. */
export type Open = (url: string, options?: BrowserContextOptions) => Promise<Page>

/** A real Chromium, for as long as the test file runs. Without one, the file gets a test as with `need`. */
export async function needChromium(): Promise<Open | undefined> {
  const executablePath = findChromium()
  if (executablePath === undefined) {
    notRun('needs Chromium', 'NOT RUN: Chromium is not available. Put it on PATH, or its path in $CHROMIUM.')
    return undefined
  }
  const browser = await chromium.launch({ executablePath, args: ['--disable-gpu', '--disable-quic'] })
  afterAll(() => browser.close())
  return async (url, options) => {
    const page = await (await browser.newContext(options)).newPage()
    const faults: string[] = []
    page.setDefaultTimeout(120_000)
    page.on('pageerror', (error) => faults.push(String(error)))
    page.on('console', (message) => /Content Security|Trusted/.test(message.text()) && faults.push(message.text()))
    page.on('request', (request) => request.url().startsWith(new URL(url).origin) || faults.push(request.url()))
    onTestFinished(async () => {
      await page.context().close()
      expect(faults).toEqual([])
    })
    await page.goto(url)
    return page
  }
}

export function button(scope: Page | Locator, name: string | RegExp): Locator {
  return scope.getByRole('button', { name, exact: true })
}

export function goTo(page: Page, screen: string): Promise<void> {
  return page.getByRole('navigation').getByRole('link', { name: screen }).click()
}

/** Waits until the page shows this text. */
export function sees(scope: Page | Locator, text: string | RegExp): Promise<void> {
  return scope.getByText(text).first().waitFor()
}

/** The cell of a table's row, by the start of the row's name and the column's title. */
export function cell(page: Page, row: string, column: string): Locator {
  const header = page.getByRole('rowheader', { name: new RegExp(`^${row}`) })
  return page.getByRole('row').filter({ has: header }).locator(`[data-title="${column}"]`)
}

export function textOf(locator: Locator): ReturnType<typeof expect.poll<string>> {
  return expect.poll(async () => (await locator.innerText()).trim())
}

/** Reads the dead letters of the chosen subscription, and waits for this heading above them. */
export async function read(page: Page, heading: string, field = 'Anything contains', text = ''): Promise<void> {
  await page.getByLabel('Only where').selectOption({ label: field })
  await page.getByRole('searchbox').fill(text)
  const listed = page.waitForResponse(
    async (response) =>
      response.url().endsWith('/listing') && response.ok() && ((await response.json()) as { at: string }).at >= askedAt,
  )
  const askedAt = new Date().toISOString()
  await button(page, 'Read dead letters').click()
  await listed
  await page.getByRole('heading', { level: 2, name: new RegExp(`^${heading}`) }).waitFor()
}

/** Presses a button, and then the one in its question. */
export async function confirm(page: Page, opener: string, answer: string): Promise<void> {
  await button(page, opener).click()
  await button(page.getByRole('dialog'), answer).click()
}
