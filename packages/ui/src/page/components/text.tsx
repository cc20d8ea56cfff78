import type { VNode } from 'preact'

/** What cannot be seen, or would reverse the direction of the text around it. Tabs and line ends are layout. */
const HIDDEN = /((?![\t\n\r])[\p{Cc}\p{Cs}\p{Bidi_Control}\u200b\u2028\u2029\ufeff])/u

const HIDDEN_IN_ID = /([\p{Cc}\p{Cs}\p{Bidi_Control}\u200b\u2028\u2029\ufeff]|^\s|\s$)/u

/** Each part is a node of the page, so a hostile text must not have thousands. */
const MAX_MARKED_PARTS = 200

const escaped = (unit: string): string => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`

/** In a JSON string, each escape stands for the character that it replaces. */
export function withEscapes(text: string): string {
  return text.replace(new RegExp(HIDDEN, 'gu'), escaped)
}

/** Text that anyone may have written, with its hidden characters spelled out. In an id, an outer space is one too. */
export function Text({ value, isId = false }: { value: string; isId?: boolean }): VNode {
  const parts = value.split(isId ? HIDDEN_IN_ID : HIDDEN).map((part, index) => (index % 2 === 0 ? part : escaped(part)))
  if (parts.length > MAX_MARKED_PARTS) return <bdi>{parts.join('')}</bdi>
  return <bdi>{parts.map((part, index) => (index % 2 === 0 ? part : <span class="escape">{part}</span>))}</bdi>
}
