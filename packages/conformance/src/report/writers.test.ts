import fc from 'fast-check'
import { marked } from 'marked'
import { parse, type DefaultTreeAdapterTypes } from 'parse5'
import { SaxesParser } from 'saxes'
import { describe, expect, it } from 'vitest'
import { toHtml } from './html.js'
import { toJson } from './json.js'
import { toJunit } from './junit.js'
import { toHeadlines, toMarkdown } from './markdown.js'
import { parseReport, type Report } from './report.js'
import { broker, CAPABILITIES, leftOut, report, result } from './report.fixture.js'
import { toTerminal } from './terminal-matrix.js'
import { progressTo, toSummary } from './terminal.js'
import { redactorFor, visibleLines } from './text.js'

const PIECES = [
  ...['<script>alert(1)</script>', '</td>', '</style>', '<!--', '-->', ']]>', '<![CDATA[', '&amp;', '&#0;', '"', "'"],
  ...['|', '\\', '\\|', '`', '**a**', '_a_', '~~a~~', '[a](b)', '![a](b)', '# ', '$&', '---', '::error::'],
  ...['http://a.test', 'www.a.test', 'a@b.test', '\n', '\n\n', '\r', '\t', ' ', '\0', '\x1b[2J', '\x9b', '\x7f'],
  ...['\u202e', '\u2028', '\uffff', '\ud800', '😀'],
]
const anyText = fc
  .array(fc.oneof({ weight: 4, arbitrary: fc.constantFrom(...PIECES) }, fc.string({ unit: 'binary', maxLength: 3 })))
  .map((pieces) => `A${pieces.join('')}Z`)

const forAnyText = (check: (text: string) => void) => fc.assert(fc.property(anyText, check), { seed: 4, numRuns: 100 })

/** A report with `text` in every place that a broker, an adapter or a user can fill. */
function reportWith(text: string): Report {
  const statuses = ['passed', 'failed', 'broker-loss', 'not-run', 'cannot-occur'] as const
  // These are too long to be padded, which would depend on the text.
  const timeline = [{ atMs: 1, actor: `${text} as an actor`, type: `${text} as a step's type`, subject: text }]
  const results = statuses.map((status, n) =>
    result('order', status, { id: `${text}#${n}`, name: `${text}${n}`, detail: text, timeline }),
  )
  const findings = [{ name: text, status: 'failed' as const, detail: text, durationMs: 1, measurements: {} }]
  const setup = { date: '2026-01-01T00:00:00.000Z', seed: 1, node: text, machine: text }
  const named = { id: text, name: text, serverVersion: text, client: text, notes: { events: text } }
  return report(broker([...results, result('events', 'passed')], { ...named, findings, setup }))
}

/** A document's elements, and its text and attribute values, as a browser reads them. */
function readHtml(source: string) {
  const [elements, texts]: [string[], string[]] = [[], []]
  const visit = (node: DefaultTreeAdapterTypes.Node): void => {
    if ('value' in node) texts.push(node.value)
    else if (node.nodeName === 'br') texts.push('\n')
    else if ('attrs' in node) {
      elements.push([node.nodeName, ...node.attrs.map(({ name }) => name)].join(' '))
      texts.push(...node.attrs.map(({ value }) => value))
    } else elements.push(node.nodeName)
    if ('childNodes' in node) node.childNodes.forEach(visit)
  }
  visit(parse(source))
  return { elements, text: texts.join('') }
}

/** Throws unless the XML is well formed. */
function readXml(source: string) {
  const [elements, texts]: [string[], string[]] = [[], []]
  const parser = new SaxesParser()
  parser.on('opentag', ({ name, attributes }) => elements.push([name, ...Object.keys(attributes)].join(' ')))
  parser.on('text', (text) => texts.push(text))
  parser.write(source).close()
  return { elements, text: texts.join('') }
}

const RAW = /(?!\n)[\p{Cc}\p{Cs}\u202e\u2028\uffff]/u

describe('text from outside stays text', () => {
  it.each([
    ['HTML', toHtml, readHtml],
    ['JUnit XML', toJunit, readXml],
    ['Markdown', toMarkdown, (source: string) => readHtml(marked.parse(source, { async: false }))],
  ])('in %s: it changes no element, and reads as it was written', (_, write, read) => {
    const plain = read(write(reportWith('PLAIN')))
    expect(plain.text).toContain('PLAIN')
    forAnyText((text) => {
      const source = write(reportWith(text))
      expect(source).not.toMatch(RAW)
      expect(read(source)).toEqual({ ...plain, text: plain.text.replaceAll('PLAIN', () => visibleLines(text)) })
    })
  })

  it('in JSON, which reads back whole', () => {
    forAnyText((text) => {
      const json = toJson(reportWith(text))
      expect(json).not.toMatch(RAW)
      expect(parseReport(json)).toEqual(reportWith(text))
    })
  })

  it('in the terminal, where it can begin no line either', () => {
    const print = (text: string) => {
      const each = reportWith(text)
      let printed = toTerminal(each, {}) + toSummary(each, {})
      const progress = progressTo({ write: (more: string) => (printed += more) })
      for (const result of each.brokers[0]?.results ?? []) progress({ broker: text, result, done: 1, total: 1 })
      return printed
    }
    const ownLines = (printed: string) => printed.split('\n').filter((line) => !line.startsWith('    | ')).length
    forAnyText((text) => {
      expect(print(text)).not.toMatch(RAW)
      expect(ownLines(print(text))).toBe(ownLines(print('PLAIN')))
    })
  })
})

it('marks an emulator in every format', () => {
  const emulated = report(broker([result('order', 'passed')], { emulator: true }))
  for (const write of [toHtml, toJunit, toMarkdown]) expect(write(emulated)).toContain('One (emulator)')
  expect(toTerminal(emulated, {})).toContain('One (emulator)')
})

it('keeps the limit of a verdict in the headline rows, and leaves out figures and other notes', () => {
  const passed = (['replay', 'power-cut', 'key-isolation'] as const).map((guarantee) =>
    result(guarantee, 'passed', { measurements: { accepted: 9, lost: 0 } }),
  )
  const notes = { replay: "The group's offsets", 'power-cut': 'Except in a new queue' }
  const capabilities = { ...CAPABILITIES, replay: true, stuckKeyBlocks: 'partition' } as const
  const rows = toHeadlines(report(broker(passed, { notes, capabilities })))
  expect(rows).toContain('rewound | Waybill |')
  expect(rows).toContain('| Waybill (except in a new queue) |')
  expect(rows).toContain('| partial (it holds up its partition) |')
})

it('counts failures and skips for JUnit', () => {
  expect(toJunit(reportWith('x'))).toMatch(/<testsuite [^>]*tests="7" failures="2" errors="0" skipped="3"/)
})

it('colours only a terminal that wants it', () => {
  const print = (colours: boolean) => toSummary(reportWith('x'), { hasColors: () => colours })
  expect(print(true)).toContain('\x1b[31mfailed')
  expect(print(false)).not.toMatch(RAW)
})

it('refuses JSON of another version', () => {
  expect(() => parseReport('{"version":2,"brokers":[]}')).toThrow('not a conformance report of version 1')
})

it.each([
  ['amqp://me:p%40ss%2Fword@host', 'tried p@ss/word, then p%40ss%2Fword', 'tried ***, then ***'],
  ['nats://t0ken(1)+x@host', 'bad token t0ken(1)+x', 'bad token ***'],
  ['sqs://test:test@region', 'test in wbtest12', '*** in wbtest12'],
  ['postgres://me:hunter22@db?sslrootcert=/home/me@corp/ca.pem', 'tried hunter22', 'tried ***'],
  ['memory://', 'dialled amqp://other:secret@host:1/', 'dialled amqp://***@host:1/'],
])('hides the credentials of %s', (url, text, redacted) => {
  expect(redactorFor([url])(text)).toBe(redacted)
})

it.each([toHtml, toMarkdown])('%o says before the comparison that a run left cases out', (write) => {
  const notice = 'This run left cases out, so a verdict holds only for those that ran: 1 passed, 1 not run.'
  expect(write(report(broker([result('order', 'passed'), leftOut('delay')])))).toContain(notice)
  expect(write(report(broker([result('order', 'passed')])))).not.toContain('left cases out')
})
