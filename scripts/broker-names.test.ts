import { readFileSync } from 'node:fs'
import ts from 'typescript'
import { expect, it } from 'vitest'

const BROKER = /kafka|rabbit|amqp|\bnats|jetstream|\b(sqs|sns|aws)|amazon/i

/** The identifiers, strings and patterns of a file that name a broker. A comment may cite one as a reason. */
function brokerNamesIn(source: string, file = 'file.ts'): string[] {
  const found: string[] = []
  function visit(node: ts.Node): void {
    const hasText = ts.isMemberName(node) || ts.isLiteralExpression(node) || ts.isTemplateLiteralToken(node)
    if (hasText && BROKER.test(node.text.replace(/([a-z])([A-Z])|_/g, '$1 $2'))) found.push(node.text)
    ts.forEachChild(node, visit)
  }
  visit(ts.createSourceFile(file, source, ts.ScriptTarget.Latest))
  return found
}

it('finds a broker in identifiers, strings, templates and patterns, and not in comments', () => {
  const source = "// Kafka\nconst onSqs = 'RabbitMQ', MAX_NATS = `${draws} amqp://`, signature = /sns/"
  expect(brokerNamesIn(source)).toEqual(['onSqs', 'RabbitMQ', 'MAX_NATS', ' amqp://', '/sns/'])
})

it('no code of the core, the command or the dashboard names a broker', () => {
  const files = ts.sys.readDirectory(
    'packages',
    ['.ts', '.tsx'],
    ['**/*.test.ts'],
    ['core', 'cli', 'operator', 'ui'].map((name) => `${name}/src/**/*`),
  )
  const found = files.flatMap((file) =>
    brokerNamesIn(readFileSync(file, 'utf8'), file).map((text) => `${file}: ${text}`),
  )
  // The one exception: header names that some broker reserves are refused on all, so that a program can change brokers.
  expect(found).toEqual([expect.stringMatching(/^packages\/core\/src\/contracts\/metadata.ts: .*\|nats-\.\*\|/)])
})
