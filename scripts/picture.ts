// Takes the docs' two pictures, with the Chromium on PATH or in $CHROMIUM.
import { toHtml } from '@waybill/conformance/report'
import { findChromium } from '@waybill/lab'
import { spawn } from 'node:child_process'
import { on } from 'node:events'
import { chromium, type Page } from 'playwright-core'
import { pathOf, readCommitted } from './committed.js'

/** The top of the committed run's page. */
async function guarantees(page: Page): Promise<void> {
  await page.setViewportSize({ width: 1280, height: 1100 })
  await page.setContent(toHtml(readCommitted()))
  await page.screenshot({ path: pathOf('docs/evidence/guarantees.png') })
}

/** One dead letter of the demo. */
async function dashboard(page: Page): Promise<void> {
  const demo = spawn(process.execPath, ['--import', 'tsx', 'examples/payments/main.ts', '--ui'])
  try {
    for await (const [output] of on(demo.stdout, 'data', { close: ['end'] })) {
      const url = /http:\S+/.exec(String(output))?.[0]
      if (url !== undefined && (await page.goto(url))) break
    }
    await page.setViewportSize({ width: 1280, height: 900 })
    await page.getByRole('link', { name: 'Dead letters', exact: true }).click()
    for (const name of ['Read dead letters', /currency EUE/, /^pay-1015/])
      await page.getByRole('button', { name }).click()
    await page.getByText('Earlier redrives').hover()
    await page.screenshot({ path: pathOf('docs/guides/dashboard.png') })
  } finally {
    demo.kill()
  }
}

const browser = await chromium.launch({ executablePath: findChromium() ?? 'chromium' })
try {
  for (const take of [guarantees, dashboard]) await take(await browser.newPage())
} finally {
  await browser.close()
}
