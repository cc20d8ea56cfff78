import { suite, type CaseResult } from '@waybill/conformance'
import { readFileSync } from 'node:fs'
import { assert, expect, it } from 'vitest'
import { pathOf, readCommitted, readVersionRuns } from './committed.js'
import { chooses, isNamedBy, keyOf, OTHER_SERVERS, type OtherServer } from './versions-plan.js'
import { isAsExpected, toVersionRun, type Attempts } from './versions-runs.js'
import { toVersionFindings, toVersionTable } from './versions-section.js'

const server: OtherServer = { broker: 'nats', version: '1.2.3' }
const setup = { date: '2026-01-01T00:00:00.000Z', seed: 1, node: '20.0.0', machine: 'any' }
const runOf = (...attempts: Attempts[]) => toVersionRun(server, setup, attempts, readCommitted())

const passed = readCommitted()
  .brokers.find(({ id }) => id === 'nats')
  ?.results.find(({ status, fault }) => status === 'passed' && fault === 'process')
assert(passed)
const failed: CaseResult = { ...passed, status: 'failed', detail: 'lost `m1`\n  log warn: more' }

it('records nothing but a count and its id for a fault case that goes as on the pinned version', () => {
  const run = runOf({ first: passed })
  expect(run).toMatchObject({ counts: { passed: 1 }, faultCases: [passed.id], differences: [], failedOnce: [] })
  expect(isAsExpected(server, run)).toBe(true)
  expect(toVersionFindings([run])).toEqual([])
})

it('records and shows a failure, which fails the run unless the plan names the case', () => {
  const run = runOf({ first: failed, alone: failed })
  expect(run.differences).toEqual([{ id: passed.id, status: 'failed', pinned: 'passed', detail: 'lost `m1`' }])
  expect(toVersionFindings([run]).join()).toContain("failed here, and passed on the pinned version. `lost 'm1'`")
  expect(isAsExpected(server, run)).toBe(false)
  expect(isAsExpected({ ...server, fails: [{ reason: '', cases: [passed.id] }] }, run)).toBe(true)
})

it('does not let a pass alone hide a failure among others', () => {
  const run = runOf({ first: failed, alone: passed })
  expect(run.failedOnce).toEqual([{ id: passed.id, detail: 'lost `m1`' }])
  expect(toVersionFindings([run]).join()).toContain('passed alone')
  expect(isAsExpected(server, run)).toBe(false)
  expect(isAsExpected({ ...server, fails: [{ reason: '', cases: [passed.id] }] }, run)).toBe(true)
})

it('fails a run on a loss by the broker that the pinned version does not have', () => {
  const lossIn = (id: string) => runOf({ first: { ...passed, id, status: 'broker-loss' } })
  expect(isAsExpected(server, lossIn('power-cut.default-settings'))).toBe(true)
  expect(isAsExpected(server, lossIn('power-cut-safest.synced'))).toBe(false)
})

it('expects a refusal where the plan has one, and nowhere else', () => {
  const [started, refused] = [runOf({ first: passed }), { ...runOf(), refusal: 'too old' }]
  expect([started, refused].map((run) => isAsExpected({ ...server, refused: true }, run))).toEqual([false, true])
  expect(isAsExpected(server, refused)).toBe(false)
  expect(toVersionTable([refused], [server])).toContain('| NATS 1.2.3 | refused |')
  expect(toVersionTable([], [server])).toContain('| NATS 1.2.3 | not run |')
})

it('the plan names only cases of the suite', () => {
  const patterns = OTHER_SERVERS.flatMap(({ fails = [], unfit = [] }) => [...fails, ...unfit]).flatMap(
    ({ cases }) => cases,
  )
  expect(patterns.filter((pattern) => !suite.some(({ id }) => isNamedBy(pattern, id)))).toEqual([])
})

it('leaves out just the cases that a server is unfit for', () => {
  const unfit = [{ reason: '', cases: ['stats.backlog.*', 'stats', '*.per-group'] }]
  const leftOut = suite.filter((each) => chooses(server, each) && !chooses({ ...server, unfit }, each))
  expect(leftOut.map(({ id }) => id).sort()).toEqual([
    'stats.backlog.ordered',
    'stats.backlog.unordered',
    'stats.per-group',
  ])
})

it('every server of the plan has a recorded run', () => {
  expect(readVersionRuns().map(keyOf)).toEqual(OTHER_SERVERS.map(keyOf))
})

it.each(['kafka', 'rabbitmq', 'nats'])('the documented minimum of %s has passed every fault of one node', (broker) => {
  const page = readFileSync(pathOf(`docs/brokers/${broker}.md`), 'utf8')
  const minimum = /^Waybill needs \w+ ([\d.]+) or newer/m.exec(page)?.[1]
  const run = readVersionRuns().find((each) => each.broker === broker && each.version === minimum)
  assert(run)
  expect(run.counts.passed).toBeGreaterThan(0)
  expect(run.counts.failed).toBeUndefined()
  expect(isAsExpected(run, run)).toBe(true)
  expect(run.counts['not-run']).toBeUndefined()
  expect(run.faultCases).toEqual(
    expect.arrayContaining(['restart.under-load', 'power-cut.default-settings', 'full-disk.under-load']),
  )
})
