import { visible, visibleLines } from '@waybill/conformance/report'
import { styleText } from 'node:util'
import type { Screen } from './host.js'

export type Style = 'bold' | 'dim' | 'green' | 'cyan' | 'yellow' | 'red'

/** Text that anyone may have written, with or without a colour. */
export type Span = string | { readonly text: string; readonly style: Style }

export type Line = Span | readonly Span[]

/**
 * Writes to stdout or stderr. All but `raw` spell control characters as escapes.
 * Each call resolves once the reader has taken its text, so that a caller that awaits it buffers nothing.
 */
export class Output {
  readonly screen: Screen
  /** The reader has gone, as `head` does when it has seen enough. Later text is dropped. */
  closed = false

  constructor(screen: Screen) {
    this.screen = screen
  }

  /** A line feed within a line is escaped too, so that nobody's text passes for a line of ours. */
  lines(lines: readonly Line[]): Promise<void> {
    return this.raw(lines.map((line) => `${this.#render(line)}\n`).join(''))
  }

  line(...spans: Span[]): Promise<void> {
    return this.lines([spans])
  }

  /** One indented document. */
  json(value: object): Promise<void> {
    return this.raw(`${visibleLines(JSON.stringify(value, onlyFinite, 2))}\n`)
  }

  /** One line of JSON Lines. */
  jsonLine(value: object): Promise<void> {
    return this.raw(`${visible(JSON.stringify(value, onlyFinite))}\n`)
  }

  /** Escapes nothing: for text whose control characters are escaped already. */
  raw(chunk: string | Uint8Array): Promise<void> {
    if (this.closed) return Promise.resolve()
    return new Promise((resolve, reject) => {
      this.screen.write(chunk, (error) => {
        if (error) this.closed = true
        if (error && (error as NodeJS.ErrnoException).code !== 'EPIPE') reject(error)
        else resolve()
      })
    })
  }

  #render(line: Line): string {
    if (typeof line === 'string') return visible(line)
    if (!('text' in line)) return line.map((span) => this.#render(span)).join('')
    const text = visible(line.text)
    // `hasColors` respects `NO_COLOR`.
    return this.screen.hasColors?.() ? styleText(line.style, text, { validateStream: false }) : text
  }
}

/** `JSON.stringify` would give `null` for `Infinity` and `NaN`, which a script may take for zero. */
function onlyFinite(_: string, value: unknown): unknown {
  return typeof value === 'number' && !Number.isFinite(value) ? undefined : value
}
