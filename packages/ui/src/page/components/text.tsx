import type { VNode } from 'preact'

/** What cannot be seen, or would reverse the direction of the text around it. Tabs and line ends are layout. */
const HIDDEN = /((?![\t\n\r])[\p{Cc}\p{Cs}\p{Bidi_Control}\u200b\u2028\u2029\ufeff])/u

/** Each part is a node of the page, so a hostile text must not have thousands. */
const MAX_MARKED_PARTS = 200

const escaped = (unit: string): string => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`

/** Text that anyone may have written, with its hidden characters spelled out. */
export function Text({ value }: { value: string }): VNode {
  const parts = value.split(HIDDEN).map((part, index) => (index % 2 === 0 ? part : escaped(part)))
  if (parts.length > MAX_MARKED_PARTS) return <bdi>{parts.join('')}</bdi>
  return <bdi>{parts.map((part, index) => (index % 2 === 0 ? part : <span class="escape">{part}</span>))}</bdi>
}
