import type { Codec } from '@waybill/core'
import type { RegistryFormat } from '@waybill/core/internal'

/** JSON describes itself, so the text of a registry's schema decides nothing. The contract's schema checks the payload. */
export function jsonFormat(codec: Codec, jsonSchema: string | object | undefined): RegistryFormat {
  const text = typeof jsonSchema === 'object' ? JSON.stringify(jsonSchema) : jsonSchema
  return {
    type: 'JSON',
    source: () => (text === undefined ? undefined : { text, references: new Map() }),
    needsReferences: false,
    reader: () => (body, context) => codec.decode(body, { ...context, contentType: codec.contentType }),
    writer: () => (payload, context) => codec.encode(payload, context),
    layout: codec.layout,
  }
}
