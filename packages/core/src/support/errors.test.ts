import { readFileSync } from 'node:fs'
import ts from 'typescript'
import { expect, it } from 'vitest'

const read = (path: string) => readFileSync(new URL(path, import.meta.url), 'utf8')

function membersOf(path: string, union: string): string[] {
  const { statements } = ts.createSourceFile(path, read(path), ts.ScriptTarget.Latest)
  const type = statements.filter(ts.isTypeAliasDeclaration).find(({ name }) => name.text === union)?.type
  if (type === undefined || !ts.isUnionTypeNode(type)) throw new Error(`${path} has no union ${union}`)
  return type.types.map((member) => ((member as ts.LiteralTypeNode).literal as ts.StringLiteral).text)
}

it('docs/reference/errors.md has one line for each error code and dead-letter reason, and for nothing else', () => {
  const lines = read('../../../../docs/reference/errors.md').matchAll(/^- \*\*`([\w-]+)`:\*\* \S.*\. \S.*$/gm)
  const inSource = [
    ...membersOf('errors.ts', 'ErrorCode'),
    ...membersOf('../transport/spi/message.ts', 'DeadLetterReason'),
  ]
  expect(Array.from(lines, ([, name]) => name).sort()).toEqual(inSource.sort())
})
