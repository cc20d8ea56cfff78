/** A string, an empty object or array, a mark of structure, or white space. Numbers and keywords lie between them. */
const TOKEN = /"[^"\\]*(?:\\.[^"\\]*)*"|[{[]\s*[}\]]|[{}[\],:]|\s+/g

/** With deeper indentation, or for a longer text, the result could be many megabytes. */
const MAX_INDENT = 16
const MAX_INDENTED_LENGTH = 256 * 1024

/**
 * JSON text in one line or indented, with needless escapes resolved. Any other text comes back as it is. Parsing and
 * writing it again would round long numbers, reorder numeric keys and drop repeated ones.
 */
export function formatJson(text: string, layout: 'compact' | 'indented'): string {
  if (!isJson(text)) return text
  const indents = layout === 'indented' && text.length <= MAX_INDENTED_LENGTH
  let depth = 0
  const newLine = (change: number): string => {
    depth += change
    return indents ? `\n${'  '.repeat(Math.min(depth, MAX_INDENT))}` : ''
  }
  return text.replace(TOKEN, (token) => {
    if (token[0] === '"') return token.includes('\\') ? JSON.stringify(JSON.parse(token)) : token
    if (token === '{' || token === '[') return token + newLine(1)
    if (token === '}' || token === ']') return newLine(-1) + token
    if (token === ',') return token + newLine(0)
    if (token === ':') return indents ? ': ' : token
    return token.replace(/\s+/, '')
  })
}

function isJson(text: string): boolean {
  try {
    JSON.parse(text)
    return true
  } catch {
    return false
  }
}
