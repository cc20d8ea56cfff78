type Node = Readonly<Record<string, unknown>>

const MAX_DEPTH = 12

const LIMITS = {
  minimum: '≥',
  exclusiveMinimum: '>',
  maximum: '≤',
  exclusiveMaximum: '<',
  multipleOf: 'a multiple of',
  minLength: 'length ≥',
  maxLength: 'length ≤',
  minItems: 'length ≥',
  maxItems: 'length ≤',
}

const nodeOf = (value: unknown): Node => Object(value) as Node
const listOf = (value: unknown): unknown[] | undefined => (Array.isArray(value) ? value : undefined)

/** The names of an object's fields. */
export function fieldsOf(schema: unknown): string[] {
  return Object.keys(nodeOf(nodeOf(schema).properties))
}

/** A JSON Schema in a notation like TypeScript's, followed by the definitions that it refers to. It is a summary. */
export function outlineOf(schema: unknown): string {
  const { definitions, $defs } = nodeOf(schema)
  const named = Object.entries({ ...nodeOf(definitions), ...nodeOf($defs) })
  return [typeOf(schema, 0), ...named.map(([name, each]) => `${name} = ${typeOf(each, 0)}`)].join('\n\n')
}

function typeOf(schema: unknown, depth: number): string {
  const node = nodeOf(schema)
  if (schema === false) return 'never'
  if (depth > MAX_DEPTH) return '…'
  if (typeof node.$ref === 'string') return node.$ref === '#' ? '(itself)' : node.$ref.replace(/.*\//, '')
  const values = 'const' in node ? [node.const] : listOf(node.enum)
  if (values) return values.map((value) => JSON.stringify(value)).join(' | ')
  const joined = (parts: unknown[], mark: string): string => parts.map((each) => typeOf(each, depth)).join(mark)
  const types = listOf(node.type)?.map((type) => ({ ...node, type }))
  const choices = listOf(node.anyOf) ?? listOf(node.oneOf) ?? types
  if (choices) return joined(choices, ' | ')
  const all = listOf(node.allOf)
  if (all) return joined(all, ' & ')
  if (node.type === 'object') return objectOf(node, depth)
  const tuple = listOf(node.items)
  if (tuple) return `[${joined(tuple, ', ')}]`
  if (node.type === 'array') return `Array<${typeOf(node.items, depth)}>${limitsOf(node)}`
  return (typeof node.type === 'string' ? node.type : 'any') + limitsOf(node)
}

function objectOf({ properties, required, additionalProperties: others }: Node, depth: number): string {
  const fields = Object.entries(nodeOf(properties)).map(
    ([name, each]) => `${name}${listOf(required)?.includes(name) ? '' : '?'}: ${typeOf(each, depth + 1)}`,
  )
  if (others) fields.push(`[key]: ${typeOf(others, depth + 1)}`)
  const indent = `\n${'  '.repeat(depth)}`
  return fields.length === 0 ? '{}' : `{${fields.map((field) => `${indent}  ${field}`).join('')}${indent}}`
}

function limitsOf(node: Node): string {
  const bounds = Object.entries(LIMITS).flatMap(([keyword, words]) => {
    const value = node[keyword]
    // zod bounds every integer by what JavaScript can hold.
    return typeof value === 'number' && Math.abs(value) !== Number.MAX_SAFE_INTEGER ? `${words} ${value}` : []
  })
  const shape = node.format ?? node.pattern
  const limits = typeof shape === 'string' ? [shape, ...bounds] : bounds
  return limits.length === 0 ? '' : ` (${limits.join(', ')})`
}
