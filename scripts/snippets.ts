/** A fenced block of a Markdown page. */
export interface CodeBlock {
  readonly language: string
  /** The line on which the code begins. */
  readonly line: number
  readonly code: string
  /** The name under which the reader is to save the code, from a first line such as `// broker.ts`. */
  readonly file: string | undefined
}

export function codeBlocksOf(markdown: string): CodeBlock[] {
  return [...markdown.matchAll(/^```(\w*)\r?\n(.*?)^```/gms)].map(({ index, 1: language = '', 2: code = '' }) => ({
    language,
    line: markdown.slice(0, index).split('\n').length + 1,
    code,
    file: /^\/\/ ([\w-]+\.ts)\r?\n/.exec(code)?.[1],
  }))
}

/** The TypeScript blocks of a Markdown page. */
export function snippetsOf(markdown: string): CodeBlock[] {
  return codeBlocksOf(markdown).filter(({ language }) => language === 'ts' || language === 'typescript')
}
