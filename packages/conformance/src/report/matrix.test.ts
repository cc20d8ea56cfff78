import { describe, expect, it } from 'vitest'
import type { Guarantee } from '../guarantees.js'
import { cellOf, matrixOf } from './matrix.js'
import { broker, CAPABILITIES, leftOut, report, result } from './report.fixture.js'
import { hasFailure, type BrokerReport } from './report.js'

const rowOf = (key: Guarantee, ...columns: BrokerReport[]) =>
  matrixOf(report(...columns)).find(({ guarantee }) => guarantee === key) ?? expect.fail(`No row ${key}`)

const BOTH_CAPS = ['maxMessages', 'maxBytes']
const dedup = (channels: 'all' | 'ordered') => ({ ...CAPABILITIES, dedup: { windowMs: 120_000, channels } })

describe('a verdict', () => {
  it.each([
    [['passed', 'failed', 'not-run'], 'failed', ['1 of 2 failed', '2 of 3 cases']],
    [['passed', 'not-run', 'cannot-occur'], 'native', ['1 of 2 cases']],
    [['passed', 'cannot-occur'], 'native', []],
    [['not-run', 'cannot-occur'], 'not-run', []],
    [['cannot-occur'], 'not-applicable', []],
    [[], 'not-run', []],
  ] as const)('follows the cases, whatever the adapter declares: %j is %s', (statuses, verdict, figures) => {
    const results = [...statuses.map((status) => result('order', status)), result('events', 'failed')]
    expect(cellOf('order', broker(results, { native: ['order'] }))).toEqual({ verdict, figures })
  })

  it.each([
    ['order', CAPABILITIES, 'waybill'],
    ['ordered-at-most-once', CAPABILITIES, 'refused'],
    ['dedup', CAPABILITIES, 'absent'],
    ['dedup', dedup('ordered'), 'partial'],
    ['dedup', dedup('all'), 'native'],
    ['key-isolation', CAPABILITIES, 'waybill'],
    ['key-isolation', { ...CAPABILITIES, stuckKeyBlocks: 'partition' }, 'partial'],
    ['replay', CAPABILITIES, 'refused'],
    ['replay', { ...CAPABILITIES, replay: true }, 'waybill'],
    ['broadcast', { ...CAPABILITIES, replay: true }, 'refused'],
    ['caps', CAPABILITIES, 'refused'],
    ['caps', { ...CAPABILITIES, caps: { command: BOTH_CAPS, event: [] } }, 'partial'],
    ['caps', { ...CAPABILITIES, caps: { command: BOTH_CAPS, event: BOTH_CAPS } }, 'waybill'],
  ] as const)('needs a case that passed: %s with %j is %s', (key, capabilities, verdict) => {
    const declared = { capabilities, native: ['dedup'] }
    expect(cellOf(key, broker([result(key, 'passed')], declared)).verdict).toBe(verdict)
    expect(cellOf(key, broker([leftOut(key)], declared)).verdict).toBe('not-run')
    expect(cellOf(key, broker([result(key, 'failed')], declared)).verdict).toBe('failed')
  })

  it('names the caps that a broker has, if it lacks some', () => {
    const capabilities = { ...CAPABILITIES, caps: { command: BOTH_CAPS, event: ['maxBytes'] } }
    const { note } = cellOf('caps', broker([result('caps', 'passed')], { capabilities }))
    expect(note).toBe('Only on commands and maxBytes on events')
  })

  it('is partial where all caps are declared and a case finds an exception', () => {
    const capabilities = { ...CAPABILITIES, caps: { command: BOTH_CAPS, event: BOTH_CAPS } }
    const results = [result('caps', 'passed'), result('caps', 'cannot-occur', { detail: 'refused with orderBy' })]
    expect(cellOf('caps', broker(results, { capabilities }))).toMatchObject({
      verdict: 'partial',
      note: 'Refused with orderBy',
    })
  })

  it('names the figures that a broker gives in its stats, if it leaves some out', () => {
    const about = (id: string, status: 'passed' | 'cannot-occur') => result('stats', status, { id })
    const given = [about('stats.backlog.ordered', 'passed'), about('stats.in-flight.ordered', 'passed')]
    const absent = [about('stats.in-flight.unordered', 'cannot-occur'), about('stats.delayed', 'cannot-occur')]
    expect(cellOf('stats', broker(given)).verdict).toBe('waybill')
    expect(cellOf('stats', broker([about('stats.reading-is-harmless', 'passed'), ...absent])).verdict).toBe('absent')
    expect(cellOf('stats', broker([...given, ...absent]))).toMatchObject({
      verdict: 'partial',
      note: 'Only backlog, inFlight (ordered)',
    })
    const sample = [...given, ...absent, { ...leftOut('stats'), id: 'stats.partitions' }]
    expect(cellOf('stats', broker(sample)).note).toBe('Not inFlight (unordered), delayed')
  })

  it('does not say that a broker inside the process outlives its worker', () => {
    const memory = broker([result('acknowledgement', 'passed')], { inProcess: true })
    expect(cellOf('acknowledgement', memory).verdict).toBe('not-applicable')
  })
})

describe("a cell's numbers", () => {
  it('count duplicates only in cases with a crash', () => {
    const results = [
      { kills: 1, duplicated: 4, accepted: 1000, lost: 0, recoveryMs: 2500 },
      { kills: 3, duplicated: 2, accepted: 200, lost: 0, recoveryMs: 900 },
      { duplicated: 50 },
    ].map((measurements) => result('acknowledgement', 'passed', { measurements }))
    const { figures } = cellOf('acknowledgement', broker(results))
    expect(figures).toEqual(['0 of 1,200 lost', '1.5 duplicates per crash', 'recovery within 2.5 s'])
  })

  it('show the stale repeats and disagreements with which a case passed, in any row', () => {
    const figures = (stale: number, disagreeing: number) =>
      cellOf('stored', broker([result('stored', 'passed', { measurements: { stale, disagreeing } })])).figures
    expect(figures(0, 0)).toEqual([])
    expect(figures(3, 1)).toEqual([
      '3 repeated behind a newer message, with no inbox',
      '1 in another order in a second group',
    ])
  })

  it('count disorder in the row on order, and show no time there', () => {
    const measurements = { accepted: 1000, lost: 0, reordered: 2, recoveryMs: 9000 }
    expect(cellOf('order', broker([result('order', 'passed', { measurements })])).figures).toEqual([
      '0 of 1,000 lost',
      '2 reordered',
    ])
  })

  it.each([
    ['passed', 'window 2.1 min, measured'],
    ['failed', 'window 2 min, declared'],
  ] as const)('take the dedup window from an experiment that %s as: %s', (status, figure) => {
    const findings = [{ name: 'w', status, detail: '', durationMs: 1, measurements: { dedupWindowMs: 126_000 } }]
    const column = broker([result('dedup', 'passed')], { capabilities: dedup('all'), findings })
    expect(cellOf('dedup', column).figures).toEqual([figure])
  })

  it('tell lateness after a restart from that on a healthy broker', () => {
    const results = [
      result('delay', 'passed', { measurements: { lateMs: 12 } }),
      result('delay', 'passed', { measurements: { lateMs: 40 } }),
      result('delay', 'passed', { measurements: { lateMs: 2500 }, fault: 'broker' }),
    ]
    expect(cellOf('delay', broker(results)).figures).toEqual(['40 ms late at most', '2.5 s late after a restart'])
  })

  it('give the largest message by kind where the kinds differ', () => {
    const figures = (largestEventBytes: number) => {
      const measurements = { largestCommandBytes: 983_040, largestEventBytes }
      return cellOf('fidelity', broker([result('fidelity', 'passed', { measurements })])).figures
    }
    expect(figures(983_040)).toEqual(['up to 960 KiB'])
    expect(figures(196_608)).toEqual(['commands up to 960 KiB', 'events up to 192 KiB'])
  })
})

describe("a broker's own loss", () => {
  const kept = result('power-cut', 'passed', { measurements: { accepted: 500, lost: 0 } })
  const loss = (lost: number) => result('power-cut', 'broker-loss', { measurements: { accepted: 2000, lost } })

  it('is counted from the cases that lost, and is no failure', () => {
    const column = broker([kept, loss(2000)], { native: ['power-cut'] })
    expect(cellOf('power-cut', column)).toEqual({ verdict: 'loses', figures: ['2,000 of 2,000 lost'] })
    expect(hasFailure(report(column))).toBe(false)
  })

  it('does not hide a failure', () => {
    expect(cellOf('power-cut', broker([loss(1), result('power-cut', 'failed')])).verdict).toBe('failed')
  })

  it('comes before all rows but those that failed', () => {
    const rows = matrixOf(report(broker([result('commands', 'passed'), loss(1), result('stats', 'failed')])))
    expect(rows.slice(0, 3).map(({ guarantee }) => guarantee)).toEqual(['stats', 'power-cut', 'commands'])
  })

  it.each([
    [2000, 1900, false],
    [2000, 3, true],
  ])('of %i messages and one of %i differ: %s', (one, other, differs) => {
    expect(rowOf('power-cut', broker([loss(one)]), broker([loss(other)])).differs).toBe(differs)
  })
})

describe('a row', () => {
  const holds = broker([result('order', 'passed')])
  const noted = (order: string) => ({ ...holds, notes: { order } })

  it.each([
    ['the broker gets the credit', { ...holds, native: ['order'] }, false],
    ['it was not run', broker([leftOut('order')]), false],
    ['a note says how', noted('Keyed partitions'), false],
    ['it is in the process', broker([result('order', 'cannot-occur')], { inProcess: true }), false],
    ['it cannot occur', broker([result('order', 'cannot-occur')]), true],
    ['it failed', broker([result('order', 'failed')]), true],
    ['it loses', broker([result('order', 'broker-loss')]), true],
    ['a note makes an exception', noted('Except in a new queue'), true],
    ['a note sets a condition', noted('Unless the broker fails'), true],
    ['a note ends in a limit', noted('Extends visibility, up to 12 h'), true],
  ])('holds on one broker, and is compared with another where %s', (_, other, differs) => {
    expect(rowOf('order', holds, other).differs).toBe(differs)
  })

  it('agrees where two notes set the same limit, and never differs with one column', () => {
    expect(rowOf('order', noted('A queue, without orderBy'), noted('A subject, without orderBy')).differs).toBe(false)
    expect(rowOf('order', noted('Except in a new queue')).differs).toBe(false)
  })

  it('differs in the largest message', () => {
    const upTo = (largestEventBytes: number) =>
      broker([result('fidelity', 'passed', { measurements: { largestCommandBytes: 983_040, largestEventBytes } })])
    expect(rowOf('fidelity', upTo(983_040), upTo(983_040)).differs).toBe(false)
    expect(rowOf('fidelity', upTo(983_040), upTo(786_432))).toMatchObject({
      differs: true,
      contrasts: [['up to 960 KiB'], ['commands up to 960 KiB', 'events up to 768 KiB']],
    })
  })

  it.each([
    [121_000, false],
    [180_000, true],
  ])('with a dedup window of two minutes and one of %i ms differs: %s', (dedupWindowMs, differs) => {
    const column = (measurements = {}) =>
      broker([result('dedup', 'passed', { measurements })], { capabilities: dedup('all') })
    expect(rowOf('dedup', column(), column({ dedupWindowMs })).differs).toBe(differs)
  })

  it.each([
    [100, 190, false],
    [100, 200, true],
    [0, 0, false],
    [0, 5, true],
  ])('of costs with %i and %i differs: %s', (one, other, differs) => {
    const rate = (messagesPerSecond: number) =>
      broker([result('hot-key', 'passed', { id: 'hot-key.rate', measurements: { messagesPerSecond } })])
    const row = rowOf('hot-key', rate(one), rate(other))
    const figure = `One key, end to end: ${one} messages a second`
    expect(row.cells[0]).toEqual({ verdict: 'measured', figures: [figure] })
    expect([row.differs, row.contrasts[0]]).toEqual([differs, differs ? [figure] : []])
  })
})
