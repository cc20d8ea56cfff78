import { deferred, ignore } from '@waybill/core/internal'
import type { Mode, Scope } from '@waybill/postgres/internal'
import { readFile } from 'node:fs/promises'
import type { Query, Reserved } from './library.js'

/** A statement that postgres.js has built. The handler's transaction reads its `text`, and decides when it is sent. */
export interface NativeStatement {
  readonly text: string
  readonly query: Query
  send(): Promise<{ rows: unknown[] }>
}

type Work = (sql: object) => unknown

/** The members of a reserved `sql` that send nothing, or only a cancel. */
const HELPERS = ['types', 'typed', 'json', 'array', 'identifier', 'cancel']

const ISOLATION = /isolation\s+level\s+(serializable|\w+\s+\w+)/

/** What `sql.begin` gives to its callback, with every statement in `scope`. `made` is told of this and each nested one. */
export function sqlIn(scope: Scope, reserved: Reserved, made: (scope: Scope, sql: object) => void = ignore): object {
  const members = reserved as unknown as Partial<Record<string, (...args: unknown[]) => unknown>>
  const scoped =
    (build: (...args: never[]) => unknown) =>
    (...args: unknown[]): unknown => {
      const built = build(...(args as never[]))
      return built instanceof Promise ? sendIn(scope, built as Query) : built
    }
  const sql = scoped(reserved)

  function nest(mode: Mode, work: Work): Promise<unknown> {
    return scope.transaction(mode, (nested) => {
      const result = work(sqlIn(nested, reserved, made))
      return Array.isArray(result) ? Promise.all(result) : result
    })
  }

  made(scope, sql)
  return Object.assign(sql, Object.fromEntries(HELPERS.map((name) => [name, members[name]])), {
    unsafe: scoped(members.unsafe as Reserved['unsafe']),
    batch: members.batch && scoped(members.batch),
    // Drizzle reads the parsers here.
    options: (scope.statements.connection.postgresJs?.pool as { options: unknown }).options,
    file: (path: string, ...rest: [values?: unknown, options?: object]) =>
      sendIn(scope, reserved.unsafe('', ...rest), readFile(path, 'utf8')),
    notify: (channel: string, payload: unknown) => scope.query('select pg_notify($1, $2)', [channel, String(payload)]),
    savepoint: (...args: [Work] | [name: string, Work]) => nest({}, args.length === 1 ? args[0] : args[1]),
    begin: (...args: [Work] | [mode: string, Work]) =>
      args.length === 1 ? nest({}, args[0]) : nest(modeOf(args[0]), args[1]),
    // The handler's transaction refuses both, and then cannot commit.
    rollback: () => scope.query('rollback'),
    prepare: () => void scope.query('prepare transaction').catch(ignore),
  })
}

function modeOf(text: string): Mode {
  const words = text.toLowerCase().replaceAll(/\s+/g, ' ')
  return { isolation: ISOLATION.exec(words)?.[1], readOnly: words.includes('read only') }
}

/** Makes a statement go through the handler's transaction when it is awaited. `file` is its text, if it has none yet. */
function sendIn(scope: Scope, query: Query, file?: Promise<string>): Query {
  const send = query.handler
  // A failure to read the file is reported when the statement is awaited.
  file?.catch(ignore)
  const handler = (each: Query): void => {
    if (file === undefined) {
      submit(scope, each, send)
      return
    }
    file.then(
      (text) => submit(scope, Object.assign(each, { strings: [text.replace(/^\ufeff/, '')] }), send),
      each.reject.bind(each),
    )
  }
  return Object.assign(query, { handler: Object.assign(handler, send) })
}

function submit(scope: Scope, query: Query, send: Query['handler']): void {
  const [resolve, reject] = [query.resolve.bind(query), query.reject.bind(query)]
  // A cursor stays open while the handler runs other statements, so it counts as done once it is sent.
  const isCursor = query.cursorFn !== undefined
  const statement: NativeStatement = {
    text: textOf(query),
    query,
    async send() {
      const result = deferred<unknown>()
      // The caller hears of the result after the transaction does, which would else find the statement still running.
      if (!isCursor) void Object.assign(query, { resolve: result.resolve, reject: result.reject })
      send(query)
      return { rows: isCursor ? [] : [await result.promise] }
    },
  }
  scope.query(statement as unknown as string).then(({ rows }) => isCursor || resolve(rows[0]), reject)
}

/** Enough of the text to tell whether the statement controls the transaction. A fragment is part of it. */
function textOf(query: Query): string {
  if (query.parts !== undefined) return query.parts.map(textOf).join(';')
  try {
    return query.text ?? query.strings.map((part, index) => part + fragmentText(query.args[index])).join('')
  } catch {
    // postgres.js reports the same error when the statement is sent.
    return ''
  }
}

function fragmentText(value: unknown): string {
  if (Array.isArray(value) && value[0] instanceof Promise) return value.map(fragmentText).join(' ')
  return value instanceof Promise ? textOf(value as Query) : ' '
}
