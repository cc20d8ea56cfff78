import type { Result } from './library.js'

interface PgResult {
  readonly rows: unknown[]
  readonly rowCount: number | null
  readonly command: string
}

/** By the type's OID, for the types that the store selects. All others are text. */
const PARSERS: Readonly<Partial<Record<number, (text: string) => unknown>>> = {
  16: (text) => text === 't',
  17: (text) => Buffer.from(text.slice('\\x'.length), 'hex'),
  23: Number,
  114: JSON.parse,
  701: Number,
}

/** As `pg` gives it, which for several statements in one text is a list. */
export function inPgForm(result: Result | Result[], rowsOf = (each: Result): unknown[] => [...each]): PgResult {
  if (!('command' in result)) return result.map((each) => inPgForm(each, rowsOf)) as unknown as PgResult
  return { rows: rowsOf(result), rowCount: result.count, command: result.command }
}

/** The rows of a `raw()` statement, so that the application's parsers and transforms change nothing that the store reads. */
export function parseRaw(result: Result): unknown[] {
  const columns = result.columns ?? []
  return Array.from(result as (Buffer | null)[][], (row) =>
    Object.fromEntries(
      columns.map(({ name, type }, index) => {
        const text = row[index]?.toString()
        return [name, text === undefined ? null : (PARSERS[type] ?? String)(text)]
      }),
    ),
  )
}
