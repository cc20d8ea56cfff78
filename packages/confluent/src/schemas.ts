import { CodecUnavailableError } from '@waybill/core'
import { messageOf, type RegistryFormat, type SchemaSource, type WriterSchema } from '@waybill/core/internal'
import type { RegistrySchema, SchemaReference, SchemaRegistry } from './registry.js'

const MAX_REFERENCES = 200

/** The registry answered that it does not have a schema, or one to which that refers. */
export class UnknownSchemaError extends Error {}

/** Fetches a schema with all that its format needs to read it. */
export async function fetchSchema(registry: SchemaRegistry, format: RegistryFormat, id: number): Promise<WriterSchema> {
  const root = await available(() => registry.byId(id))
  if (root === undefined) throw new UnknownSchemaError(`the registry has no schema with the id ${id}`)
  if (root.type !== format.type) throw new Error(`schema ${id} is of the type ${root.type}, not ${format.type}`)
  if (root.transforms?.length) {
    throw new Error(
      `schema ${id} has rules that change its messages, which Waybill cannot run: ${root.transforms.join()}`,
    )
  }
  const seen = new Set<string>()
  const references: string[] = []
  async function follow(schema: RegistrySchema): Promise<void> {
    for (const { name, subject, version } of schema.references) {
      if (seen.has(name)) continue
      if (seen.add(name).size > MAX_REFERENCES) throw new Error(`schema ${id} has over ${MAX_REFERENCES} references`)
      const found = await available(() => registry.byVersion(subject, version))
      if (!found) throw new UnknownSchemaError(`the registry lacks version ${version} of ${subject}, for schema ${id}`)
      await follow(found)
      // One schema may be referred to under the name of each type that it defines.
      if (!references.includes(found.text)) references.push(found.text)
    }
  }
  if (format.needsReferences) await follow(root)
  return { text: root.text, references }
}

/** A question that holds nothing of a message cannot fail because of one. */
export async function available<T>(ask: () => Promise<T>): Promise<T> {
  try {
    return await ask()
  } catch (cause) {
    if (cause instanceof CodecUnavailableError) throw cause
    throw new CodecUnavailableError(`The schema registry is unavailable: ${messageOf(cause)}`, { cause })
  }
}

/** How to find the program's own schema in a registry. */
interface Search {
  readonly subject: string
  readonly register: boolean
  readonly referenceSubjects: Readonly<Record<string, string>>
}

/** The id of the program's own schema. The schemas that it refers to are found first, since it names their versions. */
export async function idOf(
  registry: SchemaRegistry,
  type: RegistrySchema['type'],
  root: SchemaSource,
  { subject, register, referenceSubjects }: Search,
): Promise<number> {
  const found = new Map<string, SchemaReference>()

  async function schemaOf({ text, references }: SchemaSource): Promise<RegistrySchema> {
    const list: SchemaReference[] = []
    for (const [name, source] of references) list.push(found.get(name) ?? (await referenceTo(name, source)))
    return { type, text, references: list }
  }

  async function referenceTo(name: string, source: SchemaSource): Promise<SchemaReference> {
    const under = new Map(Object.entries(referenceSubjects)).get(name) ?? name
    const schema = await schemaOf(source)
    let known = await registry.lookUp(under, schema)
    if (!known && register) {
      await registry.register(under, schema)
      known = await registry.lookUp(under, schema)
      if (!known) throw new CodecUnavailableError(`The registry does not show the new version of ${under} yet`)
    }
    const reference = { name, subject: under, version: (known ?? notRegistered(under)).version }
    found.set(name, reference)
    return reference
  }

  const schema = await schemaOf(root)
  // A look-up comes first even with `register`, since it needs no right to write.
  const known = await registry.lookUp(subject, schema)
  return known?.id ?? (register ? registry.register(subject, schema) : notRegistered(subject))
}

function notRegistered(subject: string): never {
  throw new Error(
    `the registry does not have this schema under ${subject}. Register it, or set register, version or id`,
  )
}
