import { visibleLines } from './text.js'

/** JSON that is safe to print: `JSON.stringify` alone leaves some control characters raw. */
export function toJson(value: object): string {
  return `${visibleLines(JSON.stringify(value, undefined, 2))}\n`
}
