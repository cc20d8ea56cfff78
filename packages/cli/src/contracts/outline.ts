const MAX_READS = 1000

/**
 * What a function such as `orderBy` makes of a payload whose every field stands for itself: `<tenant>:<account.id>`. It
 * shows a change of the function where no real payload can be made up, as for a schema that gives no JSON Schema.
 */
export function outlineOf(read: (payload: unknown) => unknown): string {
  const paths: string[] = []
  function standIn(path: string): unknown {
    const text = (): string => `<${path}>`
    return new Proxy(text, {
      get(_, key) {
        if (key === Symbol.toPrimitive || key === 'toString' || key === 'toJSON') return text
        if (typeof key === 'symbol') return undefined
        const longer = path === '' ? key : `${path}.${key}`
        if (paths.push(longer) > MAX_READS) throw new RangeError('The function reads without end')
        return standIn(longer)
      },
      apply: (_, __, args: unknown[]) =>
        standIn(`${path}(${args.map((each) => (each instanceof Function ? '...' : String(each))).join(', ')})`),
    })
  }
  try {
    return String(read(standIn('')))
  } catch {
    return `reads ${[...new Set(paths.slice(0, 20))].sort().join(', ')}`
  }
}
