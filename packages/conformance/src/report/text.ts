import { unescape } from 'node:querystring'

/** What a terminal obeys, what reverses the direction of text, and what XML cannot hold. */
const UNPRINTABLE = /[\p{Cc}\p{Cs}\p{Bidi_Control}\u2028\u2029\ufffe\uffff]/gu

/** One line in which every unprintable character is spelled as a JSON escape. */
export function visible(text: string): string {
  return text.replace(UNPRINTABLE, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`)
}

/** As {@link visible}, but it keeps line feeds. */
export function visibleLines(text: string): string {
  return text.split('\n').map(visible).join('\n')
}

/** Text for an element or a quoted attribute, in HTML and XML alike. */
export function markup(text: string): string {
  return visibleLines(text).replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`)
}

/** Text for a cell of a Markdown table, or for the middle of a line. */
export function markdown(text: string): string {
  const special = /[\\|`*_[\]<>&~$#]|:(?=\/\/)|(?<=www)\.|(?<=\S)@/gi
  // Parsers disagree on backslashes before a pipe in a table, but not on character references.
  const escape = (mark: string): string => ('\\|'.includes(mark) ? `&#${mark.charCodeAt(0)};` : `\\${mark}`)
  return visibleLines(text).replace(special, escape).replaceAll('\n', '<br>')
}

/** Hides the passwords and tokens of these URLs wherever they stand, and the credentials of any URL. */
export function redactorFor(urls: readonly string[]): (text: string) => string {
  const secrets = urls.flatMap((url) => {
    const pieces = /:\/\/(.*)@/s.exec(url)?.[1]?.split('@') ?? []
    // Any "@" may be the one that ends the credentials, since a password and a query can both hold others.
    return pieces.flatMap((_, last) => {
      const credentials = pieces.slice(0, last + 1).join('@')
      // Without a password, the user name is a token.
      const secret = credentials.slice(credentials.indexOf(':') + 1)
      return secret === '' ? [] : [secret, unescape(secret)]
    })
  })
  const patterns = secrets
    .sort((a, b) => b.length - a.length)
    .map((secret) => {
      const literal = secret.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&')
      // A short password, such as "test", is also a part of ordinary words.
      return new RegExp(secret.length < 8 ? `(?<![a-z0-9])${literal}(?![a-z0-9])` : literal, 'g')
    })
  return (text) => patterns.reduce((rest, each) => rest.replace(each, '***'), text).replace(/:\/\/\S*@/g, '://***@')
}
