import { markup } from './text.js'

/** Markup that is safe as it is. Only {@link tag} makes it, so no text can reach the page unescaped. */
export interface Safe {
  readonly source: string
}

type Part = string | number | Safe | readonly Part[]

export function tag(strings: TemplateStringsArray, ...parts: Part[]): Safe {
  const render = (part: Part): string =>
    typeof part !== 'object' ? markup(String(part)) : 'source' in part ? part.source : part.map(render).join('')
  return { source: String.raw({ raw: strings }, ...parts.map(render)) }
}

export function badge(kind: string, label: string): Safe {
  return tag`<span class="badge ${kind}">${label}</span>`
}
