/** `convert`, which is not called again while its input stays the same. */
export function rememberingLast<In, Out>(convert: (input: In) => Out): (input: In) => Out {
  let last: { readonly input: In; readonly output: Out } | undefined
  return (input) => {
    if (last === undefined || last.input !== input) last = { input, output: convert(input) }
    return last.output
  }
}
