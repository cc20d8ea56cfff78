// Takes docs/evidence/guarantees.png, the top of the committed run's page, with the Chromium on PATH or in $CHROMIUM.
import { toHtml } from '@waybill/conformance/report'
import { execFileSync } from 'node:child_process'
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { pathOf, readCommitted } from './committed.js'

const directory = mkdtempSync(join(tmpdir(), 'waybill-picture-'))
try {
  const page = join(directory, 'report.html')
  writeFileSync(page, toHtml(readCommitted()))
  const flags = [
    ...['--headless', '--disable-gpu', '--no-first-run', '--hide-scrollbars', '--window-size=1280,1100'],
    ...['--disable-background-networking', '--disable-component-update', '--disable-sync', '--disable-quic'],
    // Chromium does not start as root with its sandbox.
    ...(process.getuid?.() === 0 ? ['--no-sandbox'] : []),
    `--user-data-dir=${join(directory, 'profile')}`,
    `--screenshot=${pathOf('docs/evidence/guarantees.png')}`,
  ]
  execFileSync(process.env.CHROMIUM ?? 'chromium', [...flags, pathToFileURL(page).href], { stdio: 'pipe' })
} finally {
  rmSync(directory, { recursive: true, force: true })
}
