import { describe, expect, it } from 'vitest'
import { GUARANTEES } from '../guarantees.js'
import { lineOf } from '../timeline.js'
import { toHtml } from './html.js'
import { toJunit } from './junit.js'
import { toHeadlines, toMarkdown, toMatrixSections } from './markdown.js'
import { broker, leftOut, report, result } from './report.fixture.js'
import { parseReport, type BrokerReport, type Recorded, type Report } from './report.js'
import { outlineOf } from './sections.js'
import { toTerminal } from './terminal-matrix.js'
import { progressTo, toSummary } from './terminal.js'

const cut = (lost: number) =>
  result('power-cut', lost > 0 ? 'broker-loss' : 'passed', { measurements: { accepted: 2000, lost } })
const rate = (messagesPerSecond: number) =>
  result('hot-key', 'passed', { id: 'hot-key.rate', measurements: { messagesPerSecond } })
const column = (name: string, results: Recorded[], rest: Partial<BrokerReport> = {}) =>
  broker([result('commands', 'passed'), result('restart', 'passed'), leftOut('gaps'), ...results], { name, ...rest })

const one = column('One', [cut(2000), rate(100), result('failover', 'passed')])
const two = column('Two', [cut(0), rate(5000), leftOut('failover')], { notes: { restart: 'Except in a new queue' } })
const memory = column('memory', [], { inProcess: true })
const three = report(one, two, memory)

const outline = (each: Report) =>
  outlineOf(each).sections.map(({ kind, rows, columns }) => [
    kind,
    rows.map(({ guarantee }) => guarantee).join(),
    columns.map(({ name }) => name).join(),
  ])
const all = (text: string, pattern: RegExp) => Array.from(text.matchAll(pattern), ([, found = '']) => found)

describe('the outline', () => {
  it('goes from losses to agreement, and keeps the broker in the process apart', () => {
    expect(outline(three)).toEqual([
      ['losses', 'power-cut', 'One,Two'],
      ['differences', 'restart', 'One,Two'],
      ['costs', 'hot-key', 'One,Two'],
      ['partly-run', 'failover', 'One,Two'],
      ['agreed', 'commands', 'One,Two'],
      ['in-process', 'commands,restart', 'memory'],
    ])
    expect(outlineOf(three).notRun).toHaveLength(Object.keys(GUARANTEES).length - 5)
  })

  it('never folds a loss that all share, or a failure in the process', () => {
    const failing = column('memory', [result('order', 'failed')], { inProcess: true })
    expect(outline(report(one, { ...one, name: 'Two' }, failing))[0]).toEqual([
      'losses',
      'order,power-cut',
      'One,Two,memory',
    ])
  })

  it('folds nothing of a single broker', () => {
    expect(outline(report(two))).toEqual([['results', 'commands,restart,power-cut,hot-key', 'Two']])
  })
})

describe('a link', () => {
  const failed = column('One', [result('order', 'failed')])
  const sameBroker = report(failed, failed, { ...one, serverVersion: '2.0' })

  it('leads from each cell of the page to a place of its own, also where columns have the same broker', () => {
    const page = toHtml(sameBroker)
    const ids = all(page, / id="([^"]*)"/g)
    expect(new Set(ids).size).toBe(ids.length)
    expect(ids).toEqual(expect.arrayContaining(all(page, / href="#([^"]*)"/g)))
    expect(all(page, /<td [^>]*><a href="#(order-\d)"/g)).toEqual(['order-1', 'order-2', 'order-3'])
    expect(new Set(all(page, /data-broker="([^"]*)"/g))).toEqual(
      new Set(['One 1.0 (column 1)', 'One 1.0 (column 2)', 'One 2.0']),
    )
  })

  it('leads to a heading in Markdown, in the same file or in that of the cases', () => {
    const page = toMarkdown(sameBroker)
    expect(all(page, /^### (.*)/gm)).toEqual(expect.arrayContaining(all(page, /\]\(#([^)]*)\)/g)))
    expect(toMatrixSections(three, 'cases.md')).toContain('[**loses**](cases.md#power-cut)<br>2,000 of 2,000 lost')
  })
})

it.each([
  ['HTML', toHtml, '<details class="fold">'],
  ['Markdown', toMarkdown, '<details>'],
])('folds only the rows on which all agree in %s', (_, write, fold) => {
  const [lead = '', folded] = write(three).split(fold)
  expect(lead).toContain(GUARANTEES.restart)
  expect(lead).toContain(GUARANTEES.failover)
  expect(lead).not.toContain(GUARANTEES.commands)
  expect(folded).toContain(GUARANTEES.commands)
})

it('shows a loss as neither a pass nor a failure', () => {
  const lost = report(broker([cut(2000)], { native: ['power-cut'] }))
  expect(toJunit(lost)).toMatch(/failures="0" errors="0" skipped="1"[^]*<skipped message="measured loss/)
  expect(toTerminal(lost, { hasColors: () => true })).toContain('\x1b[31mloses')
  expect(toSummary(lost, {})).toContain('0 passed, 1 measured loss\n  measured loss: power-cut case')
  expect(toHtml(lost).split('<main>')[1]).not.toMatch(/badge (native|waybill|passed)/)
  expect(toHeadlines(three)).toContain('| **loses** (2,000 of 2,000 lost) | Waybill (0 of 2,000 lost) |')
})

it('begins each cell of a row with a loss with what that broker lost', () => {
  const synced = result('power-cut', 'passed', { measurements: { accepted: 2000, lost: 0, lostUnsynced: 2000 } })
  const page = toHtml(report(broker([synced], { notes: { 'power-cut': 'Only if synced' } }), broker([cut(2000)])))
  expect(all(page, /<small class="contrast">([^<]*)/g)).toEqual([
    '0 of 2,000 lost',
    expect.stringMatching(/^2,000 lost with the broker/),
    'Only if synced',
    '2,000 of 2,000 lost',
  ])
})

it.each([
  ['HTML', toHtml],
  ['Markdown', toMarkdown],
  ['the summary', (each: Report) => toSummary(each, {})],
])("has a server's warning in %s, as text, though every case passed", (_, write) => {
  const written = write(
    parseReport(JSON.stringify(report(two, column('Old', [], { warnings: ['Upgrade it \x1b[2J'] })))),
  )
  expect(written).toContain('Old: Upgrade it')
  expect(written).not.toContain('\x1b')
})

describe('the terminal', () => {
  it('has the figures that make a difference next to the verdicts', () => {
    const printed = toTerminal(three, {}, { brief: true })
    expect(printed).toContain('  One  loses    2,000 of 2,000 lost\n  Two  Waybill  0 of 2,000 lost\n')
    expect(printed).toContain('  Two  Waybill  Except in a new queue\n')
    expect(printed).toMatch(/^ {2}One key, end to end \(messages a second\) +100 +5,000$/m)
    expect(printed).toContain('  Two  not run\n')
    expect(printed).not.toContain(GUARANTEES.commands)
    expect(toTerminal(three, {})).toContain(GUARANTEES.commands)
  })

  it('leads with a failure, and only counts the many rows that a run left out', () => {
    const printed = toTerminal(report(column('One', [result('stats', 'failed')])), {})
    expect(printed).toMatch(/^Failures\n=+\n\nOne\nfailed +Each figure/)
    expect(printed).toContain(`Not run, so nothing is claimed: ${Object.keys(GUARANTEES).length - 3} rows`)
  })
})

describe('a timeline', () => {
  const timeline = [
    { atMs: 100, actor: 'sender', type: 'accepted', subject: 'm1' },
    { atMs: 150, actor: 'worker1', type: 'fault', subject: 'SIGKILL' },
    { atMs: 300, actor: 'worker2', type: 'log warn', subject: 'A slow lease' },
  ]
  const detail = [
    '1 lost:',
    ...timeline.slice(0, 2).map(lineOf),
    '  seed 7',
    '  log warn: A slow lease',
    '  log warn: Older',
  ].join('\n')
  const failure = result('order', 'failed', { detail, timeline })
  const failed = report(broker([failure]))

  it.each([
    ['Markdown', toMarkdown],
    ['JUnit XML', toJunit],
    ['the summary', (each: Report) => toSummary(each, {})],
    ['HTML', (each: Report) => toHtml(each).replace(/ title="[^"]*"/g, '')],
  ])('has each step once in %s, and the rest of the detail', (_, write) => {
    for (const text of ['SIGKILL', 'A slow lease', 'Older', 'seed 7'])
      expect(write(failed).split(text), text).toHaveLength(2)
  })

  it('is left out of the progress lines, which the summary follows', () => {
    let printed = ''
    progressTo({ write: (more: string) => (printed += more) })({ broker: 'One', result: failure, done: 1, total: 1 })
    expect(printed).toContain('1 lost')
    expect(printed).not.toContain('SIGKILL')
  })

  it('is drawn to scale, with a lane for each actor and the fault across all', () => {
    const page = toHtml(failed)
    expect(all(page, /<span>(\w+)<\/span><div class="lane">/g)).toEqual(['sender', 'worker1', 'worker2'])
    expect(all(page, /class="dot \w+" style="left:([^"]*)"/g)).toEqual(['0.0%', '25.0%', '100.0%'])
    expect(all(page, /class="rule" style="left:([^"]*)"/g)).toEqual(['25.0%', '25.0%', '25.0%'])
  })
})
