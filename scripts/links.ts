// Finds the links of Markdown pages that lead nowhere.
import { existsSync, readFileSync, statSync } from 'node:fs'
import { join, posix } from 'node:path'

const CODE_BLOCK = /^ *```.*?^ *```/gms
const CODE_SPAN = /`[^`]*`/g
const LINK = /\]\(([^)\s]+)[^)]*\)|^\[[^\]]+\]: +(\S+)/gm
const SCHEME = /^[a-z][a-z\d+.-]*:/i

/** The anchors that GitHub gives to a page's headings. A repeated heading gets `-1`, `-2` and so on. */
function anchorsOf(markdown: string): string[] {
  const slugs = Array.from(markdown.replace(CODE_BLOCK, '').matchAll(/^#+ (.*)$/gm), ([, heading = '']) =>
    heading
      .replace(/\]\([^)]*\)/g, '')
      .toLowerCase()
      .replace(/[^\p{L}\p{N}_ -]/gu, '')
      .replaceAll(' ', '-'),
  )
  return slugs.map((slug, index) => {
    const repeats = slugs.slice(0, index).filter((earlier) => earlier === slug).length
    return repeats === 0 ? slug : `${slug}-${repeats}`
  })
}

/** Whether `target`, a path from `root` with an optional anchor, names a file or heading inside `root`. */
export function resolves(root: string, target: string): boolean {
  const [path = '', anchor] = decodeURI(target).split('#')
  const file = join(root, path)
  if (posix.normalize(path).startsWith('..') || !existsSync(file)) return false
  return anchor === undefined || (statSync(file).isFile() && anchorsOf(readFileSync(file, 'utf8')).includes(anchor))
}

/** Each relative link in `pages` that does not resolve inside `root`, as "page: link". */
export function brokenLinks(root: string, pages: readonly string[]): string[] {
  return pages.flatMap((page) => {
    const prose = readFileSync(join(root, page), 'utf8').replace(CODE_BLOCK, '').replace(CODE_SPAN, '')
    const fromRoot = (link: string): string =>
      link.startsWith('#') ? `${page}${link}` : posix.join(posix.dirname(page), link)
    return Array.from(prose.matchAll(LINK), ([, inline, reference]) => inline ?? reference ?? '')
      .filter((link) => !SCHEME.test(link) && !resolves(root, fromRoot(link)))
      .map((link) => `${page}: ${link}`)
  })
}

/** The pages that a text names by their path from the root, as an error message, an alert or a comment does. */
export function pagesNamedIn(text: string): string[] {
  return text.match(/(?<=^|[^\w/]|waybill\/)docs\/[\w/-]+\.md(?:#[\w-]+)?/g) ?? []
}
