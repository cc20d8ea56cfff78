const OPAQUE = new RegExp(
  [
    /--[^\n\r]*/,
    /\/\*/,
    /\be'(?:[^'\\]|\\[\s\S]|'')*'/,
    /'[^']*'/,
    /"[^"]*"/,
    /(?<![\w$])\$(?<tag>(?:[a-z_]\w*)?)\$[\s\S]*?\$\k<tag>\$/,
  ]
    .map(({ source }) => source)
    .join('|'),
  'gi',
)

const CONTROL =
  /(?:^|;)\s*(?:begin|start\s+transaction|commit|end|abort|prepare\s+transaction|rollback(?!(?:\s+(?:work|transaction))?\s+to\b))\b/i

const SAVEPOINT = /(?:^|;)\s*(?:savepoint|release|rollback)\b/i

/** Whether any statement in `sql` sets, releases or returns to a savepoint. */
export function controlsSavepoint(sql: string): boolean {
  return SAVEPOINT.test(withoutCommentsAndQuotes(sql))
}

/** Whether any statement in `sql` begins or ends a transaction. Savepoints, comments and quoted text do not count. */
export function controlsTransaction(sql: string): boolean {
  return CONTROL.test(withoutCommentsAndQuotes(sql))
}

function withoutCommentsAndQuotes(sql: string): string {
  let kept = ''
  for (let from = 0; ;) {
    OPAQUE.lastIndex = from
    const match = OPAQUE.exec(sql)
    if (match === null) return kept + sql.slice(from)
    kept += `${sql.slice(from, match.index)} `
    from = match[0] === '/*' ? endOfComment(sql, match.index) : OPAQUE.lastIndex
  }
}

/** In Postgres, block comments nest. */
function endOfComment(sql: string, start: number): number {
  let depth = 0
  for (const mark of sql.slice(start).matchAll(/\/\*|\*\//g)) {
    depth += mark[0] === '/*' ? 1 : -1
    if (depth === 0) return start + mark.index + 2
  }
  return sql.length
}
