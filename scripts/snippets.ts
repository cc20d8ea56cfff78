/** The code of each `ts` block in a Markdown text, with the line on which it begins. */
export function snippetsOf(markdown: string): { line: number; code: string }[] {
  return [...markdown.matchAll(/^```(?:ts|typescript)\r?\n(.*?)^```/gms)].map(({ index, 1: code = '' }) => ({
    line: markdown.slice(0, index).split('\n').length + 1,
    code,
  }))
}
