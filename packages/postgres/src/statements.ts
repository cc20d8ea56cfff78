const OPAQUE = new RegExp(
  [
    /--[^\n\r]*/,
    /\/\*[\s\S]*?\*\//,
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

/** Whether any statement in `sql` begins or ends a transaction. Savepoints, comments and quoted text do not count. */
export function controlsTransaction(sql: string): boolean {
  return CONTROL.test(sql.replace(OPAQUE, ' '))
}
