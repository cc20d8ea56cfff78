import { expect, it } from 'vitest'
import { differences, merge } from './merge.js'
import { broker, leftOut, report, result } from './report.fixture.js'

const first = broker([result('order', 'passed'), result('events', 'failed'), leftOut('failover')])
const other = broker([result('order', 'passed')], { id: 'two', name: 'Two' })
const setup = { ...first.setup, date: '2026-02-02T00:00:00.000Z', seed: 2 }
const rerun = broker([leftOut('order'), result('events', 'passed'), leftOut('failover'), leftOut('gaps')], { setup })

it('merges what ran, keeps the rest with its own date, and marks nothing as run that was not', () => {
  const [one, two] = merge(report(first, other), report(rerun)).brokers
  expect(one?.setup).toEqual(setup)
  expect(one?.results).toEqual([
    result('order', 'passed', { earlier: first.setup }),
    result('events', 'passed'),
    leftOut('failover'),
    leftOut('gaps'),
  ])
  expect(two).toEqual(other)
})

it('keeps the timeline of a failure that it takes over', () => {
  const timeline = [{ atMs: 5, actor: 'worker1', type: 'fault', subject: 'SIGKILL' }]
  const old = report(broker([result('order', 'failed', { timeline })]))
  expect(merge(old, report(rerun)).brokers[0]?.results[0]).toMatchObject({ status: 'failed', timeline })
})

it('keeps the first date through a second merge', () => {
  const twice = merge(merge(report(first), report(rerun)), report(rerun))
  expect(twice.brokers[0]?.results[0]?.earlier).toEqual(first.setup)
})

it("does not credit a new server with the old one's results", () => {
  const upgraded = { ...rerun, serverVersion: '2.0' }
  expect(merge(report(first), report(upgraded)).brokers).toEqual([upgraded])
})

it('finds no difference in numbers, versions or what was left out', () => {
  const events = result('events', 'failed', { measurements: { lost: 3 } })
  const fresh = broker([leftOut('order'), events, leftOut('failover')], { setup, serverVersion: '2.0' })
  expect(differences(report(first, other), report(fresh))).toEqual([])
})

it('names each verdict and case that differs', () => {
  const results = [result('order', 'not-run', { detail: 'no broker' }), leftOut('events'), result('failover', 'passed')]
  expect(differences(report(first), report(broker(results), other))).toEqual([
    'One: order: committed "Waybill", now "not run"',
    'One: failover: committed "not run", now "Waybill"',
    'One: order.case: committed "passed", now "not run"',
    'One: failover.case: committed "not run", now "passed"',
    'Two: no run is committed',
  ])
})

it('knows a case by its id, however it is worded', () => {
  const old = report(broker([result('order', 'passed'), result('events', 'passed')]))
  const reworded = [leftOut('order', { name: 'new words' }), result('events', 'passed', { name: 'other new words' })]
  const fresh = report(broker(reworded))
  expect(differences(old, fresh)).toEqual([])
  expect(merge(old, fresh).brokers[0]?.results).toMatchObject([
    { id: 'order.case', name: 'new words', status: 'passed' },
    { id: 'events.case', name: 'other new words', status: 'passed' },
  ])
})
