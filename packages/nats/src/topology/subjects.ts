/** Compares subjects that may have wildcards: `*` for one word, and a last `>` for one or more. */

/** Whether every subject that `inner` matches is matched by `outer`. */
export function covers(outer: string, inner: string): boolean {
  const [wide, narrow] = [outer.split('.'), inner.split('.')]
  const fits = wide.at(-1) === '>' ? narrow.length >= wide.length : narrow.length === wide.length
  return fits && wide.every((word, at) => word === '>' || word === narrow[at] || (word === '*' && narrow[at] !== '>'))
}

/** Whether some subject is matched by both. */
export function overlaps(one: string, other: string): boolean {
  const [a, b] = [one.split('.'), other.split('.')]
  for (let at = 0; at < Math.min(a.length, b.length); at++) {
    if (a[at] === '>' || b[at] === '>') return true
    if (a[at] !== b[at] && a[at] !== '*' && b[at] !== '*') return false
  }
  return a.length === b.length
}
