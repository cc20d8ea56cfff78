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

/** Whether the flaw shows only when one of its case's waits times out, as a lost message does. */
const timesOut = ({ detail }: Flaw) => /Timed out|true stats|had no reply/.test(detail.source)

/** Starts the runs a little apart. Started together, they would keep the process busy for most of a wait's timeout. */
async function start(scheme: 'broken' | 'sound', chosen: readonly Flaw[]) {
  for (const flaw of chosen) await Promise.race([run(scheme, flaw), delay(HEAD_START_MS)])
}

// The runs that end in a timeout take longest and are idle, so they start first and all others run meanwhile.
beforeAll(async () => {
  await import('./adapter.js')
  await start('broken', flaws.filter(timesOut).toReversed())
  await Promise.all(flaws.filter(({ brief }) => brief).map((flaw) => run('broken', flaw)))
  await start('sound', flaws.toReversed())
  await start('broken', flaws)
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
