export const context = { contract: 'test', maxBytes: 1_000_000, contentType: 'application/json', headers: {} }

/** A record with these types by the names of its fields, and then the `more` fields. */
export function record(types: Record<string, unknown>, name = 'R', ...more: object[]): object {
  return { type: 'record', name, fields: [...Object.entries(types).map(([name, type]) => ({ name, type })), ...more] }
}
