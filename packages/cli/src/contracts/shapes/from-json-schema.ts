import { accepts } from './accepts.js'
import { FORMAT_EXAMPLES, OF_NO_FORMAT } from './formats.js'
import { intersect } from './intersect.js'
import { Recursion } from './recursion.js'
import { ANY, branchesOf, code, isRequired, listOf, NEVER, type Shape } from './shape.js'
import { distinct, isObject, own, type Value } from './value.js'

/** A keyword by which a converter is told to mark what it cannot express. */
export const CODE_KEYWORD = 'x-waybill-code'

interface Keywords {
  readonly $ref?: string
  readonly type?: string | string[]
  readonly const?: Value
  readonly default?: Value
  readonly enum?: Value[]
  readonly allOf?: Node[]
  readonly anyOf?: Node[]
  readonly oneOf?: Node[]
  readonly format?: string
  readonly pattern?: string
  readonly minLength?: number
  readonly maxLength?: number
  readonly minimum?: number
  readonly exclusiveMinimum?: number
  readonly maximum?: number
  readonly exclusiveMaximum?: number
  readonly multipleOf?: number
  readonly prefixItems?: Node[]
  readonly items?: Node
  readonly minItems?: number
  readonly maxItems?: number
  readonly properties?: Record<string, Node>
  readonly required?: string[]
  readonly additionalProperties?: Node
  readonly propertyNames?: Node
  readonly patternProperties?: Record<string, Node>
  readonly [CODE_KEYWORD]?: string
}

type Node = boolean | Keywords

const ALL_TYPES = ['null', 'boolean', 'string', 'number', 'array', 'object']
const OF_ONE_TYPE = /^(pattern|format|(min|max|exclusiveM).*|multipleOf|.*[iI]tems|.*[pP]ropert.*|required)$/

/** Keywords that narrow a schema in ways that a shape cannot express. */
const NOT_EXPRESSED = `not if then else contains minContains maxContains uniqueItems minProperties maxProperties
  patternProperties dependentRequired dependentSchemas unevaluatedItems unevaluatedProperties contentEncoding
  $dynamicRef`.split(/\s+/)

/** Reads JSON Schema 2020-12. An object that says nothing of other keys is taken to send none. */
export function shapeOfJsonSchema(root: unknown, defaultsTravel: boolean): Shape {
  const recursion = new Recursion()

  function read(node: Node): Shape {
    if (typeof node === 'boolean') return node ? ANY : NEVER
    return recursion.shapeOf(node, () => {
      const { $ref, allOf = [], anyOf, oneOf } = node
      const unions = [anyOf && unionOf(anyOf.map(read)), oneOf && exclusiveUnionOf(oneOf.map(read))]
      const parts = [$ref === undefined ? ANY : read(resolve(root, $ref)), ...allOf.map(read), ...unions]
      return withCode(
        node,
        parts.reduce<Shape>((all, part) => intersect(all, part ?? ANY), ownShapeOf(node)),
      )
    })
  }

  function ownShapeOf(node: Keywords): Shape {
    const isTyped = node.type !== undefined || Object.keys(node).some((keyword) => OF_ONE_TYPE.test(keyword))
    const typed = isTyped ? unionOf([node.type ?? ALL_TYPES].flat().map((type) => ofType(node, type))) : ANY
    const values = node.const === undefined ? node.enum : [node.const]
    if (values === undefined) return typed
    return { type: 'enum', values: distinct(values).filter((value) => accepts(typed, value) !== false) }
  }

  function ofType(node: Keywords, type: string): Shape {
    const { minLength, maxLength, pattern, minimum, exclusiveMinimum, maximum, exclusiveMaximum, multipleOf } = node
    switch (type) {
      case 'null':
        return { type: 'enum', values: [null] }
      case 'boolean':
        return { type: 'enum', values: [false, true] }
      case 'string': {
        const flags = /\\[pP]\{|\\u\{/.test(pattern ?? '') ? 'u' : ''
        const patterns = pattern === undefined ? undefined : [String(new RegExp(pattern, flags))]
        return { type, minLength, maxLength, patterns }
      }
      case 'number':
      case 'integer': {
        const bounds = { minimum, exclusiveMinimum, maximum, exclusiveMaximum }
        const steps = multipleOf === undefined ? undefined : [multipleOf]
        return intersect(
          { type: 'number' },
          { type: 'number', integer: type === 'integer' || undefined, ...bounds, multipleOf: steps },
        )
      }
      case 'array': {
        const { prefixItems, items = true, minItems, maxItems } = node
        return { type, prefix: prefixItems?.map(read), items: read(items), minItems, maxItems }
      }
      default:
        return objectOf(node)
    }
  }

  function objectOf({ properties = {}, required = [], patternProperties, propertyNames, ...node }: Keywords): Shape {
    const others = patternProperties ? true : (node.additionalProperties ?? (propertyNames && true))
    const fields = [...new Set([...Object.keys(properties), ...required])].filter((name) => name !== '__proto__')
    const free = fields.filter((name) => !required.includes(name))
    const isFilled = (name: string): boolean => defaultsTravel && 'default' in Object(properties[name])
    const defaults = free.flatMap((name) => {
      const value = (Object(properties[name]) as Keywords).default
      return value === undefined ? [] : [[name, value] as const]
    })
    return {
      type: 'object',
      fields: Object.fromEntries(fields.map((name) => [name, read(own(properties, name) ?? others ?? true)])),
      optional: listOf(free.filter((name) => !isFilled(name))),
      defaulted: listOf(free.filter(isFilled)),
      defaults: defaults.length === 0 ? undefined : Object.fromEntries(defaults),
      others: others === undefined ? undefined : read(others),
      keys: propertyNames === undefined ? undefined : read(propertyNames),
    }
  }

  return read(root as Node)
}

function withCode(node: Keywords, shape: Shape): Shape {
  const others = Object.entries(node).filter(([keyword]) => NOT_EXPRESSED.includes(keyword))
  const does = [
    ...others.map(([keyword, value]) => `${keyword} ${JSON.stringify(value)}`).sort(),
    node[CODE_KEYWORD] ?? [],
  ].flat()
  // Beside a pattern, a format only names what the pattern checks.
  const format = node.pattern === undefined ? node.format : undefined
  if (format === undefined) return does.length === 0 ? shape : code(does, shape)
  const example = own(FORMAT_EXAMPLES, format)
  const formatted = code([`format ${format}`, ...does], shape)
  if (example === undefined || does.length > 0) return formatted
  // Libraries differ on whether a time has an offset.
  const isSure = !format.includes('time') && accepts(shape, example)
  return { ...formatted, accepts: isSure ? [example] : undefined, refuses: [OF_NO_FORMAT] }
}

function unionOf(of: Shape[]): Shape {
  return of.length === 1 ? (of[0] as Shape) : { type: 'union', of }
}

/** With a tag, no value fits two branches, and then "exactly one" is the same as "any". */
function exclusiveUnionOf(of: Shape[]): Shape {
  const union = unionOf(of)
  const branches = branchesOf(union)
  const isTag = (name: string): boolean => {
    const tags = branches.map((each) => (each.type === 'object' && isRequired(each, name) ? each.fields[name] : ANY))
    const values = tags.flatMap((tag) => (tag?.type === 'enum' ? tag.values : []))
    return tags.every((tag) => tag?.type === 'enum') && distinct(values).length === values.length
  }
  const names = branches[0]?.type === 'object' ? Object.keys(branches[0].fields) : []
  return names.some(isTag) ? union : code('exclusive union', union)
}

function resolve(root: unknown, reference: string): Node {
  const [base, ...steps] = reference.split('/')
  const target = steps.reduce<unknown>((node, step) => {
    const name = decodeURIComponent(step).replaceAll('~1', '/').replaceAll('~0', '~')
    return own(Object(node) as Record<string, unknown>, name)
  }, root)
  if (base !== '#' || !(isObject(target) || typeof target === 'boolean')) {
    throw new Error(`it refers to ${reference}, which is none of its definitions`)
  }
  return target
}
