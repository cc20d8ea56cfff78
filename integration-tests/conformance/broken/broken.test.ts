import { runCase, type CaseResult } from '@waybill/conformance'
import { setTimeout as delay } from 'node:timers/promises'
import { stripVTControlCharacters } from 'node:util'
import { beforeAll, describe, expect, it } from 'vitest'
import { caseById } from '../cases.js'
import type { Flaw } from './flaw.js'
import { flaws } from './flaws.js'

const HEAD_START_MS = 100

const adapter = new URL('adapter.ts', import.meta.url).href
const results = new Map<string, Promise<CaseResult>>()

function run(scheme: 'broken' | 'sound', { name, caughtBy }: Flaw) {
  const url = `${scheme}://${name}`
  const result = results.get(url) ?? runCase(caseById(caughtBy), { url, adapter })
  results.set(url, result)
  return result
}

// A lost message shows only when a case's patience runs out, so all of them wait at the same time.
beforeAll(async () => {
  await import('./adapter.js')
  await Promise.all(flaws.filter(({ brief }) => brief).map((flaw) => run('broken', flaw)))
  // Begun together, they would keep the process busy for most of that patience.
  for (const scheme of ['broken', 'sound'] as const) {
    for (const flaw of flaws) await Promise.race([run(scheme, flaw), delay(HEAD_START_MS)])
  }
})

describe.each(flaws)('$name', (flaw) => {
  it('is caught by the case meant for it, for the right reason', async () => {
    const { status, detail = '' } = await run('broken', flaw)
    expect(status).toBe('failed')
    expect(stripVTControlCharacters(detail)).toMatch(flaw.detail)
  })

  it('passes that case without the flaw', async () => {
    const { status, detail } = await run('sound', flaw)
    expect(status, detail).toBe('passed')
  })
})
