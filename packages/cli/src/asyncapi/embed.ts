/** Entries of a document's `components.schemas`. */
export type Schemas = Record<string, unknown>

type Node = Record<string, unknown>

const words = (text: string): Set<string> => new Set(text.split(/\s+/))

/** Keywords whose value is a schema or a list of schemas. */
const APPLICATORS = words(
  'items additionalItems contains additionalProperties propertyNames allOf anyOf oneOf not if then else',
)
/** Keywords whose value has a schema for each name. */
const MAPS = words('properties patternProperties dependencies')
/**
 * Keywords whose value is plain data. Any other is left out. `$id` would move the base of references, AsyncAPI gives
 * some unknown ones a meaning of its own, and a `default` can be computed, so that it differs in each run.
 */
const DATA = words(`type enum const multipleOf maximum exclusiveMaximum minimum exclusiveMinimum maxLength minLength
  pattern format maxItems minItems uniqueItems maxProperties minProperties required contentEncoding contentMediaType
  title description readOnly writeOnly deprecated examples`)

/**
 * Makes a stand-alone JSON Schema a part of a document. It goes under `key`, each of its definitions becomes an entry
 * beside it, and references follow. None is left that leads out of the document.
 */
export function embed(root: unknown, key: string, warn: (problem: string) => void): Schemas {
  const places = [{ key, schema: root, pointers: ['#'] }, ...definitionsOf(root, key)]

  function referenceTo(pointer: unknown): [string, unknown][] {
    const place = places.find(({ pointers }) => pointers.includes(pointer as string))
    if (place !== undefined) return [['$ref', `#/components/schemas/${place.key}`]]
    warn(`Its schema refers to ${String(pointer)}, which is none of its definitions, so any value is shown there.`)
    return []
  }

  function copyKeyword([keyword, value]: [string, unknown]): [string, unknown][] {
    if (keyword === '$ref') return referenceTo(value)
    if (APPLICATORS.has(keyword)) return [[keyword, copy(value)]]
    if (MAPS.has(keyword) && isNode(value)) {
      return [[keyword, Object.fromEntries(Object.entries(value).map(([name, each]) => [name, copy(each)]))]]
    }
    if (!DATA.has(keyword) || value === undefined || (keyword === 'examples' && !Array.isArray(value))) return []
    // zod gives `null` for a bound of `Infinity`, and a parser refuses that.
    if (value === null && keyword !== 'const') return []
    // A parser follows a reference wherever it stands, also in data.
    if (!JSON.stringify(value).includes('"$ref":')) return [[keyword, value]]
    warn(`The "${keyword}" of its schema holds a "$ref", and is left out.`)
    return []
  }

  function copy(schema: unknown): unknown {
    if (Array.isArray(schema)) return schema.map(copy)
    return isNode(schema) ? Object.fromEntries(Object.entries(withoutRefField(schema)).flatMap(copyKeyword)) : schema
  }

  return Object.fromEntries(places.map((place) => [place.key, copy(place.schema)]))
}

/** Parsers take a field that is named `$ref` for a reference. So it is described under `patternProperties`. */
function withoutRefField(schema: Node): Node {
  if (!isNode(schema.properties) || !('$ref' in schema.properties)) return schema
  const { $ref, ...properties } = schema.properties
  return { ...schema, properties, patternProperties: { ...(schema.patternProperties as Node), '^\\$ref$': $ref } }
}

function definitionsOf(root: unknown, key: string): { key: string; schema: unknown; pointers: string[] }[] {
  const definitions = ['definitions', '$defs'].flatMap((section) =>
    isNode(root) && isNode(root[section]) ? Object.entries(root[section]).map((entry) => ({ section, entry })) : [],
  )
  return definitions.map(({ section, entry: [name, schema] }, index) => {
    const escaped = name.replaceAll('~', '~0').replaceAll('/', '~1')
    // Libraries differ in how much of a name they escape.
    const spellings = [name, escaped, encodeURIComponent(escaped.toWellFormed())]
    return {
      key: `${key}.${index + 1}.${name.replace(/[^\w.-]+/g, '-')}`,
      schema,
      pointers: spellings.map((spelling) => `#/${section}/${spelling}`),
    }
  })
}

function isNode(value: unknown): value is Node {
  return typeof value === 'object' && value !== null && !Array.isArray(value)
}
